#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "surface.glsl"

layout(location = 0) in SURFACE surface;
layout(location = 0) out vec4 color;
layout(set = 1, binding = 0) uniform sampler2D depths;

void main()
{
#ifdef VIEW_Z
    float gap = distance_ahead(texture(depths, gl_FragCoord.xy * camera.size.zw).r) + surface.projected.z;
#else
    vec2 uv = surface.projected.xy / surface.projected.w * 0.5 + 0.5;
    float gap = distance_ahead(texture(depths, uv).r) - surface.projected.w;
#endif
    color = vec4(item.color.rgb, clamp(gap, 0.0, 1.0) * (1.0 - smoothstep(0.2, 0.5, length(surface.uv - 0.5))));
}
