#version 450
#extension GL_GOOGLE_include_directive : require
// One triangle over the viewport. It also looks for a fade, which is cheapest here: three vertices read a few texels,
// and no pass or read-back is needed.
#include "compose.glsl"
#include "fade.glsl"

layout(location = 0) flat out vec4 fade;

vec4 grid_value(int x, int y)
{
    return read_grid(x, y);
}

void main()
{
    fade = HAS_HUD ? find_fade() : HUD_CLEAR;
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
}
