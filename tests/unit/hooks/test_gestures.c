/* Gestures, from the controllers' reports to what the game is sent. */
#include "../controls/player.h"

#include <string.h>

#define SWING (USAGE_1 + 0)
#define HEAD (USAGE_1 + 1)
#define DUCK (USAGE_1 + 2)
#define LEFT_SHOULDER (USAGE_1 + 3)
#define RIGHT_SHOULDER (USAGE_1 + 4)
#define TWO_HANDS (USAGE_1 + 5)
#define PLAIN_GRIP (USAGE_1 + 6)

enum {
    MY_HEAD = RIGHT + 1
};

struct step {
    enum {
        END,
        MOVE, /* to `place`, evenly over `ms` */
        WAIT,
        GRIP,
        LET_GO,
        LOSE,
        FIND,
    } deed;
    int who, ms;
    float place[3];
};

static int ticks;

static void pass(int ms)
{
    for (; ms > 0; ms -= STEP_MS) {
        pass_ms(STEP_MS);
        ticks += controls.gestures.ticks[LEFT] + controls.gestures.ticks[RIGHT];
    }
}

static void move(int who, const float to[3], int ms)
{
    float *at = who == MY_HEAD ? moment.head.position : moment.hands.hand[who].grip.position;
    for (; ms > 0; ms -= STEP_MS) {
        for (int i = 0; i < 3; i++)
            at[i] += (to[i] - at[i]) * STEP_MS / (float)ms;
        if (who != MY_HEAD)
            moment.hands.hand[who].aim = moment.hands.hand[who].grip;
        pass(STEP_MS);
    }
}

static void perform(const struct step *step)
{
    for (; step->deed != END; step++) {
        if (step->deed == MOVE) {
            move(step->who, step->place, step->ms);
            continue;
        }
        if (step->deed == GRIP || step->deed == LET_GO)
            moment.hands.travel[BUTTON_GRIP + step->who] = step->deed == GRIP;
        else if (step->deed != WAIT)
            moment.hands.hand[step->who].tracked = step->deed == FIND;
        pass(step->ms);
    }
}

static int start(void **state)
{
    static const char *const options[][2] = {
        {"controls", "vr"},
        {"gesture_swing", "key_1"},
        {"gesture_head", "key_2"},
        {"gesture_duck", "key_3"},
        {"gesture_left_shoulder", "key_4"},
        {"gesture_right_shoulder", "key_5"},
        {"gesture_two_hands", "key_6"},
        {"button_left_grip", "key_7"},
        {"button_right_grip", "key_7"},
    };
    player_start(state);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        set_option(options[i][0], options[i][1]);
    move(LEFT, (float[]){-0.25F, -0.4F, -0.3F}, STEP_MS);
    move(RIGHT, (float[]){0.25F, -0.4F, -0.3F}, STEP_MS);
    pass(600);
    ticks = 0;
    return 0;
}

