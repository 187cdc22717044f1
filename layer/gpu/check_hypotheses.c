#include "gpu/check_hypotheses.h"

#include "gpu/rays.h"

#include <string.h>

/* The head's own movement between two looks. With less, the faults in following it are not looked for: under head aim
 * `origin` turns too, and a wrong guess of the camera's motion would look like one of them. */
#define LEAST_TURN_RAD 0.004F
#define LEAST_STEP_M 0.004F

/* How a faulty layer might take the head's pose, relative to the game's camera. */
struct misreading {
    float turn[3]; /* factors on the rotation's vector */
    float step;    /* and on the position */
};
static const struct misreading as_it_is = {{1, 1, 1}, 1};
static const struct misreading misreadings[MOTION_WRONG_TURN_COUNT + MOTION_WRONG_STEP_COUNT] = {
    {{0, 0, 0}, 1},   {{0.5F, 0.5F, 0.5F}, 1}, {{2, 2, 2}, 1},   {{-1, 1, 1}, 1},   {{1, -1, 1}, 1}, {{1, 1, -1}, 1},
    {{1, -1, -1}, 1}, {{-1, 1, -1}, 1},        {{-1, -1, 1}, 1}, {{-1, -1, -1}, 1}, {{1, 1, 1}, 0},  {{1, 1, 1}, -1},
};

static void head_matrix(const struct ipc_poses *poses, mat4 head)
{
    mat4 right;
    pose_matrix(&poses->views[0].pose, head);
    pose_matrix(&poses->views[1].pose, right);
    glm_vec3_center(head[3], right[3], head[3]);
}

static void misread_rays(const struct ipc_poses *poses, int eye, const struct misreading *how, mat4 rays)
{
    mat4 head, to_origin, misread;
    head_matrix(poses, head);
    pose_matrix(&poses->origin, to_origin);
    glm_inv_tr(to_origin);
    glm_mat4_mul(to_origin, head, head);

    versor turn;
    vec3 axis;
    glm_mat4_quat(head, turn);
    glm_vec4_scale(turn, turn[3] < 0 ? -1 : 1, turn);
    glm_vec3_normalize_to(turn, axis);
    glm_vec3_scale(axis, 2 * atan2f(glm_vec3_norm(turn), turn[3]), axis);
    glm_vec3_mul(axis, (float *)how->turn, axis);
    glm_quatv(turn, glm_vec3_norm(axis), axis);
    glm_quat_mat4(turn, misread);
    glm_vec3_scale(head[3], how->step, misread[3]);

    glm_inv_tr(head);
    view_rays(&poses->views[eye], &poses->origin, rays);
    glm_mat4_mulN((mat4 *[]){&misread, &head, (mat4 *)rays}, 3, to_origin);
    glm_mat4_copy(to_origin, rays);
}

/* With the sample's inverse depth times `scale` plus `offset`, and the result lower by a fraction of the picture. */
static void store(mat4 matrix, float scale, float offset, float lower, float stored[4][4])
{
    mat4 before = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, offset}, {0, 0, 0, scale}};
    mat4 after = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, lower, 1, 0}, {0, 0, 0, 1}};
    mat4 product;
    glm_mat4_mulN((mat4 *[]){&after, (mat4 *)matrix, &before}, 3, product);
    memcpy(stored, product, sizeof product);
}

