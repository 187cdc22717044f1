/* Draws a frame's depth plane into a depth image, the eyes side by side. It only records commands. */
#pragma once

#include "gpu/synthesiser.h"

struct depth_pass {
    VkFormat format;
    VkRenderPass pass;
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipeline pipeline;
    VkPipelineLayout warp_layout;
    VkPipeline warp_pipeline;
};

/* The image is in DEPTH_STENCIL_ATTACHMENT_OPTIMAL, before and after. */
struct depth_target {
    VkImageView view;
    VkFramebuffer framebuffer;
};

/* Each `init` logs a failure, and what it leaves must still be finished. Zeroed ones may be finished too. */
bool depth_pass_init(struct depth_pass *pass, const struct gpu *gpu, VkFormat format);
void depth_pass_finish(struct depth_pass *pass, const struct gpu *gpu);
bool depth_target_init(struct depth_target *target, const struct depth_pass *pass, const struct gpu *gpu, VkImage image,
                       VkExtent2D extent);
void depth_target_finish(struct depth_target *target, const struct gpu *gpu);

/* `extent` is the target's: twice the source's width. No earlier draw may be pending. */
void depth_pass_record(const struct depth_pass *pass, const struct gpu *gpu, VkCommandBuffer commands,
                       const struct depth_target *target, VkExtent2D extent, VkImageView source, uint32_t view_count);

/* For eyes that are warped from one view: the depth of what the synthesiser has just painted, at any size. The first
 * call of `prepare` compiles. */
bool depth_pass_prepare_warp(struct depth_pass *pass, const struct gpu *gpu, const struct synthesiser *synthesiser);
void depth_pass_record_warp(const struct depth_pass *pass, const struct gpu *gpu, VkCommandBuffer commands,
                            const struct depth_target *target, VkExtent2D extent,
                            const struct synthesiser *synthesiser);
