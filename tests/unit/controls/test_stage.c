/* Placement, fades, turning, the vignette and the cinema's cameras. */
#include "player.h"

#include <string.h>

static const struct stage *const stage = &controls.stage;

static void a_screen_comes_up_where_the_head_faces_and_stays(void **state)
{
    (void)state;
    turn_head(90, 0.5F, 0.1F, 0);
    pass_ms(STEP_MS);
    assert_position(&stage->quad.pose, 0, 0, -1.5F);
    moment.game.display_mode = DISPLAY_SCREEN;
    pass_ms(STEP_MS);
    turn_head(180, 0, 0, 0);
    pass_ms(STEP_MS);
    assert_position(&stage->quad.pose, -2, 0.1F, 0);
    assert_float_equal(stage->quad.size_m[1], 1.8F, 1e-4);
    tap(BUTTON_VIEW, 1100);
    assert_position(&stage->quad.pose, 0, 0, 2.5F);
}

static void a_screen_is_upright_and_ahead_of_a_head_that_looks_straight_down(void **state)
{
    (void)state;
    for (int pitch_degrees = -100; pitch_degrees <= 100; pitch_degrees += 10) {
        moment.head = pose_from_angles((float[3]){0}, RADIANS(90), RADIANS((float)pitch_degrees));
        tap(BUTTON_VIEW, 1100);
        assert_position(&stage->quad.pose, -1.5F, 0, 0);
    }
}

static void the_runtimes_recentre_includes_height(void **state)
{
    (void)state;
    turn_head(-20, 0.1F, 0.4F, 0.2F);
    moment.space_changed = true;
    pass_ms(STEP_MS);
    assert_position(&stage->origin, 0.1F, 0.4F, 0.2F);
    assert_float_equal(pose_yaw(&stage->origin), RADIANS(-20), 1e-4);
}

static void a_change_of_mode_comes_in_from_black(void **state)
{
    static const struct {
        int after_ms;
        float darkness;
    } rows[] = {{0, 1}, {250, 1}, {320, 0.8F}, {530, 0.2F}, {600, 0}, {2000, 0}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        player_start(state);
        assert_true(stage->darkness == 0);
        moment.game.display_mode = DISPLAY_CINEMA;
        pass_ms(STEP_MS + rows[i].after_ms);
        assert_float_equal(stage->darkness, rows[i].darkness, 1e-4);
    }
}

static void so_does_a_change_of_method_that_can_be_seen(void **state)
{
    (void)state;
    moment.game.is_from_depth = true;
    pass_ms(STEP_MS);
    assert_true(stage->darkness == 1);
    moment.game.display_mode = DISPLAY_SCREEN;
    pass_ms(1000);
    moment.game.is_from_depth = false;
    pass_ms(STEP_MS);
    assert_true(stage->darkness == 0);
}

static void a_notice_waits_for_its_reader_and_comes_once(void **state)
{
    (void)state;
    const struct notice *notice = &controls.notice;
    moment.notice_serial = 1;
    pass_ms(20000);
    assert_false(notice->shown);
    turn_head(90, 0, 0, 0);
    moment.is_watched = true;
    pass_ms(STEP_MS);
    turn_head(100, 0, 0, 0);
    pass_ms(3000);
    assert_float_equal(pose_yaw(&notice->quad.pose), RADIANS(90), 1e-3);
    turn_head(-150, 0, 0, 0);
    pass_ms(4000);
    assert_true(notice->shown);
    assert_float_equal(pose_yaw(&notice->quad.pose), RADIANS(-170), 1e-3);
    /* A launcher's window has nothing to say, and takes nothing back. */
    moment.notice_serial = 0;
    pass_ms(1100);
    moment.notice_serial = 1;
    pass_ms(STEP_MS);
    assert_false(notice->shown);
}

static void the_hud_follows_on_a_leash(void **state)
{
    static const float rows[][2] = {{10, 0}, {-14, 0}, {60, 45}, {50, 45}, {170, 155}, {-160, -175}};
    (void)state;
    set_option("hud_anchor", "head");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        turn_head(rows[i][0], 0, 0, 0);
        pass_ms(1500);
        assert_float_equal(pose_yaw(&stage->quad.pose), RADIANS(rows[i][1]), 1e-3);
    }
}

static void a_fitted_hud_covers_the_games_view(void **state)
{
    (void)state;
    set_option("hud_fit", "true");
    memcpy(moment.game.tangents, (float[]){-0.4F, 0.4F, 0.4F, -0.2F}, sizeof moment.game.tangents);
    pass_ms(STEP_MS);
    struct pose corners[] = {quad_point(&stage->quad, (float[]){0, 0}), quad_point(&stage->quad, (float[]){1, 1})};
    assert_position(&corners[0], -0.6F, 0.6F, -1.5F);
    assert_position(&corners[1], 0.6F, -0.3F, -1.5F);
}

