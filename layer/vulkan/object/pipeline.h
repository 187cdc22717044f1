/* Pipelines. The layer keeps each one's description, and builds a variant of it for each way in which it is drawn. The
 * game's handle is that of the first variant; on an untouched device it is that of the game's own pipeline. */
#pragma once

#include "vulkan/object/answers.h"
#include "vulkan/object/layout.h"
#include "vulkan/object/render_pass.h"
#include "vulkan/object/shader.h"

#define MAX_STAGES 5
#define MAX_LIBRARIES 4

#define PART_VERTEX_INPUT VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT
#define PART_PRE_RASTER VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
#define PART_FRAGMENT VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT
#define PART_OUTPUT VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT

/* The state by which draws are told apart. Each part is fixed in the pipeline or dynamic. */
struct draw_state {
    VkBool32 depth_test, depth_write, depth_from_minus_one, stencil_test;
    VkCompareOp depth_compare;
    VkPipelineColorBlendAttachmentState blend; /* of attachment 0 */
};

enum dynamic_part {
    DYNAMIC_VIEWPORT = 1 << 0,
    DYNAMIC_SCISSOR = 1 << 1,
    DYNAMIC_VIEWPORT_COUNT = 1 << 2,
    DYNAMIC_DEPTH_RANGE = 1 << 3,
    DYNAMIC_DEPTH_TEST = 1 << 4,
    DYNAMIC_DEPTH_WRITE = 1 << 5,
    DYNAMIC_DEPTH_COMPARE = 1 << 6,
    DYNAMIC_BLEND_ENABLE = 1 << 7,
    DYNAMIC_BLEND_EQUATION = 1 << 8,
    DYNAMIC_WRITE_MASK = 1 << 9,
    DYNAMIC_STENCIL_TEST = 1 << 10,
    DYNAMIC_FRONT_FACE = 1 << 11,
};

/* Of a pipeline together with its libraries. */
struct pipeline_facts {
    uint32_t dynamic; /* enum dynamic_part */
    struct draw_state fixed;
    uint32_t viewport_count;
    const VkViewport *viewports;
    const VkRect2D *scissors;
    VkShaderStageFlags stages;
    const struct shader *last;     /* before rasterisation */
    const struct shader *position; /* the last that computes Position rather than passes it on */
    const struct shader *reader;   /* the fragment or compute shader, if any */
    int role;                      /* from the profile, or NO_ROLE */
    bool has_rules;                /* `draw_rules` names its shaders, so each of its draws is classified */
    bool has_camera;               /* `shaders_camera` does */
};

enum variant_flag {
    VARIANT_LINEAR = 1,     /* on the HUD: blending is on linear values */
    VARIANT_MULTIPLIES = 2, /* on the HUD: what shows through is the brightness of its colour */
    VARIANT_REPORTS = 4,    /* it says which way up it reads the scene: see object/answers.h */
    VARIANT_IN_TURNS = 8,   /* compute: see base/turn_table.h */
    /* It draws one eye's layer, without multiview. */
    VARIANT_LEFT = 16,
    VARIANT_RIGHT = 32,
    VARIANT_MASK = 64, /* it has only the attachments in common with the game's: see object/hidden_area_pipelines.h */
    VARIANT_COMPUTE_QUEUE = 128, /* in turns, on a queue without graphics */
};

/* Compared as bytes. */
struct variant_key {
    uint8_t pass;  /* enum spirv_pass */
    uint8_t role;  /* enum spirv_role */
    uint8_t flags; /* enum variant_flag */
    /* For SPIRV_PASS_HUD. */
    uint8_t source_factor, target_factor, write_mask;
    /* For compute. */
    uint8_t phases[2];
    struct spirv_bound bound;
    uint32_t size_slot, image_slots[3]; /* see cmd/size_slots.h */
    uint32_t reported_images;           /* with VARIANT_REPORTS: spirv_rewrite.feedback_images */
};

