/* Layouts, actions, the View button, and losing the focus or a controller. */
#include "player.h"

#include <string.h>

#define PAD(button) (SWITCH_PAD + PAD_##button)
#define KEY(letter) (USAGE_A + (letter) - 'a')

static int count_down(void)
{
    int count = 0;
    for (unsigned i = 0; i < SWITCH_COUNT; i++)
        count += is_down(i);
    return count;
}

static void each_button_presses_its_own(void **state)
{
    static const struct {
        enum button button;
        unsigned in_pad, in_vr;
    } rows[] = {
        {BUTTON_A, PAD(A), PAD(A)},
        {BUTTON_B, PAD(B), PAD(X)},
        {BUTTON_X, PAD(X), PAD(B)},
        {BUTTON_Y, PAD(Y), PAD(Y)},
        {BUTTON_BUMPER + LEFT, PAD(LEFT_BUMPER), PAD(LEFT_BUMPER)},
        {BUTTON_BUMPER + RIGHT, PAD(RIGHT_BUMPER), PAD(RIGHT_BUMPER)},
        {BUTTON_STICK + LEFT, PAD(LEFT_STICK), PAD(LEFT_STICK)},
        {BUTTON_STICK + RIGHT, PAD(RIGHT_STICK), PAD(RIGHT_STICK)},
        {BUTTON_UP, PAD(UP), PAD(UP)},
        {BUTTON_DOWN, PAD(DOWN), PAD(DOWN)},
        {BUTTON_LEFT, PAD(LEFT), PAD(LEFT)},
        {BUTTON_RIGHT, PAD(RIGHT), PAD(RIGHT)},
        {BUTTON_MENU, PAD(START), PAD(START)},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        player_start(state);
        set_option("controls", i % 2 ? "vr" : "pad");
        pass_ms(STEP_MS);
        hold(rows[i / 2].button, STEP_MS);
        assert_true(is_down(i % 2 ? rows[i / 2].in_vr : rows[i / 2].in_pad));
        assert_int_equal(count_down(), 1);
        tap(rows[i / 2].button, 0);
        assert_int_equal(count_down(), 0);
        assert_string_equal(tally.complaints, "");
    }
}

static void sticks_and_triggers_keep_their_travel(void **state)
{
    (void)state;
    moment.hands.travel[BUTTON_TRIGGER + LEFT] = 0.25F;
    moment.hands.travel[BUTTON_TRIGGER + RIGHT] = 1;
    memcpy(moment.hands.hand[LEFT].stick, (float[]){-1, 1}, sizeof(float[2]));
    memcpy(moment.hands.hand[RIGHT].stick, (float[]){0.5F, -0.25F}, sizeof(float[2]));
    pass_ms(STEP_MS);
    const int16_t wanted[] = {-32767, -32767, 16384, 8192, 8192, 32767};
    assert_memory_equal(controls.input.axes, wanted, sizeof wanted);
}

static void actions_reach_keys_and_mouse(void **state)
{
    (void)state;
    set_option("controls", "vr");
    set_option("action_reload", "Key-R");
    set_option("action_use", "key_e + mouse_right,");
    set_option("action_fire", "mouse_left");
    set_option("action_next_weapon", "wheel_down");
    set_option("button_left_grip", "key_shift, jump");
    set_option("stick_left", "wasd");
    set_option("stick_right", "mouse");
    pass_ms(STEP_MS);
    hold(BUTTON_B, STEP_MS);
    assert_true(is_down(KEY('r')) && is_down(KEY('e')) && is_down(SWITCH_MOUSE + MOUSE_RIGHT));
    hold(BUTTON_GRIP + LEFT, STEP_MS);
    assert_true(is_down(USAGE_SHIFT) && is_down(PAD(A)));
    hold(BUTTON_Y, 100);
    assert_int_equal((int32_t)controls.input.wheel, -1);

    /* A trigger that hovers about the threshold fires once. */
    for (int i = 0; i < 10; i++) {
        moment.hands.travel[BUTTON_TRIGGER + RIGHT] = i % 2 ? 0.5F : 0.6F;
        pass_ms(STEP_MS);
    }
    assert_int_equal(tally.presses[SWITCH_MOUSE + MOUSE_LEFT], 1);

    memcpy(moment.hands.hand[LEFT].stick, (float[]){-0.7F, 0.7F}, sizeof(float[2]));
    moment.hands.hand[RIGHT].stick[1] = 1;
    pass_ms(500);
    assert_true(is_down(KEY('w')) && is_down(KEY('a')) && !is_down(KEY('s')) && !is_down(KEY('d')));
    assert_in_range(-(int32_t)controls.input.motion_px[1], 599, 600);
    assert_memory_equal(controls.input.axes, (int16_t[PAD_AXIS_COUNT]){0}, sizeof controls.input.axes);
    assert_string_equal(tally.complaints, "");
}

