/* The matrices with which a game's lights are culled for what the player sees. */
#pragma once

#include "camera/camera.h"

/* Fills block->light_lists. With `eyes` NULL, nothing moves. */
void light_lists_fill_block(const struct camera *world, const struct stereo_eyes *eyes, float world_scale,
                            struct eye_block *block);
