/* Makes both eyes for any head pose and any time between two of the game's frames, which have a layer for each eye or
 * one for both (gpu/one_view.h). It only records commands. Two images may be pending, with a barrier between them, but
 * none from frames or for eyes of another size. */
#pragma once

#include "gpu/compose.h"
#include "ipc/helper.h"

/* It needs quad operations in compute shaders, and the extended storage formats. */
bool synthesiser_is_possible(VkPhysicalDevice physical, PFN_vkGetPhysicalDeviceProperties2 get_properties,
                             PFN_vkGetPhysicalDeviceFeatures get_features);

/* NULL, with a line in the log, on failure. Compiles the shaders, so it takes a while; any thread may do that. The
 * composer must outlive it. */
struct synthesiser *synthesiser_create(const struct gpu *gpu, const struct composer *composer);
void synthesiser_destroy(struct synthesiser *synthesiser);

struct synthesis_job {
    const struct ipc_slot *current;
    /* NULL: only the head's motion is made up. Else the same size as `current`, which continues from it. */
    const struct ipc_slot *previous;
    struct ipc_poses poses; /* to look from */
    float phase;            /* from `previous` (0) to `current` (1) */
    VkExtent2D eye_extent;  /* read only for a frame that needs the warp */
};

/* For other shaders that include synthesis.glsl: the layout, and the set of the last synthesiser_record. */
VkDescriptorSetLayout synthesiser_set_layout(const struct synthesiser *synthesiser);
VkDescriptorSet synthesiser_set(const struct synthesiser *synthesiser);

/* Returns what paints the eyes, after compose_open and from a source of the current frame; NULL if there is no memory
 * for it. What does not depend on poses and phase is done once for each frame. */
const struct compose_painter *synthesiser_record(struct synthesiser *synthesiser, VkCommandBuffer commands,
                                                 const struct synthesis_job *job);
