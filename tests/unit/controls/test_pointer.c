/* The ray as a mouse, and how it shares the hand with the gamepad and the cursor with a real mouse. */
#include "player.h"

#define TRIGGER (BUTTON_TRIGGER + RIGHT)
#define CLICK(button) (SWITCH_MOUSE + MOUSE_##button)

static void enter_menu(void)
{
    moment.game.display_mode = DISPLAY_SCREEN;
    pass_ms(STEP_MS);
}

static void assert_mouse(float across, float down)
{
    assert_true(controls.input.pointing);
    assert_float_equal(controls.input.pointer[0], across, 1e-4);
    assert_float_equal(controls.input.pointer[1], down, 1e-4);
}

static void the_mouse_is_where_the_ray_meets_the_screen(void **state)
{
    (void)state;
    enter_menu();
    /* The screen is 2.4 by 1.8 m, and 2.5 m away. */
    moment.hands.hand[RIGHT].aim = pose_from_angles((float[]){0.1F, -0.45F, -2}, RADIANS(-45), 0);
    pass_ms(STEP_MS);
    assert_mouse(0.75F, 0.75F);
    moment.hands.hand[RIGHT].aim = pose_from_angles((float[]){0, 0, -3}, RADIANS(180), 0);
    pass_ms(STEP_MS);
    assert_false(controls.input.pointing);
}

static void where_it_works(void **state)
{
    static const struct {
        const char *pointer;
        enum display_mode display_mode;
        bool pad_opened, mouse_captured, points;
    } rows[] = {
        {"auto", DISPLAY_SCREEN, true, false, true},   {"auto", DISPLAY_SCREEN, false, true, true},
        {"auto", DISPLAY_STEREO, false, false, true},  {"auto", DISPLAY_CINEMA, false, false, true},
        {"auto", DISPLAY_STEREO, true, false, false},  {"auto", DISPLAY_STEREO, false, true, false},
        {"always", DISPLAY_STEREO, true, false, true}, {"off", DISPLAY_SCREEN, false, false, false},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        player_start(state);
        set_option("pointer", rows[i].pointer);
        moment.game.display_mode = rows[i].display_mode;
        moment.devices = (struct game_devices){rows[i].pad_opened, true, rows[i].mouse_captured};
        pass_ms(STEP_MS);
        point_at(&controls.stage.quad, 0.2F, 0.9F);
        hold(TRIGGER, STEP_MS);
        assert_int_equal(controls.input.pointing, rows[i].points);
        assert_int_equal(is_down(CLICK(LEFT)), rows[i].points);
        assert_int_equal(controls.input.axes[PAD_RIGHT_TRIGGER], rows[i].points ? 0 : PAD_AXIS_MAX);
    }
}

static void a_shaky_click_stays_put_and_a_drag_goes_past_the_edge(void **state)
{
    (void)state;
    enter_menu();
    point_at(&controls.stage.quad, 0.5F, 0.5F);
    hold(TRIGGER, STEP_MS);
    point_at(&controls.stage.quad, 0.505F, 0.495F);
    assert_mouse(0.5F, 0.5F);
    point_at(&controls.stage.quad, 1.2F, 0.25F);
    assert_mouse(1, 0.25F);
    assert_true(is_down(CLICK(LEFT)));
    tap(TRIGGER, 0);
    pass_ms(STEP_MS);
    assert_false(controls.input.pointing || is_down(CLICK(LEFT)));
}

static void grip_and_stick_are_the_other_buttons_and_the_wheel(void **state)
{
    (void)state;
    enter_menu();
    point_at(&controls.stage.quad, 0.5F, 0.5F);
    tap(BUTTON_GRIP + RIGHT, 50);
    tap(BUTTON_STICK + RIGHT, 50);
    assert_int_equal(tally.presses[CLICK(RIGHT)], 1);
    assert_int_equal(tally.presses[CLICK(MIDDLE)], 1);
    assert_int_equal(tally.presses[SWITCH_PAD + PAD_RIGHT_STICK], 0);
    moment.hands.hand[RIGHT].stick[1] = -1;
    pass_ms(STEP_MS);
    assert_int_equal((int32_t)controls.input.wheel, -1);
    pass_ms(950);
    assert_int_equal((int32_t)controls.input.wheel, -10);
    assert_int_equal(controls.input.axes[PAD_RIGHT_Y], 0);
}

static void it_gives_way_to_the_pad_and_to_a_real_mouse(void **state)
{
    for (int real_mouse = 0; real_mouse < 2; real_mouse++) {
        player_start(state);
        enter_menu();
        point_at(&controls.stage.quad, 0.5F, 0.5F);
        moment.devices.real_mouse_moved = real_mouse;
        tap(BUTTON_DOWN, real_mouse ? 0 : 50);
        moment.devices.real_mouse_moved = false;
        point_at(&controls.stage.quad, 0.2F, 0.2F);
        pass_ms(2000);
        point_at(&controls.stage.quad, 0.21F, 0.2F);
        assert_false(controls.input.pointing);
        point_at(&controls.stage.quad, 0.4F, 0.2F);
        assert_mouse(0.4F, 0.2F);
    }
}

static void a_click_that_starts_the_game_does_not_fire(void **state)
{
    (void)state;
    enter_menu();
    point_at(&controls.stage.quad, 0.5F, 0.5F);
    hold(TRIGGER, 50);
    moment.game.display_mode = DISPLAY_STEREO;
    pass_ms(50);
    assert_false(is_down(CLICK(LEFT)));
    assert_int_equal(controls.input.axes[PAD_RIGHT_TRIGGER], 0);
    tap(TRIGGER, 0);
    hold(TRIGGER, STEP_MS);
    assert_int_equal(controls.input.axes[PAD_RIGHT_TRIGGER], PAD_AXIS_MAX);
}

static void controllers_on_the_desk_show_nothing(void **state)
{
    (void)state;
    moment.hands.hand[RIGHT].aim = POSE_IDENTITY;
    controls = (struct controls){0};
    enter_menu();
    pass_ms(3000);
    assert_false(controls.pointer.shown || controls.shows_models);
    hold(TRIGGER, STEP_MS);
    assert_true(is_down(CLICK(LEFT)) && controls.shows_models);
    moment.game.display_mode = DISPLAY_STEREO;
    pass_ms(STEP_MS);
    assert_false(controls.shows_models);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYER_TEST(the_mouse_is_where_the_ray_meets_the_screen),
        PLAYER_TEST(where_it_works),
        PLAYER_TEST(a_shaky_click_stays_put_and_a_drag_goes_past_the_edge),
        PLAYER_TEST(grip_and_stick_are_the_other_buttons_and_the_wheel),
        PLAYER_TEST(it_gives_way_to_the_pad_and_to_a_real_mouse),
        PLAYER_TEST(a_click_that_starts_the_game_does_not_fire),
        PLAYER_TEST(controllers_on_the_desk_show_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
