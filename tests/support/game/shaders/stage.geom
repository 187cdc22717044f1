#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "surface.glsl"

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in SURFACE corners[];
layout(location = 0) out SURFACE surface;

void main()
{
    for (int i = 0; i < 3; i++) {
        surface.position = corners[i].position + 0.15 * corners[0].normal;
        surface.normal = corners[i].normal;
        surface.uv = corners[i].uv;
        surface.projected = vec4(0.0);
        gl_Position = camera.view_projection * vec4(surface.position, 1.0);
        EmitVertex();
    }
}
