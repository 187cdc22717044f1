#include "base/util.h"
#include "classify/counts.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void a_count_is_the_flat_games(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t eyes;
        uint64_t real_pixels, hud_pixels; /* for 1000 of the game's */
        enum count_kind kind;
        uint64_t counts[COUNT_PARTS], total;
    } cases[] = {
        {"a driver that counts each view", 2, 4000, 1000, COUNT_FRAGMENTS, {400, 400}, 100},
        {"a driver that puts the sum first", 2, 4000, 1000, COUNT_FRAGMENTS, {800, 0}, 100},
        {"one eye", 1, 4000, 1000, COUNT_FRAGMENTS, {400}, 100},
        {"an eye smaller than the window", 2, 500, 1000, COUNT_FRAGMENTS, {50, 50}, 100},
        {"a scale that is no power of two", 2, 9000, 1000, COUNT_FRAGMENTS, {9000000, 9000000}, 1000000},
        {"one sample in the right eye", 2, 16000, 1000, COUNT_FRAGMENTS, {0, 1}, 1},
        {"nothing", 2, 4000, 1000, COUNT_FRAGMENTS, {0}, 0},
        {"samples in the eyes and on the HUD", 2, 4000, 4000, COUNT_FRAGMENTS, {400, 400, 40}, 110},
        {"an odd number of primitives", 2, 4000, 1000, COUNT_GEOMETRY, {3, 3}, 3},
        {"vertices that the HUD repeats", 2, 4000, 1000, COUNT_GEOMETRY, {6, 6, 6}, 6},
        {"primitives that only the HUD kept", 2, 4000, 1000, COUNT_CLIPPED, {0, 0, 2}, 2},
        {"more than 32 bits", 2, 1000, 1000, COUNT_FRAGMENTS, {UINT64_C(1) << 50, 2}, (UINT64_C(1) << 49) + 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct count_weights eye = counts_weigh((struct count_target){cases[i].eyes, 1000, cases[i].real_pixels});
        struct count_weights hud = counts_weigh((struct count_target){1, 1000, cases[i].hud_pixels, true});
        uint64_t total = counts_total(cases[i].counts, (struct count_weights[]){eye, eye, hud, hud}, cases[i].kind);
        if (total != cases[i].total)
            fail_msg("%s: %llu", cases[i].name, (unsigned long long)total);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_count_is_the_flat_games)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
