#version 450
#extension GL_GOOGLE_include_directive : require
// For stores, which have no vertex shader to do this.
#include "compose.glsl"
#include "fade.glsl"

layout(local_size_x = GRID, local_size_y = GRID) in;
layout(set = 1, binding = 1) writeonly buffer fade_buffer {
    vec4 fade;
};

// One invocation would wait for each texel in turn.
shared vec4 grid[GRID][GRID];

vec4 grid_value(int x, int y)
{
    return grid[y][x];
}

void main()
{
    ivec2 at = ivec2(gl_LocalInvocationID.xy);
    grid[at.y][at.x] = read_grid(at.x, at.y);
    barrier();
    if (at == ivec2(0))
        fade = find_fade();
}
