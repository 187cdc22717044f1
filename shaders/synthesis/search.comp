#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_quad : require
// Finds where one surface of one cell was in the previous frame. It runs from the coarsest level to level 1, each
// queueing for the next the surfaces that the world's motion does not explain, and once more (`level` 0) to let
// neighbours settle on one motion.
#include "synthesis.glsl"
#include "quad.glsl"
#include "match.glsl"
#include "hints.glsl"

// A workgroup takes one surface at a time, and each of its eight quads tries another motion.
layout(local_size_x = 32) in;

// Names of surfaces. Level 1's come first, with room for two of each cell.
layout(binding = 10) buffer queue_buffer {
    uint queue[];
};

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

uint name_of(ivec2 at, int of_layer, int of_eye)
{
    return uint(at.x << 15 | at.y) << 2 | of_layer << 1 | of_eye;
}

int queue_start(int of_level)
{
    return of_level == 2 ? 2 * regions[1].y : 0;
}

// Over the finest cells in a cell of level 1 to 3: the bounds of nearness, and above 0 if the world's motion fails.
vec3 survey(int of_level, ivec2 at)
{
    int span = 1 << (of_level - 1);
    vec2 extremes = vec2(-1e9, 0);
    float failed = 0;
    for (int i = 0; i < max(span * span / 4, 1); i++) {
        ivec2 part = (ivec2(lane & 1, lane >> 1) + 2 * ivec2(i & 1, i >> 1)) & (span - 1);
        int index = cell_index(0, at * span + part, eye);
        extremes = max(extremes, unpackHalf2x16(cells[index].nearness) * vec2(-1, 1));
        failed += cells[index].support;
    }
    return vec3(abs(quad_max(extremes)), quad_sum(vec4(failed)).x);
}

float nearness_of(int of_layer, vec2 bounds)
{
    return is_split(bounds) ? bounds[of_layer] : (bounds.x + bounds.y) / 2;
}

// Which of a cell's surfaces is the more like one of that nearness.
int layer_like(float nearness, vec2 bounds)
{
    return int(is_split(bounds) && 2 * nearness > bounds.x + bounds.y);
}

bool is_good(Trial trial)
{
    return trial.cost < (trial.motion <= CAMERA ? GOOD : GOOD / 4) + 0.15 * contrast;
}

// Whether the world's motion carries the surface on within itself, as it does a road.
bool slides_along()
{
    vec3 there = carried_back(eye, WORLD, middle, surface);
    vec3 next = 2 * vec3(middle, 1) - vec3(there.xy, 1) * there.z;
    float found = look_up(current_pyramid, pyramid_level, eye, next.xy / next.z).a;
    return there.z > 1.03 && abs(nearer_by(found * next.z, surface)) < 0.02;
}

// The world's motion may put the surface behind something. That is no match to close in on, only something for the best
// of the rest to beat.
Trial excuse(Trial best)
{
    Trial world = trials[trials[0].motion == WORLD ? 0 : 1];
    // A thing fixed to the camera hides where it would have been as scenery, so that is no excuse for it. But a road's
    // depth stays too, as it comes out from under a kart.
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
    // Where the pictures cannot tell, the simpler motion is the likelier.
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

// In pixels. A small thing is lost at the coarser levels, so a bad match is looked for further afield.
float first_step(Trial best)
{
    return level == 0 ? 0.35 : texel * (best.cost < 3 * GOOD + contrast / 2 ? 2 : level == LEVELS ? 4 : 8);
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
    if (stray && layer == 0 && gl_LocalInvocationIndex == 0)
        atomicAdd(unmatched, 1);
    if (level > 1 || best.cost <= HOPELESS)
        return best.motion;
    // If the depth was where the world puts it, and the larger cell was scenery, only the colour has changed.
    bool scenery = base_of(hint(level == 0 ? cell : cell / 2).motion) == WORLD;
    vec3 there = carried_back(eye, WORLD, middle, surface);
    float before = look_up(previous_pyramid, 1, eye, there.xy).a * there.z;
    return (scenery && abs(before - surface) <= 0.03 * surface + FAR ? WORLD : CAMERA) | UNSURE;
}

// A quad for each surface of each of the four parts. Inside a moving thing of one colour the world's motion fits too.
void queue_parts(vec2 bounds, uint motion)
{
    ivec2 part = cell * 2 + ivec2(quad & 1, quad >> 1 & 1);
    int part_layer = quad >> 2;
    vec3 found = survey(level - 1, part);
    if (lane == 0 && all(lessThan(part, regions[level - 1].zw)) && part_layer <= int(is_split(found.xy)) &&
        layer_like(nearness_of(part_layer, found.xy), bounds) == layer && (found.z > 0 || motion != WORLD))
        queue[queue_start(level - 1) + atomicAdd(queued[level - 2], 1)] = name_of(part, part_layer, eye);
}

void count_detail()
{
    vec4 count = vec4(0);
    [[unroll]] for (int i = 0; i < 4; i++)
        count.x += float(cells[cell_index(1, cell * 4 + ivec2(lane, i), eye)].support != FEATURELESS);
    count = quad_sum(count);
    if (gl_LocalInvocationIndex == 0 && count.x > 0)
        atomicAdd(detailed, uint(count.x));
}

void search_surface()
{
    vec3 found = survey(pyramid_level, cell);
    vec2 bounds = found.xy;
    bool split = is_split(bounds);
    if (level == LEVELS && (found.z == 0 || layer > int(split)))
        return;
    middle = (cell + 0.5) * (texel * CELL / 2);
    farthest = bounds.x;
    surface = nearness_of(layer, bounds);
    reach = max(min((bounds.y - bounds.x) * 0.4, bounds.y / 4), (split ? 0.015 : 0.04) * surface + FAR);

    uint motion = cells[cell_index(1, cell, eye)].motions[layer];
    if (level > 0 || !meet_neighbours(motion))
        motion = follow(split);
    if (gl_LocalInvocationIndex == 0) {
        int index = cell_index(level, cell, eye);
        cells[index].motions[layer] = motion;
        if (!split)
            cells[index].motions[1] = motion;
        if (level > 1)
            cells[index].nearness = packHalf2x16(bounds);
    }
    if (level > 1)
        queue_parts(bounds, motion);
}

// The coarsest level has a workgroup for each surface.
void main()
{
    lane = quad_lane();
    quad = int(gl_LocalInvocationIndex >> 2);
    pyramid_level = max(level, 1);
    texel = float(1 << pyramid_level);
    uint count = level == LEVELS ? gl_NumWorkGroups.x : queued[pyramid_level - 1];
    for (uint i = gl_WorkGroupID.x; i < count; i += gl_NumWorkGroups.x) {
        ivec3 group = ivec3(gl_WorkGroupID);
        uint name = level == LEVELS ? name_of(group.xy, group.z % 2, group.z / 2)
                                    : queue[queue_start(pyramid_level) + i];
        cell = ivec2(name >> 17, name >> 2 & 0x7fff);
        layer = int(name >> 1 & 1);
        eye = int(name & 1);
        if (level == LEVELS && layer == 0)
            count_detail();
        search_surface();
    }
}