static void turning_is_about_the_head(void **state)
{
    static const struct {
        const char *turn;
        float tilt;
        float right_degrees;
    } rows[] = {{"off", 1, 0},     {"snap", 1, 30},        {"snap", -1, -30},  {"snap", 0.3F, 0},
                {"smooth", 1, 60}, {"smooth", -0.6F, -30}, {"smooth", 0.1F, 0}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        player_start(state);
        set_option("turn", rows[i].turn);
        turn_head(0, 0.4F, 0, 0.2F);
        moment.hands.hand[RIGHT].stick[0] = rows[i].tilt;
        pass_ms(500);
        struct pose from_origin = pose_inverse(&stage->origin);
        struct pose head_in_game = pose_compose(&from_origin, &moment.head);
        assert_float_equal(pose_yaw(&head_in_game), -RADIANS(rows[i].right_degrees), 1e-3);
        assert_position(&head_in_game, 0.4F, 0, 0.2F);
        assert_position(&stage->quad.pose, 0, 0, -1.5F);
        assert_int_equal(controls.input.axes[PAD_RIGHT_X], i ? 0 : PAD_AXIS_MAX);
    }
}

static void the_vignette_closes_only_if_asked_and_only_at_speed(void **state)
{
    static const struct {
        const char *option;
        float speed_m_s, turn_degrees_s, vignette;
    } rows[] = {{"0", 30, 200, 0}, {"0.8", 1.5F, 10, 0}, {"0.8", 30, 0, 0.8F}, {"0.8", 0, 60, 0.4F}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        player_start(state);
        set_option("vignette", rows[i].option);
        moment.game.speed_m_s = rows[i].speed_m_s;
        moment.game.turn_rad_s = RADIANS(rows[i].turn_degrees_s);
        pass_ms(1000);
        assert_float_equal(stage->vignette, rows[i].vignette, 1e-3);
        moment.game.speed_m_s = moment.game.turn_rad_s = 0;
        pass_ms(3000);
        assert_true(stage->vignette == 0);
    }
}

/* How much further right a point ahead of the camera is on the screen for the right eye than for the left. */
static float parallax_m(float ahead_m)
{
    struct view views[2];
    float across[2];
    stage_cinema_views(stage, moment.options, views);
    for (int eye = 0; eye < 2; eye++) {
        float left = tanf(views[eye].fov[0]), right = tanf(views[eye].fov[1]);
        across[eye] = (-views[eye].pose.position[0] / ahead_m - left) / (right - left);
    }
    return (across[1] - across[0]) * moment.options->cinema_width;
}

static void the_cinema_converges_and_never_turns_the_eyes_outwards(void **state)
{
    (void)state;
    assert_float_equal(parallax_m(3), 0, 1e-5);
    assert_float_equal(parallax_m(1.5F), -0.064F, 1e-5);
    for (int zoom = 1; zoom < 8; zoom++) {
        moment.game.tangents[0] = -(moment.game.tangents[1] = 1 / (float)zoom);
        pass_ms(STEP_MS);
        assert_float_equal(parallax_m(1e9F), 0.064F, 1e-5);
    }
    set_option("cinema_convergence", "10");
    assert_float_equal(parallax_m(10), 0, 1e-5);
}

static void a_letterbox_is_a_cutscene_only_if_asked(void **state)
{
    static const struct {
        bool asked, bars;
        int for_ms;
        enum display_mode wanted;
    } steps[] = {{false, true, 1000, DISPLAY_STEREO}, {true, false, 100, DISPLAY_STEREO},
                 {true, true, 150, DISPLAY_STEREO},   {true, true, 100, DISPLAY_CINEMA},
                 {true, false, 400, DISPLAY_CINEMA},  {true, true, 10, DISPLAY_CINEMA},
                 {true, false, 400, DISPLAY_CINEMA},  {true, false, 100, DISPLAY_STEREO}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        set_option("cinema_cutscenes", steps[i].asked ? "true" : "false");
        moment.game.has_bars = steps[i].bars;
        pass_ms(steps[i].for_ms);
        assert_int_equal(stage->wanted, steps[i].wanted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYER_TEST(a_screen_comes_up_where_the_head_faces_and_stays),
        PLAYER_TEST(a_screen_is_upright_and_ahead_of_a_head_that_looks_straight_down),
        PLAYER_TEST(the_runtimes_recentre_includes_height),
        PLAYER_TEST(a_change_of_mode_comes_in_from_black),
        PLAYER_TEST(so_does_a_change_of_method_that_can_be_seen),
        PLAYER_TEST(a_notice_waits_for_its_reader_and_comes_once),
        PLAYER_TEST(the_hud_follows_on_a_leash),
        PLAYER_TEST(a_fitted_hud_covers_the_games_view),
        PLAYER_TEST(turning_is_about_the_head),
        PLAYER_TEST(the_vignette_closes_only_if_asked_and_only_at_speed),
        PLAYER_TEST(the_cinema_converges_and_never_turns_the_eyes_outwards),
        PLAYER_TEST(a_letterbox_is_a_cutscene_only_if_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
