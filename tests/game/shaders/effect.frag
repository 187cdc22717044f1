#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(set = 1, binding = 0) uniform sampler2D colors;
layout(set = 1, binding = 1) uniform sampler2D depths;

void main()
{
    color = texture(colors, uv);
    float depth = texture(depths, uv).r;
    if (depth == 1.0)
        return;
    vec3 position = world_position(uv, depth);
#if defined(FOG)
    float thickness = distance(position, camera.player.xyz) * 0.12 * exp(-max(position.y, 0.0));
    color.rgb = mix(vec3(0.85), color.rgb, exp(-thickness));
#elif defined(MOTION_BLUR)
    vec2 velocity = uv - previous_uv(position);
    for (int i = 1; i < 4; i++)
        color += texture(colors, uv - velocity * i);
    color /= 4.0;
#else
    for (int i = 1; i <= 4; i++) {
        vec4 clip = camera.view_projection * vec4(position + camera.sun.xyz * 0.15 * i, 1.0);
#ifdef CONTACT_DEPTHS
        vec3 place = clip.xyz / clip.w;
        color.rgb *= 1.0 - 0.15 * smoothstep(0.001, 0.004, place.z - texture(depths, place.xy * 0.5 + 0.5).r);
#else
        float gap = clip.w - distance_ahead(texture(depths, clip.xy / clip.w * 0.5 + 0.5).r);
        color.rgb *= 1.0 - 0.15 * smoothstep(0.1, 0.3, gap) * (1.0 - smoothstep(0.8, 1.5, gap));
#endif
    }
#endif
}
