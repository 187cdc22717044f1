/* The method in a run. A letter of a script is a tenth of a second at 100 frames a second:
 *   3 a good frame      m a menu           d depth and no camera    w the check fails
 *   f an eye's fault    F one in a menu    h one with nobody watching
 *   x a fault that spoils one view too     l a draw is left out
 *   z drawn for depth, and has none        Z has one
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
    {"there is no depth", "wzzzzzzmmmmm", "DDDDDDSSSSSS", LADDER_NO_DEPTH, 2, SEEN_WRONG_PICTURE},
    {"only in the first menu", "wzzzzzzZzzzzzzz", "DDDDDDSDDDDDDDD", LADDER_WRONG_PICTURE, 2, SEEN_WRONG_PICTURE},
    {"a short fault", "3ff3333333", "GGGGGGGGGG"},
    {"a lasting one", "3ffffff333", "GGGGGGDDDD", LADDER_FAULT, 1, SEEN_FAULT},
    {"in a second run", "ffffff3", "GGGGGDD", LADDER_FAULT, 1, SEEN_FAULT, {.seen = SEEN_FAULT}},
    {"one that depth has too", "3xxxxxx33333", "GGGGGGSSSSGG"},
    {"for long", "xxxxxxxxxxxxxxxxxxxxx3333", "GGGGGSSSSSSSSSSSSSSSSSSSG", LADDER_BEST, 1, SEEN_FAULT},
    {"again and again", "x33333x33333x33333", "GGGGGGGGGGGGSSSSSS", LADDER_FAULT, 1, SEEN_FAULT},
    {"a draw is left out", "3l33", "GGGG", LADDER_MISSING_DRAWS, 1, SEEN_MISSING_DRAWS},
    {"one that keeps coming", "f33333f33333f3", "GGGGGGGGGGGGDD", LADDER_FAULT, 1, SEEN_FAULT},
    {"one that nobody sees", "FFFFFFFhhhhhhh3", "GGGGGGGGGGGGGGG"},
    {"no camera", "ddddddmd", "GGGGGDDD", LADDER_NO_CAMERA, 1, SEEN_NO_CAMERA},
    {"the player knows that", "dddddd", "GGGGGD", LADDER_NO_CAMERA, 0, SEEN_NO_CAMERA, {.seen = SEEN_NO_CAMERA}},
    {"only on the title screen", "dddddd33dddddd3", "GGGGGDGGGGGGGDG", LADDER_BEST, 1, SEEN_NO_CAMERA},
    {"time and again", "dddddd3dddddd3dddddd33", "GGGGGDGGGGGGDGGGGGGDDD", LADDER_NO_CAMERA, 1, SEEN_NO_CAMERA},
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
     SEEN_FEATURES_ENABLED | SEEN_FEATURES_IDLE,
     {.has_features = true, .seen = SEEN_FEATURES_ENABLED}},
    {"remembered",
     "3333333",
     "DDDDDDD",
     LADDER_WRONG_PICTURE,
     0,
     0,
     {.untouched = LADDER_WRONG_PICTURE, .has_features = true, .seen = SEEN_WRONG_PICTURE}},
    {"no headset", "hh", "DD", LADDER_NO_HEADSET, 0, 0, {.untouched = LADDER_NO_HEADSET}},
    {"it comes later", "hh33", "DDDD", LADDER_NO_HEADSET, 1, 0, {.untouched = LADDER_NO_HEADSET}},
    {"faults of an untouched game",
     "oxxxxxxxxxxxxxxxxxxxxx",
     "DDDDDDSSSSSSSSSSSSSSSS",
     LADDER_FAULT,
     1,
     0,
     {.untouched = LADDER_FEATURES}},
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
                                 .is_from_depth = strchr("zZ", letter),
                                 .has_depth = letter != 'z',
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
        ladder_lessons(&ladder) != run->seen)
        fail_msg("%s: %s, cause %u, %u notices, seen %#x", run->name, rungs, ladder.status.cause, ladder.status.notices,
                 ladder_lessons(&ladder));
}

static void each_run_ends_on_the_best_rung_that_is_right(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        play(&runs[i]);
}

/* Games that change between some of the letters, quickly or slowly, for five minutes. */
static void no_game_makes_it_flap(void **state)
{
    (void)state;
    static const char *const alphabets[] = {"33333333mmmFhffxlwou", "3d",  "3f", "3x", "33ddmfx",
                                            "333333dddmFhfx",       "zZwm"};
    const int64_t length_ns = WHOLE_SECONDS(300), frame_ns = MILLISECONDS(25);
    /* A change and its return count as two: the three that may come at once and one a minute, of faults on two rungs
     * and of the camera. A flap would be hundreds. */
    const uint32_t most_changes = 2 * (3 * 3 + 2 * 5);
    for (unsigned short seed = 0; seed < 600; seed++) {
        unsigned short random[3] = {0, seed, seed};
        const char *letters = alphabets[seed % COUNT_OF(alphabets)];
        const long usual_frames = 1L << (1 + nrand48(random) % 9);
        struct ladder ladder;
        ladder_init(&ladder, STEREO_METHOD_AUTO, LADDER_BEST, false, 0);
        char letter = '3';
        uint32_t changes = 0;
        for (int64_t now_ns = frame_ns; now_ns < length_ns; now_ns += frame_ns) {
            const struct ladder before = ladder;
            if (nrand48(random) % usual_frames == 0)
                letter = letters[nrand48(random) % (long)strlen(letters)];
            struct ladder_frame frame = frame_for(letter, STEREO_METHOD_AUTO, now_ns);
            ladder_step(&ladder, &frame);
            changes += ladder.status.rung != before.status.rung;
            const bool climbs = ladder.rung < before.rung && (!before.lacks_camera || before.failed[RUNG_GEOMETRY]);
            const bool stays_wrong = frame.is_found_wrong && ladder.rung == before.rung && ladder.rung != RUNG_SCREEN;
            if (climbs || stays_wrong || changes > most_changes || ladder.status.notices > 5)
                fail_msg("seed %u: rung %d after %d, %u changes, %u notices", seed, ladder.rung, before.rung, changes,
                         ladder.status.notices);
        }
    }
}

