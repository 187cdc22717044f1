/* Modules that are malformed, awkward, past the limits or built to make analysis explode, and short memory. */
#include "support.h"

#include "spirv/ir/reader.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const char preamble[] = "OpCapability Shader OpMemoryModel Logical GLSL450\n"
                               "OpEntryPoint Vertex %main \"main\" %position %input\n"
                               "OpEntryPoint Vertex %other \"other\" %position\n"
                               "OpEntryPoint GLCompute %idle \"main\" OpExecutionMode %idle LocalSize 1 1 1\n"
                               "OpDecorate %position BuiltIn Position OpDecorate %input Location 0\n"
                               "%void = OpTypeVoid %action = OpTypeFunction %void %float = OpTypeFloat 32\n"
                               "%vec4 = OpTypeVector %float 4 %out = OpTypePointer Output %vec4\n"
                               "%in = OpTypePointer Input %vec4 %one = OpConstant %float 1\n"
                               "%ones = OpConstantComposite %vec4 %one %one %one %one\n"
                               "%position = OpVariable %out Output %input = OpVariable %in Input\n"
                               "%idle = OpFunction %void None %action %idle_start = OpLabel OpReturn OpFunctionEnd\n"
                               "%other = OpFunction %void None %action %other_start = OpLabel\n"
                               "OpStore %position %ones OpReturn OpFunctionEnd\n"
                               "%main = OpFunction %void None %action %start = OpLabel %v0 = OpLoad %vec4 %input\n";

/* The preamble, `repeated` for each of 0 to count - 1 with that number and the next, and `end` with the count. */
static void assemble(struct sample *sample, const char *repeated, int count, const char *end)
{
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    fputs(preamble, stream);
    for (int i = 0; i < count; i++)
        fprintf(stream, repeated, i, i + 1);
    fprintf(stream, end, count);
    fclose(stream);
    sample_assemble(sample, text);
    free(text);
    assert_non_null(sample->source.words);
}

static void assemble_small(struct sample *sample)
{
    assemble(sample, "", 0, "OpStore %%position %%v%d OpReturn OpFunctionEnd");
}

static void expect_usable(const struct sample *sample, const char *entry_point, enum spirv_stage stage,
                          enum spirv_position position)
{
    const char *why;
    struct spirv_shader *shader = spirv_shader_create(
        &(struct spirv_source){sample->source.words, sample->source.word_count, entry_point, stage}, &why);
    assert_non_null(shader);
    assert_int_equal(spirv_shader_facts(shader)->position, position);
    struct spirv_rewrite rewrite;
    size_t count;
    rewrite_variant(stage, 0, &rewrite);
    uint32_t *words = spirv_rewrite(shader, &rewrite, &count, NULL, &why);
    assert_non_null(words);
    assert_true(words_are_valid(words, count, true));
    free(words);
    spirv_shader_destroy(shader);
}

static void each_entry_point_is_found_by_name_and_stage(void **state)
{
    (void)state;
    struct sample sample;
    assemble_small(&sample);
    expect_usable(&sample, "main", SPIRV_VERTEX, SPIRV_POSITION_GIVEN);
    expect_usable(&sample, "other", SPIRV_VERTEX, SPIRV_POSITION_FAR);
    expect_usable(&sample, "main", SPIRV_COMPUTE, SPIRV_POSITION_NONE);
    sample_free(&sample);
}

static void expect_refused(struct spirv_source source, const char *reason)
{
    const char *why = "";
    assert_null(spirv_shader_create(&source, &why));
    if (!strstr(why, reason))
        fail_msg("\"%s\" does not mention \"%s\"", why, reason);
}

static void malformed_modules_are_refused_with_the_reason(void **state)
{
    (void)state;
    struct sample sample;
    assemble_small(&sample);
    uint32_t *words = (uint32_t *)sample.source.words;
    size_t count = sample.source.word_count;
    expect_refused((struct spirv_source){words, count, "mai"}, "entry point");
    expect_refused((struct spirv_source){words, count, "main", SPIRV_FRAGMENT}, "entry point");
    expect_refused((struct spirv_source){words, 0, "main"}, "not a SPIR-V");
    expect_refused((struct spirv_source){words + 1, count - 1, "main"}, "not a SPIR-V");
    expect_refused((struct spirv_source){words, count - 3, "main"}, "past the end");
    expect_refused((struct spirv_source){words, READER_MAX_WORDS + 1, "main"}, "64 MiB");
    words[3] = READER_MAX_BOUND + 1;
    expect_refused((struct spirv_source){words, count, "main"}, "id bound");
    words[3] = 4;
    expect_refused((struct spirv_source){words, count, "main"}, "out of bounds");
    sample_free(&sample);
}