static void a_mistyped_binding_is_named_once_and_the_rest_applies(void **state)
{
    (void)state;
    set_option("controls", "vr");
    set_option("button_a", "jmup, reload");
    set_option("action_reload", "key_spcae key_r");
    pass_ms(STEP_MS);
    hold(BUTTON_A, 100);
    assert_true(is_down(KEY('r')));
    assert_int_equal(count_down(), 1);
    assert_string_equal(
        tally.complaints,
        "action_reload: `key_spcae` is not a pad button, key or mouse button; did you mean `key_space`?\n"
        "button_a: `jmup` is not an action, pad button, key or mouse button; did you mean `jump`?\n");
}

static void left_handed_swaps_the_hands_in_vr_only(void **state)
{
    for (int vr = 0; vr < 2; vr++) {
        player_start(state);
        set_option("controls", vr ? "vr" : "pad");
        set_option("left_handed", "true");
        pass_ms(STEP_MS);
        moment.hands.hand[RIGHT].stick[0] = 1;
        hold(BUTTON_TRIGGER + LEFT, STEP_MS);
        assert_int_equal(controls.input.axes[vr ? PAD_RIGHT_TRIGGER : PAD_LEFT_TRIGGER], PAD_AXIS_MAX);
        assert_int_equal(controls.input.axes[vr ? PAD_LEFT_X : PAD_RIGHT_X], PAD_AXIS_MAX);
    }
}

static void menus_keep_the_pad_layout(void **state)
{
    (void)state;
    set_option("controls", "vr");
    pass_ms(STEP_MS);
    hold(BUTTON_B, STEP_MS);
    moment.game.display_mode = DISPLAY_SCREEN;
    pass_ms(STEP_MS);
    assert_int_equal(count_down(), 0);
    tap(BUTTON_B, 0);
    hold(BUTTON_B, STEP_MS);
    assert_true(is_down(PAD(B)));
}

static void view_button_holds(void **state)
{
    static const struct {
        int held_ms;
        bool panel_before;
        int backs;
        bool panel_after;
        int buzzes;
        float yaw_degrees, x, y;
    } rows[] = {
        {10, false, 1, false, 0, 0, 0, 0},          {490, false, 1, false, 0, 0, 0, 0},
        {500, false, 0, true, 0, 0, 0, 0},          {990, false, 0, true, 0, 0, 0, 0},
        {1010, false, 0, false, 1, 40, 0.3F, 0},    {2990, false, 0, false, 1, 40, 0.3F, 0},
        {3010, false, 0, false, 2, 40, 0.3F, 0.2F}, {9000, false, 0, false, 2, 40, 0.3F, 0.2F},
        {10, true, 0, false, 0, 0, 0, 0},           {700, true, 0, false, 0, 0, 0, 0},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        __auto_type row = &rows[i / 2];
        player_start(state);
        set_option("controls", i % 2 ? "vr" : "pad");
        if (row->panel_before)
            tap(BUTTON_VIEW, 600);
        turn_head(40, 0.3F, 0.2F, 0);
        hold(BUTTON_VIEW, row->held_ms);
        assert_int_equal(tally.presses[PAD(BACK)], 0);
        assert_false(controls.panel.open);
        tap(BUTTON_VIEW, 0);
        pass_ms(500);
        assert_int_equal(tally.presses[PAD(BACK)], row->backs);
        assert_int_equal(count_down(), 0);
        assert_int_equal(controls.panel.open, row->panel_after);
        assert_int_equal(tally.buzzes, row->buzzes);
        assert_float_equal(pose_yaw(&controls.stage.origin), RADIANS(row->yaw_degrees), 1e-4);
        assert_position(&controls.stage.origin, row->x, row->y, 0);
    }
}

