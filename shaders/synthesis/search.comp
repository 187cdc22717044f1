#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
// Finds where one surface of one cell was in the previous frame. It runs from the coarsest level to level 1, each
// starting from the one before, and once more (`level` 0) to let neighbours settle on one motion.
#include "synthesis.glsl"

layout(local_size_x = 8, local_size_y = 4) in;

const int SAMPLES = 16;
const float WORST = 0.25;   // no one sample costs more, so that a few wrong ones do not decide
const float OUTLINE = 0.25; // for a sample on the wrong side of one
const float GOOD = 0.012;   // a match that is not worth improving
const float FEATURELESS = 0.3; // the support of a cell of one colour
const float DISCORD = 0.05; // for going against every neighbour
const float HOPELESS = 0.1; // and one that is none

int eye;
int pyramid_level;
float texel;  // the level's, in pixels
vec2 middle;  // of the cell, in pixels
vec4 samples[SAMPLES];
float surface;  // the nearness of the surface that is followed
float reach;    // and how far from that its samples lie
vec3 surface_colour;
float farthest; // in the window

// A lattice over a window twice as wide as the cell, with no two points in one row or column.
vec2 sample_pixel(int i)
{
    return middle + (vec2(i, (i * 5 + 2) % SAMPLES) - 7.5) * (texel * 7 / SAMPLES);
}

vec4 look_up(sampler2DArray pyramid, vec2 pixel)
{
    vec2 at = clamp(pixel, vec2(texel / 2), size - texel / 2) / texel + vec2(regions[pyramid_level].x, 0);
    return textureLod(pyramid, vec3(at / textureSize(pyramid, 0).xy, eye), 0);
}

float cost_of(uint motion)
{
    mat4 to_previous = eyes[eye].to_previous[base_of(motion)];
    vec2 offset = offset_of(motion);
    // What was hidden or out of view gives no evidence. That excuses the world, but must not attract the search.
    float unseen = motion == WORLD ? 0.02 : 0.12;
    float sum = 0, count = 0;
    [[unroll]] for (int i = 0; i < SAMPLES; i++) {
        vec4 now = samples[i];
        bool member = abs(now.a - surface) <= reach;
        vec4 moved = to_previous * vec4(sample_pixel(i) / size, 1, member ? now.a : surface);
        vec2 pixel = moved.xy / moved.z * size + offset;
        vec4 before = look_up(previous_pyramid, pixel);
        float expected = moved.w / moved.z;
        float nearer = (before.a - expected) / (max(before.a, expected) + 10 * FAR);
        if (member) {
            float cost = min(dot(abs(before.rgb - now.rgb), vec3(0.5)) + max(abs(nearer) - 0.01, 0) * 0.5, WORST);
            bool outside = moved.z <= 0 || pixel != clamp(pixel, vec2(-texel), size + texel);
            sum += outside ? unseen : nearer > 0.1 ? min(cost, unseen) : cost;
            count += 1;
        } else if (now.a < surface && nearer < 0.1) {
            // The outline must match too: it is all there is to see of a thing of one colour.
            vec2 covered = clamp((vec2(now.a, before.a * moved.z) - farthest) / (surface - farthest), 0, 1);
            // Something else that is as near, but of another colour, may have stood there.
            if (covered.y > covered.x + 0.5)
                covered.y *= 1 - 0.8 * smoothstep(0.2, 0.5, distance(before.rgb, surface_colour));
            sum += OUTLINE * max(abs(covered.x - covered.y) - 0.05, 0);
        }
    }
    return count > 0 ? sum / max(count, SAMPLES / 2) : unseen;
}

// The motion of the surface that is most like ours in a cell of the pass before, or the world's if none is.
uint hint(ivec2 cell, out float unlike, out float support)
{
    Cell other = cells[cell_index(level + 1, cell, eye)];
    vec2 bounds = unpackHalf2x16(other.nearness);
    unlike = max(max(bounds.x - surface, surface - bounds.y), 0) / (surface + 10 * FAR);
    bool near = 2 * surface > bounds.x + bounds.y;
    support = clamp(near || !is_split(bounds) ? other.support : 1 - other.support, 0.1, 1);
    // A blank cell stays with the world for want of any evidence, but has another motion only from one that had some.
    if (other.support == FEATURELESS && other.motions.x != WORLD)
        support = 1;
    support *= support;
    return other.motions[int(near)];
}

