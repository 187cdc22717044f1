// Copies a game's image into a plane as encoded bytes. With HUD it also clears the source, for the next frame. With
// WITHOUT_HUD it takes the HUD off an untouched game's picture.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "../../../shaders/srgb.glsl"

layout(local_size_x = 16, local_size_y = 16) in;

layout(push_constant) uniform Constants {
    ivec2 size;
    uint flip;   // enum flip
    uint linear; // the source reads as linear light
    ivec2 offset, undrawn;
    ivec2 hud_corner, hud_extent; // where the HUD lies in the source
    uint hud_upside_down, hud_linear, hud_multisampled;
};

#ifdef HUD
layout(binding = 2, rgba8) uniform image2DArray source;
#else
layout(binding = 0) uniform sampler2DArray source;
#endif
layout(binding = 1, rgba8) writeonly uniform image2DArray target;

#ifndef HUD
vec4 encoded(vec4 value)
{
    return linear != 0 ? vec4(encode(clamp(value.rgb, 0, 1)), value.a) : value;
}
#endif

#ifdef WITHOUT_HUD
#include "without_hud.glsl"
#endif

// A GPU starts only so many workgroups in a microsecond, so each takes two blocks by two.
void main()
{
    ivec3 texels[4], froms[4];
    vec4 values[4];
    for (int i = 0; i < 4; i++) {
        uvec2 block = 2 * gl_WorkGroupID.xy + uvec2(i & 1, i >> 1);
        texels[i] = ivec3(block * gl_WorkGroupSize.xy + gl_LocalInvocationID.xy, gl_WorkGroupID.z);
        ivec2 at = min(texels[i].xy, size - 1);
        at = mix(at, size - 1 - at, notEqual(flip & uvec2(1, 2), uvec2(0)));
        froms[i] = ivec3(offset + max(at, undrawn), texels[i].z);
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
        values[i] = encoded(values[i]);
#endif
#ifdef WITHOUT_HUD
        values[i].rgb = without_hud(froms[i].xy, values[i].rgb);
#endif
        imageStore(target, texels[i], values[i]);
    }
}
