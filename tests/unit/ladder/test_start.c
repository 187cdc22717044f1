/* What a game is offered, and which device it gets. */
#include "base/util.h"
#include "ladder/start.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define AUTO STEREO_METHOD_AUTO, GPU_FEATURES_AUTO
#define GEOMETRY_GIVEN_UP .history = {.cause = LADDER_WRONG_PICTURE, .geometry = {INT32_MAX}}

static const struct {
    const char *name;
    struct start_request request;
    enum offer_level level;
    enum ladder_cause untouched;
} cases[] = {
    {"a native game may need mesh shaders", {AUTO, ENGINE_NATIVE}, LEVEL_ESSENTIAL},
    {"DXVK would turn them on for nothing", {AUTO, ENGINE_OLD_API}, LEVEL_CARRIED},
    {"so would vkd3d-proton", {AUTO, ENGINE_DIRECT3D_12}, LEVEL_CARRIED},
    {"a Direct3D 11 game that probes for 12", {AUTO, ENGINE_OLD_API, {.hiding = {INT32_MAX}}}, LEVEL_CARRIED},
    {"enabled and idle", {AUTO, ENGINE_NATIVE, {SEEN_FEATURES_IDLE}}, LEVEL_CARRIED},
    {"used after all", {AUTO, ENGINE_NATIVE, {SEEN_FEATURES_IDLE | SEEN_FEATURES_USED}}, LEVEL_ALL, LADDER_FEATURES},
    {"generated commands", {AUTO, ENGINE_DIRECT3D_12, {SEEN_FEATURES_USED}}, LEVEL_ALL, LADDER_FEATURES},
    {"a wrong picture", {AUTO, ENGINE_OLD_API, GEOMETRY_GIVEN_UP}, LEVEL_ALL, LADDER_WRONG_PICTURE},
    {"the camera may be found in the next level", {AUTO, ENGINE_OLD_API, {SEEN_NO_CAMERA}}, LEVEL_CARRIED},
    {"no headset", {AUTO, ENGINE_OLD_API, .lacks_headset = true}, LEVEL_ALL, LADDER_NO_HEADSET},
    {"geometry waits for one", {STEREO_METHOD_GEOMETRY, GPU_FEATURES_AUTO, .lacks_headset = true}, LEVEL_CARRIED},
    {"depth by choice", {STEREO_METHOD_DEPTH, GPU_FEATURES_AUTO, ENGINE_OLD_API}, LEVEL_ALL, LADDER_CHOSEN},
    {"geometry by choice", {STEREO_METHOD_GEOMETRY, GPU_FEATURES_AUTO, GEOMETRY_GIVEN_UP}, LEVEL_CARRIED},
    {"all features by choice", {STEREO_METHOD_AUTO, GPU_FEATURES_ALL, ENGINE_OLD_API}, LEVEL_ALL},
    {"none by choice",
     {STEREO_METHOD_AUTO, GPU_FEATURES_STEREO, ENGINE_DIRECT3D_12, {SEEN_FEATURES_USED, .hiding = {INT32_MAX}}},
     LEVEL_CARRIED},
};

static void each_game_gets_the_best_that_it_allows(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct start_plan plan = start_plan(&cases[i].request);
        if (plan.level != cases[i].level || plan.untouched != cases[i].untouched)
            fail_msg("%zu, %s: level %d, cause %d", i, cases[i].name, plan.level, plan.untouched);
    }
}

/* A game's life. A letter of a script is a run, and says what would happen with geometry:
 *   . nothing      R it is right for long      w a wrong picture     W the same, after long play
 *   f a fault      o memory is short           l a draw is left out, which is a fault too
 *   L the same, after long play                c the game crashes before its first frame
 *   h there is no headset                      s the player quits at once
 * and its result is what each start gives: Geometry, Depth, or no game at all (-). */
enum appetite {
    WANTS_NOTHING,
    ENABLES, /* the features that it is offered */
    USES,
    INSISTS, /* and never uses them */
    NEEDS,
};

