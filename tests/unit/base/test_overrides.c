/* `corrections_off` and `draw_rules`: what they match, and what is said of a bad one. */
#include "base/option_table.h"
#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define NO_MATCH (-1)

static const struct draw_traits icon = {
    .vertex = 0xa1, .fragment = 0xb2, .pass = {320, 240}, .texture = {64, 32}, .order = 3, .blend = DRAW_BLEND_ALPHA};

static int role_of(const char *text, const struct draw_traits *draw)
{
    char why[OVERRIDE_WHY_BYTES];
    struct draw_rules rules;
    void *storage = NULL;
    if (!draw_rules_parse(text, &rules, &storage, why))
        fail_msg("%s: %s", text, why);
    const struct draw_rule *rule = draw_rules_match(&rules, draw);
    const int role = rule ? (int)rule->role : NO_MATCH;
    assert_true(!rule || draw_rules_name(&rules, draw->vertex, draw->fragment));
    free(storage);
    return role;
}

static void a_draw_takes_the_first_rule_whose_terms_all_fit(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int role;
    } cases[] = {
        {"", NO_MATCH},
        {" , ", NO_MATCH},
        {"hud: vertex a1", DRAW_RULE_HUD},
        {"sky: fragment b2", DRAW_RULE_SKY},
        {"hud: vertex b2", NO_MATCH},
        {"hud: vertex a1 fragment b3", NO_MATCH},
        {"world: vertex a1 pass 320 x 240", DRAW_RULE_WORLD},
        {"world: vertex a1 pass 320 x 241", NO_MATCH},
        {"world: vertex a1 pass 240 x 320", NO_MATCH},
        {"single: vertex a1 texture 64 x 32", DRAW_RULE_SINGLE},
        {"single: vertex a1 texture 65 x 32", NO_MATCH},
        {"weapon: vertex a1 blend alpha", DRAW_RULE_WEAPON},
        {"weapon: vertex a1 blend off", NO_MATCH},
        {"hidden: vertex a1 order 3", DRAW_RULE_HIDDEN},
        {"hidden: vertex a1 order 2", NO_MATCH},
        {"hidden: vertex a1 order 4", NO_MATCH},
        {"hidden: vertex a1 order 1-3", DRAW_RULE_HIDDEN},
        {"hidden: vertex a1 order 3 - 9", DRAW_RULE_HIDDEN},
        {"hidden: vertex a1 order 1-2", NO_MATCH},
        {"hidden: vertex a1 order 3 blend add", NO_MATCH},
        {"hud: vertex a1 blend add, sky: vertex a1, world: vertex a1", DRAW_RULE_SKY},
        {"Anchored Vertex=0x00A1 Fragment:B2\ttexture=64X32 pass=320x240,", DRAW_RULE_ANCHORED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (role_of(cases[i].text, &icon) != cases[i].role)
            fail_msg("'%s' does not give %d", cases[i].text, cases[i].role);
}

static void what_is_printed_of_a_draw_is_a_rule_for_it(void **state)
{
    (void)state;
    for (uint32_t blend = DRAW_BLEND_OFF; blend <= DRAW_BLEND_OTHER; blend++) {
        char traits[DRAW_TRAITS_BYTES], rule[2 * DRAW_TRAITS_BYTES];
        struct draw_traits draw = icon;
        draw.blend = blend;
        draw_traits_describe(&draw, traits);
        snprintf(rule, sizeof rule, "sky: vertex a1 %s", traits);
        assert_int_equal(role_of(rule, &draw), DRAW_RULE_SKY);
        assert_int_equal(role_of(rule, &icon), blend == icon.blend ? DRAW_RULE_SKY : NO_MATCH);
        draw.texture[1]++;
        assert_int_equal(role_of(rule, &draw), NO_MATCH);
    }
}

static void only_the_named_shaders_are_looked_at(void **state)
{
    (void)state;
    char why[OVERRIDE_WHY_BYTES];
    struct draw_rules rules;
    void *storage = NULL;
    assert_true(draw_rules_parse("hud: vertex 1 fragment 2 order 5, sky: fragment 3", &rules, &storage, why));
    assert_true(draw_rules_name(&rules, 1, 2) && draw_rules_name(&rules, 9, 3));
    assert_false(draw_rules_name(&rules, 1, 9) || draw_rules_name(&rules, 3, 0));
    free(storage);
}

static void a_correction_is_off_for_its_shader_or_for_all(void **state)
{
    (void)state;
    char why[OVERRIDE_WHY_BYTES];
    struct corrections_off list;
    void *storage = NULL;
    assert_true(corrections_off_parse("Sky, a1:projection 0xA1 : velocity,b2:subpixel", &list, &storage, why));
    assert_int_equal(corrections_off_for(&list, 0xa1),
                     1u << CORRECTION_SKY | 1u << CORRECTION_PROJECTION | 1u << CORRECTION_VELOCITY);
    assert_int_equal(corrections_off_for(&list, 0xb2), 1u << CORRECTION_SKY | 1u << CORRECTION_SUBPIXEL);
    assert_int_equal(corrections_off_for(&list, 0xc3), 1u << CORRECTION_SKY);
    free(storage);
}

static void no_break_spaces_are_spaces(void **state)
{
    (void)state;
    char why[OPTION_MESSAGE_BYTES];
    struct options values;
    void *storage[2];
    assert_true(option_parse(option_find("draw_rules"), "sky:\u00a0vertex\u00a0a1", &values, &storage[0], why));
    assert_true(option_parse(option_find("shaders_camera"), "a1,\u00a0b2", &values, &storage[1], why));
    assert_non_null(draw_rules_match(&values.draw_rules, &icon));
    assert_true(option_list_has(&values.shaders_camera, 0xb2));
    free(storage[0]);
    free(storage[1]);
}

static void expect_refused(bool is_rule, const char *text, const char *message)
{
    char why[OVERRIDE_WHY_BYTES] = "";
    void *storage = NULL;
    const bool taken = is_rule ? draw_rules_parse(text, &(struct draw_rules){0}, &storage, why)
                               : corrections_off_parse(text, &(struct corrections_off){0}, &storage, why);
    if (taken || storage || !strstr(why, message))
        fail_msg("'%.80s' gives '%s'", text, why);
}

static void a_mistake_is_named_with_its_entry(void **state)
{
    (void)state;
    static const char *const rules[][2] = {
        {"hdu: vertex 1", "entry 1: 'hdu' is not a verdict: use world, sky, hud, anchored, single, hidden or weapon"},
        {"hud: vertex 1, fragment 2", "entry 2: 'fragment' is not a verdict"},
        {"hud: blend add", "names no vertex or fragment shader"},
        {"hud", "names no vertex or fragment shader"},
        {"hud: shader 1", "'shader' is not a term: use vertex, fragment, pass, blend, texture or order"},
        {"hud: vertex", "'' is not a shader's hash"},
        {"hud: vertex 0", "'0' is not a shader's hash"},
        {"hud: vertex 12g", "'12g' is not a shader's hash"},
        {"hud: vertex 0123456789abcdef0", "is not a shader's hash"},
        {"hud: vertex 1 vertex 2", "it has 'vertex' twice"},
        {"hud: vertex 1 blend on", "'on' is not a blend: use off, alpha, add, multiply or other"},
        {"hud: vertex 1 texture 64", "texture takes a width and a height"},
        {"hud: vertex 1 texture 64 x 0", "texture takes"},
        {"hud: vertex 1 pass 64x64x2", "pass takes"},
        {"hud: vertex 1 pass 4294967297 x 1", "pass takes"},
        {"hud: vertex 1 order 0", "order takes a number from 1"},
        {"hud: vertex 1 order 5-2", "order takes"},
        {"hud: vertex 1 order 2-", "order takes"},
        {"hud: vertex 1 order 2nd", "order takes"},
    };
    static const char *const corrections[][2] = {
        {"sky, shadows", "entry 2: 'shadows' is not a correction: use unprojection, sky, "},
        {"a1", "'a1' is not a correction"},
        {"a1:", "'' is not a correction"},
        {":sky", "'sky' is not a shader's hash"},
        {"sky:a1", "'sky' is not a shader's hash"},
        {"=", "'' is not a correction"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        expect_refused(true, rules[i][0], rules[i][1]);
    for (size_t i = 0; i < COUNT_OF(corrections); i++)
        expect_refused(false, corrections[i][0], corrections[i][1]);
}

static void the_limit_is_taken_and_one_more_is_refused(void **state)
{
    (void)state;
    static const char miss[] = "sky: vertex 1,";
    static char text[(OVERRIDES_MAX + 2) * sizeof miss];
    char *end = text;
    for (int i = 1; i < OVERRIDES_MAX; i++)
        end = stpcpy(end, miss);
    end = stpcpy(end, "hud: vertex a1,");
    assert_int_equal(role_of(text, &icon), DRAW_RULE_HUD);
    stpcpy(end, miss);
    expect_refused(true, text, "entry 257: there can be 256 at most");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_draw_takes_the_first_rule_whose_terms_all_fit),
        cmocka_unit_test(what_is_printed_of_a_draw_is_a_rule_for_it),
        cmocka_unit_test(only_the_named_shaders_are_looked_at),
        cmocka_unit_test(a_correction_is_off_for_its_shader_or_for_all),
        cmocka_unit_test(no_break_spaces_are_spaces),
        cmocka_unit_test(a_mistake_is_named_with_its_entry),
        cmocka_unit_test(the_limit_is_taken_and_one_more_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
