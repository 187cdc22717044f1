#include "compositor/views.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#define BOTH_VALID (XR_VIEW_STATE_ORIENTATION_VALID_BIT | XR_VIEW_STATE_POSITION_VALID_BIT)

static void locate(XrView located[2], float yaw, float cant)
{
    for (int eye = 0; eye < 2; eye++) {
        float half = (yaw + (eye ? -cant : cant)) / 2;
        located[eye] = (XrView){.pose = {{0, sinf(half), 0, cosf(half)}, {eye ? 1.03F : 0.97F, 2, 3}},
                                .fov = {eye ? -0.7F : -0.9F, eye ? 0.9F : 0.7F, 0.8F, -0.85F}};
    }
}

static void quaternions_become_unit(void **state)
{
    (void)state;
    struct view views[2] = {0};
    XrView located[2];
    locate(located, 0, 0);
    located[0].pose.orientation.w = 1.1F;
    assert_true(views_update(views, located, BOTH_VALID));
    assert_float_equal(views[0].pose.orientation[3], 1, 1e-6);
}

static void nonsense_leaves_the_last_views(void **state)
{
    (void)state;
    for (int fault = 0; fault < 5; fault++) {
        struct view views[2] = {{.fov = {7}}};
        XrView located[2];
        locate(located, 0, 0);
        if (fault == 1)
            located[1].pose.position.z = NAN;
        if (fault == 2)
            located[1].pose.orientation.w = 0;
        if (fault == 3)
            located[1].fov = (XrFovf){0};
        if (fault == 4)
            located[1].fov.angleUp = 2;
        assert_false(views_update(views, located, fault ? BOTH_VALID : XR_VIEW_STATE_POSITION_VALID_BIT));
        assert_true(views[0].fov[0] == 7);
    }
}

static void head_turns_in_place_without_a_position(void **state)
{
    (void)state;
    struct view views[2] = {0};
    XrView located[2];
    locate(located, 0, 0);
    assert_true(views_update(views, located, BOTH_VALID));
    locate(located, (float)M_PI_2, 0);
    located[0].pose.position.x = NAN;
    for (int i = 0; i < 1000; i++)
        assert_true(views_update(views, located, XR_VIEW_STATE_ORIENTATION_VALID_BIT));
    assert_float_equal(views[0].pose.position[0], 1, 1e-4);
    assert_float_equal(views[0].pose.position[2], 3.03, 1e-4);
    assert_float_equal(views[1].pose.position[2], 2.97, 1e-4);
}

static void merged_view_takes_in_canted_eyes(void **state)
{
    (void)state;
    struct view views[2] = {0};
    XrView located[2];
    locate(located, 1, 0.1F);
    assert_true(views_update(views, located, BOTH_VALID));
    views_merge(views);
    assert_memory_equal(&views[0], &views[1], sizeof views[0]);
    assert_float_equal(views[0].pose.position[0], 1, 1e-6);
    assert_float_equal(views[0].pose.orientation[1], sinf(0.5F), 1e-6);
    assert_float_equal(views[0].fov[0], -1, 1e-5);
    assert_float_equal(views[0].fov[1], 1, 1e-5);
    assert_true(views[0].fov[2] > 0.8F && views[0].fov[3] < -0.85F);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quaternions_become_unit),
        cmocka_unit_test(nonsense_leaves_the_last_views),
        cmocka_unit_test(head_turns_in_place_without_a_position),
        cmocka_unit_test(merged_view_takes_in_canted_eyes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
