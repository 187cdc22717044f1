/* An image that the layer makes for itself, with its memory. The game never sees it. */
#pragma once

#include "vulkan/device.h"

struct own_image {
    VkImage handle;
    VkDeviceMemory memory;
};

/* On failure nothing is left, and `image` is zeroed. */
VkResult own_image_init(struct own_image *image, struct device *device, const VkImageCreateInfo *info);
void own_image_finish(struct own_image *image, struct device *device);

/* One level, one layer, one sample. */
VkImageCreateInfo own_image_info(VkFormat format, VkExtent2D extent, VkImageUsageFlags usage);

/* A 2D array view of the first level. NULL on failure. */
VkImageView own_view_create(struct device *device, VkImage image, VkFormat format, VkImageAspectFlags aspects,
                            uint32_t layer_count);

/* Orders all earlier work before all later work, and with an image, moves all of it from one layout to another. */
void full_barrier(struct device *device, VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects,
                  VkImageLayout from, VkImageLayout to);
