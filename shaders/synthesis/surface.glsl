// One surface of one cell, as the two passes that find its motion see it. `sift` tries the likely motions of every
// surface, and queues the few that none explains. `search` looks further for those, with eight trials at a time: in one
// pass, every cell would wait for the long chain of trials of the hardest. Both run from the coarsest level to level 1,
// each starting from the one before, and once more (`level` 0) to let neighbours settle on one motion.
#include "match.glsl"

const float GOOD = 0.012;   // a match that is not worth improving
const float HOPELESS = 0.1; // and one that is none
const float NOVELTY = 0.003; // the cost of any motion but the inherited one
const float DISCORD = 0.05; // the cost of going against every neighbour

ivec2 cell;
int layer; // 0 for the far surface, 1 for the near
vec2 bounds;
bool split;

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
    vec2 range = unpackHalf2x16(other.nearness);
    bool near = 2 * surface > range.x + range.y;
    uint motion = near ? other.motions.y : other.motions.x;
    float support = clamp(near || !is_split(range) ? other.support : 1 - other.support, 0.1, 1);
    // A blank cell stays with the world for want of any evidence, but has another motion only from one that had some.
    if (other.support == FEATURELESS && motion != WORLD)
        support = 1;
    bool alike = max(range.x - surface, surface - range.y) < 0.1 * (surface + 10 * FAR) && (motion & UNSURE) == 0;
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

struct Choice {
    uint motion;
    float score, cost;
};

struct Quest {
    uint name; // the cell's x and y in 15 bits each, then the layer and the eye
    Choice best;
    Choice excused; // the world's motion, if it puts the surface behind something: no match, but to be beaten
};
layout(binding = 10) buffer quest_buffer {
    Quest quests[];
};

// False if the cell has no such surface. Above level 1, it takes the samples.
bool find_surface()
{
    pyramid_level = max(level, 1);
    texel = float(1 << pyramid_level);
    middle = (cell + 0.5) * (texel * CELL / 2);
    bounds = level <= 1 ? unpackHalf2x16(cells[cell_index(0, cell, eye)].nearness) : vec2(1e9, 0);
    farthest = bounds.x;
    if (level > 1) {
        bounds.y = take_samples();
        bounds.x = farthest;
    }
    split = is_split(bounds);
    surface = split ? bounds[layer] : (bounds.x + bounds.y) / 2;
    reach = max((bounds.y - bounds.x) * 0.4, (split ? 0.015 : 0.04) * surface + FAR);
    return layer == 0 || split;
}

// Returns the surface's support.
float sample_surface()
{
    if (level <= 1)
        take_samples();
    float support = support_of_surface();
    if (split)
        centre_on_surface();
    prepare_trials();
    return support;
}

Choice try_motion(uint motion, out vec2 parts)
{
    float cost = cost_of(motion, parts);
    // Where the pictures cannot tell, the simpler motion is the likelier.
    float score = motion <= CAMERA ? cost : cost * 1.3 + 0.002 + 0.001 * length(offset_of(motion)) / texel;
    return Choice(motion, score + (level == 0 ? discord(motion) : 0), cost);
}

bool is_good(Choice choice)
{
    return choice.cost < (choice.motion <= CAMERA ? GOOD : GOOD / 4);
}

void set_motion(uint motion)
{
    int index = cell_index(level, cell, eye);
    cells[index].motions[layer] = motion;
    if (!split)
        cells[index].motions[1] = motion;
}

// For a whole quad.
void conclude(Choice best, Choice excused)
{
    if (excused.score < best.score)
        best = excused;
    // Between two different scenes most cells find some match, but each another.
    bool stray = level == 0 && (best.motion > CAMERA && discord(best.motion) > DISCORD / 5 || best.cost > HOPELESS);
    if (lane != 0)
        return;
    if (stray && layer == 0)
        atomicAdd(unmatched, 1);
    if (level <= 1 && best.cost > HOPELESS) {
        // If the depth was where the world puts it, only the colour has changed. Else nothing is known.
        vec3 carried = carried_back(WORLD, middle, surface);
        float before = look_up(previous_pyramid, carried.xy).a * carried.z;
        best.motion = (abs(before - surface) <= 0.03 * surface + FAR ? WORLD : CAMERA) | UNSURE;
    }
    set_motion(best.motion);
}
