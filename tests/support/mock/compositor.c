/* A model of SteamVR's compositor on the Steam Frame, from the published notes of two ports. Its figures are for 120 Hz
 * and scale with the period. Nothing runs by itself: each call first lets the model catch up with the clock, which is
 * exact, because what it picks up changes only in calls. */
#include "mock.h"

#include "openvr_source.h"

#include <errno.h>
#include <stdlib.h>

static struct compositor {
    unsigned short random[3];
    struct source_frame now, history[128];
    int64_t pick_ns[2];
    int picks_done;
    int64_t wake_offset_ns, last_wake_vsync_ns;
    int64_t episode_end_ns, blip_end_ns;
    uint32_t frozen_index;

    const struct swapchain *eyes[2];
    uint64_t picked[2], last_picked; /* each image is known by the number of the frame that it is for */
    bool ended_before_pick;
    struct {
        unsigned refreshes, repeats, skips, mismatches, wrong_poses, flips, early, blips;
    } counts;
} model;

int64_t period_ns(void)
{
    return (int64_t)(SECOND / (double)mock.world.rate_hz);
}

static double between(double low, double high)
{
    return low + (high - low) * erand48(model.random);
}

static bool happens(float times_a_minute)
{
    return between(0, 60 * mock.world.rate_hz) < times_a_minute;
}

static void begin_refresh(int64_t vsync_ns)
{
    const double ms = MS * 120.0 / mock.world.rate_hz;
    if (vsync_ns >= model.episode_end_ns && happens(mock.world.early_per_minute))
        model.episode_end_ns = vsync_ns + (int64_t)(between(0.3, 4) * SECOND);
    bool early = vsync_ns < model.episode_end_ns;
    double start_ns = (early ? between(0.6, 1.6) : between(2.2, 3.2)) * ms, end_ns = between(5.2, 5.5) * ms;
    model.now = (struct source_frame){model.now.index + 1, vsync_ns, (int64_t)start_ns, (int64_t)end_ns};
    model.pick_ns[0] = vsync_ns + (int64_t)between(start_ns, (start_ns + end_ns) / 2);
    model.pick_ns[1] = vsync_ns + (int64_t)between((start_ns + end_ns) / 2, end_ns);
    model.picks_done = 0;
    model.counts.early += early;
    if (mock.session.state == XR_SESSION_STATE_FOCUSED && happens(mock.world.blips_per_minute)) {
        model.blip_end_ns = vsync_ns + (int64_t)between(3 * MS, 12 * MS);
        model.counts.blips++;
    }
}

void compositor_reset(void)
{
    model = (struct compositor){.random = {0x330e, (unsigned short)mock.world.seed, 1}};
    /* The compositor was running before the session began. */
    int64_t when_ns = now_ns();
    for (int past = COUNT_OF(model.history); past >= 0; past--) {
        model.history[model.now.index % COUNT_OF(model.history)] = model.now;
        begin_refresh(when_ns - past * period_ns());
    }
    model.last_wake_vsync_ns = model.now.vsync_ns;
}

/* Each swapchain's newest image is taken at a moment of its own, so eyes in one swapchain are taken together. */
static void pick_up(int eye)
{
    if (!model.eyes[0] || !model.eyes[0]->live || !model.eyes[1]->live)
        return;
    bool together = eye == 1 && model.eyes[1] == model.eyes[0];
    model.picked[eye] = together ? model.picked[0] : model.eyes[eye]->release_frame;
    model.counts.wrong_poses += !together && model.picked[eye] > mock.frame;
    if (eye == 0 || !model.picked[0])
        return;
    model.counts.refreshes++;
    model.counts.mismatches += model.picked[0] != model.picked[1];
    model.counts.repeats += model.picked[0] == model.last_picked;
    model.counts.skips += model.last_picked && model.picked[0] > model.last_picked + 1;
    model.last_picked = model.picked[0];
}

