/* Cameras are built here with cglm, as a game builds them, and what comes back is compared with how they were built. */
#include "camera/motion.h"
#include "camera/stereo.h"

#include "base/util.h"

#include <cglm/cglm.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define ASPECT (4.0f / 3)

enum depth {
    STANDARD,
    REVERSED,
    INFINITE,
    REVERSED_INFINITE,
    FROM_MINUS_ONE,
    DEPTH_KINDS
};

struct game {
    struct stereo *stereo;
    float fov;
    float near_plane;
    float centre[2];
    enum depth depth;
    bool left_handed;
    struct stereo_draw draw;
    mat4 view; /* to OpenXR's axes */
};

static const struct stereo_eyes turned = {
    .views = {{{{0.1f, 1.7f, 0.2f}, {0.1f, 0.3f, 0, 0.948683f}}, {-0.9f, 0.8f, 0.85f, -0.7f}},
              {{{0.16f, 1.7f, 0.18f}, {0, 0.866025f, 0, 0.5f}}, {-0.8f, 0.9f, 0.85f, -0.7f}}},
    .origin = {{0, 1.6f, 0}, {0, 0.0998334f, 0, 0.995004f}},
    .world_scale = 2,
    .live = true,
};

static int start(void **state)
{
    static struct game game;
    game = (struct game){stereo_create(), 1, 0.1f, .draw = {1, {640, 480}, -1, .writes_depth = true}};
    glm_lookat((vec3){3, 2, 5}, (vec3){0, 1, 0}, GLM_YUP, game.view);
    *state = &game;
    return game.stereo == NULL;
}

static int stop(void **state)
{
    stereo_destroy(((struct game *)*state)->stereo);
    return 0;
}

static void frustum(const struct game *game, const float tangents[4], mat4 result)
{
    float n = game->near_plane;
    float f = 1000 * n;
    const float rows[DEPTH_KINDS][2] = {{f / (f - n), -n * f / (f - n)},
                                        {-n / (f - n), n * f / (f - n)},
                                        {1, -n},
                                        {0, n},
                                        {(f + n) / (f - n), -2 * n * f / (f - n)}};
    glm_frustum(tangents[0] * n, tangents[1] * n, tangents[3] * n, tangents[2] * n, n, f, result);
    result[2][2] = -rows[game->depth][0];
    result[3][2] = rows[game->depth][1];
    result[1][1] *= game->draw.up;
    result[2][1] *= game->draw.up;
}

static void projection(const struct game *game, mat4 result)
{
    float up = tanf(game->fov / 2);
    const float *centre = game->centre;
    frustum(game, (float[]){centre[0] - up * ASPECT, centre[0] + up * ASPECT, centre[1] + up, centre[1] - up}, result);
}

static void add_matrix(struct spirv_matrices *matrices, mat4 matrix)
{
    for (int i = 0; i < 16; i++)
        matrices->matrix[matrices->count][i / 4][i % 4] = matrix[i % 4][i / 4];
    matrices->count++;
}

/* Draws a model that stands in camera space, with one matrix for it all. */
static void draw_placed(struct game *game, mat4 place)
{
    struct spirv_matrices matrices = {0};
    mat4 all;
    projection(game, all);
    glm_mat4_mul(all, place, all);
    if (game->left_handed)
        glm_scale(all, (vec3){1, 1, -1});
    add_matrix(&matrices, all);
    stereo_vote(game->stereo, &matrices, &game->draw);
}

static void draw_model(struct game *game, int seed, vec3 scale)
{
    mat4 place;
    glm_translate_to(game->view, (vec3){(float)seed, 0.5f * (float)(seed % 3), -2}, place);
    glm_rotate(place, 0.9f * (float)seed, (vec3){1, 2, (float)seed});
    glm_scale(place, scale);
    draw_placed(game, place);
}

static void draw_world(struct game *game)
{
    for (int i = 1; i <= 5; i++)
        draw_model(game, i, (vec3){(float)i, (float)i, (float)i});
}

