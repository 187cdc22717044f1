/* The game's surfaces. They are the driver's own, but the layer answers for headless ones, which some drivers lack. */
#pragma once

#include "vulkan/device.h"

bool surface_is_headless(struct instance *instance, VkSurfaceKHR surface);
bool surface_space_is_linear(VkColorSpaceKHR space);
/* That format if the surface has it, else one that it does have. */
VkSurfaceFormatKHR surface_nearest_format(struct device *device, VkSurfaceKHR surface, VkFormat format,
                                          VkColorSpaceKHR space);
