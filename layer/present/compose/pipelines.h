/* The composer's Vulkan objects. Only this folder includes it. */
#pragma once

#include "present/compose/compose.h"

/* These two mirror shaders/compose.glsl. */
enum variant {
    VARIANT_TARGET_LINEAR = 1,
    VARIANT_HAS_HUD = 2,
    VARIANT_HUD_LINEAR = 4,
    VARIANT_HAS_DEPTH = 8,
    VARIANT_FEATHER = 16,
    VARIANT_SHARPEN = 32,
    VARIANT_HUD_OVER = 64,
    VARIANT_SPRITE = 128,
    VARIANT_SAME_SIZE = 256,
    VARIANT_COUNT = 512,
};

struct constants {
    float ray[3][4];
    float tangents[4];
    float place[4];
    float hud_place[4];
    float inverse_depth[2];
    float centre[2];
    float layer;
    float brightness;
    float vignette;
};

enum program {
    PROGRAM_EYE,
    PROGRAM_FLAT,
    PROGRAM_SCOPE,
    PROGRAM_COUNT,
};

struct composer {
    struct gpu gpu;
    VkFormat format;
    unsigned target_variant;
    VkRenderPass pass;
    VkSampler smooth;
    VkSampler blocky;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkShaderModule vertex;
    VkShaderModule fragments[PROGRAM_COUNT];
    VkPipeline pipelines[PROGRAM_COUNT][VARIANT_COUNT];
};

/* Compiled at first use: a run needs only a few. Null on failure. */
VkPipeline composer_pipeline(struct composer *composer, enum program program, unsigned variant);
