/* Sets a draw against the profile's `draw_rules`. The role that this gives is saved in the draw's facts, so a replay
 * needs no rules. */
#pragma once

#include "base/overrides.h"
#include "trace/facts.h"

#define MAX_COUNTED_SHADERS 32

/* How many draws each pair of shaders has had in a pass, of those whose order a rule asks about. */
struct draw_orders {
    uint32_t count;
    bool overflowed; /* a pair found no room, so no rule with an order fits its draws */
    struct counted_shaders {
        uint64_t vertex, fragment;
        uint32_t draws;
    } all[MAX_COUNTED_SHADERS];
};

static inline void ruling_begin_pass(struct draw_orders *orders)
{
    orders->count = 0;
    orders->overflowed = false;
}

/* All but its order. */
struct draw_traits ruling_traits(const struct pass_facts *pass, const struct draw_facts *draw);
/* Counts the draw, and returns the role of the first rule that it fits, or else the one that it has. */
int8_t ruling_role(const struct draw_rules *rules, struct draw_orders *orders, const struct pass_facts *pass,
                   const struct draw_facts *draw);
