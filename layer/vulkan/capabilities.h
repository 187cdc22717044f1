/* What the game is told that the GPU can do, and what the layer itself asks of it. */
#pragma once

#include "vulkan/core/device.h"

/* The name of something that the game enables and that geometry cannot carry, or NULL. */
const char *capabilities_uncarried(const struct device *device, const VkDeviceCreateInfo *info);
/* NULL if a device that is asked for like this can be converted, else the reason why not. */
const char *capabilities_obstacle(const struct device *device, const VkDeviceCreateInfo *info);

/* The game's request with the layer's own features and extensions added; it notes them in `device`. NULL when out of
 * memory. */
const VkDeviceCreateInfo *capabilities_extend(struct device *device, const VkDeviceCreateInfo *asked,
                                              struct arena *arena);
