#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_quad : require
// Finds where one surface of one cell was in the previous frame. It runs from the coarsest level to level 1, each
// queueing for the next the surfaces that the world's motion does not explain, and once more (`level` 0) to let
// neighbours settle on one motion.
layout(constant_id = 0) const int level = 0;
#include "synthesis.glsl"
#include "quad.glsl"
#include "queue.glsl"
#include "match.glsl"
#include "hints.glsl"

// A workgroup takes one surface at a time, and each of its eight quads tries another motion.
layout(local_size_x = 32) in;

// Scenery that fits worse than this is looked into even in a busy image.
const float GROSS_MISFIT = 6;

const float GOOD = 0.012;    // a match that is not worth improving
const float POOR = 0.1;      // one that hints at a cut
const float HOPELESS = 0.14; // and one that is none
const float NOVELTY = 0.003; // the cost of any motion but the inherited one
const float STRAY = 0.008;   // and of each texel that the rings lead away

struct Trial {
    uint motion;
    float score, cost;
    bool stays; // it is the camera's, and the same depth was in the same place
};
shared Trial trials[8];
shared uint ranks[8]; // the score's bits, and the quad in the last three
const uint HIDDEN = ~7u;

int quad;
int layer; // 0 for the far surface, 1 for the near

bool is_good(Trial trial)
{
    if (trial.motion == WORLD)
        return trial.cost < 1.5 * GOOD + 0.4 * contrast;
    return trial.cost < (trial.motion == CAMERA ? GOOD : GOOD / 4) + 0.15 * contrast;
}

// Whether the world's motion carries the surface on within itself, as it does a road.
bool slides_along()
{
    vec3 there = carried_back(eye, WORLD, middle, surface);
    vec3 next = 2 * vec3(middle, 1) - vec3(there.xy, 1) * there.z;
    float found = look_up(current_pyramid, pyramid_level, eye, next.xy / next.z).y;
    return there.z > 1.03 && abs(nearer_by(found * next.z, surface)) < 0.02;
}

// The world's motion may put the surface behind something. That is no match to close in on, only something for the best
// of the rest to beat.
Trial excuse(Trial best)
{
    Trial world = trials[trials[0].motion == WORLD ? 0 : 1];
    // An object fixed to the camera hides where it would have been as scenery, so that is no excuse for it. But a
    // road's depth stays too, as it comes out from under a kart.
    if (ranks[1] >= HIDDEN && best.cost > contrast / 2 && slides_along())
        world.score -= 0.75 * world.cost;
    else if (trials[0].stays || trials[2].stays)
        world.score = 1e9;
    return world;
}

// Each quad tries its motion, and all return the best.
Trial best_of(uint motion, float handicap)
{
    vec2 parts;
    float cost = cost_of(motion, parts);
    // Where the images cannot tell, the simpler motion is the likelier.
    float score = motion <= CAMERA ? cost : cost * 1.3 + 0.002 + 0.001 * length(offset_of(motion)) / texel;
    score += handicap + (level == 0 ? discord(motion) : 0);

    barrier();
    if (lane == 0) {
        trials[quad] = Trial(motion, score, cost, base_of(motion) == CAMERA && parts.y > 0.5);
        ranks[quad] = (motion == WORLD && parts.x > 0.4 ? HIDDEN : floatBitsToUint(score) & ~7) | quad;
    }
    barrier();
    uint first = ~0u;
    [[unroll]] for (int i = 0; i < 8; i++)
        first = min(first, ranks[i]);
    return trials[first & 7];
}

// In pixels. A small object is lost at the coarser levels, so a bad match is looked for further afield.
float first_step(Trial best)
{
    bool fair = best.cost < 3 * GOOD + contrast / 2;
    return level == 0 ? 0.35 : texel * (level == LEVELS ? fair ? 2 : 4 : fair ? 1 : 8);
}

// Tries the likely motions, then rings that close in on the best so far. One loop keeps the code short.
Trial search()
{
    Trial best = Trial(WORLD, 1e9, 1e9, false), excused;
    uint motion = likely_motion(quad);
    float step, handicap = quad == 0 ? 0 : NOVELTY;
    vec2 start;
    for (int round = 0;; round++) {
        if (round < 2)
            carry_samples(base_of(motion));
        Trial found = best_of(motion, handicap);
        if (found.score < best.score)
            best = found;
        if (round == 0) {
            excused = excuse(best);
            start = offset_of(best.motion);
        }
        step = round == 0 ? first_step(best) : step / 2;
        if (step < (level == 0 ? 0.25 : texel / 2) || is_good(best))
            return excused.score < best.score ? excused : best;

        motion = pack_motion(base_of(best.motion), offset_of(best.motion) + ring(quad) * step);
        // Along a straight edge any offset matches about as well, so the least is taken.
        handicap = NOVELTY + STRAY * distance(offset_of(motion), start) / texel;
    }
}

