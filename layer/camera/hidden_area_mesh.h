/* The outline of what a lens shows: from the runtime's hidden triangles, and into an eye's image. */
#pragma once

#include "base/hidden_area_mesh.h"

#include <stdbool.h>
#include <stddef.h>

/* `fov` is left, right, up and down, in radians. The triangles are in the plane one metre ahead, and may overlap, face
 * either way or be nonsense. False if they leave no outline around the eye's axis. */
bool hidden_area_from_triangles(const float (*vertices)[2], size_t vertex_count, const uint32_t *indices,
                                size_t index_count, const float fov[4], float reach[HIDDEN_AREA_SIDES]);

/* The outline's corners in an image that runs from -1 to 1, x right and y down. They may lie outside it. */
void hidden_area_corners(const float reach[HIDDEN_AREA_SIDES], const float fov[4], float corners[HIDDEN_AREA_SIDES][2]);

/* The fraction of the image that lies outside the outline. */
float hidden_area_fraction(const float reach[HIDDEN_AREA_SIDES], const float fov[4]);
