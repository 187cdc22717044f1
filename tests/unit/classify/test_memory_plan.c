#include "base/util.h"
#include "classify/memory_plan.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define MB (UINT64_C(1) << 20)

static struct memory_situation situation_of(uint64_t budget_mb, uint32_t side)
{
    return (struct memory_situation){.budget_bytes = budget_mb * MB,
                                     .demand = memory_demand_guess(budget_mb * MB),
                                     .window = {1920, 1080},
                                     .recommended = {side, side},
                                     .wanted = {side, side},
                                     .has_helper = true};
}

static void eyes_are_as_large_as_fits(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint64_t budget_mb;
        uint32_t recommended, eye;
        bool fits;
        uint64_t game_mb; /* 0: not known */
        uint32_t wanted;  /* 0: as recommended */
        bool in_window, upscales, has_one_view;
    } cases[] = {
        {"a roomy GPU", 8192, 2880, 2880, true},
        {"a usual headset on 4 GB", 3700, 2208, 2208, true},
        {"a first run", 1024, 1728, 1296, true},
        {"a game that is known to be small", 1024, 1728, 1728, true, 100},
        {"a game that is known to be large", 8192, 2880, 1980, true, 6700},
        {"too little for any eyes", 1024, 1728, 864, false, 900},
        {"supersampling goes first", 3700, 2208, 2484, true, .wanted = 4416},
        {"the player's own choice may be smaller", 1024, 1728, 400, false, 900, 400},
        {"no helper", 1024, 1728, 1728, true, .in_window = true},
        {"an upscaler keeps the helper's images large", 1024, 1728, 1080, true, .upscales = true},
        {"one view leaves more for the eyes", 1024, 2208, 1794, true, .upscales = true, .has_one_view = true},
        {"too little for one view", 1024, 1728, 432, false, 900, .has_one_view = true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct memory_situation situation = situation_of(cases[i].budget_mb, cases[i].recommended);
        situation.has_one_view = cases[i].has_one_view;
        if (situation.has_one_view)
            situation.demand = memory_demand_of_one_view(situation.demand, situation.window);
        if (cases[i].game_mb)
            situation.demand.fixed_bytes = cases[i].game_mb * MB;
        if (cases[i].wanted)
            situation.wanted = (struct image_size){cases[i].wanted, cases[i].wanted};
        situation.has_helper = !cases[i].in_window;
        situation.upscales = cases[i].upscales;
        struct memory_plan plan = memory_plan_make(&situation);
        if (plan.eye.width != cases[i].eye || plan.eye.height != cases[i].eye || plan.fits != cases[i].fits)
            fail_msg("%s: %u x %u, fits %d", cases[i].name, plan.eye.width, plan.eye.height, plan.fits);
    }
}

static void doubt_goes_before_the_eyes_shrink(void **state)
{
    (void)state;
    struct memory_situation situation = situation_of(8192, 2048);
    struct memory_plan roomy = memory_plan_make(&situation);
    assert_true(roomy.spare_bytes > situation.budget_bytes / 4);
    situation.demand.fixed_bytes += roomy.spare_bytes;
    struct memory_plan full = memory_plan_make(&situation);
    assert_int_equal(full.spare_bytes, 0);
    assert_int_equal(full.eye.width, 2048);
    situation.demand.fixed_bytes++;
    assert_int_equal(memory_plan_make(&situation).eye.width, 1920);
}

static void the_next_run_expects_what_this_one_needed(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        struct memory_demand expected, peak;
        bool ran_short;
        struct memory_demand next;
    } cases[] = {
        {"as expected", {1600, 96}, {1600, 96}, false, {1600, 96}},
        {"ran short", {1600, 96}, {2400, 96}, true, {2700, 96}},
        {"fills what is free", {1600, 96}, {2400, 96}, false, {1600, 96}},
        {"a short run", {1600, 96}, {100, 32}, false, {1500, 90}},
        {"more targets than were guessed", {1600, 96}, {1600, 200}, false, {1600, 200}},
        {"ran short of its targets alone", {1600, 96}, {100, 400}, true, {1500, 400}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct memory_demand next = memory_demand_revise(cases[i].expected, cases[i].peak, cases[i].ran_short);
        if (next.fixed_bytes != cases[i].next.fixed_bytes ||
            next.bytes_per_eye_pixel != cases[i].next.bytes_per_eye_pixel)
            fail_msg("%s: %llu, %u", cases[i].name, (unsigned long long)next.fixed_bytes, next.bytes_per_eye_pixel);
    }
}

static void the_game_is_told_what_is_its_own(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        struct memory_figures driver;
        uint64_t layer, pending;
        struct memory_figures told;
    } cases[] = {
        {"nothing of the layer's", {1000, 400}, 0, 0, {1000, 400}},
        {"before the first frame", {1000, 450}, 50, 300, {650, 400}},
        {"in play", {800, 550}, 150, 0, {650, 400}},
        {"a driver whose figures lag", {100, 20}, 150, 0, {1, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct memory_figures told = memory_figures_for_game(cases[i].driver, cases[i].layer, cases[i].pending);
        if (told.budget_bytes != cases[i].told.budget_bytes || told.usage_bytes != cases[i].told.usage_bytes)
            fail_msg("%s: %llu of %llu", cases[i].name, (unsigned long long)told.usage_bytes,
                     (unsigned long long)told.budget_bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eyes_are_as_large_as_fits),
        cmocka_unit_test(doubt_goes_before_the_eyes_shrink),
        cmocka_unit_test(the_next_run_expects_what_this_one_needed),
        cmocka_unit_test(the_game_is_told_what_is_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
