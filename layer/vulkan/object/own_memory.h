/* Memory of the layer's own, for images that cannot live where the game put them. An engine places hundreds of
 * short-lived targets in a few heaps, so images that overlap in the game's memory share here too. */
#pragma once

#include "vulkan/object/objects.h"

/* Where the game believes an image to be. */
struct memory_range {
    VkDeviceMemory memory;
    VkDeviceSize begin, end;
};

/* The image is to be bound at offset 0 of `*memory`. With a NULL `placement` it shares with no other. */
VkResult own_memory_get(struct device *device, VkImage image, const struct memory_range *placement,
                        VkDeviceMemory *memory);
/* Takes VK_NULL_HANDLE. */
void own_memory_release(struct device *device, VkDeviceMemory memory);
