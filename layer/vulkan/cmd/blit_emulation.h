/* Stretches an image by copies of rows and then of columns, where a blit cannot: on a queue without graphics, or
 * between formats. Each pixel comes from the nearest. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* One side of a transfer. */
struct side {
    struct image *image; /* NULL for one of the layer's own */
    VkImage handle;
    VkImageLayout layout;
    VkImageSubresourceLayers layers;
    VkOffset3D corners[2];
};

VkExtent3D side_extent(const struct side *side);

/* For one layer. Neither side is flipped or empty. False, with nothing recorded, if it cannot be done. */
bool blit_emulate(const struct command_buffer *cmd, const struct side *from, const struct side *to);
