/* The helper's own Vulkan device, made by the runtime, with one batch of commands that is recorded, run and awaited. */
#pragma once

#include "compositor/runtime/runtime.h"
#include "gpu/gpu.h"
#include "ipc/image.h"

struct graphics {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    bool can_synthesise; /* it has what synthesiser_create needs */
    uint32_t family;
    VkQueue queue;
    struct gpu gpu;
    struct ipc_gpu ipc_gpu;

    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
    VkQueryPool timestamps; /* null where the queue has none */
    uint64_t timestamp_mask;

    bool busy; /* the batch is submitted and has not been seen to end */
    int64_t submit_ns;
    int64_t gpu_ns;  /* of the last batch that ended: from its first command to its last */
    int64_t wall_ns; /* and from its submit until it was seen to end, which includes waiting for the game's work */
};

/* On the headset's GPU. */
bool graphics_init(struct graphics *graphics, const struct runtime *runtime);
/* The end of graphics_init: takes a device over, with the fields up to `family` and `timestamp_mask` set. */
bool graphics_adopt(struct graphics *graphics, VkDevice device);
/* After the session is destroyed. Also after a failed init. */
void graphics_finish(struct graphics *graphics);

/* Starts recording `commands`, while not busy. */
bool graphics_begin(struct graphics *graphics);
bool graphics_submit(struct graphics *graphics);
/* Waits until the batch has ended or the deadline has passed: `busy` tells which. False if the device is lost. */
bool graphics_wait(struct graphics *graphics, int64_t deadline_ns);
