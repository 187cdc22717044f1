// What every composing shader shares. Colours are sRGB-encoded until `to_target`.
#include "srgb.glsl"

// These mirror enum variant and struct constants in layer/gpu/pipelines.h.
layout(constant_id = 0) const uint fixed_variant = 0;
#define HAS_VARIANT(bit) (((fixed_variant == ~0u ? variant : fixed_variant) & bit) != 0)
#define TARGET_LINEAR HAS_VARIANT(1)
#define HAS_HUD HAS_VARIANT(2)
#define HUD_LINEAR HAS_VARIANT(4)
#define HAS_DEPTH HAS_VARIANT(8)
#define FEATHER HAS_VARIANT(16)
#define SHARPEN HAS_VARIANT(32)
#define HUD_OVER HAS_VARIANT(64)
#define SPRITE HAS_VARIANT(128)
#define SAME_SIZE HAS_VARIANT(256)
#define FROM_LEFT_EYE ((variant & 0x10000) != 0)
#define ZOOMED ((variant & 0x20000) != 0)

layout(push_constant) uniform constants {
    vec4 ray[3];    // xyz: a point's ray is ray[0] * u + ray[1] * v + ray[2], from the origin; w: the eye's position
    vec4 tangents;  // the game's own view: left, right, up, down
    vec4 placement;     // uv = pixel * xy + zw
    vec4 hud_placement; // the same for the HUD over an eye; for a store, the area's first pixel and its size
    vec2 centre; // the uv straight ahead of the eye; for the HUD, half the size of a crosshair
    float metre_parallax; // between the eyes, in uv, of an object a metre away
    float layer;
    float brightness;
    float vignette;
    uint variant;
};

layout(binding = 0) uniform sampler2DArray colour_image;
layout(binding = 1) uniform sampler2DArray depth_image;
layout(binding = 2) uniform sampler2DArray hud_image;

const vec4 HUD_CLEAR = vec4(0, 0, 0, 1);

vec3 to_target(vec3 encoded)
{
    return TARGET_LINEAR ? decode(encoded) : encoded;
}

vec4 nearest(sampler2DArray image, vec2 uv, float image_layer)
{
    ivec2 size = textureSize(image, 0).xy;
    return texelFetch(image, ivec3(clamp(ivec2(uv * size), ivec2(0), size - 1), image_layer), 0);
}

// A HUD value is premultiplied colour and, in alpha, how much of the scene shows through.
vec3 hud_over(vec4 hud, vec3 scene)
{
    return min(HUD_LINEAR ? encode(decode(hud.rgb) + hud.a * decode(scene)) : hud.rgb + hud.a * scene, 1);
}

bool same_value(vec4 a, vec4 b)
{
    return all(lessThan(abs(a - b), vec4(1.5 / 255)));
}

// The value which, blended over the faded scene, gives what `hud` gives over the plain one.
vec4 without_fade(vec4 hud, vec4 fade)
{
    if (fade == HUD_CLEAR)
        return hud;
    if (same_value(hud, fade))
        return HUD_CLEAR;
    float through = fade.a > 0 ? min(hud.a / fade.a, 1) : 0;
    if (HUD_LINEAR)
        return vec4(encode(max(decode(hud.rgb) - through * decode(fade.rgb), 0)), through);
    return vec4(max(hud.rgb - through * fade.rgb, 0), through);
}
