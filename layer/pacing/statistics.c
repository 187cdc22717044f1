#include "pacing/statistics.h"

#include "base/util.h"
#include "pacing/units.h"

#include <stdio.h>

/* A hold that is cut off at the deadline wakes a little after it. */
#define GRACE_NS MICROSECONDS(500)

const char *const cause_names[] = {"game", "gpu", "layer", "compositor", "none"};

enum cause tick_cause(const struct tick *tick)
{
    int64_t deadline_ns = phase_deadline(tick->wake_ns, tick->period_ns) + GRACE_NS;
    if (tick->submit_ns > deadline_ns)
        return tick->native ? CAUSE_GAME : CAUSE_LAYER;
    if (tick->unfinished || (tick->native && tick->ready_ns > deadline_ns))
        return !tick->native && tick->encode_ns > tick->ready_ns - tick->submit_ns ? CAUSE_LAYER : CAUSE_GPU;
    return tick->hand_ns > deadline_ns ? CAUSE_LAYER : CAUSE_NONE;
}

/* Refreshes were skipped between two ticks. */
static enum cause cause_of_gap(const struct statistics *statistics, const struct tick *tick)
{
    const struct tick *last = &statistics->last;
    if (statistics->last_cause != CAUSE_NONE)
        return statistics->last_cause;
    /* If the runtime was called in good time, it is the runtime that held on. */
    if (tick->asked_ns < last->wake_ns + last->period_ns ||
        last->end_ns - last->hand_ns > tick->asked_ns - last->end_ns)
        return CAUSE_COMPOSITOR;
    return tick->native ? CAUSE_GAME : CAUSE_LAYER;
}

static bool hands_over_before_update(const struct tick *tick)
{
    return tick->hand_ns - tick->vsync_ns < (tick->update_start_ns + tick->update_end_ns) / 2;
}

static void mean_add(struct mean *mean, int64_t ns)
{
    if (!ns)
        return;
    mean->sum_ns += ns;
    mean->count++;
}

double mean_ms(struct mean mean)
{
    return mean.count ? to_ms(mean.sum_ns) / mean.count : 0;
}

static void add_times(struct statistics_second *second, const struct tick *tick)
{
    mean_add(&second->gpu, tick->gpu_ns);
    mean_add(&second->encode, tick->encode_ns);
    mean_add(&second->end, tick->hand_ns - tick->wake_ns);
    mean_add(&second->game_cpu, tick->game_cpu_ns);
    mean_add(&second->game_gpu, tick->game_gpu_ns);
    if (tick->located_ns) {
        mean_add(&second->pose_age, tick->hand_ns - tick->located_ns);
        mean_add(&second->horizon, tick->display_ns - tick->located_ns);
    }
    if (tick->ready_ns < tick->target_ns) {
        mean_add(&second->end_error, tick->hand_ns - tick->target_ns);
        second->worst_end_error_ns = MAX(second->worst_end_error_ns, tick->hand_ns - tick->target_ns);
    }
}

bool statistics_add(struct statistics *statistics, const struct tick *tick)
{
    struct statistics_second *second = &statistics->second;
    if (!statistics->due_ns) {
        statistics->first_ns = tick->wake_ns;
        statistics->due_ns = tick->wake_ns + WHOLE_SECONDS(1);
    } else if (tick->missed) {
        second->missed += tick->missed;
        second->ticks += tick->missed;
        second->causes[cause_of_gap(statistics, tick)] += tick->missed;
    }
    enum cause cause = tick_cause(tick);
    if (cause != CAUSE_NONE) {
        second->late++;
        second->causes[cause]++;
    }
    second->ticks++;
    second->kinds[tick->kind]++;
    bool both_timed = tick->vsync_ns && statistics->last.vsync_ns;
    if (both_timed && hands_over_before_update(tick) != hands_over_before_update(&statistics->last))
        second->flips++;
    add_times(second, tick);
    statistics->last = *tick;
    statistics->last_cause = cause;
    return tick->wake_ns + tick->period_ns * 3 / 2 > statistics->due_ns;
}

void statistics_restart(struct statistics *statistics)
{
    statistics->second = (struct statistics_second){0};
    statistics->due_ns = statistics->last.wake_ns + statistics->last.period_ns + WHOLE_SECONDS(1);
}

static double seconds_at_end(const struct statistics *statistics)
{
    return to_ms(statistics->last.wake_ns + statistics->last.period_ns - statistics->first_ns) / 1000;
}

void statistics_print(const struct statistics *statistics, statistics_printer *print)
{
    const struct statistics_second *second = &statistics->second;
    const struct tick *last = &statistics->last;
    char phase[24] = "off";
    if (last->phase.side != PHASE_OFF)
        snprintf(phase, sizeof phase, "%s:%d", last->phase.side == PHASE_AFTER ? "after" : "before",
                 last->phase.offset_us);
    print(STATISTICS_PREFIX
          "t=%.1f hz=%.1f mode=%s ticks=%u rendered=%u interpolated=%u late=%u missed=%u repeats=%u gpu_ms=%.2f "
          "encode_ms=%.2f end_phase=%s pose_age_ms=%.1f horizon_ms=%.1f grid=%s end_ms=%.2f end_error_us=%.0f "
          "end_worst_us=%.0f flips=%u wanted_fps=%.1f game_cpu_ms=%.2f game_gpu_ms=%.2f by_game=%u by_gpu=%u "
          "by_layer=%u by_compositor=%u",
          seconds_at_end(statistics), 1000 / to_ms(last->period_ns), last->mode, second->ticks,
          second->kinds[IMAGE_RENDERED], second->kinds[IMAGE_INTERPOLATED], second->late, second->missed,
          second->kinds[IMAGE_REPEAT], mean_ms(second->gpu), mean_ms(second->encode), phase, mean_ms(second->pose_age),
          mean_ms(second->horizon), last->vsync_ns ? "yes" : "no", mean_ms(second->end),
          mean_ms(second->end_error) * 1000, to_ms(second->worst_end_error_ns) * 1000, second->flips, last->wanted_fps,
          mean_ms(second->game_cpu), mean_ms(second->game_gpu), second->causes[CAUSE_GAME], second->causes[CAUSE_GPU],
          second->causes[CAUSE_LAYER], second->causes[CAUSE_COMPOSITOR]);
}

void statistics_print_tick(const struct statistics *statistics, statistics_printer *print)
{
    static const char *const kinds[] = {"repeat", "rendered", "interpolated"};
    const struct tick *tick = &statistics->last;
    int64_t zero_ns = tick->vsync_ns ? tick->vsync_ns : tick->wake_ns;
    print("vr frame: t=%.4f image=%s late=%s missed=%u from=%s wake=%.3f submit=%.3f ready=%.3f target=%.3f hand=%.3f "
          "end=%.3f update_start=%.3f update_end=%.3f",
          to_ms(tick->wake_ns - statistics->first_ns) / 1000, kinds[tick->kind], cause_names[statistics->last_cause],
          tick->missed, tick->vsync_ns ? "vsync" : "wake", to_ms(tick->wake_ns - zero_ns),
          to_ms(tick->submit_ns - zero_ns), to_ms(tick->ready_ns - zero_ns), to_ms(tick->target_ns - zero_ns),
          to_ms(tick->hand_ns - zero_ns), to_ms(tick->end_ns - zero_ns), to_ms(tick->update_start_ns),
          to_ms(tick->update_end_ns));
}
