#version 450
#extension GL_GOOGLE_include_directive : require
// Paints each pixel of the target from the point of the game's frames that lands on it. With ONE_VIEW the frames
// have one layer, of any size and angle, which both eyes are made from.
#ifndef ONE_VIEW
#define ONE_VIEW false
#endif
#include "../paint.glsl"
#include "../effects.glsl"
#define SET 2
#define CELLS_ACCESS readonly
#include "synthesis.glsl"
#include "memory.glsl"
#include "resample.glsl"
#include "tiles.glsl"
#include "solve.glsl"

// What shows the pixel's point.
const int NOTHING = 0, BOTH = 1, CURRENT = 2, PREVIOUS = 3, OTHER_EYE = 4, STRETCHED = 5;
int source = NOTHING;
Point point, was; // in the current frame and in the previous
bool calm;        // the pixel's tile has no outline
vec4 recalled;    // the colour and trust of what earlier frames showed in a hole

// Of a surface that the current frame hides, no nearer than `limit`. The hole's background mostly goes on inside it, so
// one that is much further off is hidden by that too, as the sea under a road is.
vec4 recall_hidden(float background, float limit)
{
    float inverse_depth = background;
    for (int step = 0; step < STEPS; step++) {
        vec2 uv = along(world_ray, inverse_depth);
        inverse_depth = remembered_depth(memory_half, HIDDEN, uv);
        if (inverse_depth > limit || inverse_depth < 0.7 * background - 2 * FAR)
            break;
        if (within(uv, along(world_ray, inverse_depth), 2))
            return recall(memory_half, HIDDEN, along(world_ray, inverse_depth), inverse_depth);
    }
    return vec4(0);
}

// For a pixel that the current frame does not show: `solved` if it lies beyond that frame's edge.
int fill(Tile tile, bool solved, bool is_feathered)
{
    // What only the images between two frames could show there would flicker.
    if (ONE_VIEW && solved && is_feathered)
        return STRETCHED;
    Point background = solved ? point : guess(tile.farthest);
    float limit =
        solved ? ANY_INVERSE_DEPTH : mix(min(background.inverse_depth, behind.inverse_depth), nearest_met, 0.35);
    if (!cut &&
        (solved && point.motion != WORLD ? inside(was.uv) : solve_previous(background.inverse_depth, limit, was.uv)))
        return PREVIOUS;
    if (ONE_VIEW && !solved)
        recalled = recall_hidden(behind.inverse_depth, limit);

    // If nothing saw it, what lies behind the hole is stretched, or else the image's edge for a few degrees.
    camera_ray = ray_in(eyes[eye].from_target[CAMERA]);
    vec2 unmoved = along(camera_ray, background.inverse_depth);
    point.uv = !solved ? behind.uv : inside(unmoved) ? unmoved : point.uv;
    if (ONE_VIEW)
        return STRETCHED;
    world_ray = ray_in(eyes[eye].other_eye[WORLD]);
    camera_ray = ray_in(eyes[eye].other_eye[CAMERA]);
    if (view_count == 1 || !solve(1 - eye, background) || !inside(background.uv) || background.inverse_depth > limit)
        return STRETCHED;
    point.uv = background.uv;
    return OTHER_EYE;
}

int find_source(float sine)
{
    Tile tile = target_tile();
    recalled = vec4(0);
    if (sine > 0 && is_dark(sine, inverse_depth_at_rank(tile.nearest >> KEY_SHIFT)))
        return NOTHING;
    bool solved = solve_pixel(tile, point);
    was = in_previous(point);
    calm = is_even(tile) && solved;
    if (!solved || !inside(point.uv))
        return fill(tile, solved, sine > 0);
    return back == 0 || cut || (point.motion & UNSURE) != 0 || !inside(was.uv) ? CURRENT : BOTH;
}

float inverse_depth_at(vec2 uv)
{
    return min(textureLod(current_depth, vec3(uv, view), 0).r, most_inverse_depth);
}

