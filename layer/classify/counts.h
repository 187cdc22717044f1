/* Takes what a query has counted back to what the flat game would have: once, and in the game's pixels.
 *
 * One of the game's queries is made in parts, such as one for each eye and one for the HUD, each with its own weights.
 * vulkan/cmd/query_copy.comp does as counts_total does, on the GPU. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COUNT_PARTS 4
#define COUNT_FRACTION_BITS 24
#define COUNT_WEIGHT_ONE (UINT32_C(1) << COUNT_FRACTION_BITS)

enum count_kind {
    COUNT_GEOMETRY, /* vertices, primitives and their shaders' invocations, before clipping */
    COUNT_CLIPPED,  /* primitives that clipping left */
    COUNT_FRAGMENTS,
    COUNT_COMPUTE,
    COUNT_KINDS,
};

/* What each thing that was counted is worth, by enum count_kind. Compared as bytes. */
struct count_weights {
    uint32_t of[COUNT_KINDS];
};

/* Where draws are made. */
struct count_target {
    uint32_t eyes;
    uint64_t game_pixels, real_pixels;
    bool is_hud;
};

struct count_weights counts_weigh(struct count_target target);
/* For work that is done that many times over. */
uint32_t counts_weigh_repeats(uint32_t repeats);
/* Never 0 if a part that has any weight has counted something: games cull what has no samples. */
uint64_t counts_total(const uint64_t counts[COUNT_PARTS], const struct count_weights weights[COUNT_PARTS],
                      enum count_kind kind);
