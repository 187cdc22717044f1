/* When the game starts its next frame. */
#pragma once

#include "ipc/ipc.h"

/* Returns the time of the turn after `last_ns`, which is 0 or an earlier result. A time that has passed means at once,
 * and missed turns are not made up. `headset` is NULL while none paces the game; `most_fps` is 0 for no cap. Whatever
 * the headset says, the turn is at most one interval and a half away, and no interval of its is over 100 ms. */
int64_t pace_next_turn(int64_t last_ns, const struct ipc_headset *headset, int most_fps, int64_t now_ns);
