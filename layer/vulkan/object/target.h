/* What a pass draws to, and so how it is drawn. */
#pragma once

#include "spirv/spirv.h"
#include "vulkan/object/image.h"

struct target_shape {
    enum spirv_pass kind;
    VkExtent2D game, real;
    const char *fault; /* why a frame with this pass cannot be right in stereo, or NULL */
};

/* `views` may hold null handles. `game` is the framebuffer's size, or 0 x 0 for that of the smallest attachment.
 * `layered`: the game draws to several layers or views itself. */
struct target_shape target_shape(const struct device *device, const VkImageView *views, uint32_t count, VkExtent2D game,
                                 bool layered);
