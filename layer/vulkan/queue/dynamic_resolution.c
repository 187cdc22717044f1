#include "vulkan/queue/dynamic_resolution.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/options.h"
#include "vulkan/core/output.h"
#include "vulkan/object/render_size.h"

#include <math.h>

/* More than a game records ahead, or keeps images for an effect over time. */
#define MOST_MIXED_FRAMES 6
#define LOGGED_CHANGES 32

static unsigned step_of(float scale)
{
    return (unsigned)CLAMP(lroundf(scale * RESOLUTION_STEPS), 1, RESOLUTION_STEPS);
}

void dynamic_resolution_init(struct dynamic_resolution *dynamic, struct device *device)
{
    dynamic->resolution_step =
        device->modes.has_dynamic_resolution ? step_of(options()->resolution_scale_max) : RESOLUTION_STEPS;
    device->modes.resolution_step = dynamic->resolution_step;
    resolution_init(&dynamic->resolution, dynamic->resolution_step);
}

void dynamic_resolution_note_commands(struct dynamic_resolution *dynamic, unsigned step)
{
    if (dynamic->has_commands && step != dynamic->resolution_step)
        dynamic->stray_step = step == dynamic->resolution.step ? dynamic->resolution_step : step;
    dynamic->has_commands = true;
    dynamic->resolution_step = step;
}

void dynamic_resolution_note_read(struct dynamic_resolution *dynamic, unsigned step)
{
    if (step && step != dynamic->resolution_step)
        dynamic->stray_step = step;
}

/* What stays at the old step, be it commands or an image, can only be right with that one. */
static void count_mixed(struct dynamic_resolution *dynamic, struct finished_frame *finished)
{
    if (!dynamic->stray_step) {
        dynamic->mixed_frames = 0;
        return;
    }
    dynamic->mixed_frames++;
    if (dynamic->mixed_frames <= 2 * MOST_MIXED_FRAMES)
        finished->withheld = true;
    if (dynamic->mixed_frames != MOST_MIXED_FRAMES || dynamic->pinned_step)
        return;
    log_info("the game keeps commands or a picture from frame to frame, so the drawn size stays as it was");
    dynamic->pinned_step = dynamic->stray_step;
}

void dynamic_resolution_end(struct dynamic_resolution *dynamic, struct device *device, uint64_t frame,
                            struct finished_frame *finished)
{
    if (!device->modes.has_dynamic_resolution)
        return;
    count_mixed(dynamic, finished);
    const struct options *chosen = options();
    uint8_t *past = &dynamic->past_steps[frame % TIMING_LAG_FRAMES];
    struct resolution_frame timed = {
        .now_ns = clock_now_ns(),
        .gpu_ns = gpu_timer_read_ns(&dynamic->timer, device, MAX(frame, TIMING_LAG_FRAMES) - TIMING_LAG_FRAMES),
        .step = *past,
        .budget_ns = output_frame_interval_ns(device),
        .most = chosen->resolution_scale ? RESOLUTION_STEPS : step_of(chosen->resolution_scale_max),
    };
    timed.least = MIN(step_of(chosen->resolution_scale_min), timed.most);
    if (dynamic->pinned_step)
        timed.most = dynamic->pinned_step;
    /* Shaders move their reads only in images that were made scaled. */
    if (render_size_any_unscaled(device))
        timed.least = timed.most = RESOLUTION_STEPS;
    /* The flat window is not short of time. */
    if (dynamic->pinned_step || chosen->resolution_scale || !finished->link.poses.live)
        timed.least = timed.most;
    /* A menu's light load must not raise the size, only for it to fall again in play. */
    *past = finished->link.mode != IPC_MODE_SCREEN && !dynamic->stray_step ? (uint8_t)dynamic->resolution_step : 0;
    dynamic->stray_step = 0;
    dynamic->has_commands = false;
    if (!resolution_note(&dynamic->resolution, &timed))
        return;
    device->modes.resolution_step = dynamic->resolution.step;
    (dynamic->changes++ < LOGGED_CHANGES ? log_info : log_debug)(
        "after frame %llu the resolution scale is %g: the GPU took %.1f ms of %.1f", (unsigned long long)frame,
        (double)dynamic->resolution.step / RESOLUTION_STEPS, (double)timed.gpu_ns / 1e6, (double)timed.budget_ns / 1e6);
}
