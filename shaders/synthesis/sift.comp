#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_quad : require
// Tries the inherited motion, the two bases and the neighbours' motions on each surface: see surface.glsl.
#include "synthesis.glsl"
#include "quad.glsl"
#include "surface.glsl"

layout(local_size_x = 4 * GROUP_CELLS * GROUP_CELLS) in;

void sift()
{
    bool coarsest = level == LEVELS;
    ivec2 parent = level == 0 ? cell : cell / 2, side = (cell & 1) * 2 - 1;
    uint inherited = WORLD;
    if (!coarsest) {
        Hint own = hint(parent);
        inherited = own.alike ? own.motion : WORLD;
    }

    Choice best = Choice(inherited, 1e9, 1e9), excused = best;
    bool stays = false; // the same depth was in the same place
    for (int i = 0; i < (coarsest ? 3 : level == 0 ? 11 : 6); i++) {
        uint motion = i == 0 ? inherited : i == 1 ? WORLD : CAMERA;
        if (i >= 3) {
            motion = hint(parent + (level == 0 ? ring(i - 3) : side * ivec2((i - 2) & 1, (i - 2) >> 1))).motion;
            if (motion <= CAMERA || motion == best.motion || (motion & UNSURE) != 0)
                continue;
        } else if (i > 0 && motion == inherited) {
            continue;
        }

        vec2 parts;
        Choice tried = try_motion(motion, parts);
        tried.score += i == 0 ? 0 : NOVELTY;
        stays = stays || (base_of(motion) == CAMERA && i < 3 && parts.y > 0.5);
        if (motion == WORLD && parts.x > 0.4)
            excused = tried;
        else if (tried.score < best.score)
            best = tried;
        if (i == 0 && motion == WORLD && tried.score < GOOD / 4)
            break;
    }
    // A thing fixed to the camera hides where it would have been as scenery, so that is no excuse for it.
    if (stays)
        excused.score = 1e9;
    if (is_good(best))
        conclude(best, excused);
    else if (lane == 0)
        quests[atomicAdd(queued[level], 1)] = Quest(uint(cell.x << 15 | cell.y) << 2 | layer << 1 | eye, best, excused);
}

void main()
{
    lane = quad_lane();
    cell = quad_cell();
    eye = int(gl_WorkGroupID.z >> 1);
    layer = int(gl_WorkGroupID.z & 1);
    if (any(greaterThanEqual(cell, regions[level].zw)) || !find_surface())
        return;
    if (level == 0) {
        uint motion = cells[cell_index(1, cell, eye)].motions[layer];
        if (meet_neighbours(motion)) {
            if (lane == 0)
                set_motion(motion);
            return;
        }
    }
    float support = sample_surface();
    sift();
    if (lane != 0 || level == 0)
        return;

    int index = cell_index(level, cell, eye);
    if (level == 1 && layer == 0 && support != FEATURELESS)
        atomicAdd(detailed, 1);
    if (layer == 0)
        cells[index].nearness = packHalf2x16(bounds);
    if (layer == int(split))
        cells[index].support = support;
}