static struct stereo_frame finish(struct game *game, const struct stereo_eyes *eyes, struct eye_block *block)
{
    struct stereo_frame frame;
    struct eye_block unwanted;
    stereo_fill_block(game->stereo, eyes, block ? block : &unwanted);
    stereo_end_frame(game->stereo, &frame);
    return frame;
}

static void apply(const float stored[4][4], vec4 vector, vec4 result)
{
    mat4 matrix;
    memcpy(matrix, stored, sizeof matrix);
    glm_mat4_mulv(matrix, vector, result);
}

/* What a rewritten shader makes of the game's clip position. */
static void as_a_shader_would(const struct eye_camera *camera, int eye, vec4 clip, vec4 result)
{
    apply(camera->to_eye[eye], (vec4){clip[0], clip[1], clip[3], 1}, result);
    result[2] = camera->depth[0] * clip[2] + camera->depth[1] * (result[3] - clip[3]) + camera->depth[2] * clip[3];
}

/* The clip position of a point of camera space, if the game itself drew from the eye. */
static void true_clip(const struct game *game, int eye, vec3 point, vec4 result)
{
    struct stereo_eyes eyes = turned;
    struct view *view = &eyes.views[eye];
    versor turn;
    vec4 place = {0, 0, 0, 1};
    memcpy(turn, eyes.origin.orientation, sizeof turn);
    glm_quat_rotatev(turn, point, place);
    for (int i = 0; i < 3; i++)
        place[i] += (eyes.origin.position[i] - view->pose.position[i]) * eyes.world_scale;
    memcpy(turn, view->pose.orientation, sizeof turn);
    glm_quat_conjugate(turn, turn);
    glm_quat_rotatev(turn, place, place);
    mat4 matrix;
    frustum(game, (float[]){tanf(view->fov[0]), tanf(view->fov[1]), tanf(view->fov[2]), tanf(view->fov[3])}, matrix);
    glm_mat4_mulv(matrix, place, result);
}

static void expect_near(const float *found, const float *expected, int count, float tolerance)
{
    for (int i = 0; i < count; i++)
        assert_float_equal(found[i], expected[i], tolerance);
}

static void to_image(const struct game *game, vec4 clip, vec4 image)
{
    float down = game->draw.viewport[1] < 0 ? -1.0f : 1.0f;
    float depth = game->draw.depth_from_minus_one ? (clip[2] + clip[3]) / 2 : clip[2];
    glm_vec4_copy((vec4){(clip[0] + clip[3]) / 2, (down * clip[1] + clip[3]) / 2, depth, clip[3]}, image);
}

static void expect_true_eyes(struct game *game, const struct eye_block *block, uint32_t camera)
{
    vec4 points[] = {{1, 2, -7, 1}, {-5, 0.5f, 0, 1}, {-3, -1, 4, 1}};
    mat4 matrix;
    projection(game, matrix);
    for (size_t i = 0; i < 2 * COUNT_OF(points); i++) {
        int eye = (int)i % 2;
        vec4 clip, found, expected, game_image, eye_image;
        glm_mat4_mulv(matrix, points[i / 2], clip);
        true_clip(game, eye, points[i / 2], expected);
        as_a_shader_would(&block->cameras[camera], eye, clip, found);
        expect_near(found, expected, 4, 2e-3f);
        if (camera)
            continue;
        to_image(game, clip, game_image);
        to_image(game, expected, eye_image);
        apply(block->screen.to_game[eye], eye_image, found);
        expect_near(found, game_image, 4, 4e-3f);
        apply(block->screen.to_eye[eye], (vec4){game_image[0], game_image[1], game_image[3], 1}, found);
        expect_near(found, (vec4){eye_image[0], eye_image[1], 0, eye_image[3]}, 4, 2e-3f);
    }
}

