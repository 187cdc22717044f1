/* Facts about formats and layouts. */
#pragma once

#include "vulkan/object/backbuffer.h"

#define DEPTH_STENCIL_ASPECTS (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT)

VkImageAspectFlags format_aspects(VkFormat format);
/* With optimal tiling. */
VkFormatFeatureFlags format_features(const struct device *device, VkFormat format);
/* Whether it is stored texel by texel, in one plane. */
bool format_is_plain(VkFormat format);
bool format_is_float_colour(VkFormat format);

enum format_picture {
    PICTURE_NONE,    /* not a format that a finished frame is kept in */
    PICTURE_ENCODED, /* shaders write, and blending works on, sRGB-encoded values */
    PICTURE_LINEAR,
};
enum format_picture format_picture(VkFormat format);

/* Swapchain images are ordinary images, which cannot be in the layout for presenting. */
static inline VkImageLayout real_layout(VkImageLayout layout)
{
    return layout == VK_IMAGE_LAYOUT_PRESENT_SRC_KHR ? BACKBUFFER_PRESENT_LAYOUT : layout;
}
