#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_quad : require
// Finds where one surface of one cell was in the previous frame. It runs from the coarsest level to level 1, each
// starting from the one before, and once more (`level` 0) to let neighbours settle on one motion.
#include "synthesis.glsl"
#include "quad.glsl"
#include "match.glsl"

const float GOOD = 0.012;   // a match that is not worth improving
const float HOPELESS = 0.1; // and one that is none
const float STRAY = 0.008;  // the cost of each texel that the rings lead away
const float DISCORD = 0.05; // the cost of going against every neighbour

ivec2 cell;

// Eight steps, the four straight ones first, as two bits for each of x and y.
ivec2 ring(int k)
{
    return ivec2(0x2252 >> 2 * k & 3, 0x8225 >> 2 * k & 3) - 1;
}

struct Hint {
    uint motion;
    bool alike; // it is of the surface that is followed, and was matched
    float weight;
};

// From a cell of the pass before.
Hint hint(ivec2 from)
{
    Cell other = cells[cell_index(level + 1, from, eye)];
    vec2 bounds = unpackHalf2x16(other.nearness);
    bool near = 2 * surface > bounds.x + bounds.y;
    uint motion = near ? other.motions.y : other.motions.x;
    float support = clamp(near || !is_split(bounds) ? other.support : 1 - other.support, 0.1, 1);
    // A blank cell stays with the world for want of any evidence, but has another motion only from one that had some.
    if (other.support == FEATURELESS && motion != WORLD)
        support = 1;
    bool alike = max(bounds.x - surface, surface - bounds.y) < 0.1 * (surface + 10 * FAR) && (motion & UNSURE) == 0;
    return Hint(motion, alike, alike ? support * support : 0);
}

// In the last pass: where each base takes the cell's middle, and where this invocation's two neighbours' motions do,
// with their weights.
vec2 world_flow, camera_flow;
vec3 neighbours[2];

vec2 flow_of(uint motion)
{
    return (base_of(motion) == WORLD ? world_flow : camera_flow) + offset_of(motion);
}

// Returns whether they all have this cell's motion already.
bool meet_neighbours(uint own)
{
    world_flow = carried_back(WORLD, middle, surface).xy;
    camera_flow = carried_back(CAMERA, middle, surface).xy;
    float differing = float((own & UNSURE) != 0);
    [[unroll]] for (int i = 0; i < 2; i++) {
        Hint other = hint(cell + ring(i * 4 + lane));
        neighbours[i] = vec3(flow_of(other.motion), other.weight);
        differing += float(other.alike && other.motion != own);
    }
    return quad_sum(vec4(differing)).x == 0;
}

// Inside a thing of one colour every motion matches, and one that differs from those around would tear a hole.
float discord(uint motion)
{
    vec4 sum = vec4(0);
    [[unroll]] for (int i = 0; i < 2; i++)
        sum.xy += neighbours[i].z * vec2(min(distance(flow_of(motion), neighbours[i].xy) / 4, 1), 1);
    sum = quad_sum(sum);
    return DISCORD * sum.x / (sum.y + 0.25);
}

