#include "vulkan/wsi/labels.h"

#include "vulkan/wsi/swapchain.h"

VKAPI_ATTR VkResult VKAPI_CALL layer_SetDebugUtilsObjectNameEXT(VkDevice handle,
                                                                const VkDebugUtilsObjectNameInfoEXT *info)
{
    if (info->objectType == VK_OBJECT_TYPE_SWAPCHAIN_KHR && device_of(handle)->converted)
        return VK_SUCCESS;
    struct device *device = device_of(handle);
    return device->vk.SetDebugUtilsObjectNameEXT ? device->vk.SetDebugUtilsObjectNameEXT(handle, info) : VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_SetDebugUtilsObjectTagEXT(VkDevice handle,
                                                               const VkDebugUtilsObjectTagInfoEXT *info)
{
    if (info->objectType == VK_OBJECT_TYPE_SWAPCHAIN_KHR && device_of(handle)->converted)
        return VK_SUCCESS;
    struct device *device = device_of(handle);
    return device->vk.SetDebugUtilsObjectTagEXT ? device->vk.SetDebugUtilsObjectTagEXT(handle, info) : VK_SUCCESS;
}

/* A swapchain's private data is kept on a stand-in that the driver does know: its first image's memory. */
static void stand_in(VkObjectType *type, uint64_t *object)
{
    if (*type != VK_OBJECT_TYPE_SWAPCHAIN_KHR)
        return;
    *type = VK_OBJECT_TYPE_DEVICE_MEMORY;
    *object = KEY(swapchain_backbuffer((VkSwapchainKHR)*object, 0)->memory); // NOLINT(performance-no-int-to-ptr)
}

VKAPI_ATTR VkResult VKAPI_CALL layer_SetPrivateData(VkDevice handle, VkObjectType type, uint64_t object,
                                                    VkPrivateDataSlot slot, uint64_t data)
{
    stand_in(&type, &object);
    return device_of(handle)->vk.SetPrivateData(handle, type, object, slot, data);
}

VKAPI_ATTR void VKAPI_CALL layer_GetPrivateData(VkDevice handle, VkObjectType type, uint64_t object,
                                                VkPrivateDataSlot slot, uint64_t *data)
{
    stand_in(&type, &object);
    device_of(handle)->vk.GetPrivateData(handle, type, object, slot, data);
}
