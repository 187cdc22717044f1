#version 450
#extension GL_GOOGLE_include_directive : require
// For each pixel of the target, finds the point of the game's frames that lands on it.
#include "../paint.glsl"
#include "../effects.glsl"
#define SET 2
#define CELLS_ACCESS readonly
#include "synthesis.glsl"
#include "tiles.glsl"

const int STEPS = 3;
const float ANY_NEARNESS = 1e9;

int eye;
bool cut;
vec2 target_uv;

struct Point {
    vec2 uv;
    float nearness;
    uint motion;
};

// The point of a picture that `from_target` puts on `uv`, if it has this nearness there.
vec2 trace(mat4 from_target, vec2 uv, float nearness)
{
    vec3 ray = (from_target * vec4(uv, 1, 0)).xyz, shift = from_target[3].xyz * nearness;
    return ray.z > 0.01 ? ray.xy * ((1 - shift.z) / ray.z) + shift.xy : vec2(-1);
}

vec2 trace_current(int source_eye, Point point)
{
    uint base = base_of(point.motion);
    vec2 uv = target_uv - back * offset_of(point.motion) * pixel_uv;
    return source_eye == eye ? trace(eyes[eye].from_target[base], uv, point.nearness)
                             : trace(eyes[eye].other_eye[base], uv, point.nearness);
}

// The nearest of the four texels that a filtered read takes in, so that no trace of a near thing stays behind when it
// moves. `uv` becomes that texel's middle.
float nearest_at(sampler2DArray depth, vec2 line, inout vec2 uv, int layer)
{
    vec2 corner = floor(uv * size + 0.51);
    vec4 four = to_nearness(textureGather(depth, vec3(corner * pixel_uv, layer)), line);
    // A texel with next to no weight does not count.
    vec2 weight = uv * size + 0.5 - corner;
    four *= step(0.02, vec4(1, weight.x, weight.x, 1)) * step(0.02, vec4(weight.y, weight.y, 1, 1));
    float nearest = max(max(four.x, four.y), max(four.z, four.w));
    uv = (corner + (nearest == four.w ? vec2(-0.5) : nearest == four.z ? vec2(0.5, -0.5)
                    : nearest == four.x ? vec2(-0.5, 0.5) : vec2(0.5))) * pixel_uv;
    return nearest;
}

bool inside(vec2 uv)
{
    return all(lessThanEqual(abs(uv - 0.5), 0.5 + 0.5 * pixel_uv));
}

bool settled(vec2 from, vec2 to, int step)
{
    vec2 pixels = (to - from) * size;
    return dot(pixels, pixels) < (step == STEPS - 1 ? 2 : 0.3);
}

// The least and greatest nearness that the search has met, and the point with the least.
vec2 met = vec2(1e9, 0);
Point behind;

// From a guess, looks at what is there and guesses again, until the point is one that does land on the pixel.
bool solve(int source_eye, inout Point point)
{
    point.uv = trace_current(source_eye, point);
    Point first = point;
    bool hit = false;
    for (int step = 0; step < STEPS; step++) {
        vec2 from = point.uv, texel_uv = from;
        point.nearness = nearest_at(current_depth, depth_lines.xy, texel_uv, source_eye);
        if (!cut) {
            Cell cell = cells[cell_index(0, ivec2(texel_uv * size) / CELL, source_eye)];
            vec2 bounds = unpackHalf2x16(cell.nearness);
            point.motion = 2 * point.nearness > bounds.x + bounds.y ? cell.motions.y : cell.motions.x;
        }
        // The guess found its surface, but that part of it has another motion, which leads off it. One thing does not
        // come apart: the search could not tell that part's motion, as inside a thing of one colour.
        if (step == 0)
            hit = point.motion != first.motion && abs(point.nearness - first.nearness) < 0.05 * first.nearness;
        if (hit && point.nearness < 0.9 * first.nearness) {
            point = first;
            return true;
        }
        if (source_eye == eye) {
            if (point.nearness < met.x)
                behind = point;
            met = vec2(min(met.x, point.nearness), max(met.y, point.nearness));
        }
        point.uv = trace_current(source_eye, point);
        if (settled(from, point.uv, step))
            return true;
    }
    return false;
}

// The same in the previous frame, for scenery that is no nearer than `limit`. There is no good first guess, and road
// that rushes out of the picture takes a few steps to close in on.
bool solve_previous(float nearness, float limit, out vec2 uv)
{
    uv = trace(eyes[eye].previous_of_target, target_uv, nearness);
    for (int step = 0; step < 2 * STEPS; step++) {
        vec2 from = uv, texel_uv = uv;
        float before = nearness;
        nearness = nearest_at(previous_depth, depth_lines.zw, texel_uv, eye);
        uv = trace(eyes[eye].previous_of_target, target_uv, nearness);
        if (settled(from, uv, step) || step >= STEPS && abs(nearness - before) < 0.01 * nearness)
            return nearness <= limit && inside(uv);
    }
    return limit == ANY_NEARNESS && inside(uv);
}

Point guess(uint key)
{
    if (key == 0)
        return Point(vec2(0), 0, cut ? CAMERA : WORLD);
    uint name = key & ((1 << KEY_SHIFT) - 1);
    Cell cell = cells[cell_index(0, ivec2(0), eye) + (name >> 1)];
    vec2 bounds = unpackHalf2x16(cell.nearness);
    return Point(vec2(0), is_split(bounds) ? bounds[name & 1] : (bounds.x + bounds.y) / 2,
                 cut ? CAMERA : cell.motions[name & 1]);
}

