#include "gpu/synthesis_parameters.h"

#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static struct ipc_frame frame_of(uint64_t number, float step_m, float turn_degrees)
{
    struct ipc_frame frame = {.number = number, .mode = IPC_MODE_STEREO, .view_count = 2, .has_motion = 1};
    mat4 motion;
    glm_rotate_make(motion, glm_rad(turn_degrees), GLM_YUP);
    motion[3][2] = step_m;
    memcpy(frame.camera_motion, motion, sizeof motion);
    return frame;
}

static void jumps_are_told_from_fast_motion(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        float steps_m[2], turns_degrees[2];
        bool continues;
    } cases[] = {
        {"standing", {0, 0}, {0, 0}, true},
        {"starting to run", {0, 0.3F}, {0, 0}, true},
        {"flying", {6, 7}, {2, 3}, true},
        {"crashing", {3, 0}, {5, 0}, true},
        {"a flick of the mouse", {0}, {6, 22}, true},
        {"a short teleport", {0.05F, 2}, {0, 0}, false},
        {"a long teleport", {6, 15}, {0, 0}, false},
        {"a snap turn", {0, 0}, {0, 15}, false},
        {"a cut", {0, 0}, {20, 40}, false},
        {"nonsense", {0, NAN}, {0, 0}, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct ipc_frame previous = frame_of(1, cases[i].steps_m[0], cases[i].turns_degrees[0]);
        struct ipc_frame current = frame_of(2, cases[i].steps_m[1], cases[i].turns_degrees[1]);
        if (frames_continue(&previous, &current) != cases[i].continues)
            fail_msg("%s", cases[i].name);
    }
}

static void menus_and_skipped_frames_are_not_bridged(void **state)
{
    (void)state;
    struct ipc_frame frames[] = {frame_of(1, 0, 0), frame_of(2, 0, 0), frame_of(3, 0, 0)};
    assert_false(frames_continue(&frames[0], &frames[2]));
    frames[1].mode = IPC_MODE_SCREEN;
    assert_false(frames_continue(&frames[0], &frames[1]) || frames_continue(&frames[1], &frames[2]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jumps_are_told_from_fast_motion),
        cmocka_unit_test(menus_and_skipped_frames_are_not_bridged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
