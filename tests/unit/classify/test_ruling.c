/* The role that the profile's rules give each of a pass's draws. */
#include "classify/ruling.h"

#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static const struct pass_facts pass = {.width = 320, .height = 240};
static struct draw_rules rules;
static void *storage;

static int read_rules(void **state)
{
    (void)state;
    char why[OVERRIDE_WHY_BYTES];
    return !draw_rules_parse("hidden: vertex 1 order 2, single: vertex 2 pass 320x240 blend add texture 8x4", &rules,
                             &storage, why);
}

static int free_rules(void **state)
{
    (void)state;
    free(storage);
    return 0;
}

static int role_of(struct draw_orders *orders, uint64_t vertex, uint64_t fragment)
{
    return ruling_role(&rules, orders, &pass, &(struct draw_facts){0, vertex, fragment, .role = NO_ROLE});
}

static void order_counts_each_pair_of_shaders_in_each_pass(void **state)
{
    (void)state;
    static const struct {
        uint64_t fragment;
        int role;
    } draws[] = {{7, NO_ROLE}, {8, NO_ROLE}, {7, SPIRV_ROLE_HIDDEN}, {7, NO_ROLE}, {8, SPIRV_ROLE_HIDDEN}};
    struct draw_orders orders;
    for (int passes = 0; passes < 2; passes++) {
        ruling_begin_pass(&orders);
        for (size_t i = 0; i < COUNT_OF(draws); i++)
            assert_int_equal(role_of(&orders, 1, draws[i].fragment), draws[i].role);
    }
}

static void a_rule_wins_over_the_shaders_role_only_where_it_fits(void **state)
{
    (void)state;
    struct draw_orders orders = {0};
    struct draw_facts draw = {.vertex = 2, .role = SPIRV_ROLE_HUD, .blend = DRAW_BLEND_ADD, .texture = {8, 4}};
    assert_int_equal(ruling_role(&rules, &orders, &pass, &draw), SPIRV_ROLE_STILL);
    assert_int_equal(ruling_role(&rules, &orders, &(struct pass_facts){.width = 1, .height = 1}, &draw),
                     SPIRV_ROLE_HUD);
}

static void too_many_pairs_to_count_are_reported(void **state)
{
    (void)state;
    struct draw_orders orders = {0};
    for (uint64_t fragment = 1; fragment <= MAX_COUNTED_SHADERS; fragment++) {
        role_of(&orders, 1, fragment);
        role_of(&orders, 2, fragment);
    }
    assert_false(orders.overflowed);
    role_of(&orders, 1, MAX_COUNTED_SHADERS + 1);
    assert_true(orders.overflowed);
    assert_int_equal(role_of(&orders, 1, MAX_COUNTED_SHADERS), SPIRV_ROLE_HIDDEN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_counts_each_pair_of_shaders_in_each_pass),
        cmocka_unit_test(a_rule_wins_over_the_shaders_role_only_where_it_fits),
        cmocka_unit_test(too_many_pairs_to_count_are_reported),
    };
    return cmocka_run_group_tests(tests, read_rules, free_rules);
}
