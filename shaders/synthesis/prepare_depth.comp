#version 450
#extension GL_GOOGLE_include_directive : require
// Makes the depth that the other passes read for a frame of one view: 1 / metres, at the picture's size.
#include "synthesis.glsl"
#include "memory.glsl"

layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 12, r16f) uniform writeonly image2DArray prepared_depth;

// Where the game's depth only tells what is nearer, the typical value goes half-way to the nearest.
vec3 inverse_metres(vec3 stored)
{
    return depth_is_relative != 0 ? most_inverse_depth * stored / (stored + typical_depth)
                                  : min(stored, most_inverse_depth);
}

// Anti-aliasing and upscaling spread an object's colour past its depth. So it grows by a texel of the game's depth, or
// that fringe would stay behind on the background as a thin outline.
float grown(vec2 uv)
{
    vec2 count = textureSize(game_depth, 0).xy, corner = floor(uv * count);
    vec2 before = extremes(textureGather(game_depth, vec3(corner / count, 0)));
    vec2 after = extremes(textureGather(game_depth, vec3((corner + 1) / count, 0)));
    vec3 found = inverse_metres(
        vec3(min(before.x, after.x), max(before.y, after.y), textureLod(game_depth, vec3(uv, 0), 0).r));
    return is_same_surface(found.x, found.y) ? found.z : found.y;
}

// An invocation does several pixels, as a GPU starts groups only so fast.
void main()
{
    for (int i = 0; i < 4; i++) {
        uvec2 pixel = (2 * gl_WorkGroupID.xy + uvec2(i & 1, i >> 1)) * gl_WorkGroupSize.xy + gl_LocalInvocationID.xy;
        float inverse_depth = grown((pixel + 0.5) * pixel_uv);
        if (all(lessThan(pixel, size)))
            imageStore(prepared_depth, ivec3(pixel, 0), vec4(inverse_depth));
    }
}