static void a_module_at_the_largest_bound_lends_its_unused_ids(void **state)
{
    (void)state;
    struct sample sample;
    assemble_small(&sample);
    ((uint32_t *)sample.source.words)[3] = READER_MAX_BOUND;
    expect_usable(&sample, "main", SPIRV_VERTEX, SPIRV_POSITION_GIVEN);
    sample_free(&sample);
}

/* Each function calls the next twice: 2^60 calls, if all were followed. */
static void a_call_tree_without_end_is_still_rewritten(void **state)
{
    (void)state;
    const char *why;
    for (int depth = 30; depth <= 60; depth += 30) {
        struct sample sample;
        assemble(&sample,
                 "%%a%1$d = OpFunctionCall %%void %%f%2$d %%b%1$d = OpFunctionCall %%void %%f%2$d\n"
                 "OpReturn OpFunctionEnd %%f%2$d = OpFunction %%void None %%action %%l%2$d = OpLabel\n",
                 depth, "OpStore %%position %%ones OpReturn OpFunctionEnd");
        expect_usable(&sample, "main", SPIRV_VERTEX, SPIRV_POSITION_UNKNOWN);
        struct spirv_shader *shader = spirv_shader_create(
            &(struct spirv_source){sample.source.words, sample.source.word_count, "main", SPIRV_VERTEX}, &why);
        assert_int_equal(spirv_shader_facts(shader)->give_ups, 1u << SPIRV_TOO_COMPLEX);
        spirv_shader_destroy(shader);
        sample_free(&sample);
    }
}

/* Each value uses the one before twice, and the chain is deeper than any stack. */
static void a_long_expression_is_still_rewritten(void **state)
{
    (void)state;
    struct sample sample;
    assemble(&sample, "%%v%2$d = OpFAdd %%vec4 %%v%1$d %%v%1$d\n", 50000,
             "OpStore %%position %%v%d OpReturn OpFunctionEnd");
    expect_usable(&sample, "main", SPIRV_VERTEX, SPIRV_POSITION_UNKNOWN);
    sample_free(&sample);
}

/* Some compilers make a sampled image once for a block, which a guarded store then splits. */
static void a_sampled_image_is_made_again_after_a_store(void **state)
{
    (void)state;
    struct sample sample;
    sample_assemble(
        &sample,
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\"\n"
        "OpExecutionMode %main LocalSize 1 1 1 OpDecorate %source DescriptorSet 0 OpDecorate %source Binding 0\n"
        "OpDecorate %filter DescriptorSet 0 OpDecorate %filter Binding 1\n"
        "OpDecorate %target DescriptorSet 0 OpDecorate %target Binding 2\n"
        "%void = OpTypeVoid %action = OpTypeFunction %void %float = OpTypeFloat 32 %int = OpTypeInt 32 1\n"
        "%vec4 = OpTypeVector %float 4 %ivec2 = OpTypeVector %int 2 %sampler = OpTypeSampler\n"
        "%texture = OpTypeImage %float 2D 0 0 0 1 Unknown %storage = OpTypeImage %float 2D 0 0 0 2 Rgba8\n"
        "%pair = OpTypeSampledImage %texture %to_texture = OpTypePointer UniformConstant %texture\n"
        "%to_sampler = OpTypePointer UniformConstant %sampler %to_storage = OpTypePointer UniformConstant %storage\n"
        "%source = OpVariable %to_texture UniformConstant %filter = OpVariable %to_sampler UniformConstant\n"
        "%target = OpVariable %to_storage UniformConstant\n"
        "%zero = OpConstant %float 0 %zeros = OpConstantNull %vec4 %pixel = OpConstantNull %ivec2\n"
        "%main = OpFunction %void None %action %start = OpLabel\n"
        "%a = OpLoad %texture %source %b = OpLoad %sampler %filter %c = OpLoad %storage %target\n"
        "%both = OpSampledImage %pair %a %b OpImageWrite %c %pixel %zeros\n"
        "%texel = OpImageSampleExplicitLod %vec4 %both %zeros Lod %zero %again = OpImage %texture %both\n"
        "OpReturn OpFunctionEnd");
    expect_usable(&sample, "main", SPIRV_COMPUTE, SPIRV_POSITION_NONE);
    sample_free(&sample);
}