uint32_t check_hypotheses_stereo(struct check_hypotheses *hypotheses, const struct ipc_poses *poses)
{
    static const float searched_per_m[STEREO_SEARCHED_COUNT] = {0.08F, 0.17F, 0.3F, 0.5F, 0.8F, 1.2F, 1.8F, 2.6F};
    static const struct {
        float beyond_per_m, lower;
    } impossible[STEREO_IMPOSSIBLE_COUNT] = {{0.3F},       {0.7F},      {1.5F},       {3},
                                             {0, -0.008F}, {0, 0.008F}, {0, -0.024F}, {0, 0.024F}};
    for (int eye = 0; eye < 2; eye++) {
        float(*out)[4][4] = hypotheses->matrices[eye];
        mat4 own, across;
        view_rays(&poses->views[eye], &poses->origin, own);
        view_rays(&poses->views[1 - eye], &poses->origin, across);
        glm_mat4_inv(across, across);
        glm_mat4_mul(across, own, across);
        store(across, 1, 0, 0, out[STEREO_AT_DEPTH]);
        store(across, 0, 0, 0, out[STEREO_AT_INFINITY]);
        store(GLM_MAT4_IDENTITY, 1, 0, 0, out[STEREO_SAME_PIXEL]);
        store(across, -1, 0, 0, out[STEREO_INVERTED]);
        for (int i = 0; i < STEREO_SEARCHED_COUNT; i++)
            store(across, 0, searched_per_m[i], 0, out[STEREO_SEARCHED + i]);
        for (int i = 0; i < STEREO_IMPOSSIBLE_COUNT; i++)
            store(across, impossible[i].lower != 0 ? 1 : 0, -impossible[i].beyond_per_m, impossible[i].lower,
                  out[STEREO_IMPOSSIBLE + i]);
    }
    return TRIES_STEREO;
}

static void across_time(const struct ipc_poses *before, const struct ipc_poses *now, int eye,
                        const struct misreading *how, mat4 motion, mat4 out)
{
    mat4 from, to;
    misread_rays(before, eye, how, from);
    misread_rays(now, eye, how, to);
    glm_mat4_inv(to, to);
    glm_mat4_mulN((mat4 *[]){&to, (mat4 *)motion, &from}, 3, out);
}

static uint32_t faults_that_would_show(const struct ipc_poses *before, const struct ipc_poses *now)
{
    mat4 from, to;
    head_matrix(before, from);
    head_matrix(now, to);
    float turn_rad = fmaxf(glm_vec3_distance(from[0], to[0]), glm_vec3_distance(from[2], to[2]));
    bool has_stepped = glm_vec3_distance(from[3], to[3]) > LEAST_STEP_M;
    return (turn_rad > LEAST_TURN_RAD ? TRIES_WRONG_TURNS : 0) | (has_stepped ? TRIES_WRONG_STEPS : 0);
}

/* If it is not known, as after a cut, it is taken to be none. */
static bool camera_motion_between(const struct camera_path *before, const struct camera_path *now, mat4 motion)
{
    glm_mat4_identity(motion);
    if (!now->number || now->number != before->number)
        return false;
    mat4 back, forth;
    memcpy(back, before->matrix, sizeof back);
    memcpy(forth, now->matrix, sizeof forth);
    glm_mat4_inv(back, back);
    glm_mat4_mul(forth, back, motion);
    return true;
}

uint32_t check_hypotheses_motion(struct check_hypotheses *hypotheses, const struct ipc_frame *before,
                                 const struct ipc_frame *now)
{
    const struct ipc_poses *from = &before->poses, *to = &now->poses;
    mat4 camera, matrix;
    bool knows_motion = camera_motion_between(&before->camera_path, &now->camera_path, camera);
    for (int eye = 0; eye < 2; eye++) {
        float(*out)[4][4] = hypotheses->matrices[eye];
        store(GLM_MAT4_IDENTITY, 1, 0, 0, out[MOTION_SAME_PIXEL]);
        across_time(from, to, eye, &as_it_is, camera, matrix);
        store(matrix, 1, 0, 0, out[MOTION_WITH_WORLD]);
        store(matrix, 0, 0, 0, out[MOTION_AT_INFINITY]);
        across_time(from, to, eye, &as_it_is, GLM_MAT4_IDENTITY, matrix);
        store(matrix, 1, 0, 0, out[MOTION_WITH_CAMERA]);
        for (int i = 0; i < MOTION_WRONG_TURN_COUNT + MOTION_WRONG_STEP_COUNT; i++) {
            across_time(from, to, eye, &misreadings[i], camera, matrix);
            store(matrix, 1, 0, 0, out[MOTION_WRONG_TURN + i]);
        }
    }
    /* A camera that turns unseen looks like a head whose turn is scaled. */
    return TRIES_MOTION | (knows_motion ? faults_that_would_show(from, to) : 0);
}
