/* Head and hand aim, against a simulated game. */
#include "../controls/player.h"

#include "controls/sight.h"

#include <string.h>

struct game {
    float degrees_per_px[2]; /* positive as most games have it */
    int delay_frames, steps_per_frame;
    bool stuck;
    float degrees[2];
    float widest_step, most_yaw;
    uint32_t totals[AIM_DELAY_FRAMES + 1][2]; /* of the mouse, at each of the last frames */
};

static void play(struct game *game, int frames)
{
    for (; frames > 0; frames--) {
        memmove(game->totals[1], game->totals[0], sizeof game->totals - sizeof game->totals[0]);
        memcpy(game->totals[0], controls.input.motion_px, sizeof game->totals[0]);
        for (int i = 0; i < 2 && !game->stuck; i++) {
            int32_t px = (int32_t)(game->totals[game->delay_frames][i] - game->totals[game->delay_frames + 1][i]);
            game->degrees[i] -= game->degrees_per_px[i] * (float)px;
            game->widest_step = fmaxf(game->widest_step, fabsf(game->degrees_per_px[i] * (float)px));
        }
        game->degrees[1] = CLAMP(game->degrees[1], -88, 88);
        game->most_yaw = fmaxf(game->most_yaw, game->degrees[0]);
        struct aim_camera *camera = &moment.camera;
        camera->frame++;
        camera->follows_on = true;
        camera->angles_rad[0] = wrap_angle(RADIANS(game->degrees[0]));
        camera->angles_rad[1] = RADIANS(game->degrees[1]);
        camera->pose = pose_from_angles((float[3]){0}, camera->angles_rad[0] + pose_yaw(&controls.stage.origin),
                                        camera->angles_rad[1]);
        pass_ms(STEP_MS * game->steps_per_frame);
    }
}

static void look(float yaw_degrees, float pitch_degrees)
{
    moment.head = pose_from_angles((float[3]){0}, RADIANS(yaw_degrees), RADIANS(pitch_degrees));
}

static void assert_aims(const struct game *game, float yaw_degrees, float pitch_degrees)
{
    assert_float_equal(remainderf(game->degrees[0] - yaw_degrees, 360), 0, fabsf(game->degrees_per_px[0]) + 0.1F);
    assert_float_equal(game->degrees[1], pitch_degrees, fabsf(game->degrees_per_px[1]) + 0.1F);
}

static int start(void **state)
{
    player_start(state);
    set_option("aim", "head");
    moment.devices.mouse_captured = true;
    moment.camera.view_tangent = 0.75F;
    return 0;
}

static void any_game_is_steered_without_swinging(void **state)
{
    static const float gains[][2] = {{0.11F, 0.11F}, {0.01F, 0.01F}, {0.4F, 0.2F}, {0.066F, -0.066F}};
    for (size_t i = 0; i < COUNT_OF(gains) * 3 * 2; i++) {
        start(state);
        struct game game = {{gains[i / 6][0], gains[i / 6][1]}, (int)(i / 2 % 3) * 3, i % 2 ? 4 : 1};
        look(50, -25);
        play(&game, 200);
        assert_aims(&game, 50, -25);
        assert_true(game.most_yaw < 51.5F && game.widest_step < 25);

        for (int glance = 0; glance < 4; glance++) {
            look(glance % 2 ? 50 : 40, -25);
            play(&game, 40);
        }
        /* Once it has learnt, it keeps up with a sweep, the long way round too, but for the game's own delay. */
        for (int frame = 1; frame <= 200; frame++) {
            look(50 + (float)frame, -25 + (float)frame / 4);
            play(&game, 1);
            assert_float_equal(game.degrees[0], 50 + MAX(frame - game.delay_frames - 1, 0), 1);
        }
        play(&game, 30);
        assert_aims(&game, 250, 25);
        uint32_t at_rest = controls.input.motion_px[0];
        play(&game, 30);
        assert_int_equal(controls.input.motion_px[0], at_rest);
    }
}

