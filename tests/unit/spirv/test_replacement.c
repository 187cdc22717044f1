/* Which modules may stand in for a game's. */
#include "support.h"

#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* The text of a vertex shader, with one part of it changed. */
static void assemble(struct sample *sample, const char *old, const char *new)
{
    static const char shader[] =
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main \"main\" %in %out\n"
        "OpDecorate %in Location 0 OpDecorate %out Location 3 OpDecorate %Block Block\n"
        "OpDecorate %block DescriptorSet 0 OpDecorate %block Binding 1\n"
        "OpDecorate %images DescriptorSet 2 OpDecorate %images Binding 0\n"
        "%void = OpTypeVoid %action = OpTypeFunction %void %float = OpTypeFloat 32 %int = OpTypeInt 32 1\n"
        "%length = OpConstant %int 4 %Block = OpTypeStruct %float\n"
        "%image = OpTypeImage %float 2D 0 0 0 1 Unknown %array = OpTypeArray %image %length\n"
        "%to_in = OpTypePointer Input %float %to_out = OpTypePointer Output %float\n"
        "%to_block = OpTypePointer Uniform %Block %to_array = OpTypePointer UniformConstant %array\n"
        "%in = OpVariable %to_in Input %out = OpVariable %to_out Output %block = OpVariable %to_block Uniform\n"
        "%images = OpVariable %to_array UniformConstant\n"
        "%main = OpFunction %void None %action %start = OpLabel %call = OpFunctionCall %void %other\n"
        "OpReturn OpFunctionEnd %other = OpFunction %void None %action %begin = OpLabel OpReturn OpFunctionEnd";
    char text[2 * sizeof shader];
    const char *at = strstr(shader, old);
    assert_non_null(at);
    snprintf(text, sizeof text, "%.*s%s%s", (int)(at - shader), shader, new, at + strlen(old));
    sample_assemble(sample, text);
    assert_non_null(sample->source.words);
}

static void a_replacement_asks_no_more_than_the_games_shader(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"", "", NULL},
        {"%images = OpVariable %to_array UniformConstant", "", NULL},
        {"OpCapability Shader", "OpCapability Shader OpCapability ImageQuery", NULL},
        {"OpCapability Shader", "OpCapability Shader OpCapability PhysicalStorageBufferAddresses", "capability"},
        {"%in Location 0", "%in Location 1", "an input"},
        {"%out Location 3", "%out Location 2", "lacks an output"},
        {"Binding 1", "Binding 2", "descriptor"},
        {"DescriptorSet 2", "DescriptorSet 1", "descriptor"},
        {"%Block Block", "%Block BufferBlock", "descriptor"},
        {"%int 4", "%int 5", "descriptor"},
        {"2D 0 0 0 1", "Cube 0 0 0 1", "descriptor"},
        {"2D 0 0 0 1", "2D 0 0 0 2", "descriptor"},
        {"OpVariable %to_block Uniform", "OpVariable %to_block PushConstant", "push constants"},
    };
    struct sample game, replacement;
    assemble(&game, "", "");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assemble(&replacement, cases[i][0], cases[i][1]);
        const char *why = spirv_check_replacement(&game.source, &replacement.source);
        if (cases[i][2] ? !why || !strstr(why, cases[i][2]) : why != NULL)
            fail_msg("'%s' gives '%s'", cases[i][1], why ? why : "");
        sample_free(&replacement);
    }
    assemble(&replacement, "", "");
    ((uint32_t *)replacement.source.words)[1] = 0x10600;
    assert_non_null(strstr(spirv_check_replacement(&game.source, &replacement.source), "too new"));
    sample_free(&replacement);
    sample_free(&game);
}

static void a_module_that_is_cut_anywhere_is_refused(void **state)
{
    (void)state;
    struct sample game;
    assemble(&game, "", "");
    for (struct spirv_source cut = game.source; cut.word_count--;)
        assert_non_null(spirv_check_replacement(&game.source, &cut));
    sample_free(&game);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replacement_asks_no_more_than_the_games_shader),
        cmocka_unit_test(a_module_that_is_cut_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
