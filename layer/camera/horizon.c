#include "camera/horizon.h"

#include <cglm/cglm.h>
#include <string.h>

#define SAME_AXIS_COSINE 0.99999f /* a quarter of a degree */
#define NEAR_COSINE 0.5f
/* A motion of more than this is meant, and shows. Less is let through a tenth at a frame, which a shake outruns. */
#define SHAKE_RAD 0.025f
#define BOB_M 0.08f
#define KEPT 0.9f
/* Per frame, so that one tilted model, or a few frames that show no other, cannot swing the world. */
#define CORRECTION 0.05f

/* The weight of the models that have an axis along `direction`. */
static float support(vec3 axes[][3], const struct transforms *transforms, vec3 direction)
{
    float weight = 0;
    for (uint32_t i = 0; i < transforms->count; i++)
        for (int axis = 0; axis < 3; axis++)
            weight += fabsf(glm_vec3_dot(axes[i][axis], direction)) > SAME_AXIS_COSINE ? transforms->weight[i] : 0;
    return weight;
}

/* Most models stand upright, whichever way they face, so up is the axis that most of them share. Where they all face
 * one way, it is the one nearest to what was expected. */
static bool find_up(const struct transforms *transforms, vec3 expected, vec3 up)
{
    vec3 axes[MOTION_TRANSFORMS][3];
    for (uint32_t i = 0; i < transforms->count; i++)
        for (int axis = 0; axis < 3; axis++)
            glm_vec3_normalize_to((float *)transforms->matrix[i][axis], axes[i][axis]);
    float best = 0;
    for (uint32_t i = 0; i < transforms->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            float cosine = glm_vec3_dot(axes[i][axis], expected);
            float weight = fabsf(cosine) > NEAR_COSINE ? support(axes, transforms, axes[i][axis]) : 0;
            float score = weight * weight * fabsf(cosine);
            if (score > best) {
                best = score;
                glm_vec3_scale(axes[i][axis], copysignf(1, cosine), up);
            }
        }
    }
    return best > 0;
}

/* How a camera with this `up` is turned in a level space that faces the same way. */
static void tilt_of(const float up[3], versor tilt)
{
    versor pitch, roll;
    glm_quatv(pitch, asinf(glm_clamp(-up[2], -1, 1)), GLM_XUP);
    glm_quatv(roll, atan2f(up[0], up[1]), GLM_ZUP);
    glm_quat_mul(pitch, roll, tilt);
}

static void hold_back(struct horizon *now, const struct horizon *before, mat4 motion)
{
    versor tilt_before, tilt_now;
    tilt_of(before->up, tilt_before);
    tilt_of(now->up, tilt_now);
    glm_quat_inv(tilt_before, tilt_before);
    /* Where the way that was ahead has gone: to the right if the camera has turned left. */
    vec3 ahead;
    glm_quat_rotatev(tilt_before, (vec3){0, 0, -1}, ahead);
    glm_mat4_mulv3(motion, ahead, 0, ahead);
    glm_quat_rotatev(tilt_now, ahead, ahead);
    now->shake_rad = glm_clamp(before->shake_rad * KEPT + atan2f(ahead[0], -ahead[2]), -SHAKE_RAD, SHAKE_RAD);
    now->bob_m = glm_clamp(before->bob_m * KEPT - glm_vec3_dot(motion[3], now->up), -BOB_M, BOB_M);
}

struct horizon horizon_step(const struct horizon *before, const struct transforms *transforms, const float *motion)
{
    /* Cameras look down more often than up. */
    struct horizon now = {{0, 0.966f, 0.259f}};
    vec3 found = {0};
    bool known = glm_vec3_norm2((float *)before->up) > 0;
    if (!known || !motion) {
        if (known)
            glm_vec3_copy((float *)before->up, now.up);
        if (find_up(transforms, now.up, found))
            glm_vec3_copy(found, now.up);
        else if (!known)
            glm_vec3_zero(now.up);
        return now;
    }

    mat4 step;
    memcpy(step, motion, sizeof step);
    glm_mat4_mulv3(step, (float *)before->up, 0, now.up);
    glm_vec3_normalize(now.up);
    hold_back(&now, before, step);
    if (find_up(transforms, now.up, found)) {
        glm_vec3_lerp(now.up, found, CORRECTION, now.up);
        glm_vec3_normalize(now.up);
    }
    return now;
}

struct pose horizon_origin(const struct horizon *horizon, const struct pose *origin)
{
    versor level, shake, tilt, shaken, turned;
    memcpy(level, origin->orientation, sizeof level);
    glm_quatv(shake, horizon->shake_rad, GLM_YUP);
    tilt_of(horizon->up, tilt);
    glm_quat_mul(level, shake, shaken);
    glm_quat_mul(shaken, tilt, turned);
    struct pose pose = *origin;
    memcpy(pose.orientation, turned, sizeof pose.orientation);
    pose.position[1] += horizon->bob_m;
    return pose;
}
