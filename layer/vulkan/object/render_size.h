/* A size that the game draws at, and the eye size that stands in for it. Each scaled image holds a
 * reference to one, so a render size ends with its last image. */
#pragma once

#include "base/eye_block.h"
#include "vulkan/core/device.h"

struct render_size {
    struct render_size *next; /* newest first; under objects->lock, as is `references` */
    uint32_t references;
    VkExtent2D game, real;
    float scale[2];
    uint8_t slot;           /* in eye_block.scales; 0 if none was free */
    _Atomic bool is_window; /* or a back buffer's size, and not only that of a larger scene */
    bool is_unscaled;       /* see render_size_get_unscaled */
    /* Under objects->lock. */
    uint32_t targets, depth_targets; /* the game's own images */
    bool has_world;

    /* A frame has one HUD. Unless this is NULL, it is a reference to the render size whose HUD image is used. */
    _Atomic(struct render_size *) hud_owner;

    /* The HUD: a whole multiple of the game's size. `hud.handle` is NULL where it could not be made. */
    VkExtent2D hud_extent;
    struct gpu_image hud, hud_depth;
    struct gpu_image spare_hud; /* made on first use, under objects->lock */
    VkImageView hud_views[2];   /* blending encoded values; blending linear ones */
    VkImageView hud_depth_view;
    struct gpu_image under_hud;       /* see under_hud.h */
    uint64_t hud_cleared_frame;       /* under the frame's lock */
    _Atomic uint64_t hud_wiped_frame; /* the last whose copy left the HUD clear */
};

/* Each of these returns a reference, or NULL. */

/* The render size of exactly that size, which is made if need be and becomes the newest. */
struct render_size *render_size_get(struct device *device, VkExtent2D game);
/* The same for a scene that is larger than `window`, whose HUD image it uses. */
struct render_size *render_size_get_larger(struct device *device, VkExtent2D game, struct render_size *window);
/* One whose eye size is the game's own, for a scene in images that were made unscaled. No lookup finds it, so that it
 * leads no texture of its size to be scaled. */
struct render_size *render_size_get_unscaled(struct device *device, VkExtent2D game);
/* The one that an image of this size is most likely derived from. */
struct render_size *render_size_nearest(struct device *device, VkExtent2D extent);
/* The render size that has this size. */
struct render_size *render_size_find(struct device *device, VkExtent2D extent);
/* One more to a render size that the caller holds. */
struct render_size *render_size_share(struct device *device, struct render_size *render_size);

/* The slot of the one from render_size_get_unscaled that has this size, or 0. Neither of these takes a lock. */
uint8_t render_size_unscaled_slot(const struct device *device, VkExtent2D extent);
bool render_size_any_unscaled(const struct device *device);

void render_size_release(struct device *device, struct render_size *render_size);

/* Counts one of the game's images that is made (1) or destroyed (-1). */
void render_size_count(struct device *device, struct render_size *render_size, bool is_depth, int change);
/* Shaders find the main render size's scales in slot 0, so that the world's pipelines keep their variants when the game
 * changes its size. The main one is the world's, or else the newest with depth. */
void render_size_note_world(struct device *device, const struct render_size *render_size);
/* Fills eye_block.scales. `main_size` is the one that the commands took for it, or NULL. */
void render_size_fill_scales(struct device *device, const struct render_size *main_size, unsigned resolution_step,
                             struct eye_block *block);

/* The one whose HUD image a pass at this size draws to. It lasts as long. */
struct render_size *render_size_hud(struct render_size *render_size);
enum hud_split {
    HUD_WHOLE,
    HUD_JOINED, /* it was drawn to several images, and will be drawn to one from now on */
    HUD_SPLIT,  /* it still is */
};
/* The one whose HUD image was drawn to in that frame, or NULL. With the frame's lock held. */
struct render_size *render_size_drawn_hud(struct device *device, uint64_t frame, enum hud_split *split);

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
