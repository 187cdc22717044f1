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

// A GPU starts only so many workgroups in a microsecond, so each takes two blocks by two.
void main()
{
    ivec3 texels[4], froms[4];
    vec4 values[4];
    for (int i = 0; i < 4; i++) {
        uvec2 block = 2 * gl_WorkGroupID.xy + uvec2(i & 1, i >> 1);
        texels[i] = ivec3(block * gl_WorkGroupSize.xy + gl_LocalInvocationID.xy, gl_WorkGroupID.z);
        ivec2 at = min(texels[i].xy, size - 1);
        froms[i] = ivec3(mix(at, size - 1 - at, notEqual(flip & uvec2(1, 2), uvec2(0))), texels[i].z);
#ifdef HUD
        values[i] = imageLoad(source, froms[i]);
#else
        values[i] = texelFetch(source, froms[i], 0);
#endif
    }
    for (int i = 0; i < 4; i++) {
        if (any(greaterThanEqual(texels[i].xy, size)))
            continue;
#ifdef HUD
        if (values[i] != vec4(0, 0, 0, 1))
            imageStore(source, froms[i], vec4(0, 0, 0, 1));
#else
        if (linear != 0)
            values[i].rgb = encode(clamp(values[i].rgb, 0, 1));
#endif
        imageStore(target, texels[i], values[i]);
    }
}
