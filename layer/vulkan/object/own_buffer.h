/* A small buffer of the layer's own, which every queue may use. */
#pragma once

#include "vulkan/core/device.h"

struct own_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    void *mapped;
    void *pages; /* the host memory that it was imported from, if any */
};

/* Shaders hold the address, so the driver's pipeline cache is only of use if that is the same in each run. GPU drivers
 * give a device's first allocations the same addresses; for a software driver the layer picks the pages itself.
 * A mapped one starts as zeroes. After a failure own_buffer_finish still applies. */
bool own_buffer_init(struct own_buffer *buffer, struct device *device, VkDeviceSize size, VkBufferUsageFlags usage,
                     bool mapped);
void own_buffer_finish(struct own_buffer *buffer, struct device *device);
