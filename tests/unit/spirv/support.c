#include "support.h"

#include "base/util.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool find_entry_point(struct sample *sample)
{
    const uint32_t *words = sample->source.words;
    size_t length = 1;
    for (size_t at = 5; length && at + 3 < sample->source.word_count; at += length) {
        length = words[at] >> SpvWordCountShift;
        if ((words[at] & SpvOpCodeMask) != SpvOpEntryPoint || words[at + 1] > SpvExecutionModelGLCompute)
            continue;
        sample->source.stage = (enum spirv_stage)words[at + 1];
        snprintf(sample->entry_point, sizeof sample->entry_point, "%s", (const char *)&words[at + 3]);
        return true;
    }
    return false;
}

void sample_load(struct sample *sample, const char *path)
{
    *sample = (struct sample){.source.entry_point = sample->entry_point};
    struct stat status;
    FILE *file = stat(path, &status) == 0 ? fopen(path, "rb") : NULL;
    if (!file)
        return;
    size_t count = (size_t)status.st_size / sizeof(uint32_t);
    uint32_t *words = calloc(count + 1, sizeof *words);
    sample->source.words = words;
    sample->source.word_count = words ? fread(words, sizeof *words, count, file) : 0;
    fclose(file);
    if (!words || !find_entry_point(sample))
        sample_free(sample);
}

void sample_assemble(struct sample *sample, const char *text)
{
    *sample = (struct sample){.source.entry_point = sample->entry_point};
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_0);
    spv_binary binary = NULL;
    if (spvTextToBinary(context, text, strlen(text), &binary, NULL) == SPV_SUCCESS) {
        size_t size = binary->wordCount * sizeof *binary->code;
        uint32_t *words = malloc(size);
        sample->source.words = words ? memcpy(words, binary->code, size) : NULL;
        sample->source.word_count = binary->wordCount;
        if (words && !find_entry_point(sample))
            sample_free(sample);
    }
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
}

void sample_free(struct sample *sample)
{
    free((void *)sample->source.words);
    sample->source.words = NULL;
}

bool words_are_valid(const uint32_t *words, size_t count, bool explain)
{
    static spv_context context;
    if (!context)
        context = spvContextCreate(SPV_ENV_VULKAN_1_3);
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetScalarBlockLayout(options, true);
    spv_diagnostic diagnostic = NULL;
    bool valid =
        spvValidateWithOptions(context, options, &(spv_const_binary_t){words, count}, &diagnostic) == SPV_SUCCESS;
    if (!valid && explain)
        spvDiagnosticPrint(diagnostic);
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    return valid;
}

bool rewrite_variant(enum spirv_stage stage, unsigned index, struct spirv_rewrite *rewrite)
{
    enum {
        GEOMETRY = 1,
        FRAGMENT = 2,
        COMPUTE = 4,
        ALL = 7
    };
    static const struct {
        unsigned stages;
        struct spirv_rewrite rewrite;
    } variants[] = {
        {ALL, {0, SPIRV_PASS_SCALED, SPIRV_ROLE_WORLD, true, -1, .may_draw_points = true}},
        {ALL, {0, SPIRV_PASS_SCALED, SPIRV_ROLE_FULLSCREEN, true, 1, {UINT32_MAX, UINT32_MAX, UINT32_MAX}}},
        {ALL, {0, SPIRV_PASS_SINGLE, SPIRV_ROLE_WORLD, true, -1}},
        {COMPUTE,
         {0, SPIRV_PASS_SCALED, SPIRV_ROLE_WORLD, true, -1, .turn_address = 0x7f00ffff0000,
          .full_table_address = 0x7f0000001000}},
        {GEOMETRY | FRAGMENT, {0, SPIRV_PASS_OFFSCREEN, SPIRV_ROLE_BACKDROP, true, -1}},
        {GEOMETRY | FRAGMENT, {0, SPIRV_PASS_SCALED, SPIRV_ROLE_MIXED, true, -1}},
        {GEOMETRY | FRAGMENT, {0, SPIRV_PASS_HUD, SPIRV_ROLE_MIXED, true, -1, .alpha_from_colour = true}},
        {FRAGMENT | COMPUTE,
         {0, SPIRV_PASS_SCALED, SPIRV_ROLE_FULLSCREEN, true, -1, .feedback_address = 0x7f0000001000,
          .feedback_images = UINT32_MAX}},
        {FRAGMENT, {0, SPIRV_PASS_SCALED, SPIRV_ROLE_BACKDROP, true, -1, .tint = true}},
        {GEOMETRY, {0, SPIRV_PASS_SCALED, SPIRV_ROLE_WORLD, false, -1}},
        {GEOMETRY, {0, SPIRV_PASS_SCALED, SPIRV_ROLE_SKY, true, -1}},
        {GEOMETRY, {0, SPIRV_PASS_SCALED, SPIRV_ROLE_OVERLAY, true, -1}},
        {GEOMETRY, {0, SPIRV_PASS_SCALED, SPIRV_ROLE_ANCHORED, true, 0}},
        {GEOMETRY, {0, SPIRV_PASS_SCALED, SPIRV_ROLE_STILL, true, -1}},
        {GEOMETRY, {0, SPIRV_PASS_SCALED, SPIRV_ROLE_MIRRORED_WEAPON, true, -1}},
        {GEOMETRY, {0, SPIRV_PASS_SINGLE, SPIRV_ROLE_HIDDEN, true, -1}},
        {GEOMETRY, {0, SPIRV_PASS_HUD, SPIRV_ROLE_HUD, true, -1}},
    };
    unsigned mask = stage == SPIRV_COMPUTE ? COMPUTE : stage == SPIRV_FRAGMENT ? FRAGMENT : GEOMETRY;
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        if (!(variants[i].stages & mask) || index-- > 0)
            continue;
        *rewrite = variants[i].rewrite;
        rewrite->block_address = 0x7f1234567800;
        rewrite->last_before_raster &= mask == GEOMETRY && stage != SPIRV_TESS_CONTROL;
        rewrite->phases[0] = 3;
        rewrite->phases[1] = 2;
        return true;
    }
    return false;
}

unsigned count_bad_rewrites(const struct spirv_shader *shader, enum spirv_stage stage)
{
    unsigned bad = 0;
    struct spirv_rewrite rewrite;
    for (unsigned i = 0; rewrite_variant(stage, i, &rewrite); i++) {
        size_t count;
        const char *why = NULL;
        uint32_t *words = spirv_rewrite(shader, &rewrite, &count, NULL, &why);
        if (!words || !words_are_valid(words, count, true)) {
            fprintf(stderr, "pass %d, role %d: %s\n", rewrite.pass, rewrite.role, why ? why : "not valid");
            bad++;
        }
        free(words);
    }
    return bad;
}
