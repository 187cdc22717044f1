/* The method in a run. A letter of a script is a tenth of a second at 100 frames a second:
 *   3 a good frame      m a menu           d depth and no camera    w the check fails
 *   f an eye's fault    F one in a menu    h one with nobody watching
 *   x a fault that spoils one view too     l a draw is left out
 *   o memory is short   u mesh shaders or generated commands are used
 * and its result is the rung after each: Geometry, Depth or Screen. */
#include "base/units.h"
#include "base/util.h"
#include "ladder/ladder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define FRAMES_A_LETTER 10
#define FRAME_NS MILLISECONDS(10)

struct run {
    const char *name, *script, *rungs;
    enum ladder_cause cause;
    uint32_t notices, seen;
    struct {
        enum option_stereo_method chosen;
        enum ladder_cause untouched;
        bool has_features;
        uint32_t seen;
    } start;
};

static const struct run runs[] = {
    {"a good game", "mm333mm33", "GGGGGGGGG"},
    {"a wrong picture", "33w333mm33", "GGDDDDDDDD", LADDER_WRONG_PICTURE, 1, SEEN_WRONG_PICTURE},
    {"depth is wrong too", "3w3w33", "GDDSSS", LADDER_WRONG_PICTURE, 2, SEEN_WRONG_PICTURE},
    {"a short fault", "3ff3333333", "GGGGGGGGGG"},
    {"a lasting one", "3ffffff333", "GGGGGGDDDD", LADDER_FAULT, 1, SEEN_FAULT},
    {"in a second run", "ffffff3", "GGGGGDD", LADDER_FAULT, 1, SEEN_LASTING_FAULT, {.seen = SEEN_FAULT}},
    {"one that depth has too", "3xxxxxx33333", "GGGGGGSSSSGG"},
    {"for long", "xxxxxxxxxxxxxxxxxxxxx3333", "GGGGGSSSSSSSSSSSSSSSSSSSG", LADDER_BEST, 1, SEEN_FAULT},
    {"again and again", "x33333x33333x33333", "GGGGGGGGGGGGSSSSSS", LADDER_FAULT, 1, SEEN_FAULT},
    {"a draw is left out", "3l33", "GGGG", LADDER_MISSING_DRAWS, 1, SEEN_LASTING_FAULT},
    {"one that keeps coming", "f33333f33333f3", "GGGGGGGGGGGGDD", LADDER_FAULT, 1, SEEN_FAULT},
    {"one that nobody sees", "FFFFFFFhhhhhhh3", "GGGGGGGGGGGGGGG"},
    {"no camera", "ddddddmd", "GGGGGDDD", LADDER_NO_CAMERA, 1, SEEN_NO_CAMERA},
    {"the player knows that", "dddddd", "GGGGGD", LADDER_NO_CAMERA, 0, 0, {.seen = SEEN_NO_CAMERA}},
    {"only on the title screen", "dddddd33dddddd3", "GGGGGDGGGGGGGDG", LADDER_BEST, 1, SEEN_NO_CAMERA},
    {"a camera that comes and goes", "ddd3ddd3ddd3", "GGGGGGGGGGGG"},
    {"no memory", "3o33", "GDDD", LADDER_NO_MEMORY, 1, SEEN_NO_MEMORY},
    {"generated commands", "3u3u", "GGGG", LADDER_MISSING_DRAWS, 1, SEEN_FEATURES_USED},
    {"mesh shaders",
     "uuuuuuu",
     "DDDDDDD",
     LADDER_FEATURES,
     1,
     SEEN_FEATURES_ENABLED | SEEN_FEATURES_USED,
     {.has_features = true}},
    {"enabled, in a menu", "mmmmmmm", "DDDDDDD", LADDER_FEATURES, 1, SEEN_FEATURES_ENABLED, {.has_features = true}},
    {"enabled for nothing",
     "3333333",
     "DDDDDDD",
     LADDER_FEATURES,
     0,
     SEEN_FEATURES_IDLE,
     {.has_features = true, .seen = SEEN_FEATURES_ENABLED}},
    {"remembered",
     "3333333",
     "DDDDDDD",
     LADDER_WRONG_PICTURE,
     0,
     0,
     {.untouched = LADDER_WRONG_PICTURE, .has_features = true, .seen = SEEN_WRONG_PICTURE}},
    {"geometry by choice", "3wffffffodddddd", "GGGGGGGGGGGGGGG", LADDER_CHOSEN, 0, 0, {STEREO_METHOD_GEOMETRY}},
    {"depth by choice", "3wffffff", "DDDDDDDD", LADDER_CHOSEN, 0, 0, {STEREO_METHOD_DEPTH, LADDER_CHOSEN}},
};

