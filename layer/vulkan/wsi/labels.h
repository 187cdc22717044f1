/* What a game attaches to a swapchain, and which must not bring the layer's handle to the driver. Names and tags are
 * only advice, and are dropped. The loader looks the debug calls up on the instance, for every device. */
#pragma once

#include "vulkan/core/device.h"

VKAPI_ATTR VkResult VKAPI_CALL layer_SetDebugUtilsObjectNameEXT(VkDevice handle,
                                                                const VkDebugUtilsObjectNameInfoEXT *info);
VKAPI_ATTR VkResult VKAPI_CALL layer_SetDebugUtilsObjectTagEXT(VkDevice handle,
                                                               const VkDebugUtilsObjectTagInfoEXT *info);
VKAPI_ATTR VkResult VKAPI_CALL layer_SetPrivateData(VkDevice handle, VkObjectType type, uint64_t object,
                                                    VkPrivateDataSlot slot, uint64_t data);
VKAPI_ATTR void VKAPI_CALL layer_GetPrivateData(VkDevice handle, VkObjectType type, uint64_t object,
                                                VkPrivateDataSlot slot, uint64_t *data);
