// For copier.comp: an untouched game's picture as it would be without its HUD. See object/under_hud.h.

layout(binding = 2, rgba8) readonly uniform image2DArray hud;
layout(binding = 3, rgba8) readonly uniform image2DArray under_hud;

const vec4 HUD_CLEAR = vec4(0, 0, 0, 1);
const float LEAST_THROUGH = 0.25; // undoing a blend multiplies its rounding by the inverse
const int FURTHEST_FILL = 256;

ivec3 on_hud(ivec2 pixel)
{
    ivec2 hud_size = imageSize(hud).xy;
    ivec2 at = clamp((2 * (pixel - hud_corner) + 1) * hud_size / (2 * hud_extent), ivec2(0), hud_size - 1);
    return ivec3(at.x, hud_upside_down != 0 ? hud_size.y - 1 - at.y : at.y, 0);
}

// A HUD that the game multisamples, or scales to its window, spreads by a pixel of its own.
bool is_covered(ivec3 at)
{
    ivec2 hud_size = imageSize(hud).xy;
    int reach = hud_size == hud_extent && hud_multisampled == 0 ? 0 : 1;
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++)
            if (imageLoad(hud, ivec3(clamp(at.xy + ivec2(x, y), ivec2(0), hud_size - 1), 0)) != HUD_CLEAR)
                return true;
    return false;
}

vec3 unblended(vec3 shown, vec4 over)
{
    if (hud_linear != 0)
        return encode(clamp((decode(shown) - decode(over.rgb)) / over.a, 0, 1));
    return clamp((shown - over.rgb) / over.a, 0, 1);
}

// The mean of the nearest pixels to each side that show through, where nothing was kept of one that does not.
vec3 filled(ivec2 pixel, vec3 shown)
{
    for (int distance = 1; distance <= FURTHEST_FILL; distance += (distance + 1) / 2) {
        vec4 sum = vec4(0);
        for (int side = 0; side < 4; side++) {
            ivec2 way = (side < 2 ? ivec2(1, 0) : ivec2(0, 1)) * (side % 2 == 0 ? 1 : -1);
            ivec2 other = clamp(pixel + way * distance, offset, offset + size - 1);
            vec4 over = imageLoad(hud, on_hud(other));
            if (over.a >= LEAST_THROUGH)
                sum += vec4(unblended(encoded(texelFetch(source, ivec3(other, 0), 0)).rgb, over), 1);
        }
        if (sum.a > 0)
            return sum.rgb / sum.a;
    }
    return shown;
}

vec3 without_hud(ivec2 pixel, vec3 shown)
{
    ivec3 at = on_hud(pixel);
    if (!is_covered(at))
        return shown;
    vec4 kept = imageLoad(under_hud, at);
    if (kept.a > 0)
        return kept.rgb;
    vec4 over = imageLoad(hud, at);
    return over.a >= LEAST_THROUGH ? unblended(shown, over) : filled(pixel, shown);
}
