#version 450
#extension GL_GOOGLE_include_directive : require
// The image of a quad: the screen, the HUD (HAS_HUD) or a sprite.
#include "paint.glsl"
#include "aim.glsl"

// The two backgrounds over which the runtime's blend is made to equal the game's. The inverse is in
// layer/gpu/hud_alpha.c.
const float DARK = 0.2, LIGHT = 0.7;

// Games mostly blend encoded values, and runtimes blend light. No value gives the same result over every background,
// so this one does over a dark and a light grey, which keeps it close over all between.
vec4 as_light(vec4 hud)
{
    vec3 over_dark = decode(min(hud.rgb + hud.a * DARK, 1)), over_light = decode(hud.rgb + hud.a * LIGHT);
    vec2 backgrounds = decode(vec3(DARK, LIGHT, 0)).xy;
    float through = clamp(dot(over_light - over_dark, vec3(1.0 / 3)) / (backgrounds.y - backgrounds.x), 0, 1);
    return vec4(max(over_dark - through * backgrounds.x, 0), through);
}

vec4 paint(vec2 pixel)
{
    vec3 at = vec3(pixel * placement.xy + placement.zw, 0);
    if (!HAS_HUD && !SPRITE) {
        vec3 colour = textureLod(colour_image, at, 0).rgb;
        if (HUD_OVER)
            colour = hud_over(textureLod(hud_image, at, 0), colour);
        return vec4(to_target(colour * brightness), 1);
    }
    vec4 value;
    if (SPRITE) {
        value = textureLod(colour_image, at, 0);
        value = vec4(value.rgb * value.a, 1 - value.a);
    } else {
        value = without_fade(textureLod(hud_image, at, 0), fade);
        if (value != HUD_CLEAR && is_crosshair(at.xy))
            value = HUD_CLEAR;
        else if (value != HUD_CLEAR && ZOOMED)
            value = without_mask(value);
    }
    if (value == HUD_CLEAR)
        return vec4(0);
    value = HUD_LINEAR ? vec4(decode(value.rgb), value.a) : as_light(value);
    value = vec4(value.rgb, 1 - value.a) * brightness;
    return vec4(TARGET_LINEAR ? value.rgb : encode(value.rgb), value.a);
}