const ivec2 RING[8] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};

// Where a motion takes the cell's own middle, in pixels.
vec2 flow_of(uint motion)
{
    vec4 moved = eyes[eye].to_previous[base_of(motion)] * vec4((gl_GlobalInvocationID.xy + 0.5) * CELL / size, 1, surface);
    return moved.xy / moved.z * size + offset_of(motion);
}

// In the last pass: the flows of the cells around, with a weight where the same surface goes on and is matched.
vec3 neighbours[8];

bool meet_neighbours(ivec2 cell)
{
    float unlike, support;
    uint own = hint(cell, unlike, support);
    bool agreed = (own & UNSURE) == 0;
    [[unroll]] for (int i = 0; i < 8; i++) {
        uint motion = hint(cell + RING[i], unlike, support);
        bool counts = unlike < 0.1 && (motion & UNSURE) == 0;
        neighbours[i] = vec3(flow_of(motion), counts ? 2 * support : 0);
        agreed = agreed && (!counts || motion == own);
    }
    return agreed;
}

// Inside a thing of one colour every motion matches, and one that differs from those around would tear a hole.
float discord(uint motion)
{
    vec2 flow = flow_of(motion), sum = vec2(0, 0.5);
    [[unroll]] for (int i = 0; i < 8; i++)
        sum += neighbours[i].z * vec2(min(distance(flow, neighbours[i].xy) / 4, 1), 1);
    return DISCORD * sum.x / sum.y;
}

uint search(ivec2 cell, out float best_cost)
{
    bool coarsest = level == LEVELS;
    ivec2 parent = level == 0 ? cell : cell / 2;
    ivec2 side = (cell & 1) * 2 - 1;
    float unlike = 0, support;
    uint inherited = coarsest ? WORLD : hint(parent, unlike, support);
    if (unlike > 0.1 || (inherited & UNSURE) != 0)
        inherited = WORLD;

    // The inherited motion, the two bases, the neighbours' motions, then rings that close in on the best so far.
    int hints = coarsest ? 3 : level == 0 ? 11 : 6;
    int ring_size = level == 0 ? 4 : 8;
    float step, finest = level == 0 ? 0.25 : level == 1 ? 1 : texel;
    uint best = inherited, centre = 0;
    float best_score = 1e9;
    for (int i = 0; ; i++) {
        uint motion = i == 0 ? inherited : i == 1 ? WORLD : CAMERA;
        if (i >= hints) {
            int k = (i - hints) % ring_size;
            if (k == 0) {
                centre = best;
                // A small thing is lost at the coarser levels, so a bad match is looked for further afield.
                step = i > hints ? step / 2 : level == 0 ? 0.5 : texel * (best_cost < 3 * GOOD ? 2 : coarsest ? 4 : 8);
                if (step < finest || best_cost < (best <= CAMERA ? GOOD : GOOD / 4))
                    break;
            }
            motion = pack_motion(base_of(centre), offset_of(centre) + RING[k] * step);
        } else if (i >= 3) {
            motion = hint(parent + (level == 0 ? RING[i - 3] : side * ivec2((i - 2) & 1, (i - 2) >> 1)), unlike, support);
            if (motion <= CAMERA || motion == best || (motion & UNSURE) != 0)
                continue;
        } else if (i > 0 && motion == inherited) {
            continue;
        }
        float cost = cost_of(motion);
        // Where the pictures cannot tell, the simpler or the inherited motion is the likelier.
        float score = (motion <= CAMERA ? cost : cost * 1.3 + 0.002 + 0.001 * length(offset_of(motion)) / texel) +
                      (i == 0 ? 0 : 0.003);
        if (level == 0)
            score += discord(motion);
        if (score < best_score) {
            best = motion;
            best_score = score;
            best_cost = cost;
        }
        if (i == 0 && motion == WORLD && score < GOOD / 4)
            break;
    }
    return best;
}