static void every_convention_gives_the_true_eyes(void **state)
{
    struct game *game = *state;
    for (int i = 0; i < 16 * DEPTH_KINDS; i++) {
        game->left_handed = i & 1;
        game->draw.up = i & 2 ? 1 : -1;
        game->draw.viewport[1] = i & 4 ? -480 : 480;
        game->centre[0] = i & 8 ? 0.1f : 0;
        game->centre[1] = i & 8 ? -0.2f : 0;
        game->depth = (enum depth)(i / 16);
        game->draw.depth_from_minus_one = game->depth == FROM_MINUS_ONE;
        game->fov = 0.5f + 0.013f * (float)i;
        draw_world(game);
        struct eye_block block;
        struct stereo_frame frame = finish(game, &turned, &block);
        assert_true(frame.stereo && block.stereo && block.camera_count == 1);
        expect_true_eyes(game, &block, 0);
        assert_float_equal(frame.game_tangents[2], game->centre[1] + tanf(game->fov / 2), 1e-4f);
        assert_float_equal(frame.game_tangents[0], game->centre[0] - tanf(game->fov / 2) * ASPECT, 1e-4f);
        float at_near_plane = game->depth == REVERSED || game->depth == REVERSED_INFINITE ? 1 : 0;
        assert_float_equal(frame.depth_to_inverse[0] * at_near_plane + frame.depth_to_inverse[1], 2 / 0.1f, 0.02f);
    }
}

static void stretched_models_alone_give_the_field_of_view(void **state)
{
    struct game *game = *state;
    for (int i = 1; i <= 3; i++)
        draw_model(game, i, (vec3){1, 3, 0.5f * (float)i});
    struct eye_block block;
    assert_float_equal(finish(game, &turned, &block).game_fov[1], 1, 1e-3f);
    assert_int_equal(block.camera_count, 1);
}

static void a_target_may_be_stretched_over_any_monitor(void **state)
{
    struct game *game = *state;
    game->draw.viewport[0] = 640 / 3.6f;
    draw_world(game);
    struct stereo_frame frame = finish(game, &turned, NULL);
    assert_true(frame.has_camera);
    assert_float_equal(tanf(frame.game_fov[0] / 2), ASPECT * tanf(0.5f), 1e-3f);
}

static void a_crowd_of_sprites_is_not_a_camera(void **state)
{
    struct game *game = *state;
    for (int i = 0; i < 300; i++) {
        mat4 place;
        glm_translate_make(place, (vec3){(float)i, 1, -9});
        glm_scale(place, (vec3){2, 2, 1});
        draw_placed(game, place);
    }
    draw_model(game, 1, GLM_VEC3_ONE);
    struct eye_block block;
    assert_float_equal(finish(game, &turned, &block).game_fov[1], 1, 1e-4f);
    assert_int_equal(block.camera_count, 1);
}

static void a_gun_keeps_its_own_camera(void **state)
{
    struct game *game = *state;
    struct game gun = *game;
    gun.fov = 0.7f;
    gun.near_plane = 0.01f;
    draw_placed(&gun, GLM_MAT4_IDENTITY);
    draw_world(game);
    struct eye_block block;
    assert_float_equal(finish(game, &turned, &block).game_fov[1], 1, 1e-4f);
    assert_int_equal(block.camera_count, 2);
    assert_float_equal(block.cameras[1].signature[1], 1 / tanf(0.35f), 1e-4f);
    expect_true_eyes(game, &block, 0);
    expect_true_eyes(&gun, &block, 1);
}

static void a_named_camera_wins_against_any_number_of_others(void **state)
{
    struct game *game = *state;
    struct game named = *game;
    named.fov = 0.7f;
    game->draw.abstains = true;
    draw_world(game);
    assert_false(finish(game, &turned, NULL).has_camera);
    /* As the second vote, it is the one that thinning would drop. */
    draw_model(game, 1, GLM_VEC3_ONE);
    draw_model(&named, 2, GLM_VEC3_ONE);
    for (int i = 0; i < 100; i++)
        draw_world(game);
    struct eye_block block;
    assert_float_equal(finish(game, &turned, &block).game_fov[1], 0.7f, 1e-4f);
    expect_true_eyes(&named, &block, 0);
    expect_true_eyes(game, &block, 1);
}

