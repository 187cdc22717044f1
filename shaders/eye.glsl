#version 450
#extension GL_GOOGLE_include_directive : require
// An eye as the game drew it.
#include "paint.glsl"
#include "effects.glsl"
#include "aim.glsl"

vec4 paint(vec2 pixel)
{
    vec2 uv = pixel * place.xy + place.zw;
    vec2 at = FROM_LEFT_EYE ? in_left_eye(uv) : uv;
    vec3 colour = SAME_SIZE ? nearest(colour_image, at, layer).rgb : textureLod(colour_image, vec3(at, layer), 0).rgb;
    if (SHARPEN)
        colour += sharpening(at);
    float sine = sine_outside(uv);
    if (sine > 0) {
        float nearness = HAS_DEPTH ? inverse_depth.x * nearest(depth_image, uv, layer).r + inverse_depth.y : 0;
        colour *= feather(uv, sine, max(nearness, 0));
    }
    colour = faded(colour);
    if (HUD_OVER) {
        vec2 hud_uv = pixel * hud_place.xy + hud_place.zw;
        if (hud_uv == clamp(hud_uv, 0, 1))
            colour = hud_over(without_fade(textureLod(hud_image, vec3(hud_uv, 0), 0), fade), colour);
    }
    return finished(colour, uv);
}
