/* Decides which images get a layer for each eye. That is fixed at creation, before their use is known: what is doubtful
 * is doubled, and a verdict corrects it in the next run. */
#pragma once

#include "vulkan/object/image.h"

/* Fills `image` but for its handle, with a reference to its screen, and `real` with what to ask the driver for. */
void image_plan(struct device *device, const VkImageCreateInfo *asked, struct image *image, VkImageCreateInfo *real);
/* The same for a swapchain's image, or one that shares its memory. Takes the reference to `screen`, which is NULL for a
 * window that stands aside. */
void image_plan_for_swapchain(struct device *device, const VkImageCreateInfo *asked, struct screen *screen,
                              struct image *image, VkImageCreateInfo *real);
