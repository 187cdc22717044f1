#include "vulkan/queue/dynamic_resolution.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/options.h"
#include "vulkan/core/output.h"
#include "vulkan/object/objects.h"

#include <math.h>

/* More than a game records ahead, or keeps pictures for an effect over time. */
#define MOST_MIXED_FRAMES 6
#define LOGGED_CHANGES 32

static unsigned step_of(float scale)
{
    return (unsigned)CLAMP(lroundf(scale * RESOLUTION_STEPS), 1, RESOLUTION_STEPS);
}

void dynamic_resolution_init(struct dynamic_resolution *dynamic_resolution, struct device *device)
{
    dynamic_resolution->resolution_step =
        device->objects->has_dynamic_resolution ? step_of(options()->resolution_scale_max) : RESOLUTION_STEPS;
    device->objects->resolution_step = dynamic_resolution->resolution_step;
    resolution_init(&dynamic_resolution->resolution, dynamic_resolution->resolution_step);
}

void dynamic_resolution_note_commands(struct dynamic_resolution *dynamic_resolution, unsigned resolution_step)
{
    if (dynamic_resolution->has_commands && resolution_step != dynamic_resolution->resolution_step)
        dynamic_resolution->stray_step = resolution_step == dynamic_resolution->resolution.step
                                             ? dynamic_resolution->resolution_step
                                             : resolution_step;
    dynamic_resolution->has_commands = true;
    dynamic_resolution->resolution_step = resolution_step;
}

void dynamic_resolution_note_read(struct dynamic_resolution *dynamic_resolution, unsigned resolution_step)
{
    if (resolution_step && resolution_step != dynamic_resolution->resolution_step)
        dynamic_resolution->stray_step = resolution_step;
}

/* What stays at the old share, be it commands or a picture, can only be right with that one. */
static void count_mixed(struct dynamic_resolution *dynamic_resolution, struct finished_frame *finished)
{
    dynamic_resolution->mixed_frames = dynamic_resolution->stray_step ? dynamic_resolution->mixed_frames + 1 : 0;
    finished->withheld |= dynamic_resolution->mixed_frames && dynamic_resolution->mixed_frames <= 2 * MOST_MIXED_FRAMES;
    if (dynamic_resolution->mixed_frames != MOST_MIXED_FRAMES || dynamic_resolution->pinned_step)
        return;
    log_info("the game keeps commands or a picture from frame to frame, so the drawn size stays as it was");
    dynamic_resolution->pinned_step = dynamic_resolution->stray_step;
}

void dynamic_resolution_end(struct dynamic_resolution *dynamic_resolution, struct device *device, uint64_t frame,
                            struct finished_frame *finished)
{
    if (!device->objects->has_dynamic_resolution)
        return;
    count_mixed(dynamic_resolution, finished);
    const struct options *chosen = options();
    uint8_t *past = &dynamic_resolution->past_steps[frame % TIMING_LAG_FRAMES];
    struct resolution_frame timed = {
        .now_ns = clock_now_ns(),
        .gpu_ns =
            gpu_timer_read_ns(&dynamic_resolution->timer, device, MAX(frame, TIMING_LAG_FRAMES) - TIMING_LAG_FRAMES),
        .step = *past,
        .budget_ns = output_frame_interval_ns(device),
        .most = chosen->resolution_scale ? RESOLUTION_STEPS : step_of(chosen->resolution_scale_max),
    };
    timed.least = MIN(step_of(chosen->resolution_scale_min), timed.most);
    if (dynamic_resolution->pinned_step)
        timed.most = dynamic_resolution->pinned_step;
    /* The flat window is not short of time. */
    if (dynamic_resolution->pinned_step || chosen->resolution_scale || !finished->link.poses.live)
        timed.least = timed.most;
    /* A menu's light load must not raise the size, only for it to fall again in play. */
    *past = finished->link.mode != IPC_MODE_SCREEN && !dynamic_resolution->stray_step
                ? (uint8_t)dynamic_resolution->resolution_step
                : 0;
    dynamic_resolution->stray_step = 0;
    dynamic_resolution->has_commands = false;
    if (!resolution_note(&dynamic_resolution->resolution, &timed))
        return;
    device->objects->resolution_step = dynamic_resolution->resolution.step;
    (dynamic_resolution->changes++ < LOGGED_CHANGES ? log_info : log_debug)(
        "after frame %llu the resolution scale is %g: the GPU took %.1f ms of %.1f", (unsigned long long)frame,
        (double)dynamic_resolution->resolution.step / RESOLUTION_STEPS, (double)timed.gpu_ns / 1e6,
        (double)timed.budget_ns / 1e6);
}
