#version 450
#extension GL_GOOGLE_include_directive : require
// An eye as the game drew it.
#include "paint.glsl"
#include "effects.glsl"
#include "aim.glsl"

vec4 paint(vec2 pixel)
{
    vec2 uv = pixel * placement.xy + placement.zw;
    vec2 at = FROM_LEFT_EYE ? in_left_eye(uv) : uv;
    ivec3 texel = ivec3(clamp(at / placement.xy, vec2(0), 1 / placement.xy - 0.5), layer);
    vec3 colour = (SAME_SIZE ? texelFetch(colour_image, texel, 0) : textureLod(colour_image, vec3(at, layer), 0)).rgb;
    if (SHARPEN)
        colour += sharpening(at, 1.0 / textureSize(colour_image, 0).xy);
    float sine = sine_outside(uv);
    if (sine > 0) {
        float inverse_depth = HAS_DEPTH ? nearest(depth_image, uv, layer).r : 0;
        colour *= feather(uv, sine, inverse_depth);
    }
    colour = faded(colour);
    if (HUD_OVER) {
        vec2 hud_uv = pixel * hud_placement.xy + hud_placement.zw;
        if (hud_uv == clamp(hud_uv, 0, 1))
            colour = hud_over(without_fade(textureLod(hud_image, vec3(hud_uv, 0), 0), fade), colour);
    }
    return finished(colour, uv);
}