uint follow(bool split)
{
    take_samples();
    if (split)
        centre_on_surface();
    prepare_trials();
    Trial best = search();
    // Between two different scenes most cells find some match, but each another.
    bool stray = level == 0 && (best.motion > CAMERA && discord(best.motion) > DISCORD / 5 || best.cost > POOR);
    bool torn = level == 0 && base_of(best.motion) == CAMERA && tears(best.motion);
    if ((stray || torn) && layer == 0 && gl_LocalInvocationIndex == 0) {
        uint sixteenths = uint(16 * thinning(1) * thinning(2));
        if (stray)
            atomicAdd(counts[turn].unmatched, sixteenths);
        if (torn)
            atomicAdd(counts[turn].torn, sixteenths);
    }
    if (level > 1 || best.cost <= HOPELESS)
        return best.motion;
    // If the depth was where the world puts it, and the larger cell was scenery, only the colour has changed.
    bool scenery = base_of(hint(level == 0 ? cell : cell / 2).motion) == WORLD;
    vec3 there = carried_back(eye, WORLD, middle, surface);
    float before = look_up(previous_pyramid, 1, eye, there.xy).y * there.z;
    return (scenery && abs(before - surface) <= 0.03 * surface + FAR ? WORLD : CAMERA) | UNSURE;
}

void set_motion(int region, Surface target, bool split, uint motion)
{
    int index = cell_index(region, target.cell, eye);
    cells[index].motions[target.layer] = motion;
    if (!split)
        cells[index].motions[1] = motion;
}

// An object of one colour that ends just where its cell does shows that it has moved only in the cell beside it.
bool has_left_a_gap(int region, ivec2 at, vec2 bounds)
{
    bool found = false;
    [[unroll]] for (int i = 0; i < 4; i++) {
        Cell other = cells[cell_index(region, at + ring(i), eye)];
        bool behind = is_split(vec2(unpackHalf2x16(other.inverse_depth).y, bounds.y));
        found = behind && unpackHalf2x16(other.traits).y > GROSS_MISFIT || found;
    }
    return found;
}

// Gives the motion to the same surface in the smaller cells of a finer level, with an invocation for each surface of
// each. The next level gets to search them. Inside a moving object of one colour the world's motion fits too.
void hand_down(int to_level, vec2 bounds, uint motion)
{
    int shift = level - to_level, span = 1 << shift, i = int(gl_LocalInvocationIndex);
    Surface part = Surface(cell * span + (ivec2(i, i >> shift) & span - 1), i >> 2 * shift, eye);
    if (part.layer > 1 || any(greaterThanEqual(part.cell, regions[to_level].zw)))
        return;
    int index = cell_index(to_level, part.cell, eye);
    vec2 within = unpackHalf2x16(cells[index].inverse_depth), traits = unpackHalf2x16(cells[index].traits);
    bool split = is_split(within);
    if (part.layer > int(split) ||
        int(is_split(bounds) && is_near(inverse_depth_of(part.layer, within), bounds)) != layer)
        return;
    set_motion(to_level, part, split, motion);
    if (to_level == 1)
        set_motion(0, part, split, motion);
    if (shift == 1 && (traits.y > 1 || motion != WORLD || has_left_a_gap(to_level, part.cell, within)))
        enqueue(to_level, part, motion != WORLD ? traits.x != FEATURELESS : traits.y > GROSS_MISFIT);
}

void search_surface()
{
    Cell own = cells[cell_index(pyramid_level, cell, eye)];
    vec2 bounds = unpackHalf2x16(own.inverse_depth);
    bool split = is_split(bounds);
    middle = (cell + 0.5) * (texel * CELL / 2);
    farthest = bounds.x;
    surface = inverse_depth_of(layer, bounds);
    reach = max(min((bounds.y - bounds.x) * 0.4, bounds.y / 4), (split ? 0.015 : 0.04) * surface + FAR);

    uint motion = motion_of(own, layer);
    if (level > 0 || !meet_neighbours(motion))
        motion = follow(split);
    if (gl_LocalInvocationIndex == 0)
        set_motion(level, Surface(cell, layer, eye), split, motion);
    [[unroll]] for (int finer = level - 1; finer > 0; finer--)
        hand_down(finer, bounds, motion);
}

void main()
{
    lane = quad_lane();
    quad = int(gl_LocalInvocationIndex >> 2);
    pyramid_level = max(level, 1);
    texel = float(1 << pyramid_level);
    uint count = taken_count(pyramid_level);
    for (uint i = gl_WorkGroupID.x; i < count; i += gl_NumWorkGroups.x) {
        Surface next = queued_surface(pyramid_level, i);
        cell = next.cell;
        layer = next.layer;
        eye = next.eye;
        search_surface();
    }
}
