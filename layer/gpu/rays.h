/* The geometry of an eye's image. */
#pragma once

#include "base/view.h"

#include <cglm/cglm.h>

/* From a pose's own space to the one that it is given in. */
void pose_matrix(const struct pose *pose, mat4 matrix);

/* Takes (u, v, 1, inverse_depth) to a homogeneous point in the space of `origin`. u and v run from 0 to 1 from the top
 * left of the view's image, and inverse depth is 1 / metres ahead of the eye, which is 0 for the sky. */
void view_rays(const struct view *view, const struct pose *origin, mat4 rays);
