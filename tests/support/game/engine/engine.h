/* The engine's parts, as they see each other. Only the record_ and descriptors_bind calls may come from other threads.
 */
#pragma once

#include "engine/graph.h"

/* A command buffer being recorded, and what is bound in it. */
struct recorder {
    VkCommandBuffer commands;
    uint32_t slot, eye;
    VkPipeline pipeline;
    const struct material *material;
    const struct item *item;
    const struct pass *view_of; /* the pass whose whole viewport is set */
    bool has_buffers;
    const VkCommandBuffer *next; /* for suspend=: the command buffers that follow */
};

/* descriptors.c */
extern VkPipelineLayout pipeline_layout;
void descriptors_init(void);
void descriptors_begin(const struct recorder *recorder);
void descriptors_bind_item(const struct recorder *recorder, VkPipelineBindPoint point, const struct item *item);
void descriptors_bind_material(const struct recorder *recorder, VkPipelineBindPoint point,
                               const struct material *material);

/* pipelines.c */
void pipelines_init(void);
VkCompareOp depth_compare(enum depth depth);
VkCullModeFlags cull_mode(const struct material *material);

/* passes.c */
void pass_init(struct pass *pass, uint32_t slot);
uint32_t pass_color_count(const struct pass *pass, uint32_t subpass);
/* `formats` has room for three. */
VkPipelineRenderingCreateInfo pass_formats(const struct pass *pass, VkFormat *formats);
uint32_t pass_samples(const struct pass *pass);
/* Only the flag for secondary command buffers goes with a render pass object. */
void pass_begin(VkCommandBuffer commands, const struct pass *pass, uint32_t slot, VkRenderingFlags flags);
void pass_end(VkCommandBuffer commands, const struct pass *pass);
void pass_begin_secondary(VkCommandBuffer commands, const struct pass *pass, uint32_t subpass);

/* rays.c. The stages are ray generation and the closest hit. */
VkPipeline rays_create_pipeline(VkPipelineShaderStageCreateInfo stages[2]);
void record_rays(struct recorder *recorder, const struct pass *pass);

/* transfers.c */
void record_transfer(VkCommandBuffer commands, const struct pass *pass);

/* uploads.c */
bool uploads_are_apart(void);
void uploads_init(void);
/* Brings the first `size` bytes of the graph's uniforms to the slot's, and waits for that. */
void uploads_submit(uint32_t slot, size_t size);

/* draws.c */
void draws_init(void);
void record_state(struct recorder *recorder, const struct draw *draw);
void record_draws(struct recorder *recorder, const struct pass *pass, uint32_t first, uint32_t end);
void record_dispatch(struct recorder *recorder, const struct pass *pass);
/* Outside any pass, before the frame's draws. */
void record_resets(const struct recorder *recorder);
/* Once the slot's frame is done. */
void draws_check_queries(uint32_t slot);

/* record.c */
void record_init(void);
void record_begin(VkCommandBuffer commands);
/* Returns the CPU time that other threads spent on it. */
int64_t record_pass(struct recorder *recorder, const struct pass *pass);
int64_t thread_cpu_ns(void);
