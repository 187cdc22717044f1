/* Guesses how many game units make a metre, and then keeps to its guess: a world that changes size makes people ill. */
#pragma once

#include "camera/camera.h"

#define SCALE_DEPTH_FRAMES 5

struct scale_guess {
    float units_per_metre; /* 0 before the first camera */
    float near_plane;      /* that the guess was made for */
    uint32_t other_frames; /* in a row with a near plane far from that */
    bool by_models;        /* the guess was lowered for where models stand, which depth knows better */
    uint32_t depth_frames;
    float distances[SCALE_DEPTH_FRAMES]; /* each frame's median */
};

/* Makes the first guess, if there is none. */
void scale_start(struct scale_guess *guess, const struct camera *world, const struct vote *votes, uint32_t count);
void scale_add_depth(struct scale_guess *guess, const struct camera *world, const float *depths, size_t count);
/* Starts again when the game has gone on to a scene of quite another size, as from a menu's backdrop to a level. */
void scale_end_frame(struct scale_guess *guess, const struct camera *world);
