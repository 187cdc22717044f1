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
    vec2 uv = target_uv - back * offset_of(point.motion) / size;
    return source_eye == eye ? trace(eyes[eye].from_target[base], uv, point.nearness)
                             : trace(eyes[eye].other_eye[base], uv, point.nearness);
}

// The nearest of the four texels that a filtered read takes in, so that no trace of a near thing stays behind when it
// moves. `uv` becomes that texel's middle.
float nearest_at(sampler2DArray depth, vec2 line, inout vec2 uv, int layer)
{
    vec2 corner = floor(uv * size + 0.51);
    vec4 four = to_nearness(textureGather(depth, vec3(corner / size, layer)), line);
    // A texel with next to no weight does not count.
    vec2 weight = uv * size + 0.5 - corner;
    four *= step(0.02, vec4(1, weight.x, weight.x, 1)) * step(0.02, vec4(weight.y, weight.y, 1, 1));
    float nearest = max(max(four.x, four.y), max(four.z, four.w));
    uv = (corner + (nearest == four.w ? vec2(-0.5) : nearest == four.z ? vec2(0.5, -0.5)
                    : nearest == four.x ? vec2(-0.5, 0.5) : vec2(0.5))) / size;
    return nearest;
}

bool inside(vec2 uv)
{
    return all(lessThanEqual(abs(uv - 0.5), 0.5 + 0.5 / size));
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

// The same in the previous frame, for scenery that is no nearer than `limit`.
bool solve_previous(float nearness, float limit, out vec2 uv)
{
    uv = trace(eyes[eye].previous_of_target, target_uv, nearness);
    for (int step = 0; step < STEPS; step++) {
        vec2 from = uv, texel_uv = uv;
        nearness = nearest_at(previous_depth, depth_lines.zw, texel_uv, eye);
        uv = trace(eyes[eye].previous_of_target, target_uv, nearness);
        if (settled(from, uv, step))
            return nearness <= limit && inside(uv);
    }
    return false;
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

// Both frames show most points. Their mix evens out changes of light and jagged edges, but would be a ghost where the
// previous frame has another surface.
vec3 from_both(Point point)
{
    vec3 now = colour_at(current_colour, point.uv, eye);
    if (cut || back == 0 || (point.motion & UNSURE) != 0)
        return now;
    vec4 moved = eyes[eye].to_previous[base_of(point.motion)] * vec4(point.uv, 1, point.nearness);
    vec2 uv = moved.xy / moved.z + offset_of(point.motion) / size;
    vec3 change = colour_at(previous_colour, uv, eye) - now;
    if (!inside(uv))
        return now;
    if (dot(change, change) > 0.002) {
        float before = nearest_at(previous_depth, depth_lines.zw, uv, eye), expected = moved.w / moved.z;
        if (abs(before - expected) > (point.motion == WORLD ? 0.025 : 0.1) * expected + FAR)
            return now;
        // Where a wheel meets the road, depth cannot tell them apart. But the wheel is still there.
        uint there = cells[cell_index(0, ivec2(uv * size) / CELL, eye)].motions.y;
        if (base_of(there) == CAMERA && base_of(point.motion) == WORLD)
            return now;
    }
    return now + back * change;
}

vec3 synthesise(uvec2 keys, out Point point)
{
    bool solved = false;
    for (int i = 0; i < 2 && !solved; i++) {
        point = guess(keys[i]);
        solved = solve(eye, point);
    }
    // A crack between two cells of one surface that move a little differently is no hole.
    if (!solved && met.y - met.x < 0.03 * met.y + FAR) {
        point = behind;
        solved = true;
    }
    if (solved && inside(point.uv))
        return from_both(point) + (SHARPEN ? sharpening(point.uv) : vec3(0));

    Point background = solved ? point : guess(keys.y);
    float limit = solved ? 1e9 : (min(background.nearness, met.x) + met.y) / 2;
    vec2 uv;
    if (!cut && solve_previous(background.nearness, limit, uv))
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
    eye = int(layer);
    cut = is_cut();
    target_uv = clamp(pixel * place.xy + place.zw, place.xy / 2, 1 - place.xy / 2);
    Point point;
    vec3 colour = synthesise(tiles[cell_index(0, ivec2(target_uv * size) / CELL, eye)], point);
    if (is_feathered(target_uv))
        colour *= feather(target_uv, point.nearness);
    return finished(faded(colour), target_uv);
}
