/* Copies a frame's colour and HUD with compute shaders. NVIDIA's driver runs transfers and clears on the units that
 * draw, of which a GPU made for computing has very few, and its images lose nothing by being storage images. */
#pragma once

#include "ipc/image.h"
#include "vulkan/queue/frame.h"
#include "vulkan/wsi/programs.h"

/* Leaves it zeroed where transfers do the work, which they cannot for an untouched device. It does not change
 * afterwards. */
void copier_init(struct programs *copier, const struct device *device);

struct copier_job {
    VkImageView source; /* a 2D array in the GENERAL layout: of a storage image for the HUD, which is left clear */
    const struct ipc_image *target;
    uint32_t layers;
    unsigned flip; /* enum flip */
    bool is_hud;
    VkOffset2D offset, undrawn;               /* as in struct colour_source */
    const struct finished_frame *without_hud; /* unless NULL, its HUD is taken off the source */
};
/* False if nothing was recorded. No earlier job with that set may be pending. */
bool copier_record(const struct programs *copier, struct program_set *set, const struct gpu *gpu,
                   VkCommandBuffer commands, const struct copier_job *job);
