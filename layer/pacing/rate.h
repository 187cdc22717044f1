/* Which refresh rate to ask for, of those that the runtime lists. Zeroed is a new watch. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The listed rate that `wanted_hz` means, as 90 does 89.9; 0 if there is none. */
float rate_match(const float *listed_hz, uint32_t count, float wanted_hz);
/* The highest listed rate that is clearly below `hz`; 0 if there is none. */
float rate_below(const float *listed_hz, uint32_t count, float hz);

struct rate_watch {
    uint32_t poor_seconds;
};

/* Once a second: `held` of its `ticks` refreshes had their image. Returns true when it is time to step down. A second
 * that does not `count`, as when the headset is not worn, starts the wait again. */
bool rate_watch_second(struct rate_watch *watch, uint32_t held, uint32_t ticks, bool counts);
