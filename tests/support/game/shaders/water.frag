#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "surface.glsl"

layout(location = 0) in SURFACE surface;
layout(location = 4) in vec4 before;
layout(location = 0) out vec4 color;
#if defined(SLICED)
layout(set = 1, binding = 0) uniform sampler2DArray seen;
#else
layout(set = 1, binding = 0) uniform sampler2D seen;
#endif

void main()
{
    vec2 uv = surface.projected.xy / surface.projected.w * 0.5 + 0.5;
#if defined(VELOCITY)
    color = vec4(0.5 + 4.0 * (uv - (before.xy / before.w * 0.5 + 0.5)), 0.5, 1.0);
#elif defined(PIXEL_VELOCITY)
    color = vec4(0.5 + 4.0 * (gl_FragCoord.xy * camera.size.zw - (before.xy / before.w * 0.5 + 0.5)), 0.5, 1.0);
#elif defined(SLICED)
    color = item.color * texelFetch(seen, ivec3(gl_FragCoord.xy, 0), 0);
#elif defined(WAVES)
    vec2 waves = 0.0002 * sin(surface.position.xz * 5.0);
    color = item.color * texture(seen, (0.5 * surface.projected.xy - waves) / surface.projected.w + 0.5);
#else
    color = item.color * texture(seen, uv + 0.004 * sin(surface.position.xz * 5.0));
#endif
}
