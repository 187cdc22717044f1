#include "camera/hold.h"

#include <cglm/cglm.h>
#include <string.h>

#define LEVEL_COSINE 0.9994f /* two degrees */

static void orientation_of(const struct hold *hold, versor orientation)
{
    struct pose pose = hold_origin(hold, &(struct pose){.orientation = {0, 0, 0, 1}}, false);
    memcpy(orientation, pose.orientation, sizeof pose.orientation);
}

struct hold hold_step(const struct hold *before, const struct transforms *transforms, const float *motion)
{
    struct hold now = {horizon_step(&before->horizon, transforms, motion), before->yaw_rad};
    if (!motion) {
        /* Games put a player down looking level. One who had looked steeply down would else get a wall for a floor. */
        struct horizon level = horizon_step(&(struct horizon){{0, 1, 0}}, transforms, NULL);
        if (transforms->count && level.up[1] > LEVEL_COSINE)
            now.horizon = level;
        return now;
    }
    /* The yaw is what is left of the camera's turn once its new tilt is taken off. */
    mat4 matrix;
    versor was, step, tilted, turned, left_over;
    memcpy(matrix, motion, sizeof matrix);
    glm_mat4_quat(matrix, step);
    glm_quat_conjugate(step, step);
    orientation_of(&(struct hold){before->horizon}, was);
    orientation_of(&(struct hold){now.horizon}, tilted);
    glm_quat_conjugate(tilted, tilted);
    glm_quat_mul(was, step, turned);
    glm_quat_mul(turned, tilted, left_over);
    now.yaw_rad = remainderf(now.yaw_rad + 2 * atanf(left_over[1] / left_over[3]), 2 * GLM_PIf);
    return now;
}

struct pose hold_origin(const struct hold *hold, const struct pose *origin, bool steady)
{
    struct horizon turned = hold->horizon;
    turned.shake_rad = hold->yaw_rad;
    turned.bob_m = steady ? turned.bob_m : 0;
    return horizon_origin(&turned, origin);
}
