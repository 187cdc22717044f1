// For passes in which four invocations, a quad, share a cell. A workgroup takes four cells by four.
layout(local_size_x = 64) in;

int quad_lane()
{
    return int(gl_LocalInvocationIndex & 3);
}

ivec2 quad_cell()
{
    return ivec2(gl_WorkGroupID.xy * 4 + uvec2(gl_LocalInvocationIndex >> 2 & 3, gl_LocalInvocationIndex >> 4));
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
