/* Steers one axis of the game's camera with a stick, which sets its speed. The dead zone, the curve, the top speed and
 * an inversion are learnt from how the camera answers. */
#pragma once

#include <stdbool.h>

/* The most frames that a game may take to show a move of the mouse or the stick. */
#define AIM_DELAY_FRAMES 8
#define STICK_TILTS 128

/* Zero it to start. Tilts are signed steps of 1 / STICK_TILTS, and positive ones are meant to make the angle grow. */
struct aim_stick {
    float speeds_rad_s[STICK_TILTS + 1]; /* at each tilt; too high where it is not known */
    bool inverted;
    int tilts[AIM_DELAY_FRAMES + 1]; /* during each of the last frames, the newest first */
    float wanted_rad, wanted_step_rad;
};

/* Once a frame, first this, if the camera was free to answer. */
void aim_stick_learn(struct aim_stick *stick, float speed_rad_s);
/* `wanted_rad` is NAN to let go of the stick. */
void aim_stick_steer(struct aim_stick *stick, float seen_rad, float wanted_rad, float frame_s);
/* -1 to 1. Positive is left or up. */
float aim_stick_tilt(const struct aim_stick *stick);