static uint32_t lessons_of(enum option_stereo_method chosen, enum ladder_cause untouched, const char *minutes)
{
    struct ladder ladder;
    ladder_init(&ladder, chosen, untouched, false, 0);
    for (size_t second = 0; minutes[second / 60]; second++) {
        struct ladder_frame frame = frame_for(minutes[second / 60], chosen, WHOLE_SECONDS(1 + (int64_t)second));
        ladder_step(&ladder, &frame);
    }
    return ladder_lessons(&ladder) & (SEEN_LONG_RIGHT | SEEN_UNTOUCHED_PLAY);
}

/* Here a letter is a minute. */
static void only_play_counts_for_the_next_start(void **state)
{
    (void)state;
    assert_int_equal(lessons_of(STEREO_METHOD_AUTO, LADDER_BEST, "m33333m333333"), SEEN_LONG_RIGHT);
    assert_int_equal(lessons_of(STEREO_METHOD_GEOMETRY, LADDER_BEST, "33333333333"), SEEN_LONG_RIGHT);
    assert_int_equal(lessons_of(STEREO_METHOD_AUTO, LADDER_BEST, "333333333mmmhhh"), 0);
    assert_int_equal(lessons_of(STEREO_METHOD_GEOMETRY, LADDER_BEST, "w33333333333"), 0);
    assert_int_equal(lessons_of(STEREO_METHOD_AUTO, LADDER_BEST, "f33333333333"), 0);
    assert_int_equal(lessons_of(STEREO_METHOD_AUTO, LADDER_FAULT, "3"), 0);
    assert_int_equal(lessons_of(STEREO_METHOD_AUTO, LADDER_FAULT, "m33333333333"), SEEN_UNTOUCHED_PLAY);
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
                                       cmocka_unit_test(no_game_makes_it_flap),
                                       cmocka_unit_test(only_play_counts_for_the_next_start),
                                       cmocka_unit_test(the_player_may_choose_what_the_device_allows),
                                       cmocka_unit_test(every_status_is_one_whole_sentence)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
