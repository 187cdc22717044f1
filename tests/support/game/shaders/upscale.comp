#version 450
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"
// As in commercial upscalers, sizes are constants: camera.size is the scene's, and item.values the picture's.

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 1, binding = 0) uniform sampler2D source;
layout(set = 1, binding = 1) uniform sampler2D history;
layout(set = 1, binding = 2) uniform sampler2D depths;
layout(set = 1, binding = 3) uniform sampler2D velocities;
layout(set = 1, binding = 4, rgba16f) writeonly uniform image2D target;

// Catmull-Rom's, for the texels from one before the base to two after it.
vec4 weights(float f)
{
    return vec4(((2.0 - f) * f - 1.0) * f, (3.0 * f - 5.0) * f * f + 2.0, ((4.0 - 3.0 * f) * f + 1.0) * f,
                (f - 1.0) * f * f) / 2.0;
}

#if defined(SPATIAL)
void draw(uvec2 pixel)
{
    vec2 ratio = camera.size.xy * item.values.zw;
    vec2 position = vec2(pixel) * ratio + (0.5 * ratio - 0.5), base = floor(position), f = position - base;
    vec4 across = weights(f.x), down = weights(f.y);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        ivec2 block = 2 * ivec2(i & 1, i >> 1);
        vec2 corner = (base + vec2(block)) * camera.size.zw;
        vec4 w = vec4(across[block.x], across[block.x + 1], across[block.x + 1], across[block.x]) *
                 vec4(down[block.y + 1], down[block.y + 1], down[block.y], down[block.y]);
        sum += w * mat3x4(textureGather(source, corner, 0), textureGather(source, corner, 1),
                          textureGather(source, corner, 2));
    }
    if (all(lessThan(vec2(pixel), item.values.xy)))
        imageStore(target, ivec2(pixel), vec4(sum, 1.0));
}

// A group draws four tiles.
void main()
{
    uvec2 pixel = gl_WorkGroupID.xy * 16u + gl_LocalInvocationID.xy;
    draw(pixel);
    draw(pixel + uvec2(8u, 0u));
    draw(pixel + uvec2(0u, 8u));
    draw(pixel + 8u);
}
#else
#define TAP(image, place, size) texelFetch(image, clamp(place, ivec2(0), ivec2(size) - 1), 0)

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, ivec2(item.values.xy))))
        return;
    vec2 uv = (vec2(pixel) + 0.5) * item.values.zw, position = uv * camera.size.xy;
    ivec2 base = ivec2(floor(position));
    vec2 to_centre = vec2(base) + 0.5 - position;
    vec4 sum = vec4(0.0);
    ivec2 nearest = ivec2(0);
    float least_depth = 2.0;
    for (int i = 0; i < 9; i++) {
        ivec2 tap = ivec2(i % 3, i / 3) - 1;
        vec2 tent = max(1.5 - abs(to_centre + vec2(tap)), 0.0);
        sum += tent.x * tent.y * vec4(TAP(source, base + tap, camera.size.xy).rgb, 1.0);
#if defined(ACCUMULATE)
        float depth = TAP(depths, base + tap, camera.size.xy).r;
        nearest = depth < least_depth ? tap : nearest;
        least_depth = min(depth, least_depth);
#endif
    }
    vec3 color = sum.rgb / sum.a;
#if defined(ACCUMULATE)
    vec2 before = (uv - TAP(velocities, base + nearest, camera.size.xy).xy) * item.values.xy - 0.5;
    ivec2 old_base = ivec2(floor(before));
    vec2 f = fract(before);
    vec4 across = weights(f.x), down = weights(f.y);
    vec3 old = vec3(0.0);
    for (int i = 0; i < 16; i++)
        old += across[i & 3] * down[i >> 2] * TAP(history, old_base + ivec2(i & 3, i >> 2) - 1, item.values.xy).rgb;
    color = mix(color, old, 0.5);
#endif
    imageStore(target, pixel, vec4(color, 1.0));
}
#endif
