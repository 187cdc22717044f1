/* The memory behind the game's images. */
#pragma once

#include "vulkan/object/image.h"

/* What to ask the driver for: an allocation that is dedicated to an image must have its real size. */
VkMemoryAllocateInfo image_memory_to_allocate(struct device *device, const VkMemoryAllocateInfo *asked);
/* Before the game frees it. Waits until the layer's own commands have read the depth in it. */
void image_memory_forget(struct device *device, VkDeviceMemory memory);
