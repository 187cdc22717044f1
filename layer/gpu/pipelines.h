/* The composer's Vulkan objects. Only this folder includes it. */
#pragma once

#include "gpu/compose.h"

/* These two mirror shaders/compose.glsl. */
enum compose_variant {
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
    /* These are read from the constants, so that a zoom waits for no compiler. */
    VARIANT_FROM_LEFT_EYE = 0x10000,
    VARIANT_ZOOMED = 0x20000,
};
/* For a pipeline that takes its variant from the constants. */
#define VARIANT_ANY UINT32_MAX

struct compose_constants {
    float ray[3][4];
    float tangents[4];
    float placement[4];
    float hud_placement[4];
    float centre[2];
    float metre_parallax;
    float layer;
    float brightness;
    float vignette;
    uint32_t variant;
};

enum program {
    PROGRAM_EYE,
    PROGRAM_FLAT,
    PROGRAM_SCOPE,
    PROGRAM_STORED_EYE,
    PROGRAM_STORED_FLAT,
    PROGRAM_STORED_FADE,
    PROGRAM_COUNT,
};

#define COMPOSE_STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT)

struct composer {
    struct gpu gpu;
    VkFormat format;
    unsigned target_variant;
    bool stores;
    struct gpu_buffer fade; /* for stores */
    VkRenderPass pass;
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkDescriptorSetLayout target_layout;
    VkPipelineLayout layout;
    VkShaderModule vertex;
    VkShaderModule modules[PROGRAM_COUNT];
    VkPipeline pipelines[PROGRAM_COUNT][VARIANT_COUNT];
    void (*tell)(void *context, uint64_t number);
    void *context;
};

/* Compiled at first use: a run needs only a few. Null on failure. */
VkPipeline composer_pipeline(struct composer *composer, enum program program, unsigned variant);