/* What is given up in a frame of the world and so many other views, each with one draw. */
static const char *give_up_with(struct game *game, int views, float fov_step, float near_step)
{
    struct game other = *game;
    for (int i = 0; i < views; i++) {
        other.fov += fov_step;
        other.near_plane *= near_step;
        draw_model(&other, i + 1, GLM_VEC3_ONE);
    }
    draw_world(game);
    const char *give_up = finish(game, &turned, NULL).give_up;
    return give_up ? give_up : "";
}

static void a_full_table_is_reported(void **state)
{
    struct game *game = *state;
    assert_non_null(strstr(give_up_with(game, 4, 0.2f, 1), "more than 4 cameras"));
    assert_string_equal(give_up_with(game, 3, 0.2f, 1), "");
    assert_non_null(strstr(give_up_with(game, 24, 0.05f, 1), "more than 24 projections"));
    assert_non_null(strstr(give_up_with(game, 24, 0, 1.2f), "more than 24 depth ranges"));
    assert_string_equal(give_up_with(game, 23, 0, 1.2f), "");
}

static void a_reflection_is_still_clipped_at_its_mirror(void **state)
{
    struct game *game = *state;
    vec4 mirror = {0, 0.8f, -0.6f, -2};
    struct spirv_matrices matrices = {0};
    mat4 oblique;
    projection(game, oblique);
    for (int i = 0; i < 4; i++)
        oblique[i][2] = 0.9f * mirror[i];
    add_matrix(&matrices, oblique);
    stereo_vote(game->stereo, &matrices, &game->draw);
    draw_world(game);
    struct eye_block block;
    finish(game, &turned, &block);
    assert_int_equal(block.camera_count, 2);

    vec4 points[] = {{-1, 1, -2, 1}, {-30, 50, -100, 1}, {-1, -1, -2, 1}};
    vec4 found[COUNT_OF(points)];
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        vec4 clip;
        glm_mat4_mulv(oblique, points[i], clip);
        as_a_shader_would(&block.cameras[1], 0, clip, found[i]);
    }
    assert_float_equal(found[0][2], 0, 1e-5f);
    assert_true(found[1][2] > 0 && found[1][2] < found[1][3]);
    assert_true(found[2][2] < 0);
}

static void jitter_stays_in_the_eyes_and_a_steady_offset_does_not(void **state)
{
    struct game *game = *state;
    const float half_width = tanf(game->fov / 2) * ASPECT;
    const float half_pixel = 1.0f / 640;
    for (int i = 0; i < 30; i++) {
        float steady = i < 10 ? half_pixel : i < 20 ? 0 : 0.2f;
        float jitter = i < 10 ? 0 : half_pixel * sinf(2.4f * (float)(i % 10));
        game->centre[0] = -(steady + jitter) * half_width;
        draw_world(game);
        struct eye_block block;
        finish(game, &turned, &block);

        mat4 matrix;
        vec4 clip, found, expected;
        projection(game, matrix);
        glm_mat4_mulv(matrix, (vec4){1, 2, -7, 1}, clip);
        as_a_shader_would(&block.cameras[0], 0, clip, found);
        true_clip(game, 0, (vec3){1, 2, -7}, expected);
        assert_float_equal(found[0] / found[3], expected[0] / expected[3] + jitter, 1e-5f);
    }
}

static void a_few_frames_without_3d_do_not_change_the_mode(void **state)
{
    struct game *game = *state;
    const char *draws = "..3..3.3....3......3";
    const char *modes = "ffssssssssssssssssfs";
    for (size_t i = 0; draws[i]; i++) {
        if (draws[i] == '3')
            draw_world(game);
        assert_int_equal(finish(game, &turned, NULL).stereo, modes[i] == 's');
    }
}

