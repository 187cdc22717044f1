#include "compositor/views.h"

#include "base/util.h"
#include "controls/geometry.h"
#include "gpu/rays.h"

#include <string.h>

_Static_assert(sizeof(XrFovf) == sizeof(float[4]), "a field of view is copied as four floats");

#define USUAL_EYE_DISTANCE_M 0.064F
/* An image cannot reach 90 degrees from its axis. */
#define WIDEST_ANGLE 1.5F

static void normalise(float orientation[4])
{
    float length = hypotf(hypotf(orientation[0], orientation[1]), hypotf(orientation[2], orientation[3]));
    for (int i = 0; i < 4 && fabsf(length - 1) > 1e-6F; i++)
        orientation[i] /= length;
}

XrPosef pose_to_xr(const struct pose *pose)
{
    struct pose unit = *pose;
    normalise(unit.orientation);
    return (XrPosef){{unit.orientation[0], unit.orientation[1], unit.orientation[2], unit.orientation[3]},
                     {unit.position[0], unit.position[1], unit.position[2]}};
}

static bool makes_sense(const struct view *view)
{
    float sum = 0;
    for (int i = 0; i < 4; i++) {
        if (!(fabsf(view->fov[i]) < GLM_PI_2f))
            return false;
        sum += view->pose.orientation[i] + view->pose.position[i % 3];
    }
    return isfinite(sum) && view->fov[0] < view->fov[1] && view->fov[3] < view->fov[2];
}

static void keep_position(struct view next[2], const struct view last[2])
{
    vec3 middle;
    glm_vec3_center((float *)last[0].pose.position, (float *)last[1].pose.position, middle);
    float apart_m = glm_vec3_distance((float *)last[0].pose.position, (float *)last[1].pose.position);
    apart_m = apart_m > 0 ? apart_m : USUAL_EYE_DISTANCE_M;
    for (int eye = 0; eye < 2; eye++) {
        mat4 matrix;
        pose_matrix(&next[eye].pose, matrix);
        glm_vec3_copy(middle, next[eye].pose.position);
        glm_vec3_muladds(matrix[0], apart_m * ((float)eye - 0.5F), next[eye].pose.position);
    }
}

bool views_update(struct view views[2], const XrView located[2], XrViewStateFlags flags)
{
    if (!(flags & XR_VIEW_STATE_ORIENTATION_VALID_BIT))
        return false;
    struct view next[2];
    for (int eye = 0; eye < 2; eye++) {
        const XrVector3f *p = &located[eye].pose.position;
        const XrQuaternionf *q = &located[eye].pose.orientation;
        next[eye].pose = (struct pose){{p->x, p->y, p->z}, {q->x, q->y, q->z, q->w}};
        normalise(next[eye].pose.orientation);
        memcpy(next[eye].fov, &located[eye].fov, sizeof next[eye].fov);
    }
    if (!(flags & XR_VIEW_STATE_POSITION_VALID_BIT))
        keep_position(next, views);
    if (!makes_sense(&next[0]) || !makes_sense(&next[1]))
        return false;
    memcpy(views, next, sizeof next);
    return true;
}

void views_merge(struct view views[2])
{
    struct view merged = {head_of(views)};

    /* Displays may be canted, so each eye's corners are turned into the merged view. */
    for (int eye = 0; eye < 2; eye++) {
        mat4 rays;
        view_rays(&views[eye], &merged.pose, rays);
        for (int corner = 0; corner < 4; corner++) {
            vec4 ray;
            glm_mat4_mulv(rays, (vec4){corner & 1 ? 1 : 0, corner & 2 ? 1 : 0, 1, 0}, ray);
            float across = CLAMP(atan2f(ray[0], -ray[2]), -WIDEST_ANGLE, WIDEST_ANGLE);
            float up = CLAMP(atan2f(ray[1], -ray[2]), -WIDEST_ANGLE, WIDEST_ANGLE);
            merged.fov[0] = MIN(merged.fov[0], across);
            merged.fov[1] = MAX(merged.fov[1], across);
            merged.fov[2] = MAX(merged.fov[2], up);
            merged.fov[3] = MIN(merged.fov[3], up);
        }
    }
    views[0] = views[1] = merged;
}

void views_align(struct view views[2])
{
    const struct view own[2] = {views[0], views[1]};
    views_merge(views);
    for (int eye = 0; eye < 2; eye++)
        memcpy(views[eye].pose.position, own[eye].pose.position, sizeof own[eye].pose.position);
}
