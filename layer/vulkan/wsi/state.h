/* The output's record of a device. */
#pragma once

#include "gpu/compose.h"
#include "ipc/image.h"
#include "ipc/ipc.h"
#include "vulkan/core/output.h"
#include "vulkan/wsi/copier.h"
#include "vulkan/wsi/depth.h"
#include "vulkan/wsi/hidden_area_fill.h"

enum flip {
    FLIP_X = 1,
    FLIP_Y = 2,
};

/* A frame's images in the link's plain form. They are made as they are needed; the others are zeroed. */
struct frame_images {
    bool host_copied; /* what the planes are to be; only a slot's can be */
    struct ipc_image planes[IPC_PLANE_COUNT];
    struct program_set sets[IPC_PLANE_COUNT];
};

struct output {
    struct device *device;
    struct ipc_gpu ipc_gpu;
    struct queue *graphics_queue;
    struct programs copier;

    /* Whoever has claimed a slot of the link has its images. */
    struct frame_images slots[IPC_SLOTS];
    /* Until then, frames cannot be handed to the helper and the game plays flat. */
    _Atomic int64_t unable_until_ns;

    /* Shared by presents, from when they learn which of the game's images to read until their commands are submitted.
     */
    pthread_rwlock_t submitting;

    pthread_mutex_t record_lock; /* guards the next group; held to record commands, never to wait for them */
    struct cached_composer *composers;
    struct programs depth;
    struct programs hidden_area_fill;
    _Atomic bool cannot_fill_hidden_area;
    struct checker *checker; /* with `output = window` */
    bool has_tried_checker;
    struct probe *probe;
    struct window_warp *window_warp;
    _Atomic unsigned flip; /* enum flip: what a copy must do to keep an image's order */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    struct swapchain *swapchains;
    struct in_flight_frame *in_flight; /* oldest first */
    uint64_t submitted;
    uint64_t retired;
    pthread_t fence_thread;
    bool fence_thread_runs;
    bool stopping;
    struct stereo_depths depth_samples;
    bool has_depth_samples;
    bool wants_depth_samples;
};

/* With the record lock held. Lives as long as the device. NULL on failure. */
struct composer *output_composer(struct output *output, VkFormat format, bool linear);

/* A command buffer that is used again and again. */
struct commands {
    VkCommandPool pool;
    VkCommandBuffer buffer;
    VkFence fence;
    uint32_t family;
};
/* Makes what is missing, resets the fence and begins recording. The GPU must be done with the last use. */
bool commands_begin(struct commands *commands, struct device *device, uint32_t family);
void commands_finish(struct commands *commands, struct device *device);

/* vkQueueSubmit of one batch, under the queue's lock. */
VkResult queue_submit_one(struct queue *queue, const VkSubmitInfo *batch, VkFence fence);
