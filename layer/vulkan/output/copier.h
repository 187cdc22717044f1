/* Copies a frame's colour and HUD with compute shaders. NVIDIA's driver runs transfers and clears on the units that
 * draw, of which a GPU made for computing has very few, and its images lose nothing by being storage images. */
#pragma once

#include "link/image.h"
#include "present/compose/gpu.h"

/* Zeroed where transfers do the work. It does not change after `init`. */
struct copier {
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipelines[2]; /* for colour, for the HUD */
};
void copier_init(struct copier *copier, const struct gpu *gpu, const VkPhysicalDeviceProperties *properties);
void copier_finish(struct copier *copier, const struct gpu *gpu);

/* One for each plane that is copied to. It starts zeroed, and its owner destroys the pool. */
struct copier_set {
    VkDescriptorPool pool;
    VkDescriptorSet set;
};

struct copier_job {
    VkImageView source; /* a 2D array in the GENERAL layout: of a storage image for the HUD, which is left clear */
    const struct link_image *target;
    uint32_t layers;
    unsigned flip; /* enum flip */
    bool is_hud;
};
/* False if nothing was recorded. No earlier job with that set may be pending. */
bool copier_record(const struct copier *copier, struct copier_set *set, const struct gpu *gpu, VkCommandBuffer commands,
                   const struct copier_job *job);
