#include "pacing/frame_timing.h"

#include "base/util.h"
#include "pacing/units.h"

#include <stdbool.h>
#include <stdlib.h>

static bool is_soon(int64_t when_ns, int64_t now_ns)
{
    return when_ns > now_ns && when_ns < now_ns + MILLISECONDS(250);
}

/* Display times lie on the grid and wakes do not, so they count refreshes better, as long as the two roughly agree. */
static int64_t refreshes_since(const struct frame_timing *last, int64_t now_ns, int64_t period_ns, int64_t display_time)
{
    int64_t waited_ns = now_ns - last->wake_ns;
    int64_t advance_ns = (int64_t)((uint64_t)display_time - (uint64_t)last->display_time);
    bool agree = advance_ns > waited_ns - period_ns && advance_ns < waited_ns + period_ns;
    return MAX(divide_nearest(agree ? advance_ns : waited_ns, period_ns), 1);
}

void frame_timing_wake(struct frame_timing *frame_timing, int64_t now_ns, int64_t period_ns, int64_t display_time,
                       int64_t converted_ns)
{
    period_ns = CLAMP(period_ns, MILLISECONDS(1), MILLISECONDS(100));
    int64_t refreshes = frame_timing->count ? refreshes_since(frame_timing, now_ns, period_ns, display_time) : 1;
    int64_t expected_ns = frame_timing->steady_ns + refreshes * period_ns;
    int64_t error_ns = now_ns - expected_ns;
    /* A busy machine only ever wakes us late, so lateness is believed slowly. */
    if (!frame_timing->count || llabs(error_ns) > period_ns)
        frame_timing->steady_ns = now_ns;
    else
        frame_timing->steady_ns = expected_ns + (error_ns < 0 ? error_ns / 4 : MIN(error_ns, period_ns / 8) / 16);

    if (is_soon(converted_ns, now_ns))
        frame_timing->anchor = (uint64_t)converted_ns - (uint64_t)display_time;
    else if (!frame_timing->count || !is_soon((int64_t)((uint64_t)display_time + frame_timing->anchor), now_ns))
        frame_timing->anchor = (uint64_t)(now_ns + 2 * period_ns) - (uint64_t)display_time;
    frame_timing->display_ns = (int64_t)((uint64_t)display_time + frame_timing->anchor);
    frame_timing->display_time = display_time;
    frame_timing->wake_ns = now_ns;
    frame_timing->period_ns = period_ns;
    frame_timing->missed = (uint32_t)MIN(refreshes - 1, INT32_MAX);
    frame_timing->count += (uint64_t)refreshes;
}
