#include "pacing/live/handover.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/options.h"
#include "pacing/live/openvr.h"
#include "pacing/units.h"

#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#define XR_USE_TIMESPEC
#include <openxr/openxr_platform.h>

static struct phase chosen_phase(const struct handover *handover)
{
    struct option_enum_int option = options()->end_phase;
    if (option.choice == END_PHASE_BEFORE)
        return phase_make(PHASE_BEFORE, option.number);
    bool after = option.choice == END_PHASE_AFTER || (option.choice == END_PHASE_AUTO && handover->on_steamvr);
    return phase_make(after ? PHASE_AFTER : PHASE_OFF, option.number);
}

static void update_grid(struct handover *handover, struct phase phase)
{
    /* Another runtime's refreshes have nothing to do with a SteamVR that happens to be running. */
    if (handover->on_steamvr && (phase.side != PHASE_OFF || options()->log_frames))
        openvr_update(&handover->grid);
}

void handover_init(struct handover *handover, XrInstance instance, PFN_xrVoidFunction convert_time,
                   const char *runtime_name)
{
    *handover = (struct handover){instance, convert_time, strstr(runtime_name, "SteamVR") != NULL};
    /* Now, so that the grid is there for the first frame. */
    update_grid(handover, chosen_phase(handover));
}

void handover_finish(struct handover *handover)
{
    if (handover->on_steamvr)
        openvr_close();
}

void handover_pause(struct handover *handover)
{
    handover->frame_timing.count = 0;
}

static int64_t convert(const struct handover *handover, XrTime time)
{
    PFN_xrConvertTimeToTimespecTimeKHR function = (PFN_xrConvertTimeToTimespecTimeKHR)handover->convert_time;
    struct timespec converted;
    if (!function || time <= 0 || function(handover->instance, time, &converted) != XR_SUCCESS ||
        converted.tv_sec < 0 || converted.tv_sec >= INT32_MAX)
        return 0;
    return timespec_to_ns(converted);
}

struct tick handover_wake(struct handover *handover, int64_t asked_ns, const XrFrameState *state)
{
    struct frame_timing *frame_timing = &handover->frame_timing;
    struct grid *grid = &handover->grid;
    int64_t now_ns = clock_now_ns();
    frame_timing_wake(frame_timing, now_ns, state->predictedDisplayPeriod, state->predictedDisplayTime,
                      convert(handover, state->predictedDisplayTime));
    struct tick tick = {.missed = frame_timing->missed,
                        .period_ns = frame_timing->period_ns,
                        .wanted_fps = 1e9F / (float)frame_timing->period_ns,
                        .asked_ns = asked_ns,
                        .wake_ns = now_ns,
                        .phase = chosen_phase(handover),
                        .display_ns = frame_timing->display_ns};
    update_grid(handover, tick.phase);
    if (grid_is_usable(grid, now_ns, tick.period_ns)) {
        tick.vsync_ns = grid_vsync(grid, now_ns, tick.period_ns);
        tick.update_start_ns = grid->newest.update_start_ns;
        tick.update_end_ns = grid->newest.update_end_ns;
    }
    tick.target_ns = phase_target(tick.phase, grid, now_ns, tick.period_ns);
    return tick;
}

void handover_hold(struct tick *tick)
{
    tick->hand_ns = tick->ready_ns = clock_now_ns();
    if (tick->ready_ns >= tick->target_ns)
        return;
    /* The kernel may otherwise add 50 microseconds to the sleep. The thread can be the app's, so it is put back. */
    int slack_ns = prctl(PR_GET_TIMERSLACK);
    prctl(PR_SET_TIMERSLACK, 1UL);
    clock_sleep_until(tick->target_ns);
    if (slack_ns > 0)
        prctl(PR_SET_TIMERSLACK, (unsigned long)slack_ns);
    tick->hand_ns = clock_now_ns();
}

bool handover_done(struct handover *handover, struct tick *tick, struct statistics_second *second)
{
    tick->end_ns = clock_now_ns();
    bool full = statistics_add(&handover->statistics, tick);
    if (options()->log_frames)
        statistics_print_tick(&handover->statistics, log_info);
    if (full) {
        statistics_print(&handover->statistics, log_info);
        *second = handover->statistics.second;
        statistics_restart(&handover->statistics);
    }
    return full;
}
