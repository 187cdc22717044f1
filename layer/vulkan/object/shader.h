/* A pipeline's stage: analysed once, however many pipelines share it. */
#pragma once

#include "trace/facts.h"
#include "vulkan/object/objects.h"

struct shader {
    uint32_t references; /* under objects->lock */
    uint64_t key;
    uint64_t hash; /* of the code alone: what profiles name */
    struct module *module;
    struct spirv_source source;    /* what analysis was given */
    struct spirv_shader *analysis; /* NULL if the code was not understood */
    struct spirv_facts facts;
    int role; /* an enum spirv_role from the profile, or NO_ROLE */
};

/* Returns a reference, or NULL when out of memory. */
struct shader *shader_get(struct device *device, const VkPipelineShaderStageCreateInfo *stage);
void shader_release(struct device *device, struct shader *shader);

/* Makes a module of the rewritten code, or, clearing `*rewritten`, of the game's own if that cannot be done. */
VkResult shader_build(struct device *device, const struct shader *shader, const struct spirv_rewrite *rewrite,
                      VkShaderModule *module, bool *rewritten);
/* It has been built as the game's own code, which takes for 2D the views that are now arrays. Accepts NULL. */
bool shader_misreads_images(const struct shader *shader);
