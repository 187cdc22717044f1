#include "camera/light_lists.h"

#include "camera/eyes.h"

#include <cglm/cglm.h>
#include <string.h>

#define BEHIND_EYES_M 0.1f
/* Wider tiles hold more lights, and a game's lists have a limit. */
#define WIDEST_TANGENT 4.0f
#define NEAREST_FROM_CAMERA_M 0.5f

static void orientation_of(const struct pose *pose, versor orientation)
{
    memcpy(orientation, pose->orientation, sizeof pose->orientation);
    glm_quat_normalize(orientation);
}

/* Widens `tangents` (across, up) until the shared view holds what the eye sees from `nearest_m` on. */
static void take_in(const struct view *eye, const struct pose *shared, float nearest_m, float tangents[2])
{
    versor from_eye;
    versor to_shared;
    orientation_of(&eye->pose, from_eye);
    orientation_of(shared, to_shared);
    glm_quat_conjugate(to_shared, to_shared);
    for (int corner = 0; corner < 8; corner++) {
        vec3 point = {tanf(eye->fov[corner & 1]), tanf(eye->fov[2 + (corner >> 1 & 1)]), -1};
        glm_quat_rotatev(from_eye, point, point);
        for (int i = 0; corner >= 4 && i < 3; i++)
            point[i] = point[i] * nearest_m + eye->pose.position[i] - shared->position[i];
        glm_quat_rotatev(to_shared, point, point);
        for (int axis = 0; axis < 2; axis++)
            tangents[axis] = fmaxf(tangents[axis], fminf(fabsf(point[axis]) / fmaxf(-point[2], 1e-6f), WIDEST_TANGENT));
    }
}

/* It looks where the head does. It is never narrower than the game's, so that moving a light into the game's view
 * shrinks its reach, and the game's radius errs on the safe side. */
static struct view shared_view(const struct camera *world, const struct stereo_eyes *eyes)
{
    versor both[2];
    versor middle;
    vec3 back = {0, 0, BEHIND_EYES_M};
    for (int eye = 0; eye < 2; eye++)
        orientation_of(&eyes->views[eye].pose, both[eye]);
    glm_quat_nlerp(both[0], both[1], 0.5f, middle);
    glm_quat_rotatev(middle, back, back);
    struct pose pose = eyes->origin;
    memcpy(pose.orientation, middle, sizeof pose.orientation);
    bool at_camera = eyes->light_lists == SPIRV_CULLING_CORNERS;
    for (int i = 0; !at_camera && i < 3; i++)
        pose.position[i] = (eyes->views[0].pose.position[i] + eyes->views[1].pose.position[i]) / 2 + back[i];

    float tangents[2] = {1 / world->projection.scale[0], 1 / world->projection.scale[1]};
    for (int eye = 0; eye < 2; eye++)
        take_in(&eyes->views[eye], &pose, at_camera ? NEAREST_FROM_CAMERA_M : 0, tangents);
    float across = atanf(tangents[0]);
    float up = atanf(tangents[1]);
    return (struct view){pose, {-across, across, up, -up}};
}

/* A map of clip positions as one of the game's view space. */
static void store_for_view_space(const struct camera *world, mat4 clip_map, float stored[4][4])
{
    mat4 to_clip;
    mat4 from_clip;
    mat4 result;
    eyes_projection(&world->projection, world->draw.up, to_clip);
    if (world->y_down)
        glm_vec4_negate(to_clip[1]);
    if (world->z_ahead)
        glm_vec4_negate(to_clip[2]);
    glm_mat4_inv(to_clip, from_clip);
    glm_mat4_mulN((mat4 *[]){&from_clip, (mat4 *)clip_map, &to_clip}, 3, result);
    memcpy(stored, result, sizeof result);
}

void light_lists_fill_block(const struct camera *world, const struct stereo_eyes *eyes, float world_scale,
                            struct eye_block *block)
{
    struct eye_light_lists *lists = &block->light_lists;
    struct eye_screen_space screen;
    mat4 to_shared = GLM_MAT4_IDENTITY_INIT;
    mat4 from_shared;
    if (eyes && eyes->light_lists) {
        struct stereo_eyes shared = *eyes;
        shared.views[0] = shared_view(world, eyes);
        eyes_from_game(world, &shared, 0, false, world_scale, to_shared);
    }
    glm_mat4_inv(to_shared, from_shared);
    store_for_view_space(world, to_shared, lists->lights_to_shared);
    eyes_fill_screen_space(world, to_shared, 0, &screen);
    memcpy(lists->shared_to_game, screen.to_game[0], sizeof lists->shared_to_game);
    for (int eye = 0; eye < 2; eye++) {
        mat4 to_eye;
        eyes_from_game(world, eyes, eye, false, world_scale, to_eye);
        store_for_view_space(world, to_eye, lists->lights_to_eye[eye]);
        glm_mat4_mul(to_eye, from_shared, to_eye);
        eyes_fill_screen_space(world, to_eye, eye, &screen);
    }
    memcpy(lists->from_eye, screen.to_game, sizeof lists->from_eye);
}