void take_samples()
{
    [[unroll]] for (int i = 0; i < SAMPLES; i++) {
        samples[i] = look_up(current_pyramid, sample_pixel(i));
        farthest = min(farthest, samples[i].a);
    }
}

float support_of_surface()
{
    float count = 0, contrast = 0;
    [[unroll]] for (int i = 0; i < SAMPLES; i++) {
        count += float(abs(samples[i].a - surface) <= reach);
        contrast = max(contrast, distance(samples[i].rgb, samples[0].rgb));
    }
    return count == SAMPLES && contrast < 0.02 ? FEATURELESS : count / SAMPLES;
}

// A cell may hold a mere sliver of a surface, too little to follow, while the rest lies just outside.
void centre_on_surface()
{
    vec3 sum = vec3(0);
    [[unroll]] for (int i = 0; i < SAMPLES; i++)
        sum += vec3(sample_pixel(i), 1) * max(1 - abs(samples[i].a - surface) / (2 * reach), 0);
    if (sum.z == 0 || sum.z > SAMPLES / 3)
        return;
    middle = sum.xy / sum.z;
    take_samples();
}

uint follow(ivec2 cell, int layer, bool split)
{
    if (split)
        centre_on_surface();
    vec4 sum = vec4(0, 0, 0, 1e-3);
    [[unroll]] for (int i = 0; i < SAMPLES; i++)
        sum += vec4(samples[i].rgb, 1) * float(abs(samples[i].a - surface) <= reach);
    surface_colour = sum.rgb / sum.a;

    float cost;
    uint motion = search(cell, cost);
    // Between two different scenes most cells find some match, but each another.
    if (level == 0 && layer == 0 && (cost > HOPELESS || (motion > CAMERA && discord(motion) > DISCORD / 5)))
        atomicAdd(unmatched, 1);
    if (level > 1 || cost <= HOPELESS)
        return motion;
    // If the depth was where the world puts it, only the colour has changed. Else nothing is known.
    vec4 moved = eyes[eye].to_previous[WORLD] * vec4(middle / size, 1, surface);
    float before = look_up(previous_pyramid, moved.xy / moved.z * size).a * moved.z;
    return (abs(before - surface) <= 2 * reach ? WORLD : CAMERA) | UNSURE;
}

void main()
{
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    eye = int(gl_GlobalInvocationID.z >> 1);
    int layer = int(gl_GlobalInvocationID.z & 1);
    if (any(greaterThanEqual(cell, regions[level].zw)))
        return;
    pyramid_level = max(level, 1);
    texel = float(1 << pyramid_level);
    middle = (cell + 0.5) * (texel * CELL / 2);

    int index = cell_index(level, cell, eye);
    vec2 bounds = level <= 1 ? unpackHalf2x16(cells[cell_index(0, cell, eye)].nearness) : vec2(1e9, 0);
    farthest = bounds.x;
    if (level > 1) {
        take_samples();
        [[unroll]] for (int i = 0; i < SAMPLES; i++)
            bounds = vec2(farthest, max(bounds.y, samples[i].a));
    }
    bool split = is_split(bounds);
    if (layer == 1 && !split)
        return;
    surface = split ? bounds[layer] : (bounds.x + bounds.y) / 2;
    reach = max((bounds.y - bounds.x) * 0.4, (split ? 0.015 : 0.04) * surface + FAR);
    if (level > 0 && layer == 0)
        cells[index].nearness = packHalf2x16(bounds);

    uint motion;
    if (level == 0 && meet_neighbours(cell)) {
        motion = cells[cell_index(level + 1, cell, eye)].motions[layer];
    } else {
        if (level <= 1)
            take_samples();
        if (level > 0 && layer == int(split))
            cells[index].support = support_of_surface();
        motion = follow(cell, layer, split);
    }
    cells[index].motions[layer] = motion;
    if (!split)
        cells[index].motions[1] = motion;
}
