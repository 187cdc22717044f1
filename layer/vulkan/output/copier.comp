// Copies a game's image into a plane as encoded bytes. With HUD it also clears the source, for the next frame.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "../../../shaders/srgb.glsl"

layout(local_size_x = 16, local_size_y = 16) in;

layout(push_constant) uniform Constants {
    ivec2 size;
    uint flip;   // enum flip
    uint linear; // the source reads as linear light
};

#ifdef HUD
layout(binding = 2, rgba8) uniform image2DArray source;
#else
layout(binding = 0) uniform sampler2DArray source;
#endif
layout(binding = 1, rgba8) writeonly uniform image2DArray target;

void main()
{
    ivec3 at = ivec3(gl_GlobalInvocationID);
    if (any(greaterThanEqual(at.xy, size)))
        return;
    ivec3 from = ivec3(mix(at.xy, size - 1 - at.xy, notEqual(flip & uvec2(1, 2), uvec2(0))), at.z);
#ifdef HUD
    vec4 value = imageLoad(source, from);
    if (value != vec4(0, 0, 0, 1))
        imageStore(source, from, vec4(0, 0, 0, 1));
#else
    vec4 value = texelFetch(source, from, 0);
    if (linear != 0)
        value.rgb = encode(clamp(value.rgb, 0, 1));
#endif
    imageStore(target, at, value);
}
