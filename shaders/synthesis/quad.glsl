// For passes in which four invocations, a quad, share a cell.

int quad_lane()
{
    return int(gl_LocalInvocationIndex & 3);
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
