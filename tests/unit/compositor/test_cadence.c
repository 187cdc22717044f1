#include "compositor/synthesis/cadence.h"

#include "base/util.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#define SECOND_NS INT64_C(1000000000)
#define WARM_UP 100

struct run {
    double game_hz;
    double display_hz;
    double unevenness; /* of a frame's time, either way */
    double work;       /* the part of a frame that the game takes to finish it; 0 for 0.45 */
    int hitch_at;      /* this frame takes five times as long */

    /* After the warm-up. A step is how far the game's time moves in one refresh, in refreshes. */
    double least_step;
    double most_step;
    double mean_error;
    double most_latency; /* beyond showing the newest frame at once, in frames */
    int in_between;
    int crowded, foreseen; /* refreshes that were expected to be, and those whose frame and phase were as expected */
};

static double noise(void)
{
    return 2 * drand48() - 1;
}

/* The game's own clock is exact. Its submits and the helper's wakes jitter. */
static void play(struct run *run)
{
    srand48(1);
    struct cadence cadence = {0};
    double period = 1 / run->display_hz;
    double times[3] = {0, 0, 1.0007};
    double latch = 0;
    double last_shown = 0;
    int number = 0;
    double expected = 0;
    run->least_step = 1e9;
    for (int tick = 0; tick < WARM_UP + 1000; tick++) {
        double now = 1.05 + tick * period;
        while (times[2] + (run->work ? run->work : 0.45) / run->game_hz < now) {
            times[0] = times[1];
            times[1] = times[2];
            times[2] += (++number == run->hitch_at ? 5 : 1 + run->unevenness * noise()) / run->game_hz;
            latch = times[1] + 0.002 + 0.0003 * noise();
        }
        cadence_tick(&cadence, (int64_t)((now + 0.0003 * noise()) * SECOND_NS), (int64_t)(period * SECOND_NS));
        cadence_frame(&cadence, (uint64_t)number, (int64_t)(latch * SECOND_NS));
        float phase = cadence_phase(&cadence, 0);
        double shown = times[0] + phase * (times[1] - times[0]);
        if (tick >= WARM_UP) {
            double step = (shown - last_shown) / period;
            run->least_step = MIN(run->least_step, step);
            run->most_step = MAX(run->most_step, step);
            run->mean_error += fabs(step - 1) / 1000;
            run->most_latency = MAX(run->most_latency, 1 - phase);
            run->in_between += phase < 1;
            run->crowded += expected > 0;
            run->foreseen += fabs(number + (double)phase - expected) < 0.04;
        }
        expected = cadence_next_is_crowded(&cadence) ? number + (double)cadence_phase(&cadence, 1) : 0;
        last_shown = shown;
    }
}

static void any_ratio_of_rates_gives_even_steps(void **state)
{
    (void)state;
    static const double rates[][2] = {{60, 72}, {60, 90}, {60, 120}, {60, 144}, {30, 120}, {30, 144}, {45, 90}};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        struct run run = {rates[i][0], rates[i][1]};
        play(&run);
        if (run.least_step < 0.9 || run.most_step > 1.1 || run.most_latency >= 1)
            fail_msg("%g on %g: steps %.3f to %.3f, latency %.3f", run.game_hz, run.display_hz, run.least_step,
                     run.most_step, run.most_latency);
    }
}

static void uneven_frames_play_back_more_evenly_than_they_came(void **state)
{
    (void)state;
    struct run run = {60, 120, .unevenness = 0.3};
    play(&run);
    /* Repeating the frames would be off by a whole step in every refresh. */
    if (run.least_step < 0 || run.mean_error > 0.2)
        fail_msg("steps from %.3f, off by %.3f on average", run.least_step, run.mean_error);
}

static void game_that_keeps_up_is_left_alone_even_after_a_hitch(void **state)
{
    (void)state;
    struct run runs[] = {{120, 120, .hitch_at = 300}, {200, 120}, {118, 120}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        play(&runs[i]);
        assert_int_equal(runs[i].in_between, 0);
    }
}

static void very_slow_game_is_not_interpolated(void **state)
{
    (void)state;
    struct run run = {10, 120};
    play(&run);
    assert_int_equal(run.in_between, 0);
}

static void time_never_runs_back_over_a_stall(void **state)
{
    (void)state;
    struct run run = {60, 120, .hitch_at = 200};
    play(&run);
    assert_true(run.least_step >= 0 && run.mean_error < 0.05);
}

static void refresh_that_falls_into_the_games_work_is_foreseen(void **state)
{
    (void)state;
    struct run busy = {60, 120, .work = 0.9}, light = {60, 120, .work = 0.2}, quick = {120, 120, .work = 0.9};
    play(&busy);
    play(&light);
    play(&quick);
    assert_int_equal(busy.crowded, 500);
    assert_int_equal(busy.foreseen, 500);
    assert_int_equal(light.crowded + quick.crowded, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_ratio_of_rates_gives_even_steps),
        cmocka_unit_test(uneven_frames_play_back_more_evenly_than_they_came),
        cmocka_unit_test(game_that_keeps_up_is_left_alone_even_after_a_hitch),
        cmocka_unit_test(very_slow_game_is_not_interpolated),
        cmocka_unit_test(time_never_runs_back_over_a_stall),
        cmocka_unit_test(refresh_that_falls_into_the_games_work_is_foreseen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