// clang-format off
static const struct {
    const char *name, *option, *value;
    unsigned pressed; /* once, and nothing else is; 0 for nothing at all */
    bool still_down;
    int ticks;
    struct step steps[7];
} cases[] = {
    {"a swing", .pressed = SWING, .steps = {{MOVE, RIGHT, 150, {0.25F, -0.4F, -0.75F}}}},
    {"a long swing with the off hand", .pressed = SWING, .steps = {{MOVE, LEFT, 400, {0.9F, -0.4F, -0.9F}}}},
    {"a slow swing", .steps = {{MOVE, RIGHT, 200, {0.25F, -0.4F, -0.75F}}}},
    {"a slow swing that is enough", "melee_speed", "2", SWING, .steps = {{MOVE, RIGHT, 200, {0.25F, -0.4F, -0.75F}}}},
    {"a swing with gestures off", "gestures", "false", .steps = {{MOVE, RIGHT, 150, {0.25F, -0.4F, -0.75F}}}},
    {"a jump of the tracking", .steps = {{MOVE, RIGHT, 10, {0.25F, -0.4F, -1.3F}}, {MOVE, RIGHT, 150, {0.25F, -0.4F, -1.9F}}}},
    {"a small jump there and back", .steps = {{MOVE, RIGHT, 10, {0.35F, -0.4F, -0.3F}}, {MOVE, RIGHT, 10, {0.25F, -0.5F, -0.3F}}}},
    {"tracking that slides back in", .steps = {{LOSE, RIGHT, 100}, {FIND, RIGHT, 10}, {MOVE, RIGHT, 100, {0.25F, -0.4F, -0.75F}}}},

    {"the off hand at the head", .pressed = HEAD, true, .steps = {{MOVE, LEFT, 100, {-0.1F, 0.05F, -0.1F}}}},
    {"and away again, fast", .pressed = HEAD,
     .steps = {{MOVE, LEFT, 400, {-0.1F, 0.05F, -0.1F}}, {WAIT, 0, 300}, {MOVE, LEFT, 150, {-0.25F, -0.4F, -0.3F}}}},
    {"a hand that trembles at the limit", .pressed = HEAD, true,
     .steps = {{MOVE, LEFT, 400, {0, 0, -0.19F}}, {WAIT, 0, 300}, {MOVE, LEFT, 100, {0, 0, -0.23F}}, {MOVE, LEFT, 100, {0, 0, -0.19F}}}},
    {"the main hand at the head", .steps = {{MOVE, RIGHT, 400, {0.1F, 0.05F, -0.1F}}}},
    {"which is a left-hander's off hand", "left_handed", "true", HEAD, true, .steps = {{MOVE, RIGHT, 400, {0.1F, 0.05F, -0.1F}}}},
    {"a lost hand that turns up at the head", .steps = {{MOVE, LEFT, 10, {0, 0, 0}}}},

    {"a duck", .pressed = DUCK, true, .steps = {{MOVE, MY_HEAD, 300, {0, -0.16F, 0}}}},
    {"a slouch", .steps = {{MOVE, MY_HEAD, 300, {0, -0.14F, 0}}}},
    {"rising to 6 cm", .pressed = DUCK, true,
     .steps = {{MOVE, MY_HEAD, 300, {0, -0.2F, 0}}, {WAIT, 0, 200}, {MOVE, MY_HEAD, 300, {0, -0.06F, 0}}}},
    {"rising to 4 cm", .pressed = DUCK,
     .steps = {{MOVE, MY_HEAD, 300, {0, -0.2F, 0}}, {WAIT, 0, 200}, {MOVE, MY_HEAD, 300, {0, -0.04F, 0}}}},
    {"a jump of the head's tracking", .steps = {{MOVE, MY_HEAD, 10, {0, -1, 0}}}},

    {"a quick draw", .pressed = RIGHT_SHOULDER, .ticks = 1,
     .steps = {{MOVE, RIGHT, 150, {0.2F, -0.1F, 0.1F}}, {GRIP, RIGHT, 100}, {MOVE, RIGHT, 150, {0.25F, -0.4F, -0.3F}}, {LET_GO, RIGHT, 10}}},
    {"the off hand at its shoulder, near the head", .pressed = LEFT_SHOULDER, true, 1,
     .steps = {{MOVE, LEFT, 400, {-0.14F, -0.05F, 0.1F}}, {WAIT, 0, 300}, {GRIP, LEFT, 10}}},
    {"a hand that is lost at the shoulder", .pressed = RIGHT_SHOULDER, true, 1,
     .steps = {{MOVE, RIGHT, 400, {0.2F, -0.1F, 0.1F}}, {LOSE, RIGHT, 100}, {GRIP, RIGHT, 10}}},
    {"a left-hander's main shoulder", "left_handed", "true", RIGHT_SHOULDER, true, 1,
     .steps = {{MOVE, LEFT, 400, {-0.2F, -0.1F, 0.1F}}, {GRIP, LEFT, 10}}},
    {"a grip that is carried to the shoulder", .pressed = PLAIN_GRIP, true, 1,
     .steps = {{GRIP, RIGHT, 10}, {MOVE, RIGHT, 400, {0.2F, -0.1F, 0.1F}}}},
    {"no holsters", "holsters", "false", PLAIN_GRIP, true, .steps = {{MOVE, RIGHT, 400, {0.2F, -0.1F, 0.1F}}, {GRIP, RIGHT, 10}}},

    {"a grip on the barrel", .pressed = TWO_HANDS, true, .steps = {{MOVE, LEFT, 600, {0.2F, -0.4F, -0.7F}}, {GRIP, LEFT, 10}}},
    {"and a thrust with it", .pressed = TWO_HANDS, true,
     .steps = {{MOVE, LEFT, 600, {0.2F, -0.4F, -0.5F}}, {GRIP, LEFT, 10}, {MOVE, LEFT, 100, {0.2F, -0.4F, -0.9F}}}},
    {"a grip out of reach", .pressed = PLAIN_GRIP, true, .steps = {{MOVE, LEFT, 900, {0.2F, -0.4F, -1.15F}}, {GRIP, LEFT, 10}}},
    {"a grip beside the body", .pressed = PLAIN_GRIP, true, .steps = {{GRIP, LEFT, 10}}},
    {"a hand in line", .steps = {{MOVE, LEFT, 600, {0.2F, -0.4F, -0.7F}}}},
    {"which is enough with auto", "two_handed", "auto", TWO_HANDS, true, .steps = {{MOVE, LEFT, 600, {0.2F, -0.4F, -0.7F}}}},
    {"until it leaves", "two_handed", "auto", TWO_HANDS,
     .steps = {{MOVE, LEFT, 600, {0.2F, -0.4F, -0.7F}}, {WAIT, 0, 200}, {MOVE, LEFT, 600, {-0.25F, -0.4F, -0.3F}}}},
};
// clang-format on

