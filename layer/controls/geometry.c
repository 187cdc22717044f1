#include "controls/geometry.h"

#include <cglm/cglm.h>
#include <string.h>

/* cglm wants its quaternions aligned, and a pose's is not. */
#define LOAD_QUATERNION(name, pose)                                                                                    \
    versor name;                                                                                                       \
    memcpy(name, (pose)->orientation, sizeof(versor))

static struct pose pose_of(const float position[3], versor orientation)
{
    glm_quat_normalize(orientation);
    struct pose pose;
    memcpy(pose.position, position, sizeof pose.position);
    memcpy(pose.orientation, orientation, sizeof pose.orientation);
    return pose;
}

struct pose pose_from_angles(const float position[3], float yaw_rad, float pitch_rad)
{
    versor yaw, pitch, both;
    glm_quatv(yaw, yaw_rad, GLM_YUP);
    glm_quatv(pitch, pitch_rad, GLM_XUP);
    glm_quat_mul(yaw, pitch, both);
    return pose_of(position, both);
}

void pose_rotate(const struct pose *pose, const float vector[3], float result[3])
{
    LOAD_QUATERNION(orientation, pose);
    glm_quat_rotatev(orientation, (vec3){vector[0], vector[1], vector[2]}, result);
}

struct pose pose_moved(const struct pose *pose, float right_m, float up_m, float back_m)
{
    struct pose moved = *pose;
    vec3 offset;
    pose_rotate(pose, (vec3){right_m, up_m, back_m}, offset);
    glm_vec3_add(moved.position, offset, moved.position);
    return moved;
}

struct pose pose_compose(const struct pose *frame, const struct pose *local)
{
    LOAD_QUATERNION(outer, frame);
    LOAD_QUATERNION(inner, local);
    versor both;
    glm_quat_mul(outer, inner, both);
    struct pose moved = pose_moved(frame, local->position[0], local->position[1], local->position[2]);
    return pose_of(moved.position, both);
}

struct pose pose_inverse(const struct pose *pose)
{
    const float *q = pose->orientation;
    struct pose turned = {.orientation = {-q[0], -q[1], -q[2], q[3]}};
    return pose_moved(&turned, -pose->position[0], -pose->position[1], -pose->position[2]);
}

float pose_yaw(const struct pose *pose)
{
    vec3 ahead, up;
    pose_rotate(pose, (vec3){0, 0, -1}, ahead);
    pose_rotate(pose, GLM_YUP, up);
    /* Near the poles `ahead` says little, but the top of the head then points forwards or backwards. */
    if (fabsf(ahead[1]) > 0.9F)
        glm_vec3_scale(up, -ahead[1], ahead);
    return atan2f(-ahead[0], -ahead[2]);
}

float pose_pitch(const struct pose *pose)
{
    vec3 ahead;
    pose_rotate(pose, (vec3){0, 0, -1}, ahead);
    return asinf(glm_clamp(ahead[1], -1, 1));
}

float pose_angle_between(const struct pose *a, const struct pose *b)
{
    vec3 one, other;
    pose_rotate(a, GLM_ZUP, one);
    pose_rotate(b, GLM_ZUP, other);
    return glm_vec3_angle(one, other);
}

struct pose pose_facing(const float position[3], const float viewer[3], const float up[3])
{
    mat3 axes;
    glm_vec3_sub((float *)viewer, (float *)position, axes[2]);
    glm_vec3_normalize(axes[2]);
    glm_vec3_cross((float *)up, axes[2], axes[0]);
    if (glm_vec3_norm2(axes[0]) < 1e-10F)
        return pose_from_angles(position, 0, 0);
    glm_vec3_normalize(axes[0]);
    glm_vec3_cross(axes[2], axes[0], axes[1]);
    versor orientation;
    glm_mat3_quat(axes, orientation);
    return pose_of(position, orientation);
}

struct pose head_of(const struct view views[2])
{
    LOAD_QUATERNION(left, &views[0].pose);
    LOAD_QUATERNION(right, &views[1].pose);
    /* Some headsets' eyes are canted outwards. */
    glm_vec4_muladds(right, glm_quat_dot(left, right) < 0 ? -1 : 1, left);
    vec3 middle;
    glm_vec3_center((float *)views[0].pose.position, (float *)views[1].pose.position, middle);
    return pose_of(middle, left);
}

float wrap_angle(float angle_rad)
{
    return remainderf(angle_rad, 2 * GLM_PIf);
}

float ease(float step_s, float time_constant_s)
{
    return 1 - expf(-step_s / time_constant_s);
}

bool quad_hit(const struct quad *quad, const struct pose *aim, float at[2])
{
    struct pose to_quad = pose_inverse(&quad->pose);
    struct pose local = pose_compose(&to_quad, aim);
    vec3 direction;
    pose_rotate(&local, (vec3){0, 0, -1}, direction);
    if (local.position[2] <= 0 || direction[2] > -1e-3F)
        return false;
    float distance_m = -local.position[2] / direction[2];
    at[0] = 0.5F + (local.position[0] + direction[0] * distance_m) / quad->size_m[0];
    at[1] = 0.5F - (local.position[1] + direction[1] * distance_m) / quad->size_m[1];
    return true;
}

bool quad_contains(const float at[2])
{
    return at[0] >= 0 && at[0] <= 1 && at[1] >= 0 && at[1] <= 1;
}

struct pose quad_point(const struct quad *quad, const float at[2])
{
    return pose_moved(&quad->pose, (at[0] - 0.5F) * quad->size_m[0], (0.5F - at[1]) * quad->size_m[1], 0);
}
