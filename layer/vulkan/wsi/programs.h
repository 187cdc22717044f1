/* The pipelines of one of the output's own steps, which share a layout with one set and a sampler of single pixels. */
#pragma once

#include "gpu/gpu.h"

#define MOST_BINDINGS 4

/* Zeroed until `init` has succeeded, and again after `finish`. The step fills `pipelines` as it needs them. */
struct programs {
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipelines[4];
    VkDescriptorPoolSize kinds[MOST_BINDINGS];
    uint32_t binding_count;
};

/* Each binding is one descriptor of its type. Does nothing if it has succeeded before. */
bool programs_init(struct programs *programs, const struct gpu *gpu, const VkDescriptorType *types, uint32_t count,
                   VkPushConstantRange constants);
void programs_finish(struct programs *programs, const struct gpu *gpu);
/* Null on failure. */
VkPipeline programs_compile(const struct programs *programs, const struct gpu *gpu, const uint32_t *words,
                            size_t size_bytes);

/* What one pending use of such a step needs. It starts zeroed. */
struct program_set {
    VkDescriptorPool pool;
    VkDescriptorSet set;
};
/* Does nothing if it has succeeded before. */
bool program_set_init(struct program_set *set, const struct programs *programs, const struct gpu *gpu);
void program_set_finish(struct program_set *set, const struct gpu *gpu);
