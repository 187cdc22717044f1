#include "pacing/grid.h"

#include "base/util.h"
#include "pacing/units.h"

#include <stdlib.h>

#define LEAST_FRAMES 30
#define FRESH_NS MILLISECONDS(500)
#define BLIND_TARGET_NS MICROSECONDS(4000)

void grid_add(struct grid *grid, struct compositor_frame frame)
{
    int64_t gap_ns = frame.vsync_ns - grid->newest.vsync_ns;
    /* Two readings of one frame differ by the jitter of converting its clock. */
    if (gap_ns < MICROSECONDS(500) || frame.index == grid->newest.index || frame.update_end_ns <= frame.update_start_ns)
        return;
    if (gap_ns > FRESH_NS) {
        *grid = (struct grid){.vsync_ns = grid->vsync_ns};
    } else if (frame.index - grid->newest.index == 1) {
        recent_add(&grid->periods, gap_ns);
    }
    grid->newest = frame;
    int64_t period_ns = recent_percentile(&grid->periods, 50);
    if (!period_ns)
        return;
    /* A frame's times count from the vsync at which it was begun, which need not be the last before its update. */
    int64_t whole_ns = divide_down(frame.update_start_ns + period_ns / 4, period_ns) * period_ns;
    recent_add(&grid->update_starts, grid->newest.update_start_ns -= whole_ns);
    recent_add(&grid->update_ends, grid->newest.update_end_ns -= whole_ns);
}

bool grid_is_usable(const struct grid *grid, int64_t now_ns, int64_t period_ns)
{
    return grid->update_ends.count >= LEAST_FRAMES && llabs(now_ns - grid->newest.vsync_ns) <= FRESH_NS &&
           llabs(now_ns - grid->vsync_ns) <= FRESH_NS &&
           llabs(recent_percentile(&grid->periods, 50) - period_ns) * 100 < period_ns;
}

int64_t grid_vsync(const struct grid *grid, int64_t wake_ns, int64_t period_ns)
{
    return grid->vsync_ns + divide_down(wake_ns + MILLISECONDS(1) - grid->vsync_ns, period_ns) * period_ns;
}

struct phase phase_make(enum phase_side side, int offset_us)
{
    return (struct phase){side, offset_us >= 0 ? offset_us : side == PHASE_BEFORE ? 1500 : 300};
}

int64_t phase_deadline(int64_t wake_ns, int64_t period_ns)
{
    return wake_ns + MAX(period_ns - MILLISECONDS(1), period_ns / 2);
}

int64_t phase_target(struct phase phase, const struct grid *grid, int64_t wake_ns, int64_t period_ns)
{
    if (phase.side == PHASE_OFF)
        return wake_ns;
    int64_t target_ns = wake_ns + BLIND_TARGET_NS;
    if (grid_is_usable(grid, wake_ns, period_ns)) {
        target_ns = grid_vsync(grid, wake_ns, period_ns);
        if (phase.side == PHASE_AFTER)
            target_ns += recent_percentile(&grid->update_ends, 95) + MICROSECONDS(phase.offset_us);
        else
            target_ns += recent_percentile(&grid->update_starts, 50) - MICROSECONDS(phase.offset_us);
    }
    return CLAMP(target_ns, wake_ns, phase_deadline(wake_ns, period_ns));
}