static void nothing_moves_when_flat_or_checking(void **state)
{
    struct game *game = *state;
    for (int checking = 0; checking < 2; checking++) {
        struct stereo_eyes eyes = turned;
        struct eye_block block;
        eyes.live = eyes.check = checking;
        draw_world(game);
        assert_int_equal(finish(game, &eyes, &block).stereo, checking);
        vec4 point = {0.3f, 0.7f, 4.9f, 5.1f};
        vec4 found;
        as_a_shader_would(&block.cameras[0], 1, point, found);
        assert_memory_equal(found, point, sizeof point);
        apply(block.screen.to_game[1], point, found);
        assert_memory_equal(found, point, sizeof point);
    }
}

static void shapes_are_told_apart(void **state)
{
    struct game *game = *state;
    struct spirv_matrices matrices = {0};
    mat4 matrix;
    glm_ortho(0, 640, 0, 480, -1, 1, matrix);
    add_matrix(&matrices, matrix);
    assert_true(stereo_is_2d(&matrices));
    assert_false(stereo_vote(game->stereo, &matrices, &game->draw));
    projection(game, matrix);
    glm_rotate_y(matrix, 2, matrix);
    add_matrix(&matrices, matrix);
    assert_false(stereo_is_2d(&matrices));

    matrices.count = 0;
    add_matrix(&matrices, matrix);
    add_matrix(&matrices, GLM_MAT4_ZERO);
    assert_false(stereo_is_2d(&matrices));
}

static void the_cameras_motion_is_that_of_the_still_world(void **state)
{
    struct game *game = *state;
    mat4 step;
    glm_translate_make(step, (vec3){0.02f, 0, 0.3f});
    glm_rotate_y(step, 0.03f, step);
    for (int i = 0; i < 4; i++) {
        glm_mat4_mul(step, game->view, game->view);
        if (i == 3)
            glm_lookat((vec3){90, 2, 5}, (vec3){90, 1, 9}, GLM_YUP, game->view);
        draw_placed(game, (mat4){{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0.3f, -0.3f, -1, 1}});
        draw_world(game);
        struct stereo_frame frame = finish(game, &turned, NULL);
        assert_int_equal(frame.has_motion, i == 1 || i == 2);
        for (int k = 0; frame.has_motion && k < 15; k++)
            assert_float_equal(frame.camera_motion[k], step[k / 4][k % 4] / (k < 12 ? 1 : turned.world_scale), 1e-4f);
    }
}

static void the_cameras_path_adds_its_motions_up_until_a_cut(void **state)
{
    (void)state;
    struct camera_path path = {0};
    mat4 turn, step, both;
    glm_rotate_make(turn, 0.1f, GLM_YUP);
    glm_translate_make(step, (vec3){0, 0, 1});
    glm_mat4_mul(turn, step, both);
    motion_extend_path(&path, NULL);
    motion_extend_path(&path, (float *)step);
    motion_extend_path(&path, (float *)turn);
    assert_int_equal(path.number, 1);
    for (int k = 0; k < 16; k++)
        assert_float_equal(path.matrix[k], both[k / 4][k % 4], 1e-6f);
    motion_extend_path(&path, NULL);
    assert_true(path.number == 2 && path.matrix[14] == 0);
}