static bool has_layer(const struct spirv_shader *shader, struct spirv_rewrite rewrite, struct spirv_source source)
{
    const char *why;
    struct reader reader;
    uint32_t member;
    source.words = spirv_rewrite(shader, &rewrite, &source.word_count, NULL, &why);
    assert_null(reader_init(&reader, &source));
    bool found = reader_builtin(&reader, SpvStorageClassOutput, SpvBuiltInLayer, &member) ||
                 reader_builtin(&reader, SpvStorageClassInput, SpvBuiltInLayer, &member);
    reader_finish(&reader);
    free((void *)source.words);
    return found;
}

/* Vulkan forbids Layer in a multiview pass. */
static void layer_belongs_to_the_eye(void **state)
{
    (void)state;
    static const char *const paths[] = {SAMPLES_DIR "/captured.geom-all-plain.spv",
                                        SAMPLES_DIR "/images.frag-all-plain.spv"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *why;
        struct sample sample;
        sample_load(&sample, paths[i]);
        struct spirv_shader *shader = spirv_shader_create(&sample.source, &why);
        bool last = sample.source.stage == SPIRV_GEOMETRY;
        assert_true(has_layer(shader, (struct spirv_rewrite){0, SPIRV_PASS_SINGLE, 0, last, -1}, sample.source));
        assert_false(has_layer(shader, (struct spirv_rewrite){0, SPIRV_PASS_SCALED, 0, last, -1}, sample.source));
        assert_int_equal(has_layer(shader, (struct spirv_rewrite){0, SPIRV_PASS_SCALED, 0, last, 1}, sample.source),
                         last);
        spirv_shader_destroy(shader);
        sample_free(&sample);
    }
}

static int allocations_left = -1; /* before one fails */

static bool may_allocate(void)
{
    return allocations_left < 0 || allocations_left-- != 0;
}

#define WRAP(name, parameters, arguments)                                                                              \
    void *__real_##name parameters;                                                                                    \
    void *__wrap_##name parameters;                                                                                    \
    void *__wrap_##name parameters                                                                                     \
    {                                                                                                                  \
        return may_allocate() ? __real_##name arguments : NULL;                                                        \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(reallocarray, (void *old, size_t count, size_t size), (old, count, size))

/* A shader with half of its corrections would draw a broken world. */
static void each_failed_allocation_is_a_refusal(void **state)
{
    (void)state;
    static const char *const paths[] = {SAMPLES_DIR "/position.vert-separate-plain.spv",
                                        SAMPLES_DIR "/screen.frag-inverted-plain.spv",
                                        SAMPLES_DIR "/effects.comp-all-plain.spv"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct sample sample;
        struct spirv_rewrite rewrite;
        sample_load(&sample, paths[i]);
        rewrite_variant(sample.source.stage, 1, &rewrite);
        int failures = 0;
        for (bool failed = true; failed; failures += failed) {
            const char *why = NULL;
            size_t count;
            allocations_left = failures;
            struct spirv_shader *shader = spirv_shader_create(&sample.source, &why);
            uint32_t *words = shader ? spirv_rewrite(shader, &rewrite, &count, NULL, &why) : NULL;
            failed = allocations_left < 0;
            allocations_left = -1;
            assert_int_equal(words == NULL, failed);
            assert_string_equal(why ? why : "", failed ? "out of memory" : "");
            free(words);
            spirv_shader_destroy(shader);
        }
        assert_true(failures > 10);
        sample_free(&sample);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_entry_point_is_found_by_name_and_stage),
        cmocka_unit_test(malformed_modules_are_refused_with_the_reason),
        cmocka_unit_test(a_module_at_the_largest_bound_lends_its_unused_ids),
        cmocka_unit_test(a_call_tree_without_end_is_still_rewritten),
        cmocka_unit_test(a_long_expression_is_still_rewritten),
        cmocka_unit_test(layer_belongs_to_the_eye),
        cmocka_unit_test(each_failed_allocation_is_a_refusal),
        cmocka_unit_test(a_sampled_image_is_made_again_after_a_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
