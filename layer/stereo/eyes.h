/* The matrices between a game's camera and the player's eyes. */
#pragma once

#include "stereo/camera.h"

#include <cglm/types.h>

/* Takes (x, y, z, 1) in OpenXR's axes to clip (x, y, w, 1). */
void eyes_projection(const struct projection *projection, float up, mat4 matrix);

/* `cameras` starts with the world's. With `eyes` NULL, nothing moves. Leaves `stereo` and the scales alone. */
void eyes_fill_block(const struct camera *cameras, uint32_t count, const struct stereo_eyes *eyes, float world_scale,
                     struct eye_block *block);
