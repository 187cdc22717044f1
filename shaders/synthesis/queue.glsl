// The surfaces that each level of the search has to follow. A level has time for only so many, so they are queued in
// tiers, and it takes as many whole tiers as fit. A surface that is left out keeps the motion of the larger cell's.

// `most_queued` names for each tier of each level.
layout(binding = 9) buffer queue_buffer {
    uint queue[];
};

struct Surface {
    ivec2 cell;
    int layer; // 0 for the far one, 1 for the near
    int eye;
};

uint queue_start(int of_level, int tier)
{
    return ((of_level - 1) * TIERS + tier) * most_queued;
}

// The first three tiers are ever finer lattices, and the last has what matters least.
void enqueue(int of_level, Surface surface, bool matters)
{
    ivec2 odd = surface.cell & 1;
    int tier = !matters ? 3 : odd.x != odd.y ? 2 : odd.x;
    uint name = uint(surface.cell.x << 15 | surface.cell.y) << 2 | surface.layer << 1 | surface.eye;
    uint index = atomicAdd(counts[turn].queued[of_level - 1][tier], 1);
    if (index < most_queued)
        queue[queue_start(of_level, tier) + index] = name;
}

// How many are queued up to the end of each tier.
uvec4 tier_ends(int of_level)
{
    uvec4 lengths = counts[turn].queued[of_level - 1];
    return lengths + uvec4(0, lengths.xyz) + uvec4(0, 0, lengths.xy) + uvec4(0, 0, 0, lengths.x);
}

uint taken_count(int of_level)
{
    uvec4 ends = tier_ends(of_level);
    // The coarsest level has nothing to inherit, and takes all.
    uint most = most_queued * (of_level == 1 ? 10 : of_level == 2 ? 7 : 16) / 16;
    return ends.w <= most ? ends.w : ends.z <= most ? ends.z : ends.y <= most ? ends.y : min(ends.x, most);
}

// How many surfaces that matter each one that is taken stands for.
float thinning(int of_level)
{
    return max(float(tier_ends(of_level).z) / max(taken_count(of_level), 1), 1);
}

Surface queued_surface(int of_level, uint index)
{
    uvec4 ends = tier_ends(of_level);
    int tier = int(index >= ends.x) + int(index >= ends.y) + int(index >= ends.z);
    uint name = queue[queue_start(of_level, tier) + index - uvec4(0, ends.xyz)[tier]];
    return Surface(ivec2(name >> 17, name >> 2 & 0x7fff), int(name >> 1 & 1), int(name & 1));
}
