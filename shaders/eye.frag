#version 450
#extension GL_GOOGLE_include_directive : require
#include "compose.glsl"

layout(location = 0) flat in vec4 fade;
layout(location = 0) out vec4 target;

const float FEATHER_SINE = 0.17; // ten degrees

// Adds back the detail that the enlargement blurs, but never beyond the neighbours' range, so edges get no halo.
vec3 sharpened(vec2 uv)
{
    vec2 texel = 1.0 / textureSize(colour_image, 0).xy;
    vec3 middle = textureLod(colour_image, vec3(uv, layer), 0).rgb;
    vec3 low = middle, high = middle, sum = vec3(0);
    for (int i = 0; i < 4; i++) {
        vec2 offset = (i < 2 ? vec2(texel.x, 0) : vec2(0, texel.y)) * (i % 2 * 2 - 1);
        vec3 value = textureLod(colour_image, vec3(uv + offset, layer), 0).rgb;
        low = min(low, value);
        high = max(high, value);
        sum += value;
    }
    return clamp(middle + 0.8 * (middle - sum / 4), low, high);
}

// About the sine of the angle by which a point lies outside the game's own view.
float outside(vec3 point)
{
    vec4 beyond = vec4(-1, 1, 1, -1) * (point.xxyy + tangents * point.z) * inversesqrt(1 + tangents * tangents);
    return length(max(beyond, 0)) / length(point);
}

float feather(vec2 uv)
{
    vec3 direction = ray[0].xyz * uv.x + ray[1].xyz * uv.y + ray[2].xyz;
    float sine = outside(direction);
    // With the head moved, something near can be in the game's view though the direction to it is not.
    if (HAS_DEPTH && sine > 0) {
        float nearness = max(inverse_depth.x * nearest(depth_image, uv, layer).r + inverse_depth.y, 0);
        sine = min(sine, outside(direction + nearness * vec3(ray[0].w, ray[1].w, ray[2].w)));
    }
    return 1 - smoothstep(0, FEATHER_SINE, sine);
}

void main()
{
    vec2 uv = gl_FragCoord.xy * place.xy + place.zw;
    vec3 colour = SAME_SIZE ? nearest(colour_image, uv, layer).rgb
                  : SHARPEN ? sharpened(uv)
                            : textureLod(colour_image, vec3(uv, layer), 0).rgb;
    if (FEATHER)
        colour *= feather(uv);
    if (HAS_HUD && fade != HUD_CLEAR)
        colour = hud_over(fade, colour);
    if (HUD_OVER) {
        vec2 hud_uv = gl_FragCoord.xy * hud_place.xy + hud_place.zw;
        if (hud_uv == clamp(hud_uv, 0, 1))
            colour = hud_over(without_fade(textureLod(hud_image, vec3(hud_uv, 0), 0), fade), colour);
    }
    if (vignette > 0) {
        float radius = mix(0.75, 0.15, vignette);
        colour *= 1 - smoothstep(radius, radius + 0.15, distance(uv, centre));
    }
    target = vec4(to_target(colour * brightness), 1);
}