// An invocation that paints several pixels mostly finds the last one's solution good for the next, a step further on.
bool follows_on(vec2 last_uv)
{
    if (source == NOTHING || ONE_VIEW && recalled.a > 0)
        return false;
    vec2 step = target_uv - last_uv;
    if (ONE_VIEW) {
        mat4 from_target = eyes[eye].from_target[WORLD];
        step = along(ray_in(from_target) - ray_through(from_target, last_uv), point.inverse_depth);
    }
    point.uv += step;
    was.uv += step;
    if (calm)
        return true;
    first_look.xy += step;
    last_look.xy += step;
    vec2 expected = vec2(first_look.z, last_look.z);
    vec2 found = vec2(inverse_depth_at(first_look.xy), inverse_depth_at(last_look.xy));
    return all(lessThan(abs(found - expected), 0.02 * expected + FAR));
}

vec3 seen_at(sampler2DArray image, vec2 uv, int image_layer)
{
    return ONE_VIEW ? resampled(image, uv) : colour_at(image, uv, image_layer);
}

// Where a wheel meets the road, depth cannot tell them apart, and a sliver of one may have the other's motion.
bool is_by_a_wheel()
{
    return base_of(point.motion) == WORLD && !within(point.uv, was.uv, CELL) &&
           (is_carried_along(was.uv, was.inverse_depth) || is_carried_nearby(point.uv, point.inverse_depth));
}

// Both frames show most points. Their mix evens out changes of light and jagged edges, but would be a ghost where the
// previous frame has another surface.
float previous_weight(vec3 now, vec3 change)
{
    if (dot(change, change) < 0.006)
        return back;
    float nearer = previous_inverse_depth(was.uv) - was.inverse_depth;
    if (dot(change, change) > 0.03 && nearer < 0.1 * was.inverse_depth && is_by_a_wheel()) {
        // One of the two is the wheel. The one that is more like the place where they would be shown is the road.
        vec3 here = colour_at(current_colour, along(ray_in(eyes[eye].from_target[CAMERA]), point.inverse_depth), view);
        return float(dot(here - now - change / 2, change) > 0);
    }
    float leeway = (point.motion == WORLD ? 0.025 : 0.1) * was.inverse_depth + FAR;
    // Along an outline the previous frame's inverse depth is mixed with what lies behind.
    return nearer < leeway && (nearer > -leeway || inverse_depth_at(point.uv) < 0.97 * point.inverse_depth) ? back : 0;
}

vec3 colour_of_source()
{
    if (source == PREVIOUS)
        return colour_at(previous_colour, was.uv, view);
    vec3 colour = seen_at(current_colour, point.uv, source == OTHER_EYE ? 1 - eye : view);
    if (source == BOTH) {
        vec3 change = seen_at(previous_colour, was.uv, view) - colour;
        colour += previous_weight(colour, change) * change;
    }
    // Its edge is the game's own, which the feather fades from. What is being forgotten fades out too.
    if (ONE_VIEW)
        return mix(colour, recalled.rgb, smoothstep(0, 0.25, recalled.a));
    if (source == STRETCHED)
        colour *= 1 - smoothstep(0.03, 0.08, distance(point.uv, clamp(point.uv, 0, 1)));
    if (SHARPEN && source <= CURRENT)
        colour += sharpening(point.uv, pixel_uv);
    return colour;
}

vec4 paint(vec2 pixel)
{
    // With no conversion from a float, compilers see that the whole workgroup reads the same matrices.
    eye = min(floatBitsToInt(layer), 1);
    view = ONE_VIEW ? 0 : eye;
    vec2 last_uv = target_uv;
    target_uv = clamp(pixel * placement.xy + placement.zw, placement.xy / 2, 1 - placement.xy / 2);
    float sine = sine_outside(target_uv);
    if (!follows_on(last_uv))
        source = find_source(sine);
    vec3 colour = source == NOTHING ? vec3(0) : colour_of_source();
    if (sine > 0 && source != NOTHING)
        colour *= feather(target_uv, sine, point.inverse_depth);
    return finished(faded(colour), target_uv);
}
