/* The memory behind the game's images. */
#pragma once

#include "vulkan/object/image.h"

/* After an image is planned, and before the game is told what it needs. */
void image_memory_plan(struct device *device, const VkImageCreateInfo *asked, const struct image *image);
/* For any of the game's allocations. One that is dedicated to an image gets its real size, in `info` too. */
VkResult image_memory_allocate(struct device *device, VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *made);
/* Before the game frees it. Waits until the layer's own commands have read the depth in it. */
void image_memory_forget(struct device *device, VkDeviceMemory memory);