static void it_recovers_from_what_games_do(void **state)
{
    (void)state;
    struct game game = {{0.11F, 0.11F}, 2, 1};
    look(30, 0);
    play(&game, 100);
    game.degrees[1] += 6; /* recoil */
    play(&game, 80);
    assert_aims(&game, 30, 0);

    game.stuck = true; /* death */
    look(-60, -89);
    play(&game, 500);
    game.stuck = false;
    play(&game, 100);
    assert_aims(&game, -60, -80);

    for (int zoomed = 1; zoomed >= 0; zoomed--) {
        moment.camera.view_tangent = zoomed ? 0.15F : 0.75F;
        game.degrees_per_px[0] = game.degrees_per_px[1] = zoomed ? 0.025F : 0.11F;
        look(zoomed ? -20 : 20, 0);
        play(&game, 100);
        assert_aims(&game, zoomed ? -20 : 20, 0);
    }
    assert_true(game.widest_step < 30);
}

static void the_hand_aims_and_the_head_leads_the_walk(void **state)
{
    (void)state;
    struct game game = {{0.11F, 0.11F}, 1, 1};
    set_option("aim", "hand");
    set_option("turn", "snap");
    moment.hands.hand[RIGHT].aim = pose_from_angles((float[3]){0}, RADIANS(90), 0);
    moment.camera.distance_m = 4;
    moment.hands.hand[LEFT].stick[1] = 1;
    play(&game, 150);
    assert_aims(&game, 90, 0);
    assert_true(controls.shows_reticle && fabsf(controls.reticle.position[0] + 4) < 0.01F);
    assert_true(controls.input.axes[PAD_LEFT_X] > 32000);

    set_option("move_relative", "hand");
    moment.hands.hand[LEFT].aim = pose_from_angles((float[3]){0}, RADIANS(180), 0);
    moment.hands.hand[RIGHT].stick[0] = 1;
    play(&game, 50);
    assert_aims(&game, 60, 0);
    assert_true(controls.input.axes[PAD_LEFT_X] < -32000);

    moment.hands.hand[RIGHT] = (struct hand){0};
    play(&game, 50);
    assert_aims(&game, 60, 0);
}

static void real_turns_add_to_the_heading(void **state)
{
    (void)state;
    struct game game = {{0.11F, 0.11F}, 2, 1};
    /* By keys; by a mouse of which nothing is known yet; by one that is known, while the head turns against it. */
    for (int way = 0; way < 3; way++) {
        float heading_rad = pose_yaw(&controls.stage.origin), head_degrees = 0;
        for (int frame = 0; frame < 40; frame++) {
            head_degrees += way == 2 ? 1 : 0;
            look(head_degrees, 0);
            moment.devices.player_turns = way == 0;
            moment.devices.real_px = way == 0 ? 0 : 10;
            play(&game, 1);
            game.degrees[0] -= 1.1F;
            assert_float_equal(controls.aim.axes[0].seen_rad + pose_yaw(&controls.stage.origin), RADIANS(head_degrees),
                               RADIANS(5));
        }
        moment.devices = (struct game_devices){.takes_mouse = true, .mouse_captured = true};
        for (int glance = 0; glance < 6; glance++) {
            play(&game, 40);
            look(glance % 2 ? 0 : 10, 0);
        }
        play(&game, 40);
        assert_float_equal(pose_yaw(&controls.stage.origin) - heading_rad, RADIANS(44), RADIANS(way == 2 ? 2 : 0.1F));
        assert_aims(&game, -pose_yaw(&controls.stage.origin) / RADIANS(1), 0);
        controls.aim.axes[0].learnt = way == 1;
    }

    /* In a menu over the world, the mouse moves a cursor. */
    float heading_rad = pose_yaw(&controls.stage.origin);
    moment.devices = (struct game_devices){.takes_mouse = true, .real_px = 10};
    play(&game, 40);
    moment.devices.real_px = 0;
    play(&game, 20);
    assert_float_equal(pose_yaw(&controls.stage.origin), heading_rad, 1e-4);

    float turned_degrees = game.degrees[0];
    moment.hands.hand[RIGHT].stick[0] = -1;
    play(&game, 500 / STEP_MS);
    moment.hands.hand[RIGHT].stick[0] = 0;
    play(&game, 30);
    assert_aims(&game, turned_degrees + moment.options->turn_speed / 2, 0);
}

struct pad_game {
    float dead_zone, curve, top_degrees_s[2]; /* the second is negative where it is inverted */
    int delay_frames;
    bool round; /* its dead zone */
    bool stuck;
    float degrees[2], most_yaw;
    float tilts[AIM_DELAY_FRAMES + 1][2];
};

