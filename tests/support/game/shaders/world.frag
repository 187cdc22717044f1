#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "lights.glsl"
#include "surface.glsl"

layout(location = 0) in SURFACE surface;
layout(location = 0) out vec4 color;

#if !defined(BINDLESS) && !defined(HEAP)
layout(set = 1, binding = 0) uniform sampler2D first_image;
#endif
#if defined(GBUFFER)
layout(location = 1) out vec4 stored_normal;
#if defined(DRAWN_DISTANCE) || defined(DRAWN_DEPTH)
layout(location = 2) out vec4 stored_depth;
#endif
#elif defined(VELOCITY)
layout(location = 4) in vec4 before;
layout(location = 1) out vec2 velocity;
#elif defined(SHADOW) || defined(SPOT)
layout(set = 1, binding = 3) uniform sampler2DShadow shadow_map;
#elif defined(CASCADES)
layout(set = 1, binding = 3) uniform sampler2DArrayShadow shadow_map;
#elif defined(CUBE)
layout(set = 1, binding = 1) uniform samplerCube surroundings;
#elif defined(TABLE)
layout(set = 1, binding = 1) uniform sampler2D table;
#elif defined(CLUSTERED)
layout(set = 0, binding = 3) readonly buffer Work { uint tile_lights[]; };
#endif

float sun_reaches(vec3 normal)
{
#if defined(SHADOW)
    return texture(shadow_map, (camera.shadow[0] * vec4(surface.position + 0.15 * normal, 1.0)).xyz);
#elif defined(SPOT)
    return textureProj(shadow_map, surface.projected);
#elif defined(CASCADES)
    vec3 place;
    int cascade = 0;
    for (; cascade < 3; cascade++) {
        place = (camera.shadow[cascade] * vec4(surface.position + 0.15 * normal, 1.0)).xyz;
        if (all(lessThan(abs(place.xy - 0.5), vec2(0.49))))
            break;
    }
    return cascade == 3 ? 1.0 : texture(shadow_map, vec4(place.xy, cascade, place.z));
#else
    return 1.0;
#endif
}

void main()
{
    vec3 normal = normalize(surface.normal);
    vec3 albedo = texture(first_image, surface.uv * item.values.y).rgb;
#if defined(VELOCITY)
    velocity = 0.5 * (surface.projected.xy / surface.projected.w - before.xy / before.w);
#elif defined(TABLE)
    albedo = texture(table, vec2(albedo.r, normal.y * 0.5 + 0.5)).rgb;
#elif defined(CUBE)
    albedo = texture(surroundings, reflect(surface.position - camera.player.xyz, normal)).rgb;
#endif

#if defined(GBUFFER)
    color = item.values.x == 1.0 ? vec4(item.color.rgb, 0.0) : vec4(item.color.rgb * albedo, 1.0);
    stored_normal = vec4(normal, 0.0);
#if defined(DRAWN_DISTANCE)
    stored_depth = vec4(surface.projected.w / DISTANCE_RANGE);
#elif defined(DRAWN_DEPTH)
    stored_depth = vec4(surface.projected.z / surface.projected.w);
#endif
#else
#ifdef CLUSTERED
    ivec2 tile = ivec2(gl_FragCoord.xy) / TILE_PIXELS;
    int list = tile.y * ((int(camera.size.x) + TILE_PIXELS - 1) / TILE_PIXELS) + tile.x;
#ifdef SLICES
    float ahead = -(camera.view * vec4(surface.position, 1.0)).z;
    list = list * SLICE_COUNT + clamp(int(log2(ahead / FIRST_SLICE_END) + 1.0), 0, SLICE_COUNT - 1);
#endif
    uint lights = tile_lights[list];
    vec3 light = 0.6 * sunlight(normal, camera.sun.xyz);
    for (int i = 0; i < LIGHT_COUNT; i++)
        if ((lights >> i & 1u) != 0u)
            light += point_light(i, light_places[i] - surface.position, normal);
#else
    vec3 light = sunlight(normal, camera.sun.xyz * sun_reaches(normal));
#endif
    color = item.color * vec4(item.values.x == 1.0 ? vec3(1.0) : albedo * light, 1.0);
#endif
}
