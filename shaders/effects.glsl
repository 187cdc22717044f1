// What is done to an eye's image, whether the game drew it or it is synthesised.

const float FEATHER_SINE = 0.17; // ten degrees

// The detail that an enlargement blurs, but never beyond the neighbours' range, so edges get no halo.
vec3 sharpening(vec2 uv, vec2 texel)
{
    vec3 middle = textureLod(colour_image, vec3(uv, layer), 0).rgb;
    vec3 low = middle, high = middle, sum = vec3(0);
    for (int i = 0; i < 4; i++) {
        vec2 offset = (i < 2 ? vec2(texel.x, 0) : vec2(0, texel.y)) * (i % 2 * 2 - 1);
        vec3 value = textureLod(colour_image, vec3(uv + offset, layer), 0).rgb;
        low = min(low, value);
        high = max(high, value);
        sum += value;
    }
    return clamp(middle + 0.8 * (middle - sum / 4), low, high) - middle;
}

// How far a point lies beyond each edge of the game's own view.
vec4 beyond_edges(vec3 point)
{
    return vec4(-1, 1, 1, -1) * (point.xxyy + tangents * point.z);
}

// About the sine of the angle by which a point lies outside that view.
float outside(vec3 point)
{
    vec4 beyond = max(beyond_edges(point), 0);
    return sqrt(dot(beyond, beyond / (1 + tangents * tangents)) / dot(point, point));
}

vec3 direction_at(vec2 uv)
{
    return ray[0].xyz * uv.x + ray[1].xyz * uv.y + ray[2].xyz;
}

// `outside` for the direction to a pixel. Most pixels lie inside, which is quick to tell.
float sine_outside(vec2 uv)
{
    vec3 direction = direction_at(uv);
    return FEATHER && any(greaterThan(beyond_edges(direction), vec4(0))) ? outside(direction) : 0;
}

vec3 eye_position()
{
    return vec3(ray[0].w, ray[1].w, ray[2].w);
}

// With the head moved, something near can be in the game's view though the direction to it is not.
float feather(vec2 uv, float sine, float inverse_depth)
{
    return 1 - smoothstep(0, FEATHER_SINE, min(sine, outside(direction_at(uv) + inverse_depth * eye_position())));
}

// Whether `feather` is sure to be 0 for everything up to that inverse depth.
bool is_dark(float sine, float inverse_depth)
{
    return sine > FEATHER_SINE + 2 * inverse_depth * length(eye_position());
}

vec3 faded(vec3 colour)
{
    return HAS_HUD && fade != HUD_CLEAR ? hud_over(fade, colour) : colour;
}

vec4 finished(vec3 colour, vec2 uv)
{
    if (vignette > 0) {
        float radius = mix(0.75, 0.15, vignette);
        colour *= 1 - smoothstep(radius, radius + 0.15, distance(uv, centre));
    }
    return vec4(to_target(colour * brightness), 1);
}
