/* Real shaders at each limit of analysis and rewriting, and just past it; and corrections that are turned off. */
#include "support.h"

#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static struct spirv_shader *analyse(const char *name, uint32_t corrections_off)
{
    char path[4096];
    const char *why = NULL;
    struct sample sample;
    snprintf(path, sizeof path, SAMPLES_DIR "/%s%s.spv", strstr(name, "limits.") ? "../limits/" : "", name);
    sample_load(&sample, path);
    assert_non_null(sample.source.words);
    sample.source.corrections_off = corrections_off;
    struct spirv_shader *shader = spirv_shader_create(&sample.source, &why);
    assert_non_null(shader);
    sample_free(&sample);
    return shader;
}

static void expect_description(const char *name, uint32_t corrections_off, const char *expected)
{
    char text[SPIRV_DESCRIPTION_BYTES];
    struct spirv_shader *shader = analyse(name, corrections_off);
    spirv_describe(shader, text);
    if (strcmp(text, expected) != 0)
        fail_msg("%s is '%s', not '%s'", name, text, expected);
    spirv_shader_destroy(shader);
}

static void a_shader_past_a_limit_is_reported_and_one_within_is_not(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"limits.vert-ranges", "vertex position=matrix", "vertex position=unknown gave_up=scattered_matrix"},
        {"limits.vert-operations", "vertex position=matrix", "vertex position=unknown gave_up=large_matrix"},
        {"limits.vert-variable", "vertex position=matrix", "vertex position=unknown gave_up=large_value"},
        {"limits.vert-stores", "vertex position=matrix", "vertex position=unknown gave_up=many_stores"},
        {"limits.vert-loop", "vertex position=matrix", "vertex position=unknown gave_up=unknown_position"},
        {"limits.vert-modes", "vertex position=matrix", "vertex position=matrix gave_up=many_modes"},
        {"limits.frag-images", "fragment", "fragment gave_up=many_images"},
        {"limits.frag-branches", "fragment", "fragment gave_up=deep_branches"},
        {"limits.frag-depth_reads", "fragment corrects=unprojection", "fragment gave_up=many_depth_reads"},
        {"limits.frag-patches", "fragment corrects=texel_step", "fragment gave_up=many_patches"},
        {"limits.frag-factors", "fragment corrects=unprojection", "fragment gave_up=large_factors"},
        {"limits.frag-expression", "fragment corrects=unprojection", "fragment gave_up=long_expression"},
        {"limits.frag-places", "fragment corrects=projection", "fragment corrects=projection gave_up=many_places"},
        {"limits.frag-calls", "fragment corrects=unprojection",
         "fragment corrects=unprojection gave_up=shared_function"},
        {"limits.frag-velocity", "fragment corrects=velocity", "fragment gave_up=partial_velocity"},
        {"limits.frag-layers", "fragment corrects=unprojection", "fragment gave_up=layered_distances"},
        {"limits.frag-marches", "fragment corrects=unprojection,ray_march",
         "fragment corrects=unprojection,ray_march gave_up=long_march"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char name[64];
        snprintf(name, sizeof name, "%s-within", cases[i][0]);
        expect_description(name, 0, cases[i][1]);
        snprintf(name, sizeof name, "%s-past", cases[i][0]);
        expect_description(name, 0, cases[i][2]);
    }
}

static uint32_t give_ups_of_rewrite(const char *name)
{
    const struct spirv_rewrite rewrite = {0, SPIRV_PASS_SCALED, SPIRV_ROLE_FULLSCREEN, false, -1};
    struct spirv_shader *shader = analyse(name, 0);
    const char *why = NULL;
    size_t count = 0;
    uint32_t give_ups = 0;
    uint32_t *words = spirv_rewrite(shader, &rewrite, &count, &give_ups, &why);
    assert_true(words && words_are_valid(words, count, true));
    free(words);
    spirv_shader_destroy(shader);
    return give_ups;
}

static void a_rewrite_reports_the_rays_that_it_leaves(void **state)
{
    (void)state;
    assert_int_equal(give_ups_of_rewrite("limits.frag-rays-within"), 0);
    assert_int_equal(give_ups_of_rewrite("limits.frag-rays-past"), 1u << SPIRV_MANY_RAYS);
}

static void each_correction_can_be_turned_off_alone(void **state)
{
    (void)state;
    static const char *const samples[CORRECTION_COUNT] = {
        [CORRECTION_UNPROJECTION] = "screen.frag-slopes-plain",
        [CORRECTION_SKY] = "screen.frag-sky-plain",
        [CORRECTION_PROJECTION] = "screen.frag-water-plain",
        [CORRECTION_REPROJECTION] = "screen.frag-history-plain",
        [CORRECTION_VELOCITY] = "screen.frag-velocity-plain",
        [CORRECTION_DEPTH_COMPARISON] = "screen.frag-soft-plain",
        [CORRECTION_RAY_MARCH] = "limits.frag-marches-within",
        [CORRECTION_LIGHT_LISTS] = "screen.frag-tiles-plain",
        [CORRECTION_TEXEL_STEP] = "screen.frag-steps-plain",
        [CORRECTION_SUBPIXEL] = "effects.comp-all-plain",
    };
    for (unsigned correction = 0; correction < CORRECTION_COUNT; correction++) {
        const uint32_t bit = 1u << correction;
        struct spirv_shader *whole = analyse(samples[correction], 0), *without = analyse(samples[correction], bit);
        if (!(spirv_shader_facts(whole)->corrections & bit))
            fail_msg("%s does not have correction %u", samples[correction], correction);
        assert_int_equal(spirv_shader_facts(without)->corrections, spirv_shader_facts(whole)->corrections & ~bit);
        assert_int_equal(spirv_shader_facts(without)->corrections_dropped, bit);
        assert_int_equal(
            count_bad_rewrites(without, strstr(samples[correction], ".comp") ? SPIRV_COMPUTE : SPIRV_FRAGMENT), 0);
        spirv_shader_destroy(whole);
        spirv_shader_destroy(without);
    }
    expect_description("screen.frag-sky-plain", 1u << CORRECTION_SKY | 1u << CORRECTION_VELOCITY,
                       "fragment turned_off=sky");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shader_past_a_limit_is_reported_and_one_within_is_not),
        cmocka_unit_test(a_rewrite_reports_the_rays_that_it_leaves),
        cmocka_unit_test(each_correction_can_be_turned_off_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
