/* Which moment of the game each refresh shows. The game's frames are played back on an even clock that runs just far
 * enough behind them for the next one to be there in time. Time is an argument; a zeroed cadence is a new one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CADENCE_MEMORY 16

struct cadence {
    int64_t tick_ns; /* this refresh, without the jitter of waking */
    int64_t period_ns;

    uint64_t number; /* of the newest frame */
    int64_t latch_ns;
    int64_t stamps_ns[2]; /* the game's time in the frame before and in the newest */
    int64_t interval_ns;  /* between frames, on average */
    bool slow;            /* the game does not keep up with the display */

    int64_t needs_ns[CADENCE_MEMORY]; /* the delay that each of the last frames would have needed */
    unsigned need_count;
    int64_t delay_ns;
};

/* First, in each refresh that draws. */
void cadence_tick(struct cadence *cadence, int64_t now_ns, int64_t period_ns);
/* Names the newest frame, whether or not it is new. */
void cadence_frame(struct cadence *cadence, uint64_t number, int64_t latch_ns);
/* From the frame before the newest (0) to the newest (1), which it is unless in-between images are of use.
 * It is for that many refreshes `ahead` of this one. */
float cadence_phase(const struct cadence *cadence, int ahead);
/* Whether the next refresh is likely to find the game's next frame on the GPU: begun, but not finished. */
bool cadence_next_is_crowded(const struct cadence *cadence);
