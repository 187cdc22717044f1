/* What can be trusted of xrWaitFrame's answers. Runtimes have predicted display times that are negative or days ahead,
 * so no wait is ever derived from one. Zeroed, it is before its first refresh. */
#pragma once

#include <stdint.h>

struct frame_timing {
    int64_t wake_ns;
    int64_t period_ns;  /* within 1 to 100 ms */
    int64_t steady_ns;  /* the wake without its jitter */
    int64_t display_ns; /* the predicted display time on our clock, within a quarter second after the wake */
    uint64_t count;     /* refreshes so far, the missed ones too */
    uint32_t missed;    /* refreshes between this wake and the one before */

    int64_t display_time; /* as the runtime gave it */
    uint64_t anchor;      /* added to that, modulo 2^64, it gives display_ns */
};

/* `converted_ns` is the runtime's own conversion of `display_time` to our clock, or 0. */
void frame_timing_wake(struct frame_timing *frame_timing, int64_t now_ns, int64_t period_ns, int64_t display_time,
                       int64_t converted_ns);
