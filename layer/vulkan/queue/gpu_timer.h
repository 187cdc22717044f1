/* Times the game's submits on the GPU, and sums them by frame. Under the frame's lock. Zeroed is a new timer. */
#pragma once

#include "vulkan/core/device.h"

#define TIMED_SUBMITS 512

struct gpu_timer {
    VkQueryPool queries;
    VkCommandPool pool;
    uint32_t family;
    bool failed;
    uint32_t begun, read; /* counts of submits */
    uint64_t lost_frame;  /* the last that had a submit which was not timed */
    struct timed_submit {
        VkCommandBuffer stamps[2];
        uint64_t frame;
        uint64_t ticks[2]; /* as last read */
    } submits[TIMED_SUBMITS];
};

/* Two command buffers, to be submitted just before and after the game's; or NULL. */
const VkCommandBuffer *gpu_timer_begin(struct gpu_timer *timer, const struct queue *queue, uint64_t frame);
/* The time of a frame that the GPU should have finished, or 0 if that is not known. Forgets it and all before it. */
int64_t gpu_timer_read_ns(struct gpu_timer *timer, struct device *device, uint64_t frame);
/* The device is idle. */
void gpu_timer_finish(struct gpu_timer *timer, struct device *device);