static void each_move_does_one_thing(void **state)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start(state);
        if (cases[i].option)
            set_option(cases[i].option, cases[i].value);
        perform(cases[i].steps);
        pass(500);
        for (unsigned key = 0; key < SWITCH_COUNT; key++)
            if (tally.presses[key] != (key && key == cases[i].pressed))
                fail_msg("%s: switch %u was pressed %d times", cases[i].name, key, tally.presses[key]);
        if (is_down(cases[i].pressed) != cases[i].still_down || ticks != cases[i].ticks || tally.saves)
            fail_msg("%s: down %d, %d ticks, %d saves", cases[i].name, is_down(cases[i].pressed), ticks, tally.saves);
    }
}

static void palms_together_and_a_grip_change_hands(void **state)
{
    (void)state;
    perform((struct step[]){{MOVE, LEFT, 600, {0.17F, -0.4F, -0.3F}}, {GRIP, LEFT, 300}, {LET_GO, LEFT, 50}, {END}});
    assert_true(tally.saves == 1 && tally.presses[PLAIN_GRIP] == 0 && ticks == 2);
    assert_string_equal(tally.last_save.option->name, "left_handed");
    assert_string_equal(tally.last_save.value, "true");
    /* One hand cupped under the other, as on a pistol. */
    perform((struct step[]){{MOVE, LEFT, 600, {0.25F, -0.48F, -0.3F}}, {GRIP, LEFT, 300}, {END}});
    assert_int_equal(tally.saves, 1);
}

static void two_hands_point_the_weapon_along_both(void **state)
{
    (void)state;
    perform((struct step[]){{MOVE, LEFT, 600, {0.05F, -0.4F, -0.5F}}, {GRIP, LEFT, 50}, {END}});
    assert_float_equal(pose_yaw(&controls.input.player.hands[0]), RADIANS(45), 1e-3);
    perform((struct step[]){{LET_GO, LEFT, 50}, {END}});
    assert_float_equal(pose_yaw(&controls.input.player.hands[0]), 0, 1e-3);
}

static void a_menu_has_no_gestures(void **state)
{
    (void)state;
    moment.game.display_mode = DISPLAY_SCREEN;
    moment.devices = (struct game_devices){0};
    perform(cases[0].steps);
    assert_int_equal(tally.presses[SWING], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_move_does_one_thing),
        cmocka_unit_test_setup(palms_together_and_a_grip_change_hands, start),
        cmocka_unit_test_setup(two_hands_point_the_weapon_along_both, start),
        cmocka_unit_test_setup(a_menu_has_no_gestures, start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
