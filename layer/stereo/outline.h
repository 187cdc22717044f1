/* The outline of what a lens shows: from the runtime's hidden triangles, and into an eye's picture. */
#pragma once

#include "base/lenses.h"

#include <stdbool.h>
#include <stddef.h>

/* `fov` is left, right, up and down, in radians. The triangles are in the plane one metre ahead, and may overlap, face
 * either way or be nonsense. False if they leave no outline around the eye's axis. */
bool outline_from_triangles(const float (*vertices)[2], size_t vertex_count, const uint32_t *indices,
                            size_t index_count, const float fov[4], float reach[LENS_SIDES]);

/* The outline's corners in a picture that runs from -1 to 1, x right and y down. They may lie outside it. */
void outline_corners(const float reach[LENS_SIDES], const float fov[4], float corners[LENS_SIDES][2]);

/* The share of the picture that lies outside the outline. */
float outline_hidden_share(const float reach[LENS_SIDES], const float fov[4]);
