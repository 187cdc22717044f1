/* Vulkan 1.0's description of a render pass, turned into the newer one that alone holds the logic. */
#pragma once

#include "vulkan/core/device.h"

/* Points into `arena`, and is whole only if `arena->failed` stays false. */
VkRenderPassCreateInfo2 render_pass_upgrade(struct arena *arena, const VkRenderPassCreateInfo *old);
