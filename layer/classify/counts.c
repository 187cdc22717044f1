#include "classify/counts.h"

#include "base/util.h"

#define FRACTION_MASK (COUNT_WEIGHT_ONE - 1)

static uint32_t weight_of(uint64_t game, uint64_t real)
{
    real = MAX(real, 1);
    uint64_t weight = (game * COUNT_WEIGHT_ONE + real / 2) / real;
    return (uint32_t)CLAMP(weight, 1, UINT32_MAX);
}

uint32_t counts_weigh_repeats(uint32_t repeats)
{
    return weight_of(1, repeats);
}

struct count_weights counts_weigh(struct count_target target)
{
    uint32_t once = counts_weigh_repeats(target.eyes);
    /* A draw on the HUD has been through the game's pass too, where clipping took all of it. */
    return (struct count_weights){{
        [COUNT_GEOMETRY] = target.is_hud ? 0 : once,
        [COUNT_CLIPPED] = once,
        [COUNT_FRAGMENTS] = weight_of(target.game_pixels, target.real_pixels * target.eyes),
        [COUNT_COMPUTE] = COUNT_WEIGHT_ONE,
    }};
}

uint64_t counts_total(const uint64_t counts[COUNT_PARTS], const struct count_weights weights[COUNT_PARTS],
                      enum count_kind kind)
{
    uint64_t whole = 0, fraction = 0;
    for (int part = 0; part < COUNT_PARTS; part++) {
        whole += (counts[part] >> COUNT_FRACTION_BITS) * weights[part].of[kind];
        fraction += (counts[part] & FRACTION_MASK) * weights[part].of[kind];
    }
    uint64_t total = whole + ((fraction + COUNT_WEIGHT_ONE / 2) >> COUNT_FRACTION_BITS);
    return !total && fraction ? 1 : total;
}
