#include "vulkan/submit/adaptation.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/options.h"
#include "vulkan/object/objects.h"
#include "vulkan/output.h"

#include <math.h>

/* More than a game records ahead, or keeps pictures for an effect over time. */
#define MOST_MIXED_FRAMES 6
#define LOGGED_CHANGES 32

static unsigned share_of(float scale)
{
    return (unsigned)CLAMP(lroundf(scale * RESOLUTION_STEPS), 1, RESOLUTION_STEPS);
}

void adaptation_init(struct adaptation *adaptation, struct device *device)
{
    adaptation->share = device->objects->adapts ? share_of(options()->resolution_scale_max) : RESOLUTION_STEPS;
    device->objects->share = adaptation->share;
    resolution_init(&adaptation->resolution, adaptation->share);
}

void adaptation_note_commands(struct adaptation *adaptation, unsigned share)
{
    if (adaptation->has_commands && share != adaptation->share)
        adaptation->stray_share = share == adaptation->resolution.share ? adaptation->share : share;
    adaptation->has_commands = true;
    adaptation->share = share;
}

void adaptation_note_read(struct adaptation *adaptation, unsigned share)
{
    if (share && share != adaptation->share)
        adaptation->stray_share = share;
}

/* What stays at the old share, be it commands or a picture, can only be right with that one. */
static void count_mixed(struct adaptation *adaptation, struct finished_frame *finished)
{
    adaptation->mixed_frames = adaptation->stray_share ? adaptation->mixed_frames + 1 : 0;
    finished->withheld |= adaptation->mixed_frames && adaptation->mixed_frames <= 2 * MOST_MIXED_FRAMES;
    if (adaptation->mixed_frames != MOST_MIXED_FRAMES || adaptation->pinned_share)
        return;
    log_info("the game keeps commands or a picture from frame to frame, so the drawn size stays as it was");
    adaptation->pinned_share = adaptation->stray_share;
}

void adaptation_end(struct adaptation *adaptation, struct device *device, uint64_t frame,
                    struct finished_frame *finished)
{
    if (!device->objects->adapts)
        return;
    count_mixed(adaptation, finished);
    const struct options *chosen = options();
    uint8_t *past = &adaptation->past_shares[frame % TIMING_LAG_FRAMES];
    struct resolution_frame timed = {
        .now_ns = clock_now_ns(),
        .gpu_ns = gpu_timer_read_ns(&adaptation->timer, device, MAX(frame, TIMING_LAG_FRAMES) - TIMING_LAG_FRAMES),
        .share = *past,
        .budget_ns = output_frame_interval_ns(device),
        .most = chosen->resolution_scale ? RESOLUTION_STEPS : share_of(chosen->resolution_scale_max),
    };
    timed.least = MIN(share_of(chosen->resolution_scale_min), timed.most);
    if (adaptation->pinned_share)
        timed.most = adaptation->pinned_share;
    /* The flat window is not short of time. */
    if (adaptation->pinned_share || chosen->resolution_scale || !finished->link.poses.live)
        timed.least = timed.most;
    /* A menu's light load must not raise the size, only for it to fall again in play. */
    *past = finished->link.mode != LINK_MODE_SCREEN && !adaptation->stray_share ? (uint8_t)adaptation->share : 0;
    adaptation->stray_share = 0;
    adaptation->has_commands = false;
    if (!resolution_note(&adaptation->resolution, &timed))
        return;
    device->objects->share = adaptation->resolution.share;
    (adaptation->changes++ < LOGGED_CHANGES ? log_info : log_debug)(
        "after frame %llu the resolution scale is %g: the GPU took %.1f ms of %.1f", (unsigned long long)frame,
        (double)adaptation->resolution.share / RESOLUTION_STEPS, (double)timed.gpu_ns / 1e6,
        (double)timed.budget_ns / 1e6);
}
