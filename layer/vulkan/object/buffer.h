/* Buffers that can hold uniforms, and reading them on the CPU as the GPU will see them. */
#pragma once

#include "camera/shadow.h"
#include "vulkan/object/objects.h"

/* For `device->shadow`. NULL when out of memory. */
struct shadow *buffer_create_shadow(struct device *device);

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
