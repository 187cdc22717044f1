/* Halves the scene twice. The ways of doing so, which levels.h lists, all give the same picture. */
#version 450
#extension GL_GOOGLE_include_directive : require

#include "levels.h"

layout(constant_id = 0) const int job = 0;
layout(local_size_x = TILE, local_size_y = TILE) in;
layout(set = 0, binding = 0, rgba8) uniform readonly image2D scene;
layout(set = 0, binding = 1, rgba8) uniform coherent image2D half_level;
layout(set = 0, binding = 2, rgba8) uniform writeonly image2D quarter_level;
layout(set = 0, binding = 3, r32ui) uniform coherent uimage2D counter;
layout(set = 0, binding = 4) coherent buffer State {
    uint counts[3];
    uint groups_done, last_groups, next_job, lock;
};

#define MEAN(image, at)                                                                                                \
    ((imageLoad(image, 2 * at) + imageLoad(image, 2 * at + ivec2(1, 0)) + imageLoad(image, 2 * at + ivec2(0, 1)) +     \
      imageLoad(image, 2 * at + 1)) / 4)

ivec2 tiles()
{
    return (imageSize(quarter_level) + TILE - 1) / TILE;
}

void quarter_pixel(ivec2 at)
{
    if (all(lessThan(at, imageSize(quarter_level))))
        imageStore(quarter_level, at, MEAN(half_level, at));
}

void quarter_tile(uint tile)
{
    quarter_pixel(ivec2(tile % tiles().x, tile / tiles().x) * TILE + ivec2(gl_LocalInvocationID.xy));
}

void half_pixel()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(half_level, at, MEAN(scene, at));
}

#ifdef LEVELS_STEERED
shared uint ticket;

uint take_number()
{
    if (job == LAST_GROUP_BY_IMAGE)
        return imageAtomicAdd(counter, ivec2(0), 1);
    if (job == QUEUED)
        return atomicAdd(next_job, 1);
    if (job == LAST_GROUP)
        return atomicAdd(groups_done, 1);
    while (atomicCompSwap(lock, 0, 1) != 0)
        ;
    uint number = atomicAdd(groups_done, 1);
    lock = 0;
    return number;
}

uint take_ticket()
{
    memoryBarrierImage();
    barrier();
    if (gl_LocalInvocationIndex == 0)
        ticket = take_number();
    barrier();
    return ticket;
}

void main()
{
    uint tile_count = tiles().x * tiles().y;
    if (job == QUEUED) {
        for (uint tile = take_ticket() - FIRST_JOB; tile < tile_count; tile = take_ticket() - FIRST_JOB)
            quarter_tile(tile);
        return;
    }
    half_pixel();
    if (take_ticket() != gl_NumWorkGroups.x * gl_NumWorkGroups.y - 1)
        return;
    memoryBarrierImage();
    for (uint tile = 0; tile < tile_count; tile++)
        quarter_tile(tile);
    if (gl_LocalInvocationIndex == 0) {
        groups_done = 0;
        imageStore(counter, ivec2(0), uvec4(0));
        atomicAdd(last_groups, 1);
    }
}
#elif defined(LEVELS_COUNTING)
void main()
{
    counts = uint[](1, 1, job == INDIRECT ? tiles().x * tiles().y : DEEP_COUNT);
}
#else
void main()
{
    if (job == HALF)
        half_pixel();
    else if (job == PLAIN)
        quarter_pixel(ivec2(gl_GlobalInvocationID.xy));
    else
        quarter_tile(gl_NumWorkGroups.z - 1 - gl_WorkGroupID.z);
}
#endif
