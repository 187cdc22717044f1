#include "camera/eyes.h"

#include <cglm/cglm.h>
#include <string.h>

#define NO_SIGNATURE 1e6f

void eyes_projection(const struct projection *projection, float up, mat4 matrix)
{
    glm_mat4_identity(matrix);
    matrix[0][0] = projection->scale[0];
    matrix[1][1] = up * projection->scale[1];
    matrix[2][0] = -projection->centre[0];
    matrix[2][1] = -projection->centre[1];
    matrix[2][2] = -1;
}

static struct projection projection_of(const struct view *view, float up)
{
    float left = tanf(view->fov[0]);
    float right = tanf(view->fov[1]);
    float top = tanf(view->fov[2]);
    float bottom = tanf(view->fov[3]);
    return (struct projection){
        .scale = {2 / (right - left), 2 / (top - bottom)},
        .centre = {-(right + left) / (right - left), -up * (top + bottom) / (top - bottom)},
    };
}

/* Takes a point from the pose's space to the reference space, measured from `origin` in game units. */
static void pose_matrix(const struct pose *pose, const struct pose *origin, float world_scale, mat4 matrix)
{
    versor orientation;
    memcpy(orientation, pose->orientation, sizeof orientation);
    glm_quat_normalize(orientation);
    glm_quat_mat4(orientation, matrix);
    for (int i = 0; i < 3; i++)
        matrix[3][i] = (pose->position[i] - origin->position[i]) * world_scale;
}

void eyes_from_game(const struct camera *camera, const struct stereo_eyes *eyes, int eye, bool weapon,
                    float world_scale, mat4 result)
{
    if (!eyes) {
        glm_mat4_identity(result);
        return;
    }
    if (weapon && eyes->hides_weapon) {
        /* Every point lands beside the image. */
        glm_mat4_zero(result);
        glm_vec3_copy((vec3){2, 2, 1}, result[3]);
        return;
    }
    mat4 from_game;
    mat4 from_origin;
    mat4 to_eye;
    mat4 to_clip;
    struct projection projection = projection_of(&eyes->views[eye], camera->draw.up);
    projection.centre[0] += camera->jitter[0];
    projection.centre[1] += camera->jitter[1];
    eyes_projection(&camera->projection, camera->draw.up, from_game);
    glm_mat4_inv(from_game, from_game);
    pose_matrix(weapon && eyes->holds_weapon ? &eyes->weapon : &eyes->origin, &eyes->origin, world_scale, from_origin);
    pose_matrix(&eyes->views[eye].pose, &eyes->origin, world_scale, to_eye);
    glm_inv_tr(to_eye);
    eyes_projection(&projection, camera->draw.up, to_clip);
    glm_mat4_mulN((mat4 *[]){&to_clip, &to_eye, &from_origin, &from_game}, 4, result);
}

/* Shaders want w last, and make z apart. */
static void store_with_w_last(mat4 matrix, float stored[4][4])
{
    for (int i = 0; i < 4; i++)
        memcpy(stored[i], (float[]){matrix[i][0], matrix[i][1], 0, matrix[i][2]}, sizeof stored[i]);
}

static void fill_depth_row(const struct camera *camera, const struct camera *world, bool moves, float row[3])
{
    row[0] = 1;
    row[1] = moves ? camera->projection.depth_slope : 0;
    row[2] = 0;
    if (!moves || !camera->oblique)
        return;
    /* The game clips at its mirror with the near plane, so the eye's depth must stay a multiple of the distance from
     * that plane, and a small enough one that nothing within 60 degrees of the eye's axis passes the far plane. */
    float at_near_plane = world->projection.depth_offset > 0 ? 1.0f : camera->draw.depth_from_minus_one ? -1.0f : 0.0f;
    float weight = 0.5f / hypotf(camera->signature[2] - at_near_plane, camera->signature[3]);
    row[0] = weight;
    row[1] = at_near_plane;
    row[2] = at_near_plane * (1 - weight);
}

