/* The choice of the drawn size, against simulated games on a 90 Hz headset. */
#include "base/util.h"
#include "pacing/resolution.h"
#include "pacing/units.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define BUDGET_MS 11.1
#define LATE_FRAMES 4 /* a frame's time is known this many frames after it was recorded */

struct game {
    double fixed_ms, fill_ms; /* the second at the full size */
    double noise;             /* each frame takes up to this share more or less */
    unsigned hitch_every;     /* frames */
    double others_ms;         /* of the GPU in each frame, which the game's timer does not see */
};

struct trial {
    struct resolution resolution;
    int64_t now_ns;
    unsigned in_flight[LATE_FRAMES];
    unsigned frames, changes, reduced_frames;
};

static struct trial begin(void)
{
    struct trial trial = {.now_ns = WHOLE_SECONDS(100)};
    resolution_init(&trial.resolution, RESOLUTION_STEPS);
    srand(1);
    return trial;
}

static double cost_ms(const struct game *game, unsigned step)
{
    return game->fixed_ms + game->fill_ms * step * step / (RESOLUTION_STEPS * RESOLUTION_STEPS);
}

static void play(struct trial *trial, struct game game, int seconds)
{
    for (int64_t end_ns = trial->now_ns + WHOLE_SECONDS(seconds); trial->now_ns < end_ns; trial->frames++) {
        unsigned *step = &trial->in_flight[trial->frames % LATE_FRAMES];
        double ms = cost_ms(&game, *step) * (1 + game.noise * (rand() % 201 - 100) / 100);
        ms += game.hitch_every && trial->frames % game.hitch_every == 0 ? 200 : 0;
        trial->now_ns += (int64_t)(MAX(ms + game.others_ms, BUDGET_MS) * 1e6);
        struct resolution_frame frame = {trial->now_ns,   (int64_t)(ms * 1e6), *step, (int64_t)(BUDGET_MS * 1e6), 8,
                                         RESOLUTION_STEPS};
        trial->changes += resolution_note(&trial->resolution, &frame);
        *step = trial->resolution.step;
        trial->reduced_frames += *step < RESOLUTION_STEPS;
    }
}

static void a_game_that_fits_keeps_its_size_through_hitches(void **state)
{
    (void)state;
    struct trial trial = begin();
    play(&trial, (struct game){1, 7, 0.1, 40}, 600);
    assert_int_equal(trial.changes, 0);
}

static void every_steady_game_soon_fits_and_then_stays(void **state)
{
    (void)state;
    for (int tenths = 60; tenths <= 280; tenths += 2) {
        struct game game = {2, tenths / 10.0, 0.15};
        struct trial trial = begin();
        play(&trial, game, 3);
        assert_true(cost_ms(&game, trial.resolution.step) < 0.9 * BUDGET_MS);
        play(&trial, game, 600);
        assert_in_range(trial.changes, 0, 4);
        unsigned step = trial.resolution.step;
        assert_true(step >= RESOLUTION_STEPS - 1 || cost_ms(&game, step + 2) > 0.75 * BUDGET_MS);
    }
}

static void a_game_that_is_late_beside_a_costly_compositor_gives_way(void **state)
{
    (void)state;
    struct game game = {1, 8.2, 0.02, .others_ms = 3.5};
    struct trial trial = begin();
    play(&trial, game, 600);
    assert_int_equal(trial.changes, 1);
    assert_true(cost_ms(&game, trial.resolution.step) + game.others_ms < 1.1 * BUDGET_MS);
}

static void the_size_comes_back_when_the_load_goes(void **state)
{
    (void)state;
    struct trial trial = begin();
    play(&trial, (struct game){1, 100}, 5);
    assert_int_equal(trial.resolution.step, 8);
    play(&trial, (struct game){1, 5}, 8);
    assert_int_equal(trial.resolution.step, RESOLUTION_STEPS);
}

static void a_load_that_comes_and_goes_is_not_chased(void **state)
{
    (void)state;
    for (int seconds = 1; seconds <= 20; seconds++) {
        struct trial trial = begin();
        for (int round = 0; round < 300 / seconds; round++) {
            play(&trial, (struct game){1, 16, 0.1}, seconds);
            play(&trial, (struct game){1, 5, 0.1}, seconds);
        }
        assert_in_range(trial.changes, 1, 12);
    }
}

static void a_game_that_gains_nothing_keeps_its_pixels(void **state)
{
    (void)state;
    struct trial trial = begin();
    play(&trial, (struct game){20, 0.5, 0.05}, 600);
    assert_in_range(trial.changes, 2, 10);
    assert_true(trial.reduced_frames < trial.frames / 100);
}

static void limits_hold_at_once_and_without_a_measurement(void **state)
{
    (void)state;
    struct trial trial = begin();
    assert_true(resolution_note(&trial.resolution, &(struct resolution_frame){.least = 4, .most = 12}));
    assert_int_equal(trial.resolution.step, 12);
    assert_true(resolution_note(&trial.resolution, &(struct resolution_frame){.least = 14, .most = 16}));
    assert_int_equal(trial.resolution.step, 14);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_game_that_fits_keeps_its_size_through_hitches),
        cmocka_unit_test(every_steady_game_soon_fits_and_then_stays),
        cmocka_unit_test(a_game_that_is_late_beside_a_costly_compositor_gives_way),
        cmocka_unit_test(the_size_comes_back_when_the_load_goes),
        cmocka_unit_test(a_load_that_comes_and_goes_is_not_chased),
        cmocka_unit_test(a_game_that_gains_nothing_keeps_its_pixels),
        cmocka_unit_test(limits_hold_at_once_and_without_a_measurement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