vec3 colour_at(sampler2DArray image, vec2 uv, int layer)
{
    return textureLod(image, vec3(uv, layer), 0).rgb;
}

Point in_previous(Point point)
{
    vec4 moved = eyes[eye].to_previous[base_of(point.motion)] * vec4(point.uv, 1, point.nearness);
    return Point(moved.xy / moved.z + offset_of(point.motion) * pixel_uv, moved.w / moved.z, point.motion);
}

// Both frames show most points. Their mix evens out changes of light and jagged edges, but would be a ghost where the
// previous frame has another surface.
vec3 from_both(Point point)
{
    vec3 now = colour_at(current_colour, point.uv, eye);
    if (back == 0 || (point.motion & UNSURE) != 0)
        return now;
    Point was = in_previous(point);
    vec2 uv = was.uv;
    vec3 change = colour_at(previous_colour, uv, eye) - now;
    if (!inside(uv))
        return now;
    if (dot(change, change) > 0.002) {
        float before = nearest_at(previous_depth, depth_lines.zw, uv, eye);
        if (abs(before - was.nearness) > (point.motion == WORLD ? 0.025 : 0.1) * was.nearness + FAR)
            return now;
        // Where a wheel meets the road, depth cannot tell them apart. But the wheel is still there.
        uint there = cells[cell_index(0, ivec2(uv * size) / CELL, eye)].motions.y;
        if (base_of(there) == CAMERA && base_of(point.motion) == WORLD)
            return now;
    }
    return now + back * change;
}

// Most pixels lie on smooth scenery, where one look confirms the tile's nearness.
bool solve_scenery(Tile tile, out Point point)
{
    vec2 from = trace(eyes[eye].from_target[WORLD], target_uv, nearest_on(tile));
    vec4 four = textureGather(current_depth, vec3(from, eye));
    vec2 stored = vec2(min(min(four.x, four.y), min(four.z, four.w)), max(max(four.x, four.y), max(four.z, four.w)));
    vec2 ends = to_nearness(stored.xyxy, depth_lines.xy).xy;
    float nearness = (ends.x + ends.y) / 2;
    point = Point(trace(eyes[eye].from_target[WORLD], target_uv, nearness), nearness, WORLD);
    return tile.astir == 0 && tile.keys.x != 0 && abs(ends.y - ends.x) < 0.03 * nearness + FAR &&
           settled(from, point.uv, 0);
}

// True also for a point that lies beyond the current frame's edge.
bool solve_any(uvec2 keys, out Point point)
{
    for (int i = 0; i < 2; i++) {
        point = guess(keys[i]);
        if (solve(eye, point))
            return true;
        // A crack between two cells of one surface that move a little differently is no hole.
        if (met.y - met.x < 0.06 * met.y + FAR) {
            point = behind;
            return true;
        }
    }
    return !inside(point.uv);
}

// For a pixel that the current frame does not show: `solved` if it lies beyond that frame's edge.
vec3 fill(uvec2 keys, bool solved, Point point)
{
    Point background = solved ? point : guess(keys.y);
    float limit = solved ? ANY_NEARNESS : (min(background.nearness, met.x) + met.y) / 2;
    vec2 uv = in_previous(point).uv;
    if (!cut && (solved && point.motion != WORLD ? inside(uv) : solve_previous(background.nearness, limit, uv)))
        return colour_at(previous_colour, uv, eye);
    if (view_count > 1 && solve(1 - eye, background) && inside(background.uv) && background.nearness <= limit)
        return colour_at(current_colour, background.uv, 1 - eye);

    // Nothing saw it. Stretch what lies behind the hole, or the picture's edge for a few degrees.
    uv = solved ? point.uv : behind.uv;
    float beyond = length(uv - clamp(uv, 0, 1));
    return colour_at(current_colour, uv, eye) * (1 - smoothstep(0.03, 0.08, beyond));
}

vec4 paint(vec2 pixel)
{
    // With no conversion from a float, compilers see that the whole workgroup reads the same matrices.
    eye = min(floatBitsToInt(layer), 1);
    target_uv = clamp(pixel * place.xy + place.zw, place.xy / 2, 1 - place.xy / 2);
    ivec2 cell = ivec2(target_uv * size) / CELL;
    Tile tile = tiles[first_tile + (eye * regions[0].w + cell.y) * regions[0].z + cell.x];
    float sine = sine_outside(target_uv);
    if (sine > 0 && is_dark(sine, nearest_on(tile)))
        return finished(faded(vec3(0)), target_uv);

    Point point;
    vec3 colour;
    if (solve_scenery(tile, point) && inside(point.uv)) {
        colour = from_both(Point(point.uv, point.nearness, WORLD));
    } else {
        cut = is_cut();
        bool solved = solve_any(tile.keys, point);
        point.motion |= cut ? UNSURE : 0;
        colour = solved && inside(point.uv) ? from_both(point) : fill(tile.keys, solved, point);
    }
    if (SHARPEN)
        colour += sharpening(point.uv);
    if (sine > 0)
        colour *= feather(target_uv, sine, point.nearness);
    return finished(faded(colour), target_uv);
}
