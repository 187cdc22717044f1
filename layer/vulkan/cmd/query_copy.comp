/* Sums the parts of each query into the result that the game asked for, as counts_total in classify/counts.c does.
 * A number of 64 bits is a uvec2, low half first, since shaderInt64 is optional. */
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

#define PARTS 4
#define KINDS 4
#define FRACTION_BITS 24
/* VkQueryResultFlagBits */
#define RESULT_64 1u
#define RESULT_WITH_AVAILABILITY 4u
#define RESULT_PARTIAL 8u

layout(local_size_x = 64) in;

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Counts {
    uvec2 at[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Words {
    uint at[];
};

layout(push_constant) uniform Job {
    Counts parts; /* each has its counters, and then its availability */
    Words weights;
    Words results;
    uint query_count, counter_count;
    uint kinds; /* two bits for each counter */
    uint flags;
};

uvec2 add(uvec2 a, uvec2 b)
{
    uint carry;
    uint low = uaddCarry(a.x, b.x, carry);
    return uvec2(low, a.y + b.y + carry);
}

uvec2 part_value(uint query, uint part, uint index)
{
    return parts.at[(query * PARTS + part) * (counter_count + 1) + index];
}

uvec2 total_of(uint query, uint counter)
{
    uvec2 whole = uvec2(0);
    uint fraction = 0;
    for (uint part = 0; part < PARTS; part++) {
        uvec2 count = part_value(query, part, counter);
        uint weight = weights.at[(query * PARTS + part) * KINDS + bitfieldExtract(kinds, 2 * int(counter), 2)];
        uint high, low;
        umulExtended(count.x, weight, high, low);
        high += count.y * weight;
        whole = add(whole, uvec2(high << (32 - FRACTION_BITS) | low >> FRACTION_BITS, high >> FRACTION_BITS));
        fraction += bitfieldExtract(low, 0, FRACTION_BITS);
    }
    uvec2 total = add(whole, uvec2((fraction + (1u << (FRACTION_BITS - 1))) >> FRACTION_BITS, 0));
    return total == uvec2(0) && fraction != 0 ? uvec2(1, 0) : total;
}

void put(uint index, uvec2 value)
{
    if ((flags & RESULT_64) == 0) {
        results.at[index] = value.x;
        return;
    }
    results.at[2 * index] = value.x;
    results.at[2 * index + 1] = value.y;
}

void main()
{
    uint query = gl_GlobalInvocationID.x;
    if (query >= query_count)
        return;
    bool available = true;
    for (uint part = 0; part < PARTS; part++)
        available = available && part_value(query, part, counter_count) != uvec2(0);

    bool with_availability = (flags & RESULT_WITH_AVAILABILITY) != 0;
    uint first = query * (with_availability ? counter_count + 1 : counter_count);
    if (available || (flags & RESULT_PARTIAL) != 0)
        for (uint counter = 0; counter < counter_count; counter++)
            put(first + counter, total_of(query, counter));
    if (with_availability)
        put(first + counter_count, uvec2(available, 0));
}