static void the_automatic_scale_is_plausible_and_then_steady(void **state)
{
    static const struct {
        float near_plane, distance, least, most;
    } cases[] = {
        {0.1f, 4.5f, 1, 1}, {1, 15, 1, 1},          {0.01f, 1, 1, 1},  {4, 250, 30, 45},
        {10, 900, 70, 160}, {330, 2500, 330, 1000}, {1, 600, 40, 100},
    };
    struct stereo_eyes eyes = turned;
    eyes.world_scale = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        stop(state);
        assert_int_equal(start(state), 0);
        struct game *game = *state;
        game->near_plane = cases[i].near_plane;
        game->depth = INFINITE;
        float settled = 0;
        for (int frame = 0; frame < 100; frame++) {
            draw_world(game);
            float scale = finish(game, &eyes, NULL).world_scale;
            float depth = 1 - game->near_plane / (cases[i].distance * (frame < 10 ? 1.0f : 30.0f));
            struct stereo_depths depths = {
                .view = eyes.views[0], .origin = eyes.origin, .game_tangents = {-1, 1, 1, -1}};
            for (size_t k = 0; k < COUNT_OF(depths.stored); k++)
                depths.stored[k] = k % 5 % 2 ? depth : 1;
            stereo_add_depth(game->stereo, &depths);
            settled = frame == 10 ? scale : settled;
            assert_true(frame < 10 || (scale == settled && !stereo_wants_depth(game->stereo)));
        }
        if (settled < cases[i].least || settled > cases[i].most)
            fail_msg("a near plane of %g gives %g units a metre", cases[i].near_plane, settled);
    }
}

static void without_depth_a_model_is_kept_out_of_the_players_face(void **state)
{
    struct game *game = *state;
    struct stereo_eyes eyes = turned;
    eyes.world_scale = 0;
    game->near_plane = 6;
    mat4 place;
    glm_translate_make(place, (vec3){0, 0, -8});
    draw_placed(game, place);
    assert_float_equal(8 / finish(game, &eyes, NULL).world_scale, 1.5f, 0.01f);

    /* The game goes on to a level that counts in metres. */
    game->near_plane = 0.1f;
    for (int frame = 0; frame < 70; frame++) {
        draw_placed(game, place);
        assert_int_equal(finish(game, &eyes, NULL).world_scale == 1, frame >= 60);
    }
}

static void no_matrix_puts_a_nan_in_the_block(void **state)
{
    struct game *game = *state;
    static const float values[] = {0, 0, 0, 1, -1, 0.75f, 2, 1e-30f, 1e30f, 1e-8f, 1e8f};
    unsigned seed = 1;
    for (int round = 0; round < 50000; round++) {
        struct spirv_matrices matrices = {0};
        mat4 matrix;
        projection(game, matrix);
        for (int changes = rand_r(&seed) % 8; changes; changes--)
            matrix[rand_r(&seed) % 4][rand_r(&seed) % 4] = values[rand_r(&seed) % COUNT_OF(values)];
        add_matrix(&matrices, matrix);
        stereo_vote(game->stereo, &matrices, &game->draw);
        if (round % 2)
            continue;
        struct eye_block block = {0};
        struct stereo_eyes eyes = turned;
        float numbers[sizeof block / sizeof(float)];
        eyes.world_scale = 0;
        finish(game, &eyes, &block);
        memcpy(numbers, &block, sizeof block);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            if (!isfinite(numbers[i]))
                fail_msg("round %d: word %zu is %g", round, i, numbers[i]);
    }
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, start, stop)
    const struct CMUnitTest tests[] = {
        TEST(every_convention_gives_the_true_eyes),
        TEST(stretched_models_alone_give_the_field_of_view),
        TEST(a_target_may_be_stretched_over_any_monitor),
        TEST(a_crowd_of_sprites_is_not_a_camera),
        TEST(a_gun_keeps_its_own_camera),
        TEST(a_named_camera_wins_against_any_number_of_others),
        TEST(a_full_table_is_reported),
        TEST(a_reflection_is_still_clipped_at_its_mirror),
        TEST(jitter_stays_in_the_eyes_and_a_steady_offset_does_not),
        TEST(a_few_frames_without_3d_do_not_change_the_mode),
        TEST(nothing_moves_when_flat_or_checking),
        TEST(shapes_are_told_apart),
        TEST(the_cameras_motion_is_that_of_the_still_world),
        TEST(the_cameras_path_adds_its_motions_up_until_a_cut),
        TEST(the_automatic_scale_is_plausible_and_then_steady),
        TEST(without_depth_a_model_is_kept_out_of_the_players_face),
        TEST(no_matrix_puts_a_nan_in_the_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
