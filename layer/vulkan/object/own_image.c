#include "vulkan/object/own_image.h"

VkResult own_image_init(struct own_image *image, struct device *device, const VkImageCreateInfo *info)
{
    *image = (struct own_image){0};
    VkResult result = device->vk.CreateImage(device->handle, info, NULL, &image->handle);
    if (result != VK_SUCCESS) {
        image->handle = VK_NULL_HANDLE;
        return result;
    }
    VkMemoryRequirements requirements;
    device->vk.GetImageMemoryRequirements(device->handle, image->handle, &requirements);
    result = device_allocate(device, &requirements, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, NULL, &image->memory);
    if (result == VK_SUCCESS)
        result = device->vk.BindImageMemory(device->handle, image->handle, image->memory, 0);
    else
        image->memory = VK_NULL_HANDLE;
    if (result != VK_SUCCESS)
        own_image_finish(image, device);
    return result;
}

void own_image_finish(struct own_image *image, struct device *device)
{
    device->vk.DestroyImage(device->handle, image->handle, NULL);
    device->vk.FreeMemory(device->handle, image->memory, NULL);
    *image = (struct own_image){0};
}

VkImageCreateInfo own_image_info(VkFormat format, VkExtent2D extent, VkImageUsageFlags usage)
{
    return (VkImageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {extent.width, extent.height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage,
    };
}

VkImageView own_view_create(struct device *device, VkImage image, VkFormat format, VkImageAspectFlags aspects,
                            uint32_t layer_count)
{
    VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
        .format = format,
        .subresourceRange = {aspects, 0, 1, 0, layer_count},
    };
    VkImageView view;
    return device->vk.CreateImageView(device->handle, &info, NULL, &view) == VK_SUCCESS ? view : VK_NULL_HANDLE;
}

void full_barrier(struct device *device, VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects,
                  VkImageLayout from, VkImageLayout to)
{
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT, any};
    VkImageMemoryBarrier transition = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = any,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = {aspects, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS},
    };
    device->vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                                  1, &memory, 0, NULL, image ? 1 : 0, &transition);
}
