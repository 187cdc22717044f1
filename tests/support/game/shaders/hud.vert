#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) in vec3 position;
layout(location = 2) in vec2 corner;
layout(location = 0) out vec2 uv;

void main()
{
    uv = corner;
#if defined(MATRIX)
    gl_Position = camera.projection * item.model * vec4(position, 1.0);
#elif defined(TAG)
    gl_Position = item.transform * vec4(position.xy - 0.5, 0.0, 1.0);
#else
    gl_Position = vec4(position.xy * item.rectangle.xy + item.rectangle.zw, 0.0, 1.0);
#endif
}
