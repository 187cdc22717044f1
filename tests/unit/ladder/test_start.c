/* What a game is offered, and which device it gets. */
#include "base/util.h"
#include "ladder/start.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define AUTO STEREO_METHOD_AUTO, GPU_FEATURES_AUTO
#define FIRST_PASSED (SEEN_FIRST_TRIAL | SEEN_FIRST_TRIAL_PASSED)
#define IDLE (FIRST_PASSED | SEEN_FEATURES_ENABLED | SEEN_FEATURES_IDLE)

static const struct {
    const char *name;
    struct start_request request;
    enum offer_level level;
    enum ladder_cause untouched;
} cases[] = {
    {"a native game may need mesh shaders", {AUTO, ENGINE_NATIVE}, LEVEL_ESSENTIAL},
    {"DXVK would turn them on for nothing", {AUTO, ENGINE_OLD_API}, LEVEL_CARRIED},
    {"so would vkd3d-proton", {AUTO, ENGINE_DIRECT3D_12}, LEVEL_CARRIED},
    {"it started without them", {AUTO, ENGINE_DIRECT3D_12, FIRST_PASSED}, LEVEL_CARRIED},
    {"it did not", {AUTO, ENGINE_DIRECT3D_12, SEEN_FIRST_TRIAL}, LEVEL_ALL},
    {"that was not why", {AUTO, ENGINE_DIRECT3D_12, SEEN_FIRST_TRIAL | SEEN_FEATURES_IDLE}, LEVEL_CARRIED},
    {"a Direct3D 11 game that probes for 12", {AUTO, ENGINE_OLD_API, SEEN_FIRST_TRIAL}, LEVEL_CARRIED},
    {"enabled and idle", {AUTO, ENGINE_NATIVE, IDLE}, LEVEL_CARRIED},
    {"but insisted on", {AUTO, ENGINE_NATIVE, IDLE | SEEN_SECOND_TRIAL}, LEVEL_ALL},
    {"or not", {AUTO, ENGINE_NATIVE, IDLE | SEEN_SECOND_TRIAL | SEEN_SECOND_TRIAL_PASSED}, LEVEL_CARRIED},
    {"used after all", {AUTO, ENGINE_NATIVE, IDLE | SEEN_FEATURES_USED}, LEVEL_ALL, LADDER_FEATURES},
    {"generated commands", {AUTO, ENGINE_DIRECT3D_12, SEEN_FEATURES_USED}, LEVEL_ALL, LADDER_FEATURES},
    {"a wrong picture", {AUTO, ENGINE_OLD_API, SEEN_WRONG_PICTURE}, LEVEL_ALL, LADDER_WRONG_PICTURE},
    {"no memory", {AUTO, ENGINE_NATIVE, SEEN_NO_MEMORY}, LEVEL_ALL, LADDER_NO_MEMORY},
    {"the cache may mend a fault", {AUTO, ENGINE_OLD_API, SEEN_FAULT}, LEVEL_CARRIED},
    {"it did not", {AUTO, ENGINE_OLD_API, SEEN_FAULT | SEEN_LASTING_FAULT}, LEVEL_ALL, LADDER_FAULT},
    {"the camera may be found in the next level", {AUTO, ENGINE_OLD_API, SEEN_NO_CAMERA}, LEVEL_CARRIED},
    {"no headset", {AUTO, ENGINE_OLD_API, .lacks_headset = true}, LEVEL_ALL, LADDER_NO_HEADSET},
    {"geometry waits for one", {STEREO_METHOD_GEOMETRY, GPU_FEATURES_AUTO, .lacks_headset = true}, LEVEL_CARRIED},
    {"depth by choice", {STEREO_METHOD_DEPTH, GPU_FEATURES_AUTO, ENGINE_OLD_API}, LEVEL_ALL, LADDER_CHOSEN},
    {"geometry by choice", {STEREO_METHOD_GEOMETRY, GPU_FEATURES_AUTO, ENGINE_NATIVE, UINT32_MAX}, LEVEL_CARRIED},
    {"all features by choice", {STEREO_METHOD_AUTO, GPU_FEATURES_ALL, ENGINE_OLD_API}, LEVEL_ALL},
    {"none by choice",
     {STEREO_METHOD_AUTO, GPU_FEATURES_STEREO, ENGINE_DIRECT3D_12, SEEN_FEATURES_USED | SEEN_FIRST_TRIAL},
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

/* The worst case: a game that insists on features, and never uses them. */
static void the_starts_settle(void **state)
{
    (void)state;
    for (enum engine_kind engine = ENGINE_NATIVE; engine <= ENGINE_DIRECT3D_12; engine += 2) {
        struct start_request request = {AUTO, engine};
        int failed = 0;
        for (int start = 0; start < 10; start++) {
            struct start_plan plan = start_plan(&request);
            bool runs = plan.level != LEVEL_CARRIED;
            request.seen |= plan.trial | (runs ? plan.trial_passed | SEEN_FEATURES_IDLE : 0);
            failed += !runs;
            assert_true(runs || start < 3);
        }
        assert_int_equal(failed, engine == ENGINE_NATIVE ? 1 : 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_game_gets_the_best_that_it_allows),
                                       cmocka_unit_test(the_starts_settle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