static void view_is_a_shift_where_menu_and_dpad_are_missing(void **state)
{
    (void)state;
    moment.hands.layout = LAYOUT_TOUCH;
    hold(BUTTON_VIEW, 100);
    moment.hands.hand[LEFT].stick[1] = 1;
    pass_ms(STEP_MS);
    assert_true(is_down(PAD(UP)));
    assert_int_equal(controls.input.axes[PAD_LEFT_Y], 0);
    moment.hands.hand[LEFT].stick[1] = 0;
    hold(BUTTON_A, 4000);
    tap(BUTTON_VIEW, 0);
    tap(BUTTON_A, 100);
    assert_int_equal(tally.presses[PAD(START)], 1);
    assert_int_equal(tally.presses[PAD(A)] + tally.presses[PAD(BACK)] + tally.buzzes + controls.panel.open, 0);
    tap(BUTTON_VIEW, 100);
    assert_int_equal(tally.presses[PAD(BACK)], 1);
}

static void input_survives_only_a_short_loss_of_focus(void **state)
{
    static const struct {
        int lost_ms;
        bool kept;
    } rows[] = {{10, true}, {990, true}, {1000, false}, {5000, false}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        player_start(state);
        moment.hands.hand[LEFT].stick[0] = 1;
        moment.hands.travel[BUTTON_VIEW] = !rows[i].kept;
        hold(BUTTON_A, STEP_MS);
        moment.hands = (struct hands){0};
        pass_ms(rows[i].lost_ms);
        assert_int_equal(is_down(PAD(A)), rows[i].kept);
        assert_int_equal(controls.input.axes[PAD_LEFT_X], rows[i].kept ? PAD_AXIS_MAX : 0);
        assert_int_equal(controls.hands.hands.layout, LAYOUT_FRAME);
        assert_int_equal(tally.presses[PAD(BACK)] + tally.buzzes + controls.panel.open, 0);
    }
}

static void a_lost_controller_presses_nothing(void **state)
{
    (void)state;
    moment.hands.travel[BUTTON_VIEW] = moment.hands.travel[BUTTON_UP] = 1;
    hold(BUTTON_A, 100);
    moment.hands.travel[BUTTON_VIEW] = moment.hands.travel[BUTTON_UP] = 0;
    moment.hands.hand[LEFT] = (struct hand){0};
    pass_ms(STEP_MS);
    assert_true(is_down(PAD(A)));
    assert_int_equal(count_down(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYER_TEST(each_button_presses_its_own),
        PLAYER_TEST(sticks_and_triggers_keep_their_travel),
        PLAYER_TEST(actions_reach_keys_and_mouse),
        PLAYER_TEST(a_mistyped_binding_is_named_once_and_the_rest_applies),
        PLAYER_TEST(left_handed_swaps_the_hands_in_vr_only),
        PLAYER_TEST(menus_keep_the_pad_layout),
        PLAYER_TEST(view_button_holds),
        PLAYER_TEST(view_is_a_shift_where_menu_and_dpad_are_missing),
        PLAYER_TEST(input_survives_only_a_short_loss_of_focus),
        PLAYER_TEST(a_lost_controller_presses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
