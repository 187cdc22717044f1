/* Chooses how much synthesis there is time for. Time is an argument; a zeroed limiter allows everything. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum effort {
    EFFORT_FULL,
    EFFORT_HEAD,
    EFFORT_OFF,
};

struct quality_limiter {
    enum effort allowed;
    int strikes;
    double plain_ns; /* what an image without synthesis costs, going by the recent ones of any kind */
    int64_t hold_ns;
    int64_t held_until_ns;
};

/* Takes the GPU time of an image that was made with `effort`. Returns whether `allowed` has changed. */
bool quality_limiter_note(struct quality_limiter *quality_limiter, enum effort effort, int64_t cost_ns,
                          int64_t budget_ns, int64_t now_ns);
