// Copies a game's picture, as encoded values, wherever the HUD has yet to cover it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "../../../shaders/srgb.glsl"

layout(local_size_x = 16, local_size_y = 16) in;

layout(push_constant) uniform Constants {
    ivec2 shown; // the corner of the picture that the HUD stands for
    int samples;
    uint encodes;
    uint turned;
};

#ifdef MULTISAMPLED
layout(binding = 0) uniform sampler2DMSArray picture;
#else
layout(binding = 0) uniform sampler2DArray picture;
#endif
layout(binding = 1) uniform sampler2DArray hud;
layout(binding = 2, rgba8) writeonly uniform image2DArray under_hud;

void keep(ivec3 at)
{
    ivec2 size = imageSize(under_hud).xy;
    if (any(greaterThanEqual(at.xy, size)) || texelFetch(hud, at, 0) != vec4(0, 0, 0, 1))
        return;
    ivec2 from = (2 * ivec2(at.x, turned != 0 ? size.y - 1 - at.y : at.y) + 1) * shown / (2 * size);
    vec3 colour = vec3(0);
    for (int i = 0; i < samples; i++)
        colour += texelFetch(picture, ivec3(from, 0), i).rgb;
    colour = clamp(colour / samples, 0, 1);
    imageStore(under_hud, at, vec4(encodes != 0 ? encode(colour) : colour, 1));
}

// A GPU starts only so many workgroups in a microsecond, so each takes two blocks by two.
void main()
{
    for (int i = 0; i < 4; i++)
        keep(ivec3((2 * gl_WorkGroupID.xy + uvec2(i & 1, i >> 1)) * gl_WorkGroupSize.xy + gl_LocalInvocationID.xy, 0));
}
