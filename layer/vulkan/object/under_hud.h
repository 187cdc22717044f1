/* What lies under the HUD of an untouched game, which draws its HUD on its own picture. Each HUD image has a second one
 * beside it, in the same format and layout, where a pixel holds the picture as it was before the HUD first covered it.
 * Its alpha is 0 where that could not be kept. */
#pragma once

#include "vulkan/object/image.h"

/* Both do nothing unless the device is untouched. `finish` also follows an `init` that failed, or none. */
bool under_hud_init(struct device *device);
void under_hud_finish(struct device *device);

struct under_hud_job {
    struct image *picture;
    VkImageLayout layout;   /* which it is in, and is left in */
    VkExtent2D shown;       /* the corner of it that the HUD's image stands for */
    struct render_size *to; /* the owner of that image */
    bool is_linear;         /* the game blends on it in linear light */
    bool turned;            /* it is the other way up than the HUD's image */
};

/* Makes what the job needs. False if it cannot be done. */
bool under_hud_prepare(struct device *device, const struct under_hud_job *job);
/* After that, outside a pass. Copies the pixels that the HUD's image has yet to cover, between full barriers. It
 * disturbs the compute pipeline, its descriptors and the push constants. */
void under_hud_record(struct device *device, VkCommandBuffer commands, const struct under_hud_job *job);
/* As the image ends. */
void under_hud_forget(struct device *device, struct image *image);
