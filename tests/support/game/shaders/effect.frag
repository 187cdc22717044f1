#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(set = 1, binding = 0) uniform sampler2D colors;
layout(set = 1, binding = 1) uniform sampler2D depths;

vec3 on_screen(vec3 in_view, out float w)
{
    vec4 clip = camera.projection * vec4(in_view, 1.0);
    w = clip.w;
    return clip.xyz / clip.w * vec3(0.5, 0.5, 1.0) + vec3(0.5, 0.5, 0.0);
}

// Everything mirrors as if it were level. The ray's ends are projected, and the steps between them are on the screen.
vec3 reflection(vec3 position)
{
    const int steps = 6;
    vec3 ray = 1.5 * reflect(normalize(position - camera.player.xyz), vec3(0.0, 1.0, 0.0));
    vec3 start = (camera.view * vec4(position, 1.0)).xyz, end = (camera.view * vec4(position + ray, 1.0)).xyz;
    vec2 w;
    vec3 place = on_screen(start, w.x), step = (on_screen(end, w.y) - place) / steps;
    vec2 inverse_w = 1.0 / w;
    vec2 ahead = vec2(start.z * inverse_w.x, inverse_w.x);
    vec2 ahead_step = (vec2(end.z * inverse_w.y, inverse_w.y) - ahead) / steps;
    vec3 sum = vec3(0.0);
    for (int i = 0; i < steps; i++) {
        place += step;
        ahead += ahead_step;
        float depth = texture(depths, place.xy).r;
#ifdef REFLECTIONS
        float behind = smoothstep(0.1, 0.5, -ahead.x / ahead.y - distance_ahead(depth));
#else
        float behind = smoothstep(0.0005, 0.002, place.z - depth);
#endif
        sum += behind * texture(colors, place.xy).rgb / steps;
    }
    return sum;
}

// The loop carries how far along the ray it is, and the place where it ends is turned into a point again.
vec3 reflection_along(vec3 position)
{
    vec3 ray = 1.5 * reflect(normalize(position - camera.player.xyz), vec3(0.0, 1.0, 0.0));
    float w;
    vec3 start = on_screen((camera.view * vec4(position, 1.0)).xyz, w);
    vec3 way = on_screen((camera.view * vec4(position + ray, 1.0)).xyz, w) - start;
    float along = 0.0;
    for (int i = 0; i < 6; i++) {
        vec3 place = start + way * along;
        along += (1.0 - smoothstep(0.0005, 0.002, place.z - texture(depths, place.xy).r)) / 6.0;
    }
    vec3 end = start + way * along;
    vec3 reached = world_position(end.xy, end.z), hit = world_position(end.xy, texture(depths, end.xy).r);
    float strength = 0.3 + 0.7 * min(distance(reached, position) / 1.5, 1.0);
    return texture(colors, end.xy).rgb * strength * (1.0 - 0.5 * smoothstep(0.0, 4.0, distance(reached, hit)));
}

void main()
{
#ifdef REFLECTIONS_ALONG
    vec2 uv = gl_FragCoord.xy * camera.size.zw;
#endif
    color = texture(colors, uv);
    float depth = texture(depths, uv).r;
    if (depth == 1.0)
        return;
    vec3 position = world_position(uv, depth);
#if defined(FOG)
    float thickness = distance(position, camera.player.xyz) * 0.12 * exp(-max(position.y, 0.0));
    color.rgb = mix(vec3(0.85), color.rgb, exp(-thickness));
#elif defined(REFLECTIONS) || defined(REFLECTIONS_BY_DEPTH)
    color.rgb += position.y < 0.02 ? 0.4 * reflection(position) : vec3(0.0);
#elif defined(REFLECTIONS_ALONG)
    color.rgb += position.y < 0.02 ? 0.4 * reflection_along(position) : vec3(0.0);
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
