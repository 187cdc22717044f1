#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_shader_subgroup_quad : require
// Closes in on the motion of each queued surface, by ever smaller rings around the best so far: see surface.glsl.
#include "synthesis.glsl"
#include "quad.glsl"
#include "surface.glsl"

// A quad for each step of a ring.
layout(local_size_x = 32) in;
shared Choice tried[8];

const float STRAY = 0.008; // the cost of each texel that the rings lead away

Choice search(Choice best)
{
    vec2 start = offset_of(best.motion), parts;
    uint own = gl_LocalInvocationIndex >> 2;
    // A small thing is lost at the coarser levels, so a bad match is looked for further afield.
    float step = level == 0 ? 0.5 : texel * (best.cost < 3 * GOOD ? 2 : level == LEVELS ? 4 : 8);
    for (; step >= (level == 0 ? 0.25 : texel / 2) && !is_good(best); step /= 2) {
        vec2 offset = offset_of(best.motion) + ring(int(own)) * step;
        Choice choice = try_motion(pack_motion(base_of(best.motion), offset), parts);
        // Along a straight edge any offset matches about as well, so the least is taken.
        choice.score += NOVELTY + STRAY * distance(offset, start) / texel;
        if (choice.motion == WORLD && parts.x > 0.4)
            choice.score = 1e9;
        tried[own] = choice;
        barrier();
        [[unroll]] for (int i = 0; i < 8; i++)
            if (tried[i].score < best.score)
                best = tried[i];
        barrier();
    }
    return best;
}

void main()
{
    lane = quad_lane();
    for (uint i = gl_WorkGroupID.x; i < queued[level]; i += gl_NumWorkGroups.x) {
        Quest quest = quests[i];
        cell = ivec2(quest.name >> 17, quest.name >> 2 & 0x7fff);
        layer = int(quest.name >> 1 & 1);
        eye = int(quest.name & 1);
        find_surface();
        if (level == 0)
            meet_neighbours(WORLD);
        sample_surface();
        Choice best = search(quest.best);
        if (gl_LocalInvocationIndex < 4)
            conclude(best, quest.excused);
    }
}
