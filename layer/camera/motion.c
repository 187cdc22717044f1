#include "camera/motion.h"

#include "camera/eyes.h"

#include <cglm/cglm.h>
#include <string.h>

#define CUT_METRES 5.0f
#define CUT_COSINE 0.8f /* about 37 degrees in one frame */
#define SAME_TURN 2e-4f
#define SAME_METRES 5e-3f
#define LONGEST_PATH_FRAMES 1024 /* rounding adds up */

void transforms_init(struct transforms *transforms, const struct vote *votes, uint32_t count,
                     const struct camera *world)
{
    transforms->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct vote *vote = &votes[i];
        if (vote->camera.oblique || !vote->camera.draw.writes_depth || !vote_fits(vote, &world->projection))
            continue;
        mat4 clip = GLM_MAT4_IDENTITY_INIT;
        mat4 transform;
        for (int column = 0; column < 4; column++)
            glm_vec3_copy((vec3){vote->placed[0][column], vote->placed[1][column], vote->placed[3][column]},
                          clip[column]);
        eyes_projection(&world->projection, world->draw.up, transform);
        glm_mat4_inv(transform, transform);
        glm_mat4_mul(transform, clip, transform);

        uint32_t k = 0;
        while (k < transforms->count &&
               memcmp((const void *)transforms->matrix[k], (const void *)transform, sizeof transform) != 0)
            k++;
        if (k == MOTION_TRANSFORMS)
            continue;
        if (k == transforms->count) {
            memcpy(transforms->matrix[k], transform, sizeof transform);
            transforms->weight[transforms->count++] = 0;
        }
        transforms->weight[k] += vote->camera.draw.weight;
    }
}

static float distance_squared(const float a[4], const float b[4])
{
    return glm_pow2(a[0] - b[0]) + glm_pow2(a[1] - b[1]) + glm_pow2(a[2] - b[2]);
}

/* Draws have no names, so a model is taken to be the one that stood most like it a frame ago. */
static uint32_t most_alike(const struct transforms *transforms, const float transform[4][4], float world_scale)
{
    const float zero[4] = {0};
    float per_column[4];
    for (int column = 0; column < 4; column++)
        per_column[column] =
            1 / (distance_squared(transform[column], zero) + (column == 3 ? glm_pow2(world_scale) : 0));
    uint32_t best = 0;
    float least = INFINITY;
    for (uint32_t i = 0; i < transforms->count; i++) {
        float sum = 0;
        for (int column = 0; column < 4; column++)
            sum += distance_squared(transforms->matrix[i][column], transform[column]) * per_column[column];
        if (sum < least) {
            least = sum;
            best = i;
        }
    }
    return best;
}

static bool is_a_step(mat4 motion)
{
    for (int i = 0; i < 3; i++)
        if (!(fabsf(glm_vec3_norm2(motion[i]) - 1) < 0.01f && motion[i][i] > CUT_COSINE))
            return false;
    return glm_vec3_norm(motion[3]) < CUT_METRES;
}

static bool agree(mat4 a, mat4 b)
{
    return distance_squared(a[3], b[3]) < glm_pow2(SAME_METRES) &&
           distance_squared(a[0], b[0]) + distance_squared(a[2], b[2]) < glm_pow2(SAME_TURN);
}

bool motion_between(const struct transforms *before, const struct transforms *now, float world_scale, float motion[16])
{
    mat4 steps[MOTION_TRANSFORMS];
    float weights[MOTION_TRANSFORMS];
    float total = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; before->count && i < now->count; i++) {
        mat4 back;
        mat4 step;
        memcpy(back, before->matrix[most_alike(before, now->matrix[i], world_scale)], sizeof back);
        memcpy(step, now->matrix[i], sizeof step);
        glm_mat4_inv(back, back);
        glm_mat4_mul(step, back, step);
        glm_vec3_divs(step[3], world_scale, step[3]);
        total += now->weight[i];
        if (!is_a_step(step))
            continue;
        uint32_t k = 0;
        while (k < count && !agree(steps[k], step))
            k++;
        if (k == count) {
            glm_mat4_copy(step, steps[k]);
            weights[count++] = 0;
        }
        weights[k] += now->weight[i];
    }
    uint32_t best = 0;
    for (uint32_t k = 1; k < count; k++)
        best = weights[k] > weights[best] ? k : best;
    /* Less than this is a gun that stayed in place through a cut, or chance. */
    if (!count || weights[best] < 0.25f * total)
        return false;
    memcpy(motion, steps[best], sizeof steps[best]);
    return true;
}

void motion_extend_path(struct camera_path *path, const float motion[16])
{
    mat4 step, whole = GLM_MAT4_IDENTITY_INIT;
    if (motion && path->number && path->frames < LONGEST_PATH_FRAMES) {
        memcpy(step, motion, sizeof step);
        memcpy(whole, path->matrix, sizeof whole);
        glm_mat4_mul(step, whole, whole);
        path->frames++;
    } else {
        *path = (struct camera_path){.number = path->number + 1};
    }
    memcpy(path->matrix, whole, sizeof whole);
}