void compositor_advance(void)
{
    if (!mock.session.live)
        return;
    int64_t when_ns = now_ns();
    for (;;) {
        if (model.picks_done < 2 && model.pick_ns[model.picks_done] <= when_ns) {
            pick_up(model.picks_done++);
        } else if (model.picks_done == 2 && model.now.vsync_ns + period_ns() <= when_ns) {
            model.history[model.now.index % COUNT_OF(model.history)] = model.now;
            begin_refresh(model.now.vsync_ns + period_ns());
        } else {
            break;
        }
    }
    if (mock.session.blip != (when_ns < model.blip_end_ns)) {
        mock.session.blip = !mock.session.blip;
        session_advance();
    }
}

int64_t compositor_next_wake(int64_t *vsync_ns)
{
    /* The wake adapts, so it wanders about its usual 0.4 ms after vsync. */
    double jitter_ns = (double)mock.world.jitter_ns;
    model.wake_offset_ns = (int64_t)CLAMP(
        (double)model.wake_offset_ns + jitter_ns * 0.2 * (model.now.update_end_ns % 2 ? 1 : -1), -jitter_ns, jitter_ns);
    int64_t offset_ns = 400 * 1000LL + model.wake_offset_ns, when_ns = now_ns(), period = period_ns();
    *vsync_ns = model.now.vsync_ns;
    while (*vsync_ns + offset_ns < when_ns || *vsync_ns < model.last_wake_vsync_ns + period / 2)
        *vsync_ns += period;
    model.last_wake_vsync_ns = *vsync_ns;
    return *vsync_ns + offset_ns;
}

void compositor_frame_ended(const struct swapchain *left, const struct swapchain *right)
{
    bool before = model.picks_done == 0;
    model.counts.flips += model.eyes[0] && left && before != model.ended_before_pick;
    model.ended_before_pick = before;
    model.eyes[0] = left;
    model.eyes[1] = right;
}

void compositor_report(void)
{
    REPORT("compositor", {"refreshes", json_object_new_int64(model.counts.refreshes)},
           {"repeats", json_object_new_int64(model.counts.repeats)},
           {"skips", json_object_new_int64(model.counts.skips)},
           {"mismatches", json_object_new_int64(model.counts.mismatches)},
           {"wrong_poses", json_object_new_int64(model.counts.wrong_poses)},
           {"flips", json_object_new_int64(model.counts.flips)}, {"early", json_object_new_int64(model.counts.early)},
           {"blips", json_object_new_int64(model.counts.blips)});
}

int source_connect(int application_type)
{
    pthread_mutex_lock(&mock.lock);
    current_call = "VR_InitInternal";
    if (application_type != 3)
        breach(XR_SUCCESS, "openvr", "only a background application leaves the OpenXR session alone");
    REPORT("openvr", {"program", json_object_new_string(program_invocation_short_name)});
    while (mock.world.openvr == OPENVR_HANG)
        sleep_until(now_ns() + SECOND);
    bool refused = mock.world.openvr == OPENVR_FAIL;
    pthread_mutex_unlock(&mock.lock);
    return refused ? 121 : 0; /* VRInitError_Init_NoServerForBackgroundApp */
}

uint32_t source_frames(struct source_frame *frames, uint32_t count)
{
    pthread_mutex_lock(&mock.lock);
    compositor_advance();
    if (mock.world.openvr != OPENVR_FROZEN)
        model.frozen_index = model.now.index;
    uint32_t newest = model.frozen_index;
    count = MIN(MIN(count, newest), COUNT_OF(model.history));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = newest - (count - 1 - i);
        frames[i] = model.history[index % COUNT_OF(model.history)];
        /* The refresh under way is listed before its update is. */
        if (index == model.now.index)
            frames[i] = (struct source_frame){index, model.now.vsync_ns};
        else if (frames[i].index != index)
            frames[i] = (struct source_frame){index};
    }
    pthread_mutex_unlock(&mock.lock);
    return count;
}
