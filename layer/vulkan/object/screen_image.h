/* The images that stand in for a swapchain's, and the HUD's. */
#pragma once

#include "vulkan/core/device.h"

/* Makes one of a swapchain's images. `info` is what the game expects; unless `pass_through`, the real image has two
 * layers of the eye's size. It can also be sampled and copied from. The game's PRESENT_SRC_KHR layout is really
 * SCREEN_PRESENT_LAYOUT. */
#define SCREEN_PRESENT_LAYOUT VK_IMAGE_LAYOUT_GENERAL
struct screen_image {
    VkImage handle;
    VkDeviceMemory memory;
};
VkResult screen_image_init(struct screen_image *made, struct device *device, const VkImageCreateInfo *info,
                           bool pass_through);
void screen_image_finish(struct screen_image *image, struct device *device);

/* The HUD image holds sRGB-encoded colour, premultiplied, and in alpha how much of the scene shows through (1: all). */
#define HUD_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define HUD_LAYOUT VK_IMAGE_LAYOUT_GENERAL
