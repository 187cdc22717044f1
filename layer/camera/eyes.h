/* The matrices between a game's camera and the player's eyes. */
#pragma once

#include "camera/camera.h"

#include <cglm/types.h>

/* Takes (x, y, z, 1) in OpenXR's axes to clip (x, y, w, 1). */
void eyes_projection(const struct projection *projection, float up, mat4 matrix);

/* The game's clip (x, y, w, h) to the eye's, for the world or for the weapon. With `eyes` NULL, nothing moves. */
void eyes_from_game(const struct camera *camera, const struct stereo_eyes *eyes, int eye, bool weapon,
                    float world_scale, mat4 result);
/* Puts such a matrix into image space, as one eye's. Leaves `to_last_eye` alone. */
void eyes_fill_screen_space(const struct camera *world, mat4 to_eye, int eye, struct eye_screen_space *screen);

/* `cameras` starts with the world's. With `eyes` NULL, nothing moves. Leaves `stereo` and the scales alone. */
void eyes_fill_block(const struct camera *cameras, uint32_t count, const struct stereo_eyes *eyes, float world_scale,
                     struct eye_block *block);
