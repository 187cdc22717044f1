/* Buffers that can hold uniforms, and reading them on the CPU as the GPU will see them. */
#pragma once

#include "vulkan/object/objects.h"

/* A copy into a buffer, from another or from `bytes`. */
struct upload {
    VkBuffer target, source;
    VkDeviceSize target_offset, source_offset, size;
    const void *bytes;
};

/* Whether copies into the buffer are worth following. */
bool buffer_may_hold_uniforms(const struct device *device, VkBuffer buffer);

/* A buffer's bytes from some address on. Empty where `bytes` is NULL. */
struct buffer_window {
    const char *bytes;
    VkDeviceSize size;
};
/* Keeps the buffer mapped until its memory is freed, so that it can be read without a lock. Empty for a buffer that the
 * GPU fills, or whose mapping the layer cannot keep. */
struct buffer_window buffer_keep_open(struct device *device, VkDeviceAddress address);

/* The rest are called with objects->buffer_lock held, as command buffers are submitted. `frame` counts from 1. */
void buffer_note_upload(struct device *device, const struct upload *upload, uint64_t frame);
bool buffer_read(struct device *device, VkBuffer buffer, VkDeviceSize offset, void *bytes, size_t size, uint64_t frame);
/* NULL if no buffer is there. */
VkBuffer buffer_at_address(struct device *device, VkDeviceAddress address, VkDeviceSize *offset);
