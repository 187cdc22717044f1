/* The description of a plain 2D image, with one level, layer and sample. */
#pragma once

#include <vulkan/vulkan_core.h>

static inline VkImageCreateInfo gpu_image_info(VkFormat format, VkExtent2D extent, VkImageUsageFlags usage)
{
    return (VkImageCreateInfo){VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {extent.width, extent.height, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = usage};
}
