/* Fills what the mask has hidden with the colour at its rim, as reprojection fills what lies beyond the picture's edge.
 */
#pragma once

#include "link/image.h"
#include "present/compose/gpu.h"
#include "vulkan/frame.h"

/* Made as they are needed. */
struct rim_programs {
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipelines[4]; /* by the planes' formats */
};
/* Makes those that the game needed in earlier runs. */
void rim_programs_prepare(struct rim_programs *programs, const struct gpu *gpu);
void rim_programs_finish(struct rim_programs *programs, const struct gpu *gpu);

/* What one pending fill needs. Made on first use; destroy the pool to finish it. */
struct rim_filler {
    VkDescriptorPool pool;
    VkDescriptorSet set;
};

/* Records the fill of `target` from frame->colour_view, once that has been copied there. False if it cannot. */
bool rim_record(struct rim_programs *programs, struct rim_filler *filler, const struct gpu *gpu,
                VkCommandBuffer commands, const struct finished_frame *frame, const struct link_image *target);
