/* The compositor's grid, and the end phase: the moment of a refresh at which an image is handed over.
 *
 * SteamVR's compositor picks images up during its update, in the middle of each refresh. A hand-over inside that window
 * is seen at once in one refresh and a refresh later in the next, or by one eye only. Zeroed is an empty grid. */
#pragma once

#include "pacing/recent.h"

#include <stdbool.h>

struct compositor_frame {
    uint32_t index;
    int64_t vsync_ns;
    int64_t update_start_ns, update_end_ns; /* after that vsync */
};

struct grid {
    int64_t vsync_ns; /* any recent one; the caller keeps it fresh */
    struct compositor_frame newest;
    struct recent periods, update_starts, update_ends;
};

/* Oldest first. A frame that it already has, or whose update is not over, is ignored. */
void grid_add(struct grid *grid, struct compositor_frame frame);
/* Whether it has enough frames, is recent, and is of that period. */
bool grid_is_usable(const struct grid *grid, int64_t now_ns, int64_t period_ns);
/* The vsync that a wake from xrWaitFrame belongs to. */
int64_t grid_vsync(const struct grid *grid, int64_t wake_ns, int64_t period_ns);

enum phase_side {
    PHASE_OFF,
    PHASE_AFTER,
    PHASE_BEFORE,
};

struct phase {
    enum phase_side side;
    int offset_us;
};

/* A negative offset stands for the side's usual one. */
struct phase phase_make(enum phase_side side, int offset_us);
/* The last moment for a hand-over that leaves time to wait for the next refresh. */
int64_t phase_deadline(int64_t wake_ns, int64_t period_ns);
/* When to hand over, from the wake to the deadline. A time that has passed means at once. */
int64_t phase_target(struct phase phase, const struct grid *grid, int64_t wake_ns, int64_t period_ns);
