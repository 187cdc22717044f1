#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"

layout(vertices = 3) out;
layout(location = 0) in SURFACE corners[];
layout(location = 0) out SURFACE surfaces[];

void main()
{
    surfaces[gl_InvocationID].position = corners[gl_InvocationID].position;
    surfaces[gl_InvocationID].normal = corners[gl_InvocationID].normal;
    surfaces[gl_InvocationID].uv = corners[gl_InvocationID].uv;
    surfaces[gl_InvocationID].projected = corners[gl_InvocationID].projected;
    gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = gl_TessLevelInner[0] = 4.0;
}
