#include "gpu/rays.h"

#include <string.h>

void pose_matrix(const struct pose *pose, mat4 matrix)
{
    versor orientation;
    memcpy(orientation, pose->orientation, sizeof orientation);
    glm_quat_normalize(orientation);
    glm_quat_mat4(orientation, matrix);
    memcpy(matrix[3], pose->position, sizeof pose->position);
}

void view_rays(const struct view *view, const struct pose *origin, mat4 rays)
{
    float left = tanf(view->fov[0]);
    float up = tanf(view->fov[2]);
    mat4 in_eye = {
        {tanf(view->fov[1]) - left, 0, 0, 0}, {0, tanf(view->fov[3]) - up, 0, 0}, {left, up, -1, 0}, {0, 0, 0, 1}};
    mat4 eye;
    mat4 to_origin;
    pose_matrix(&view->pose, eye);
    pose_matrix(origin, to_origin);
    glm_inv_tr(to_origin);
    glm_mat4_mulN((mat4 *[]){&to_origin, &eye, &in_eye}, 3, rays);
}
