#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
#if !defined(BINDLESS) && !defined(HEAP)
layout(set = 1, binding = 0) uniform sampler2D first_image;
#endif

void main()
{
    color = item.color * texture(first_image, uv);
}
