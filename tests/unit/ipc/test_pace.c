#include "ipc/pace.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define MS INT64_C(1000000)
#define START (1000 * MS)

/* Plays `frames` frames that each take `work_ns`, and returns when the next one starts. */
static int64_t play(const struct ipc_headset *headset, int most_fps, int64_t work_ns, int frames)
{
    int64_t now_ns = START, turn_ns = START;
    while (frames--) {
        now_ns += work_ns;
        turn_ns = pace_next_turn(turn_ns, headset, most_fps, now_ns);
        now_ns = turn_ns > now_ns ? turn_ns : now_ns;
    }
    return now_ns - START;
}

static const struct ipc_headset hundred_hz = {.frame_start_ns = START, .frame_interval_ns = 10 * MS};

static void a_quick_game_draws_once_a_refresh(void **state)
{
    (void)state;
    assert_int_equal(play(&hundred_hz, 0, 1 * MS, 100), 1000 * MS);
    assert_int_equal(play(&hundred_hz, 500, 9 * MS, 100), 1000 * MS);
}

static void a_slow_game_never_waits(void **state)
{
    (void)state;
    for (int64_t work_ns = 10 * MS; work_ns < 45 * MS; work_ns += MS / 3)
        assert_int_equal(play(&hundred_hz, 0, work_ns, 100), 100 * work_ns);
}

static void missed_turns_are_not_made_up(void **state)
{
    (void)state;
    int64_t late_ns = pace_next_turn(START, &hundred_hz, 0, START + 503 * MS);
    assert_true(late_ns <= START + 503 * MS);
    assert_int_equal(pace_next_turn(late_ns, &hundred_hz, 0, START + 504 * MS), START + 510 * MS);
    assert_int_equal(pace_next_turn(START, NULL, 50, START + 503 * MS), START + 503 * MS);
}

static void the_cap_holds_on_and_off_the_grid(void **state)
{
    (void)state;
    assert_int_equal(play(&hundred_hz, 50, MS, 100), 2000 * MS);
    assert_int_equal(play(&hundred_hz, 40, MS, 100), 2500 * MS);
    assert_int_equal(play(NULL, 40, MS, 100), 2500 * MS);
    assert_int_equal(play(NULL, 0, MS, 100), 100 * MS);
    const struct ipc_headset nearly = {.frame_start_ns = START, .frame_interval_ns = 8340000};
    assert_int_equal(play(&nearly, 60, MS, 100), 200 * nearly.frame_interval_ns);
}

static void a_jittering_grid_gives_no_double_turn(void **state)
{
    (void)state;
    struct ipc_headset later = {.frame_start_ns = START + MS, .frame_interval_ns = 10 * MS};
    assert_int_equal(pace_next_turn(START, &later, 0, START + MS / 2), START + 11 * MS);
}

static void no_word_of_the_headset_holds_the_game_long(void **state)
{
    (void)state;
    const int64_t times[] = {INT64_MIN, -1, 0, 1, 7 * MS, START, 86400000 * MS, INT64_MAX};
    for (int i = 0; i < 64; i++) {
        struct ipc_headset headset = {.frame_start_ns = times[i / 8], .frame_interval_ns = times[i % 8]};
        int64_t limit_ns = headset.frame_interval_ns == 7 * MS ? 14 * MS : 75 * MS;
        assert_true(pace_next_turn(START, &headset, 0, START) <= START + limit_ns);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quick_game_draws_once_a_refresh),
        cmocka_unit_test(a_slow_game_never_waits),
        cmocka_unit_test(missed_turns_are_not_made_up),
        cmocka_unit_test(the_cap_holds_on_and_off_the_grid),
        cmocka_unit_test(a_jittering_grid_gives_no_double_turn),
        cmocka_unit_test(no_word_of_the_headset_holds_the_game_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
