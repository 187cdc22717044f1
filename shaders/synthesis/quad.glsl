// For passes in which four invocations, a quad, share a cell.

// A workgroup takes this many cells across and down.
const uint GROUP_CELLS = 4;

int quad_lane()
{
    return int(gl_LocalInvocationIndex & 3);
}

ivec2 quad_cell()
{
    uint quad = gl_LocalInvocationIndex / 4;
    return ivec2(gl_WorkGroupID.xy * GROUP_CELLS + uvec2(quad % GROUP_CELLS, quad / GROUP_CELLS));
}

vec4 quad_sum(vec4 value)
{
    value += subgroupQuadSwapHorizontal(value);
    return value + subgroupQuadSwapVertical(value);
}

vec2 quad_max(vec2 value)
{
    value = max(value, subgroupQuadSwapHorizontal(value));
    return max(value, subgroupQuadSwapVertical(value));
}
