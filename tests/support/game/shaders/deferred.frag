#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "lights.glsl"

#if defined(VIEW_RAY)
layout(location = 0) in vec4 clip;
#elif !defined(VOLUME)
layout(location = 0) in vec2 uv;
#endif
#if defined(RAY) || defined(VIEW_RAY)
layout(location = 1) in vec3 ray;
#endif
layout(location = 0) out vec4 color;

#ifdef SUBPASS
layout(set = 1, binding = 5, input_attachment_index = 0) uniform subpassInput albedos;
layout(set = 1, binding = 6, input_attachment_index = 1) uniform subpassInput normals;
layout(set = 1, binding = 7, input_attachment_index = 2) uniform subpassInput depths;
#define READ(image) subpassLoad(image)
#else
layout(set = 1, binding = 0) uniform SCREEN albedos;
layout(set = 1, binding = 1) uniform SCREEN normals;
layout(set = 1, binding = 2) uniform SCREEN depths;
layout(set = 1, binding = 3) uniform sampler2D clouds; // their shadow is looked up by position
#define READ(image) texture(image, AT(uv))
#endif

#ifdef DISTANCE
#define distance_ahead(stored) ((stored) * DISTANCE_RANGE)
#endif

void main()
{
#if defined(VIEW_RAY)
    vec2 uv = clip.xy / clip.w * 0.5 + 0.5;
#elif defined(VOLUME)
    vec2 uv = gl_FragCoord.xy * camera.size.zw;
#endif
    vec4 albedo = READ(albedos);
    vec3 normal = READ(normals).xyz;
    float depth = READ(depths).r;

#if defined(VOLUME)
    int i = int(item.values.x);
    if (gl_FrontFacing || albedo.a == 0.0)
        discard;
#ifdef VIEW_RAY
    vec3 far_point = ray * (DISTANCE_RANGE / ray.z);
    vec3 ahead = far_point * (distance_ahead(depth) / DISTANCE_RANGE);
    vec3 position = (camera.inverse_view * vec4(ahead.xy, -ahead.z, 1.0)).xyz;
#else
    vec3 position = world_position(uv, depth);
#endif
    vec3 light = point_light(i, light_places[i] - position, normal);
#elif defined(VOLUMES)
    vec3 light = 0.6 * sunlight(normal, camera.sun.xyz);
#elif defined(RAY)
    vec3 light = all_lights(camera.position.xyz + ray * distance_ahead(depth), normal);
#elif defined(VIEW_SPACE) || defined(SLOPES)
#ifdef SLOPES
    mat4 inverse = camera.inverse_projection;
    vec2 slopes = TO_CLIP(uv) * vec2(inverse[0].x, inverse[1].y) + inverse[3].xy;
    vec4 position = vec4(vec3(slopes, -1.0) * distance_ahead(depth), 1.0);
#else
    vec4 position = camera.inverse_projection * vec4(TO_CLIP(uv), depth, 1.0);
    position /= position.w;
#endif
    vec3 light = 0.6 * sunlight(normal, camera.sun.xyz);
    for (int i = 0; i < LIGHT_COUNT; i++)
        light += point_light(i, (camera.view * vec4(light_places[i], 1.0) - position).xyz, mat3(camera.view) * normal);
    light *= textureLod(clouds, 0.05 * (camera.inverse_view * position).xz, 0.0).rgb;
#else
    vec3 light = all_lights(world_position(uv, depth), normal);
#endif
    color = vec4(albedo.a == 0.0 ? albedo.rgb : albedo.rgb * light, 1.0);
}
