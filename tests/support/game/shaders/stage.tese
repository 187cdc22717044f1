#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "surface.glsl"

layout(triangles) in;
layout(location = 0) in SURFACE corners[];
layout(location = 0) out SURFACE surface;

#define BLENDED(field)                                                                                                 \
    (gl_TessCoord.x * corners[0].field + gl_TessCoord.y * corners[1].field + gl_TessCoord.z * corners[2].field)

void main()
{
    surface.normal = BLENDED(normal);
    surface.uv = BLENDED(uv);
    surface.position = BLENDED(position) + surface.normal * 0.25 * sin(surface.uv.x * 3.14) * sin(surface.uv.y * 3.14);
    surface.projected = vec4(0.0);
    gl_Position = camera.view_projection * vec4(surface.position, 1.0);
}
