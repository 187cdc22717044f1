/* GPU memory for what the layer adds to a command buffer. It belongs to one recording, so no other command buffer or
 * queue can write to it meanwhile. */
#pragma once

#include "vulkan/core/device.h"

#define SCRATCH_MOST_BYTES 65536u

/* Zeroed, it is empty. One thread at a time. */
struct scratch {
    struct scratch_chunk *chunks;
    uint32_t used; /* of the first */
};

struct scratch_range {
    VkBuffer buffer; /* NULL when out of memory */
    VkDeviceSize offset;
    VkDeviceAddress address;
    void *mapped;
};

/* For copies, indirect commands and shaders. Aligned to 16 bytes. */
struct scratch_range scratch_take(struct device *device, struct scratch *scratch, uint32_t size_bytes);
/* Once the GPU is done with it. The memory is kept for other recordings. */
void scratch_release(struct device *device, struct scratch *scratch);
/* Frees all of the device's, released or not. */
void scratch_finish_all(struct device *device);