static void play_by_pad(struct pad_game *game, int frames)
{
    for (; frames > 0; frames--) {
        memmove(game->tilts[1], game->tilts[0], sizeof game->tilts - sizeof game->tilts[0]);
        for (int i = 0; i < 2; i++)
            game->tilts[0][i] = (float)controls.input.axes[PAD_RIGHT_X + i] / PAD_AXIS_MAX;
        const float *tilt = game->tilts[game->delay_frames];
        for (int i = 0; i < 2 && !game->stuck; i++) {
            float size = game->round ? hypotf(tilt[0], tilt[1]) : fabsf(tilt[i]);
            float share = powf(CLAMP((size - game->dead_zone) / (1 - game->dead_zone), 0, 1), game->curve);
            game->degrees[i] -= share > 0 ? tilt[i] / size * share * game->top_degrees_s[i] * STEP_MS / 1000 : 0;
        }
        game->most_yaw = fmaxf(game->most_yaw, game->degrees[0]);
        moment.camera = (struct aim_camera){moment.camera.frame + 1,
                                            true,
                                            {wrap_angle(RADIANS(game->degrees[0])), RADIANS(game->degrees[1])},
                                            0.75F,
                                            POSE_IDENTITY,
                                            .frame_s = STEP_MS / 1000.0F};
        pass_ms(STEP_MS);
    }
}

static void assert_pad_aims(struct pad_game *game, float yaw_degrees, float pitch_degrees, int frames)
{
    look(yaw_degrees, pitch_degrees);
    play_by_pad(game, frames);
    for (int frame = 0; frame < 50; frame++) {
        play_by_pad(game, 1);
        assert_float_equal(game->degrees[0], yaw_degrees, 0.5);
        assert_float_equal(game->degrees[1], pitch_degrees, 0.5);
    }
}

static void a_game_without_a_mouse_is_steered_by_its_stick(void **state)
{
    static const struct pad_game games[] = {{0.24F, 1, {180, 120}},
                                            {0.1F, 2, {360, -200}},
                                            {0, 1, {500, 500}},
                                            {0.25F, 2, {240, 160}, .round = true},
                                            {0.15F, 3, {140, -90}}};
    for (size_t i = 0; i < COUNT_OF(games) * 3; i++) {
        start(state);
        moment.devices.takes_mouse = false;
        struct pad_game game = games[i / 3];
        game.delay_frames = (int)(i % 3) * 2;
        assert_pad_aims(&game, 50, -25, 400);
        assert_true(game.most_yaw < 55);
        assert_pad_aims(&game, 20, 10, 200);
        for (int frame = 1; frame <= 200; frame++) {
            look(20 + (float)frame / 2, 10);
            play_by_pad(&game, 1);
            assert_float_equal(game.degrees[0], 20 + (float)frame / 2, frame < 100 ? 10 : 2);
        }
        game.stuck = true;
        look(60, 0);
        play_by_pad(&game, 333);
        game.stuck = false;
        assert_pad_aims(&game, 60, 0, 400);
        assert_int_equal(controls.input.motion_px[0], 0);

        moment.devices.player_turns = true;
        for (int frame = 0; frame < 20; frame++) {
            play_by_pad(&game, 1);
            game.degrees[0] += 2;
        }
        moment.devices.player_turns = false;
        play_by_pad(&game, 100);
        assert_float_equal(game.degrees[0], 100, 1);
    }
}

static void only_a_narrow_view_is_a_zoom(void **state)
{
    (void)state;
    set_option("scope", "wide");
    static const struct {
        float tangent;
        bool zoomed;
    } views[] = {{0.75F, false}, {0.55F, false}, {0.2F, true}, {1.8F, false}, {0.75F, false}, {0.3F, true}};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        moment.camera.view_tangent = views[i].tangent;
        pass_ms(STEP_MS);
        assert_int_equal(controls.scope.shown, views[i].zoomed);
    }
}

static void nothing_is_steered_behind_the_panel(void **state)
{
    (void)state;
    controls.panel.open = true;
    look(40, 0);
    play(&(struct game){{0.11F, 0.11F}, 1, 1}, 20);
    assert_true(controls.input.motion_px[0] == 0 && !controls.shows_reticle);
}