struct variant {
    struct variant *next;
    struct variant_key key;
    VkPipeline handle; /* NULL if it could not be built */
    bool rewritten;    /* false: a shader is the game's own */
    _Atomic bool used;
};

struct pipeline {
    /* Pipelines with the same signature draw alike while no dynamic state changes. */
    _Atomic uint64_t signature;
    /* By enum spirv_pass: the variant in SPIRV_ROLE_WORLD with nothing special bound, once it exists. */
    _Atomic VkPipeline usual[SPIRV_PASS_HUD];
    _Atomic uint32_t sampled_in;    /* the stamp of a recording */
    _Atomic bool is_never_usual;    /* see pipeline_classify_always */
    _Atomic uint8_t last_phases[2]; /* of the scaled image that a submit last found it to store to */
    _Atomic uint32_t references;

    VkPipeline own; /* on an untouched device: as the game made it, until the game destroys it */
    bool is_opaque; /* there too: it has a stage whose code is not read, so it can have no variants */
    struct pipeline_facts facts;
    uint64_t hash;                               /* the same in every run */
    VkGraphicsPipelineLibraryFlagsEXT parts;     /* those that it describes itself */
    VkGraphicsPipelineLibraryFlagsEXT all_parts; /* with those of its libraries */
    bool has_own_views;                          /* the game uses it with multiview itself */
    bool was_remembered;                         /* from an earlier run */
    const VkGraphicsPipelineCreateInfo *graphics;
    const VkComputePipelineCreateInfo *compute;
    struct arena arena;
    struct pipeline_layout *layout;
    struct render_pass *render_pass;
    struct shader *shaders[MAX_STAGES]; /* as the description's stages */
    struct pipeline *libraries[MAX_LIBRARIES];

    struct variant *_Atomic variants;
    pthread_mutex_t lock; /* for adding a variant */
};

/* Of either kind of description, whose chain may override them. */
VkPipelineCreateFlags2 pipeline_flags(const void *chain, VkPipelineCreateFlags flags);
#define PIPELINE_FLAGS(info) pipeline_flags((info)->pNext, (info)->flags)
bool pipeline_is_dynamic(const VkGraphicsPipelineCreateInfo *info, VkDynamicState state);

/* Whether analysis can be given the stage. On an untouched device it may be a mesh shader, or be named by its hash. */
bool pipeline_stage_is_readable(const VkPipelineShaderStageCreateInfo *stage);

/* Makes `pipeline->graphics` and its facts. False when out of memory. */
bool pipeline_describe(struct device *device, struct pipeline *pipeline, const VkGraphicsPipelineCreateInfo *asked);

/* Whether it can be built for a pass of that kind at all. */
bool pipeline_can_draw(const struct device *device, const struct pipeline *pipeline, const struct variant_key *key);
/* The lane of struct answers that its variants with VARIANT_REPORTS write. */
static inline uint32_t pipeline_answer_lane(const struct pipeline *pipeline)
{
    return (uint32_t)(pipeline->facts.reader->key % ANSWER_LANES);
}

/* From now on the classifier sees each binding of it, as it no longer draws like those that shared its signature. */
static inline void pipeline_classify_always(struct pipeline *pipeline)
{
    if (atomic_exchange(&pipeline->is_never_usual, true))
        return;
    pipeline->signature = ~pipeline->signature;
    for (size_t i = 0; i < COUNT_OF(pipeline->usual); i++)
        pipeline->usual[i] = VK_NULL_HANDLE;
}

/* Builds the variant if need be, which is slow. NULL when out of memory. */
const struct variant *pipeline_variant(struct device *device, struct pipeline *pipeline, const struct variant_key *key);

/* For an untouched device: builds those that earlier runs needed. */
void pipeline_build_remembered(struct device *device, struct pipeline *pipeline);
/* Builds the variants that are likely to be needed, the first with the game's cache and flags. */
VkResult pipeline_first_variants(struct device *device, struct pipeline *pipeline, VkPipelineCache cache,
                                 VkPipeline *handle);
