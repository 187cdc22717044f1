/* The pure parts of pacing, on tables. tests/integration/test_timing.py runs them together on a virtual clock. */
#include "base/util.h"
#include "pacing/grid.h"
#include "pacing/pacer.h"
#include "pacing/rate.h"
#include "pacing/units.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define US MICROSECONDS
#define PERIOD US(8000)
#define START WHOLE_SECONDS(100)

static void percentiles_are_those_of_the_last_values(void **state)
{
    (void)state;
    struct recent recent = {0};
    int64_t all[1000];
    assert_int_equal(recent_percentile(&recent, 50), 0);
    srand(1);
    for (unsigned count = 1; count <= COUNT_OF(all); count++) {
        recent_add(&recent, all[count - 1] = rand() % 50 - 10);
        unsigned percent = 1 + (unsigned)rand() % 100, size = MIN(count, RECENT_SIZE), below = 0, within = 0;
        int64_t value = recent_percentile(&recent, percent);
        for (unsigned i = count - size; i < count; i++) {
            below += all[i] < value;
            within += all[i] <= value;
        }
        assert_true(below * 100 < size * percent && within * 100 >= size * percent);
    }
}

/* Frames up to the vsync at START. Updates start at 2 ms and end at 5 ms, each plus 0 to 990 microseconds. */
static struct grid grid_of(int frames, int64_t period_ns, int64_t shift_ns)
{
    struct grid grid = {.vsync_ns = START};
    for (int i = -frames; i <= 0; i++)
        grid_add(&grid, (struct compositor_frame){1000 + i, START + i * period_ns, shift_ns + US(2000 - i * 10),
                                                  shift_ns + US(5000 - i * 10)});
    return grid;
}

static void targets_follow_the_formulas(void **state)
{
    (void)state;
    static const struct {
        enum phase_side side;
        int offset_us, wake_us, target_us;
    } rows[] = {
        {PHASE_AFTER, -1, 400, 6240},   {PHASE_AFTER, 0, 400, 5940},       {PHASE_BEFORE, -1, 400, 990},
        {PHASE_BEFORE, 0, 400, 2490},   {PHASE_AFTER, -1, -700, 6240},     {PHASE_AFTER, -1, 24400, 30240},
        {PHASE_AFTER, 4000, 400, 7400}, {PHASE_BEFORE, 4000, 400, 400},    {PHASE_AFTER, -1, -1100, -1100},
        {PHASE_OFF, -1, 400, 400},      {PHASE_AFTER, -1, 504400, 508400},
    };
    for (int64_t shift_ns = 0; shift_ns <= PERIOD; shift_ns += PERIOD) {
        struct grid grid = grid_of(100, PERIOD, shift_ns);
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            assert_int_equal(
                phase_target(phase_make(rows[i].side, rows[i].offset_us), &grid, START + US(rows[i].wake_us), PERIOD),
                START + US(rows[i].target_us));
    }
}

static void grid_needs_30_frames_of_the_right_period(void **state)
{
    (void)state;
    static const struct {
        int frames, period_us;
        bool usable;
    } rows[] = {{29, 8000, false}, {30, 8000, true}, {60, 8079, true}, {60, 8081, false}, {60, 7919, false}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct grid grid = grid_of(rows[i].frames, US(rows[i].period_us), 0);
        assert_int_equal(grid_is_usable(&grid, START, PERIOD), rows[i].usable);
    }
}

static void a_late_wake_is_not_a_missed_refresh(void **state)
{
    (void)state;
    struct frame_timing frame_timing = {0};
    frame_timing_wake(&frame_timing, START, PERIOD, 5 * PERIOD, 0);
    frame_timing_wake(&frame_timing, START + PERIOD + US(6000), PERIOD, 6 * PERIOD, 0);
    assert_int_equal(frame_timing.missed, 0);
    assert_in_range(frame_timing.steady_ns, START + PERIOD, START + PERIOD + US(100));
    frame_timing_wake(&frame_timing, START + 4 * PERIOD, PERIOD, 9 * PERIOD, 0);
    assert_int_equal(frame_timing.missed, 2);
    assert_int_equal(frame_timing.display_ns, START + 6 * PERIOD);
    frame_timing_wake(&frame_timing, START + 5 * PERIOD, PERIOD, 10 * PERIOD, START + 8 * PERIOD);
    assert_int_equal(frame_timing.display_ns, START + 8 * PERIOD);
}

static void start_moves_gently_when_the_game_changes(void **state)
{
    (void)state;
    struct pacer pacer = {0};
    struct frame_timing frame_timing = {0};
    int64_t last_lead_ns = 0;
    for (int i = 1; i <= 900; i++) {
        frame_timing_wake(&frame_timing, START + i * PERIOD, PERIOD, i * PERIOD, 0);
        pacer_game_frame(&pacer, START, START + US(500), START + US(i / 300 == 1 ? 7000 : 2000));
        int64_t lead_ns =
            frame_timing.wake_ns - pacer_plan(&pacer, &frame_timing, &(struct pacer_request){PACER_PIPELINED}).start_ns;
        assert_true(llabs(lead_ns - last_lead_ns) <= PERIOD / 16);
        if (i % 300 == 299)
            assert_int_equal(lead_ns, US(i == 599 ? 7400 : 2400));
        last_lead_ns = lead_ns;
    }
}

static void rates_come_from_the_list(void **state)
{
    (void)state;
    const float listed[] = {119.88F, 72, 90};
    assert_true(rate_match(listed, 3, 120) == listed[0] && rate_match(listed, 3, 80) == 0);
    assert_true(rate_below(listed, 3, 120) == 90 && rate_below(listed, 3, 72) == 0);

    struct rate_watch watch = {0};
    for (int second = 1; second <= 60; second++)
        assert_int_equal(rate_watch_second(&watch, second == 15 ? 81 : 80, 90, second != 30), second == 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_those_of_the_last_values),
        cmocka_unit_test(targets_follow_the_formulas),
        cmocka_unit_test(grid_needs_30_frames_of_the_right_period),
        cmocka_unit_test(a_late_wake_is_not_a_missed_refresh),
        cmocka_unit_test(start_moves_gently_when_the_game_changes),
        cmocka_unit_test(rates_come_from_the_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