/* A wall at z = -wall_m, with a post before it that spans these tangents across the eye's view. */
static float distance_seen(const struct pose *camera, float eye_x, float wall_m, float post_m, const float post[2])
{
    const struct view eye = {pose_from_angles((float[]){eye_x, 0.1F, 0}, 0, 0), {-0.9F, 0.75F, 0.8F, -0.88F}};
    struct sight sight;
    float depths[256];
    if (!sight_init(&sight, &eye, camera))
        return -1;
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        float across = sight.uv[0][0] + (sight.uv[1][0] - sight.uv[0][0]) * (float)i / 255;
        float tangent = tanf(eye.fov[0]) + across * (tanf(eye.fov[1]) - tanf(eye.fov[0]));
        depths[i] = 1 - 0.1F / (tangent > post[0] && tangent < post[1] ? post_m : wall_m);
    }
    return sight_distance(&sight, depths, COUNT_OF(depths), (float[]){-10, 10});
}

static void the_reticle_is_where_the_axis_meets_the_world(void **state)
{
    (void)state;
    const struct pose ahead = POSE_IDENTITY, aside = pose_from_angles((float[3]){0}, RADIANS(30), 0);
    assert_float_equal(distance_seen(&ahead, -0.032F, 3, 1, (float[2]){0}), 3, 0.01);
    assert_float_equal(distance_seen(&aside, 0.4F, 20, 1, (float[2]){0}), 20 / cosf(RADIANS(30)), 0.05);
    assert_float_equal(distance_seen(&ahead, -0.3F, 5, 2, (float[]){0.1F, 0.2F}), 2, 0.01);
    /* The axis passes behind the post; ends behind it; never ends; cannot be seen. */
    assert_float_equal(distance_seen(&ahead, -0.3F, 5, 0.5F, (float[]){0.1F, 0.2F}), 5, 0.01);
    assert_true(distance_seen(&ahead, -0.3F, 5, 0.5F, (float[]){-1, 0.2F}) == 0);
    assert_float_equal(distance_seen(&ahead, -0.3F, 1e5F, 1, (float[2]){0}), 500, 1);
    const struct pose beyond = pose_from_angles((float[3]){0}, RADIANS(75), 0);
    assert_true(distance_seen(&beyond, 0, 5, 1, (float[2]){0}) == -1);
}

/* A wall across the view at z = -wall_m, and a weapon in its slice of depth over some of the square. */
static bool shoots_from(const float hand[3], float wall_m, size_t covered)
{
    const struct view eye = {pose_from_angles((float[]){-0.032F, 0, 0}, 0, 0), {-0.9F, 0.75F, 0.8F, -0.88F}};
    struct hand_region reach = hand_region_around(&eye, hand);
    float depths[64];
    for (size_t i = 0; i < COUNT_OF(depths); i++)
        depths[i] = i < covered ? 0.2F : 1 - 0.1F / wall_m;
    return shot_can_start(hand, (float[3]){0},
                          hand_region_clearance(&reach, depths, COUNT_OF(depths), (float[]){-10, 10}));
}

static void shots_start_at_a_hand_that_no_wall_hides(void **state)
{
    (void)state;
    const float held_out[] = {0.2F, -0.2F, -0.6F}, at_the_hip[] = {0.2F, -0.5F, -0.1F}, aside[] = {0.7F, 0, 0};
    assert_true(shoots_from(held_out, 0.7F, 40));
    assert_false(shoots_from(held_out, 0.5F, 40));
    assert_false(shoots_from(held_out, 5, 64));
    assert_true(shoots_from(at_the_hip, 0.4F, 0));
    assert_false(shoots_from(aside, 5, 0));
    assert_false(shoots_from((float[]){0, 0, -2}, 5, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_game_is_steered_without_swinging),
        cmocka_unit_test_setup(it_recovers_from_what_games_do, start),
        cmocka_unit_test_setup(the_hand_aims_and_the_head_leads_the_walk, start),
        cmocka_unit_test_setup(real_turns_add_to_the_heading, start),
        cmocka_unit_test(a_game_without_a_mouse_is_steered_by_its_stick),
        cmocka_unit_test_setup(only_a_narrow_view_is_a_zoom, start),
        cmocka_unit_test(shots_start_at_a_hand_that_no_wall_hides),
        cmocka_unit_test_setup(nothing_is_steered_behind_the_panel, start),
        cmocka_unit_test(the_reticle_is_where_the_axis_meets_the_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
