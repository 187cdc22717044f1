/* What the shader tests and tools share. */
#pragma once

#include "spirv/spirv.h"

/* A module from a file, with its first entry point. `source.words` is NULL when the file cannot be used. */
struct sample {
    struct spirv_source source;
    char entry_point[64];
};

void sample_load(struct sample *sample, const char *path);
/* From assembly text. */
void sample_assemble(struct sample *sample, const char *text);
void sample_free(struct sample *sample);

/* Whether the module is valid for Vulkan. `explain` prints why not. */
bool words_are_valid(const uint32_t *words, size_t count, bool explain);

/* Each way in which the layer may rewrite a shader of this stage, from index 0. False past the last. */
bool rewrite_variant(enum spirv_stage stage, unsigned index, struct spirv_rewrite *rewrite);

/* Rewrites in each way and returns how many results are missing or invalid. */
unsigned count_bad_rewrites(const struct spirv_shader *shader, enum spirv_stage stage);
