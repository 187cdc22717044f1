#version 450
#extension GL_GOOGLE_include_directive : require
// For stores, which have no vertex shader to do this.
#include "compose.glsl"
#include "fade.glsl"

layout(set = 1, binding = 1) writeonly buffer fade_buffer {
    vec4 fade;
};

void main()
{
    fade = find_fade();
}