static struct ladder_frame frame_for(char letter, enum option_stereo_method chosen, int64_t now_ns)
{
    return (struct ladder_frame){now_ns,
                                 chosen,
                                 .is_watched = letter != 'h',
                                 .has_camera = !strchr("mdF", letter),
                                 .has_depth_alone = letter == 'd',
                                 .has_eye_fault = strchr("fFh", letter),
                                 .has_fault = letter == 'x',
                                 .misses_draws = letter == 'l',
                                 .is_found_wrong = letter == 'w',
                                 .lacks_memory = letter == 'o',
                                 .uses_features = letter == 'u'};
}

static void play(const struct run *run)
{
    struct ladder ladder;
    ladder_init(&ladder, run->start.chosen, run->start.untouched, run->start.has_features, run->start.seen);
    char rungs[40] = "";
    int64_t now_ns = WHOLE_SECONDS(1000);
    for (size_t i = 0; run->script[i]; i++) {
        for (int j = 0; j < FRAMES_A_LETTER; j++, now_ns += FRAME_NS) {
            struct ladder_frame frame = frame_for(run->script[i], run->start.chosen, now_ns);
            frame.is_found_wrong &= j == 0; /* a finding is about one method */
            ladder_step(&ladder, &frame);
        }
        rungs[i] = "GDS"[ladder.status.rung];
    }
    if (strcmp(rungs, run->rungs) != 0 || ladder.status.cause != run->cause || ladder.status.notices != run->notices ||
        ladder.seen != (run->start.seen | run->seen))
        fail_msg("%s: %s, cause %u, %u notices, seen %#x", run->name, rungs, ladder.status.cause, ladder.status.notices,
                 ladder.seen);
}

static void each_run_ends_on_the_best_rung_that_is_right(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        play(&runs[i]);
}

static void a_game_with_a_camera_never_climbs(void **state)
{
    (void)state;
    unsigned short random[3] = {1};
    for (int run = 0; run < 200; run++) {
        struct ladder ladder;
        ladder_init(&ladder, STEREO_METHOD_AUTO, LADDER_BEST, false, 0);
        char letter = '3';
        for (int64_t now_ns = 0; now_ns < WHOLE_SECONDS(30); now_ns += FRAME_NS) {
            const uint32_t before = ladder.rung;
            if (nrand48(random) % 20 == 0)
                letter = "33333333mmmFhffxlwou"[nrand48(random) % 20];
            struct ladder_frame frame = frame_for(letter, STEREO_METHOD_AUTO, now_ns);
            ladder_step(&ladder, &frame);
            assert_in_range(ladder.rung, before, RUNG_SCREEN);
            assert_in_range(ladder.status.notices, 0, 4);
        }
    }
}

static void choose_in_play(struct ladder *ladder, enum option_stereo_method chosen, enum rung rung)
{
    struct ladder_frame frame = frame_for('3', chosen, 0);
    ladder_step(ladder, &frame);
    assert_int_equal(ladder->status.rung, rung);
}

static void the_player_may_choose_what_the_device_allows(void **state)
{
    (void)state;
    struct ladder ladder;
    ladder_init(&ladder, STEREO_METHOD_AUTO, LADDER_BEST, false, 0);
    choose_in_play(&ladder, STEREO_METHOD_DEPTH, RUNG_DEPTH);
    choose_in_play(&ladder, STEREO_METHOD_AUTO, RUNG_GEOMETRY);
    ladder_step(&ladder, &(struct ladder_frame){.is_found_wrong = true});
    choose_in_play(&ladder, STEREO_METHOD_GEOMETRY, RUNG_GEOMETRY);
    choose_in_play(&ladder, STEREO_METHOD_AUTO, RUNG_DEPTH);

    ladder_init(&ladder, STEREO_METHOD_DEPTH, LADDER_CHOSEN, false, 0);
    choose_in_play(&ladder, STEREO_METHOD_AUTO, RUNG_DEPTH);
    choose_in_play(&ladder, STEREO_METHOD_GEOMETRY, RUNG_DEPTH);
    assert_int_equal(ladder.status.cause, LADDER_UNTOUCHED);
}

static void every_status_is_one_whole_sentence(void **state)
{
    (void)state;
    for (uint32_t rung = 0; rung <= RUNG_SCREEN + 1; rung++) {
        for (uint32_t cause = 0; cause <= LADDER_CAUSE_COUNT; cause++) {
            char text[LADDER_TEXT_BYTES];
            ladder_notice(&(struct ladder_status){rung, cause, .restart_helps = true}, text);
            assert_ptr_equal(strchr(text, '.'), text + strlen(text) - 1);
            assert_null(strstr(text, "null"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_run_ends_on_the_best_rung_that_is_right),
                                       cmocka_unit_test(a_game_with_a_camera_never_climbs),
                                       cmocka_unit_test(the_player_may_choose_what_the_device_allows),
                                       cmocka_unit_test(every_status_is_one_whole_sentence)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
