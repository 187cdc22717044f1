/* GPU memory for a dispatch that runs in turns: one after another, for each eye and each real pixel within one of the
 * game's. layer/vulkan fills it between the turns, and layer/spirv writes the code that uses it.
 *
 * Only the first turn writes the game's buffers. Each later one has its own copy of every word that steers the shader,
 * which starts with the value that the first turn found there. Those words are in a hash table with linear probing. */
#pragma once

#include <stdint.h>

/* A downsampler has one counter for each layer, and a tiled shader may have one for each tile. */
#define TURN_TABLE_BITS 14
#define TURN_TABLE_WORDS (1u << TURN_TABLE_BITS)
#define TURN_TABLE_PROBES 16u
/* What is not yet set has this value, which no counter is likely to reach. */
#define TURN_TABLE_EMPTY 0xa5c39e17u

struct turn_table {
    uint32_t turn;
    uint32_t keys[TURN_TABLE_WORDS];
    uint32_t firsts[TURN_TABLE_WORDS]; /* the game's word before the dispatch */
    uint32_t copies[TURN_TABLE_WORDS]; /* emptied before each turn */
};
