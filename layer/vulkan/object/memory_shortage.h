/* A game that the GPU has room for must not be refused memory because of the layer. */
#pragma once

#include "vulkan/core/device.h"

/* vkAllocateMemory for the game. If the GPU's heap is full, the memory comes from another, and `info` then names the
 * type that it has. If there is none, the headset is given up for its memory. Call it with no lock held. */
VkResult memory_shortage_allocate(struct device *device, VkMemoryAllocateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkDeviceMemory *made);
