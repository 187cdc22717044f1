/* The images that stand in for a swapchain's, and the HUD's. */
#pragma once

#include "vulkan/core/device.h"

/* Makes one of a swapchain's images. `info` is what the game expects; unless `pass_through`, the real image has two
 * layers of the eye's size. It can also be sampled and copied from. The game's PRESENT_SRC_KHR layout is really
 * BACKBUFFER_PRESENT_LAYOUT. */
#define BACKBUFFER_PRESENT_LAYOUT VK_IMAGE_LAYOUT_GENERAL
struct backbuffer {
    VkImage handle;
    VkDeviceMemory memory;
};
VkResult backbuffer_init(struct backbuffer *made, struct device *device, const VkImageCreateInfo *info,
                         bool pass_through);
void backbuffer_finish(struct backbuffer *image, struct device *device);

/* The HUD image holds sRGB-encoded colour, premultiplied, and in alpha how much of the scene shows through (1: all). */
#define HUD_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define HUD_LAYOUT VK_IMAGE_LAYOUT_GENERAL
