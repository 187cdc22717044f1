#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "lights.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
#ifdef HEAP
#define albedos first_image
#define normals HEAP_IMAGE(1, 1)
#define depths HEAP_IMAGE(2, 2)
#define lit heap_targets[root.table + 4]
#else
layout(set = 1, binding = 0) uniform sampler2D albedos;
layout(set = 1, binding = 1) uniform sampler2D normals;
layout(set = 1, binding = 2) uniform sampler2D depths;
layout(set = 1, binding = 4, rgba16f) writeonly uniform image2D lit;
#endif

#if defined(DEPTH_BOUNDS) || defined(WORLD_BOXES)
#include "cull.glsl"

vec3 lights_at(vec3 position, vec3 normal)
{
    vec3 light = 0.6 * sunlight(normal, camera.sun.xyz);
    for (int i = 0; i < LIGHT_COUNT; i++)
        if ((culled_lights >> i & 1u) != 0u)
            light += point_light(i, in_view(light_places[i]) - in_view(position), mat3(camera.view) * normal);
    return light;
}
#else
#define lights_at all_lights
#define cull_for_workgroup(depths)
#endif

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    cull_for_workgroup(depths);
    if (any(greaterThanEqual(pixel, ivec2(camera.size.xy))))
        return;
    vec4 albedo = texelFetch(albedos, pixel, 0);
    vec3 position = world_position((vec2(pixel) + 0.5) * camera.size.zw, texelFetch(depths, pixel, 0).r);
    if (albedo.a != 0.0)
        albedo.rgb *= lights_at(position, texelFetch(normals, pixel, 0).xyz);
    else
        albedo.rgb += 0.2 * sin(9.0 * normalize(world_position((vec2(pixel) + 0.5) * camera.size.zw, 0.9) -
                                                camera.position.xyz));
    imageStore(lit, pixel, vec4(albedo.rgb, 1.0));
}
