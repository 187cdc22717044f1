#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
#include "lights.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 1, binding = 0) uniform sampler2D albedos;
layout(set = 1, binding = 1) uniform sampler2D normals;
layout(set = 1, binding = 2) uniform sampler2D depths;
layout(set = 1, binding = 4, rgba16f) writeonly uniform image2D lit;

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(camera.size.xy))))
        return;
    vec4 albedo = texelFetch(albedos, pixel, 0);
    vec3 position = world_position((vec2(pixel) + 0.5) * camera.size.zw, texelFetch(depths, pixel, 0).r);
    if (albedo.a != 0.0)
        albedo.rgb *= all_lights(position, texelFetch(normals, pixel, 0).xyz);
    else
        albedo.rgb += 0.2 * sin(9.0 * normalize(world_position((vec2(pixel) + 0.5) * camera.size.zw, 0.9) -
                                                camera.position.xyz));
    imageStore(lit, pixel, vec4(albedo.rgb, 1.0));
}
