#include "gpu/one_view.h"

#include "base/util.h"
#include "gpu/synthesis_parameters.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static struct ipc_frame frame_of(uint64_t number, float step_m)
{
    struct ipc_frame frame = {.poses.origin.orientation[3] = 1,
                              .number = number,
                              .mode = IPC_MODE_STEREO,
                              .method = IPC_METHOD_DEPTH,
                              .view_count = 1,
                              .has_depth = 1,
                              .has_motion = 1,
                              .game_tangents = {-1, 1, 0.5F, -0.5F}};
    mat4 motion;
    glm_translate_make(motion, (vec3){0, 0, step_m});
    memcpy(frame.camera_motion, motion, sizeof motion);
    return frame;
}

static void what_cannot_be_warped_goes_to_the_screen(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        enum ipc_method method;
        enum ipc_mode mode, settled;
        bool lacks_depth, lacks_view, guesses, cannot_warp;
    } cases[] = {
        {"all is there", IPC_METHOD_DEPTH, IPC_MODE_STEREO, IPC_MODE_STEREO},
        {"no depth", IPC_METHOD_DEPTH, IPC_MODE_STEREO, IPC_MODE_SCREEN, .lacks_depth = true},
        {"no depth in the cinema", IPC_METHOD_DEPTH, IPC_MODE_CINEMA, IPC_MODE_SCREEN, .lacks_depth = true},
        {"no field of view", IPC_METHOD_DEPTH, IPC_MODE_STEREO, IPC_MODE_SCREEN, .lacks_view = true},
        {"a guess needs none", IPC_METHOD_DEPTH, IPC_MODE_CINEMA, IPC_MODE_CINEMA, .lacks_view = true, .guesses = true},
        {"no shaders", IPC_METHOD_DEPTH, IPC_MODE_STEREO, IPC_MODE_SCREEN, .cannot_warp = true},
        {"drawn eyes need neither", IPC_METHOD_GEOMETRY, IPC_MODE_STEREO, IPC_MODE_STEREO, .lacks_depth = true,
         .cannot_warp = true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ipc_frame frame = frame_of(1, 0);
        frame.method = cases[i].method;
        frame.mode = cases[i].mode;
        frame.has_depth = !cases[i].lacks_depth;
        frame.guesses_projection = cases[i].guesses;
        if (cases[i].lacks_view)
            memset(frame.game_tangents, 0, sizeof frame.game_tangents);
        one_view_settle(&frame, options(), !cases[i].cannot_warp);
        if (frame.mode != cases[i].settled)
            fail_msg("%s", cases[i].name);
    }
}

static void earlier_frames_are_forgotten_where_the_camera_is_lost(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint64_t number;
        float step_m;
        bool has_motion, remembers;
    } cases[] = {
        {"the next frame", 11, 0.1F, true, true}, {"after a hitch", 13, 0.1F, true, true},
        {"after a menu", 30, 0.1F, true, false},  {"a teleport", 11, 3, true, false},
        {"unknown motion", 11, 0, false, false},  {"an earlier frame", 9, 0.1F, true, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct synthesis_parameters parameters = {0};
        struct ipc_frame remembered = frame_of(10, 0.1F);
        struct ipc_frame current = frame_of(cases[i].number, cases[i].step_m);
        current.has_motion = cases[i].has_motion;
        parameters_remember(&parameters, &remembered, &current);
        if (parameters.remembers != cases[i].remembers)
            fail_msg("%s", cases[i].name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_cannot_be_warped_goes_to_the_screen),
        cmocka_unit_test(earlier_frames_are_forgotten_where_the_camera_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
