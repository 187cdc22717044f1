/* Decides which images get a layer for each eye. That is fixed at creation, before their use is known: what is doubtful
 * is doubled, and a verdict corrects it in the next run. */
#pragma once

#include "vulkan/object/image.h"

/* Fills `image` but for its handle, with a reference to its screen, and `real` with what to ask the driver for.
 * `screen` is NULL but for a swapchain's images, which bring their reference. */
void image_plan(struct device *device, const VkImageCreateInfo *asked, struct screen *screen, struct image *image,
                VkImageCreateInfo *real);
