/* A size that the game draws at, and the eye size that stands in for it. Each scaled image holds a
 * reference to one, so a render size ends with its last image. */
#pragma once

#include "vulkan/core/device.h"

struct render_size {
    struct render_size *next; /* newest first; under objects->lock, as is `references` */
    uint32_t references;
    VkExtent2D game, real;
    float scale[2];

    /* The HUD: a whole multiple of the game's size. `hud.handle` is NULL where it could not be made. */
    VkExtent2D hud_extent;
    struct gpu_image hud, hud_depth;
    struct gpu_image spare_hud; /* made on first use, under objects->lock */
    VkImageView hud_views[2];   /* blending encoded values; blending linear ones */
    VkImageView hud_depth_view;
    uint64_t hud_cleared_frame;       /* under the frame's lock */
    _Atomic uint64_t hud_wiped_frame; /* the last whose copy left the HUD clear */
};

/* Each of these returns a reference, or NULL. */

/* The render size of exactly that size, which is made if need be and becomes the newest. */
struct render_size *render_size_get(struct device *device, VkExtent2D game);
/* The render size that has this size. With `any`, the newest. */
struct render_size *render_size_find(struct device *device, VkExtent2D extent, bool any);
/* One more to a render size that the caller holds. */
struct render_size *render_size_share(struct device *device, struct render_size *render_size);

void render_size_release(struct device *device, struct render_size *render_size);

/* An image like the HUD's, for copies alone. NULL when out of memory. */
VkImage render_size_spare_hud(struct device *device, struct render_size *render_size);

/* Whether a target of that extent has the shape of a window of size `game`, but another size. */
bool render_size_is_copy(VkExtent2D game, VkExtent2D extent);
/* The real size of a target that the game asks for in this size. */
VkExtent2D render_size_scale(const struct render_size *render_size, VkExtent2D game);
/* The size of the HUD image for a render size of these sizes. */
VkExtent2D render_size_hud_extent(VkExtent2D game, VkExtent2D real);

static inline bool extent_equal(VkExtent2D a, VkExtent2D b)
{
    return a.width == b.width && a.height == b.height;
}
