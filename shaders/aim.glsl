// What head and hand aim change in the eyes and on the HUD.

const int PARALLAX_STEPS = 24;
const float WIDEST_PARALLAX = 0.07; // of the image: an object at about 0.4 m
const int RIM_PROBES = 12;          // on each side

// Where the left eye's image has what the right eye sees at `uv`. What the left eye cannot see gets the background
// beside it.
vec2 in_left_eye(vec2 uv)
{
    float wider = WIDEST_PARALLAX, background = 0;
    for (int i = PARALLAX_STEPS - 1; i >= 0; i--) {
        float shift = WIDEST_PARALLAX * i * i / (PARALLAX_STEPS * PARALLAX_STEPS);
        float parallax = min(metre_parallax * nearest(depth_image, uv + vec2(shift, 0), 0).r, WIDEST_PARALLAX);
        if (parallax < shift)
            background = shift;
        else if (parallax <= 2 * wider - shift)
            return uv + vec2(parallax, 0);
        wider = shift;
    }
    return uv + vec2(background, 0);
}

vec4 hud_at(vec2 uv)
{
    return without_fade(nearest(hud_image, uv, 0), fade);
}

// A crosshair lies within `centre` of the middle, and touches nothing. A menu or a message reaches further.
bool is_crosshair(vec2 uv)
{
    if (any(greaterThanEqual(abs(uv - 0.5), centre)))
        return false;
    for (int i = 0; i < 4 * RIM_PROBES; i++) {
        vec2 rim = vec2(2.0 * (i / 4) / RIM_PROBES - 1, 1) * (i % 2 * 2 - 1);
        if (hud_at(0.5 + centre * (i % 4 < 2 ? rim : vec2(rim.y, -rim.x))) != HUD_CLEAR)
            return false;
    }
    return true;
}

// A zoom mask covers both sides. Gauges are brighter than it, so what is brighter stays.
vec4 without_mask(vec4 hud)
{
    vec3 mask = vec3(1);
    int covered = 0;
    for (int i = 0; i < 8; i++) {
        vec4 value = hud_at(vec2(i % 2, i / 2 / 3.0) * 0.98 + 0.01);
        covered += int(value.a < 0.75);
        mask = value.a < 0.75 ? min(mask, value.rgb) : mask;
    }
    if (covered < 7)
        return hud;
    vec3 brighter = max(hud.rgb - mask, 0);
    return vec4(brighter, 1 - max(max(brighter.r, brighter.g), brighter.b));
}
