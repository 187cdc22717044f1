/* The game's queues, for a converted device. */
#pragma once

#include "vulkan/core/device.h"

bool queues_init(struct device *device, const VkDeviceCreateInfo *info);
void queues_finish(struct device *device);
