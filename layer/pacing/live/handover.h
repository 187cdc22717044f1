/* The end phase and the timing log of one OpenXR session: the helper's own, or a native app's under the API layer.
 * One thread at a time may use a handover. For each refresh:
 *
 *   handover_wake   when xrWaitFrame has returned; the caller then fills in what it knows of the tick
 *   handover_hold   when the image is ready; the caller then releases it and calls xrEndFrame
 *   handover_done */
#pragma once

#include "pacing/frame_timing.h"
#include "pacing/statistics.h"

#include <openxr/openxr.h>

struct handover {
    XrInstance instance;
    PFN_xrVoidFunction convert_time; /* xrConvertTimeToTimespecTimeKHR, or NULL */
    bool on_steamvr;
    struct frame_timing frame_timing;
    struct grid grid;
    struct statistics statistics;
};

void handover_init(struct handover *handover, XrInstance instance, PFN_xrVoidFunction convert_time,
                   const char *runtime_name);
/* Before the instance is destroyed. */
void handover_finish(struct handover *handover);
/* The session has stopped: the refreshes until it resumes are not missed ones. */
void handover_pause(struct handover *handover);

/* `asked_ns` is when xrWaitFrame was called. */
struct tick handover_wake(struct handover *handover, int64_t asked_ns, const XrFrameState *state);
/* Sleeps until the tick's target. It uses no handover, so no lock need be held. */
void handover_hold(struct tick *tick);
/* Counts the tick and logs. At the end of each second it returns true and copies that second's counts. */
bool handover_done(struct handover *handover, struct tick *tick, struct statistics_second *second);
