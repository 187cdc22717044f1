/* Asks classify/image_kind.h which images get a layer for each eye, and tells the per-game cache how they were used. */
#pragma once

#include "vulkan/object/image.h"
#include "vulkan/object/memory_budget.h"

/* Every struct image is the start of one. */
struct planned_image {
    struct image image;
    uint64_t place_key;   /* of depth: in the per-game cache, for this image and not its like */
    uint64_t doubt_bytes; /* as in struct image_choice */
    struct memory_share share;
};

/* Fills `planned` but for its handle, and `real` with what to ask the driver for. May take the frame's lock. */
void image_plan(struct device *device, const VkImageCreateInfo *asked, struct planned_image *planned,
                VkImageCreateInfo *real);
/* Tells the memory budget what its eyes take, once it has its handle. */
void image_plan_count(struct device *device, struct image *image);
/* Gives back what either kind of plan holds. */
void image_plan_finish(struct device *device, struct image *image);
/* The same for a swapchain's image, or one that shares its memory. Takes the reference to `render_size`, which is NULL
 * for a pass-through window. */
void image_plan_for_swapchain(struct device *device, const VkImageCreateInfo *asked, struct render_size *render_size,
                              struct planned_image *planned, VkImageCreateInfo *real);
