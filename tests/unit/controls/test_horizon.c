/* Horizon lock, with a camera whose true path is known. */
#include "player.h"

#include "camera/horizon.h"

#include <cglm/cglm.h>
#include <string.h>

struct shot {
    float yaw, pitch, roll; /* degrees */
    float height_m;
};

static struct horizon horizon;
static mat4 last_camera;

/* The world's up is +z, and it has three models that face different ways and,
 * seen most of all, one that has fallen over. Returns where the player's room has the world's axes and its floor. */
static void film(struct shot shot, bool cut, mat4 room_from_world)
{
    mat4 camera, view, motion;
    glm_translate_make(camera, (vec3){0, 0, shot.height_m});
    glm_rotate_z(camera, RADIANS(shot.yaw), camera);
    glm_rotate_x(camera, RADIANS(90 + shot.pitch), camera);
    glm_rotate_z(camera, RADIANS(shot.roll), camera);
    glm_mat4_inv(camera, view);
    struct transforms transforms = {4, .weight = {1, 1, 1, 2}};
    for (int i = 0; i < 4; i++) {
        mat4 model;
        glm_rotate_make(model, 0.4F * (float)i, i < 3 ? GLM_ZUP : (vec3){1, 1, 0.3F});
        glm_scale_uni(model, 1 + (float)i);
        glm_mat4_mul(view, model, model);
        memcpy(transforms.matrix[i], model, sizeof model);
    }
    glm_mat4_mul(view, last_camera, motion);
    glm_mat4_copy(camera, last_camera);
    horizon = horizon_step(&horizon, &transforms, cut ? NULL : motion[0]);

    struct pose origin = horizon_origin(&horizon, &POSE_IDENTITY);
    versor turn;
    memcpy(turn, origin.orientation, sizeof turn);
    glm_translate_make(room_from_world, origin.position);
    glm_quat_rotate(room_from_world, turn, room_from_world);
    glm_mat4_mul(room_from_world, view, room_from_world);
}

static void the_worlds_up_is_the_rooms(void **state)
{
    static const struct shot cuts[] = {{0, 0, 0}, {70, -50, 0}, {-130, -10, 25}, {10, 20, -20}};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        struct shot shot = cuts[i];
        for (int frame = 0; frame < 400; frame++) {
            mat4 room;
            film(shot, frame == 0, room);
            assert_true(glm_vec3_distance(room[2], GLM_YUP) < 2e-3F);
            shot.yaw += 1;
            shot.pitch = cuts[i].pitch + 25 * sinf((float)frame * GLM_PIf / 100);
            shot.roll += 0.9F;
        }
    }
}

static void shake_and_bob_are_held_back_and_a_real_turn_is_not(void **state)
{
    (void)state;
    mat4 room;
    film((struct shot){.height_m = 1.7F}, true, room);
    for (int frame = 1; frame < 100; frame++) {
        float wave = sinf((float)frame * 1.3F);
        film((struct shot){wave, 2 * wave, 3 * wave, 1.7F + 0.05F * wave}, false, room);
        assert_true(fabsf(room[1][0]) < RADIANS(0.2F));
        assert_float_equal(room[3][1], -1.7F, 0.01F);
    }
    for (int frame = 1; frame < 120; frame++)
        film((struct shot){fminf((float)frame * 3, 90), .height_m = 1.7F}, false, room);
    assert_float_equal(room[1][0], 1, 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_worlds_up_is_the_rooms),
        cmocka_unit_test(shake_and_bob_are_held_back_and_a_real_turn_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