/* The eye's (u, v, depth, 1) to the game's. `to_game` does the same for (u * w, v * w, w, h). */
static void store_with_depth(mat4 to_game, const float ends[2], float stored[4][4])
{
    /* Divided by the eye's w, the input is (u, v, 1, (depth - ends[0]) / ends[1]). */
    for (int row = 0; row < 3; row++) {
        int to = row == 2 ? 3 : row;
        double per_depth = (double)to_game[3][row] / ends[1];
        stored[0][to] = to_game[0][row];
        stored[1][to] = to_game[1][row];
        stored[2][to] = (float)per_depth;
        stored[3][to] = (float)(to_game[2][row] - per_depth * ends[0]);
    }
    /* Depth times w is ends[0] * w + ends[1] * h, and h is the same on both sides. */
    for (int column = 0; column < 4; column++)
        stored[column][2] =
            (float)((double)ends[0] * (stored[column][3] - (column == 3 ? 1.0 : 0.0)) + (column == 2 ? 1 : 0));
}

static float image_down(const struct camera *camera)
{
    return camera->draw.viewport[1] < 0 ? -1.0f : 1.0f;
}

void eyes_fill_screen_space(const struct camera *world, mat4 to_eye, int eye, struct eye_screen_space *screen)
{
    float down = image_down(world);
    mat4 to_image = {{0.5f, 0, 0, 0}, {0, 0.5f * down, 0, 0}, {0.5f, 0.5f, 1, 0}, {0, 0, 0, 1}};
    mat4 from_image = {{2, 0, 0, 0}, {0, 2 * down, 0, 0}, {-1, -down, 1, 0}, {0, 0, 0, 1}};
    mat4 forth;
    mat4 back;
    glm_mat4_mul(to_eye, from_image, forth);
    glm_mat4_mul(to_image, forth, forth);
    glm_mat4_inv(forth, back);
    store_with_w_last(forth, screen->to_eye[eye]);

    float ends[2];
    camera_stored_depth(world, ends);
    store_with_depth(back, ends, screen->to_game[eye]);
    glm_vec3_zero(back[3]);
    store_with_depth(back, ends, screen->sky_to_game[eye]);
    screen->size[0] = world->draw.viewport[0];
    screen->size[1] = fabsf(world->draw.viewport[1]);
    screen->depth_to_inverse[0] = 1 / ends[1];
    screen->depth_to_inverse[1] = -ends[0] / ends[1];
}

void eyes_fill_block(const struct camera *cameras, uint32_t count, const struct stereo_eyes *eyes, float world_scale,
                     struct eye_block *block)
{
    block->camera_count = count;
    block->image_down = image_down(&cameras[0]);
    block->depth_slope = cameras[0].projection.depth_slope;
    block->depth_offset = cameras[0].projection.depth_offset;
    for (uint32_t i = count; i < EYE_BLOCK_CAMERAS; i++)
        block->cameras[i] = (struct eye_camera){.signature = {NO_SIGNATURE}};
    for (uint32_t i = 0; i < count; i++) {
        memcpy(block->cameras[i].signature, cameras[i].signature, sizeof cameras[i].signature);
        fill_depth_row(&cameras[i], &cameras[0], eyes != NULL, block->cameras[i].depth);
        block->cameras[i].magnification =
            eyes ? projection_of(&eyes->views[0], 1).scale[1] / cameras[i].projection.scale[1] : 1;
        for (int eye = 0; eye < 2; eye++) {
            mat4 to_eye;
            eyes_from_game(&cameras[i], eyes, eye, false, world_scale, to_eye);
            store_with_w_last(to_eye, block->cameras[i].to_eye[eye]);
            if (i == 0)
                eyes_fill_screen_space(&cameras[0], to_eye, eye, &block->screen);
            if (eyes && (eyes->holds_weapon || eyes->hides_weapon))
                eyes_from_game(&cameras[i], eyes, eye, true, world_scale, to_eye);
            store_with_w_last(to_eye, block->cameras[i].weapon_to_eye[eye]);
        }
    }
}