// Tries the inherited motion, the two bases, the neighbours' motions, then rings that close in on the best so far.
uint search(out float best_cost)
{
    bool coarsest = level == LEVELS;
    ivec2 parent = level == 0 ? cell : cell / 2;
    uint inherited = WORLD;
    if (!coarsest) {
        Hint own = hint(parent);
        inherited = own.alike ? own.motion : WORLD;
    }

    int hints = coarsest ? 3 : level == 0 ? 11 : 6;
    int ring_size = level == 0 ? 4 : 8;
    float step, finest = level == 0 ? 0.25 : texel / 2;
    uint best = inherited, centre = 0;
    vec2 start;
    bool stays = false; // the same depth was in the same place
    float best_score = 1e9, excused_score = 1e9, excused_cost;
    for (int i = 0;; i++) {
        uint motion = i == 0 ? inherited : i == 1 ? WORLD : CAMERA;
        if (i >= hints) {
            int k = (i - hints) & (ring_size - 1);
            if (k == 0) {
                centre = best;
                start = i == hints ? offset_of(best) : start;
                // A small thing is lost at the coarser levels, so a bad match is looked for further afield.
                step = i > hints ? step / 2 : level == 0 ? 0.5 : texel * (best_cost < 3 * GOOD ? 2 : coarsest ? 4 : 8);
                if (step < finest || best_cost < (best <= CAMERA ? GOOD : GOOD / 4))
                    break;
            }
            motion = pack_motion(base_of(centre), offset_of(centre) + ring(k) * step);
        } else if (i >= 3) {
            ivec2 side = (cell & 1) * 2 - 1;
            motion = hint(parent + (level == 0 ? ring(i - 3) : side * ivec2((i - 2) & 1, (i - 2) >> 1))).motion;
            if (motion <= CAMERA || motion == best || (motion & UNSURE) != 0)
                continue;
        } else if (i > 0 && motion == inherited) {
            continue;
        }

        vec2 parts;
        float cost = cost_of(motion, parts);
        stays = stays || (base_of(motion) == CAMERA && i < 3 && parts.y > 0.5);
        // Where the pictures cannot tell, the simpler or the inherited motion is the likelier.
        float score = motion <= CAMERA ? cost : cost * 1.3 + 0.002 + 0.001 * length(offset_of(motion)) / texel;
        score += i == 0 ? 0 : 0.003;
        // Along a straight edge any offset matches about as well, so the least is taken.
        score += i >= hints ? STRAY * distance(offset_of(motion), start) / texel : 0;
        if (level == 0)
            score += discord(motion);
        if (motion == WORLD && parts.x > 0.4) {
            // That is no match to close in on, only something for the best of the rest to beat.
            excused_score = score;
            excused_cost = cost;
        } else if (score < best_score) {
            best = motion;
            best_score = score;
            best_cost = cost;
        }
        if (i == 0 && motion == WORLD && score < GOOD / 4)
            break;
    }
    // A thing fixed to the camera hides where it would have been as scenery, so that is no excuse for it.
    if (stays || excused_score >= best_score)
        return best;
    best_cost = excused_cost;
    return WORLD;
}

uint follow(bool counted)
{
    prepare_trials();
    float cost;
    uint motion = search(cost);
    // Between two different scenes most cells find some match, but each another.
    if (counted && (discord(motion) > DISCORD / 5 && motion > CAMERA || cost > HOPELESS) && lane == 0)
        atomicAdd(unmatched, 1);
    if (level > 1 || cost <= HOPELESS)
        return motion;
    // If the depth was where the world puts it, only the colour has changed. Else nothing is known.
    vec3 carried = carried_back(WORLD, middle, surface);
    float before = look_up(previous_pyramid, carried.xy).a * carried.z;
    return (abs(before - surface) <= 0.03 * surface + FAR ? WORLD : CAMERA) | UNSURE;
}

void main()
{
    lane = quad_lane();
    cell = quad_cell();
    eye = int(gl_WorkGroupID.z >> 1);
    int layer = int(gl_WorkGroupID.z & 1);
    if (any(greaterThanEqual(cell, regions[level].zw)))
        return;
    pyramid_level = max(level, 1);
    texel = float(1 << pyramid_level);
    middle = (cell + 0.5) * (texel * CELL / 2);

    vec2 bounds = level <= 1 ? unpackHalf2x16(cells[cell_index(0, cell, eye)].nearness) : vec2(1e9, 0);
    farthest = bounds.x;
    if (level > 1) {
        bounds.y = take_samples();
        bounds.x = farthest;
    }
    bool split = is_split(bounds);
    if (layer == 1 && !split)
        return;
    surface = split ? bounds[layer] : (bounds.x + bounds.y) / 2;
    reach = max((bounds.y - bounds.x) * 0.4, (split ? 0.015 : 0.04) * surface + FAR);

    uint motion = level == 0 ? cells[cell_index(1, cell, eye)].motions[layer] : WORLD;
    float support;
    if (level > 0 || !meet_neighbours(motion)) {
        if (level <= 1)
            take_samples();
        support = support_of_surface();
        if (split)
            centre_on_surface();
        motion = follow(level == 0 && layer == 0);
    }
    if (lane != 0)
        return;

    int index = cell_index(level, cell, eye);
    cells[index].motions[layer] = motion;
    if (!split)
        cells[index].motions[1] = motion;
    if (level == 1 && layer == 0 && support != FEATURELESS)
        atomicAdd(detailed, 1);
    if (level > 0 && layer == 0)
        cells[index].nearness = packHalf2x16(bounds);
    if (level > 0 && layer == int(split))
        cells[index].support = support;
}
