/* How near the scene is across the game's view, for 2D marks that follow the world and have no depth of their own. */
#pragma once

#include "camera/stereo.h"

/* In 1 / metres, by row from the top. All zero is a valid start. */
struct marks {
    bool seen[EYE_MARKS_SIDE][EYE_MARKS_SIDE];
    float target[EYE_MARKS_SIDE][EYE_MARKS_SIDE];
    float shown[EYE_MARKS_SIDE][EYE_MARKS_SIDE];
};

void marks_add_depth(struct marks *marks, const struct stereo_depths *depths);
/* Moves what is shown towards the latest depths, so that a mark does not jump as objects pass. Once a frame. */
void marks_step(struct marks *marks);
/* `up` is as in struct stereo_draw. */
void marks_fill_block(const struct marks *marks, float up, float world_scale, struct eye_block *block);
