#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "surface.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out SURFACE surface;

void main()
{
    gl_Position = item.model * vec4(position, 1.0);
    surface.position = gl_Position.xyz;
    surface.normal = normalize(mat3(item.model) * normal);
    surface.uv = uv;
    surface.projected = vec4(0.0);
}