static const struct life {
    const char *name, *script, *starts;
    enum engine_kind engine;
    enum appetite appetite;
} lives[] = {
    {"one wrong picture", "w......", "GDDDGGG"},
    {"a wrong picture twice", "wwwwwwwwwwww", "GDDDGDDDDDDD"},
    {"short runs are no pause", "wssss....", "GDDDDDDDG"},
    {"an alarm after long play", "RwRRwRRw.", "GGGGGGGGG"},
    {"a wrong level", "WWWWWWWWWWWWWW", "GGDDDGDDDGDDDD"},
    {"long play makes up for it", "w...RRw....", "GDDDGGGDDDG"},
    {"one fault", "f...", "GGGG"},
    {"a lasting fault", "ffffffffffffff", "GGDDDGDDDGDDDD"},
    {"another program held the memory", "Ro.....", "GGDDDGG"},
    {"a draw is left out", "llllllllll", "GDDDGDDDDD"},
    {"late in the game", "LLLLLLLLLL", "GDDDGDDDDD"},
    {"features by the way", "....", "DGGG", ENGINE_NATIVE, ENABLES},
    {"mesh shaders", "......", "DDDDDD", ENGINE_NATIVE, NEEDS},
    {"a native game insists", "...........", "D-DDD-DDDDD", ENGINE_NATIVE, INSISTS},
    {"a Direct3D 12 game does", "..........", "-DDD-DDDDD", ENGINE_DIRECT3D_12, NEEDS},
    {"a crash of its own", "c......", "-DDDGGG", ENGINE_DIRECT3D_12, USES},
    {"several", "ccc.....", "---DDDGG", ENGINE_DIRECT3D_12, USES},
    {"one after it has started", ".cc..", "G--GG", ENGINE_DIRECT3D_12, USES},
    {"the headset is off", "h.h..", "DGDGG", ENGINE_DIRECT3D_12, USES},
    {"features in a pause", "w.....", "GDDDGG", ENGINE_DIRECT3D_12, USES},
};

/* A run saves each thing as it sees it. */
static void see(struct history *history, uint32_t *seen, uint32_t more)
{
    history_learn(history, *seen, *seen | more);
    *seen |= more;
}

static void play_geometry(struct history *history, uint32_t *seen, char letter)
{
    see(history, seen, strchr("RWL", letter) ? SEEN_LONG_RIGHT : 0);
    see(history, seen, strchr("flL", letter) ? SEEN_FAULT : 0);
    see(history, seen, strchr("lL", letter) ? SEEN_MISSING_DRAWS : 0);
    see(history, seen, strchr("wW", letter) ? SEEN_WRONG_PICTURE : 0);
    see(history, seen, letter == 'o' ? SEEN_NO_MEMORY : 0);
}

static char start(const struct life *life, struct history *history, char letter)
{
    uint32_t seen = 0;
    see(history, &seen, history->seen & SEEN_TRIAL ? SEEN_FAILED_TRIAL : 0);
    const struct start_plan plan = start_plan(&(struct start_request){AUTO, life->engine, *history, letter == 'h'});
    see(history, &seen, plan.trial_passed ? SEEN_TRIAL : 0);
    const bool has_features = life->appetite != WANTS_NOTHING && plan.level != LEVEL_CARRIED;
    if (letter == 'c' || (life->appetite >= INSISTS && !has_features))
        return '-';
    see(history, &seen, plan.trial_passed);
    if (!plan.untouched && !has_features) {
        play_geometry(history, &seen, letter);
        return 'G';
    }
    const bool uses = life->appetite == USES || life->appetite == NEEDS;
    see(history, &seen, has_features && uses && !plan.offers_extra ? SEEN_FEATURES_USED : 0);
    see(history, &seen, has_features && !uses && !plan.untouched ? SEEN_FEATURES_IDLE : 0);
    see(history, &seen, letter == 's' ? 0 : SEEN_UNTOUCHED_PLAY);
    return 'D';
}

static void one_bad_run_is_not_for_good_and_the_starts_settle(void **state)
{
    (void)state;
    for (const struct life *life = lives; life < lives + COUNT_OF(lives); life++) {
        struct history history = {0};
        char starts[20] = "";
        for (size_t i = 0; life->script[i]; i++)
            starts[i] = start(life, &history, life->script[i]);
        if (strcmp(starts, life->starts) != 0)
            fail_msg("%s: %s", life->name, starts);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_game_gets_the_best_that_it_allows),
                                       cmocka_unit_test(one_bad_run_is_not_for_good_and_the_starts_settle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
