/* Horizon lock: where to stand the game's camera in the room so that the game's world stays level and steady. */
#pragma once

#include "camera/motion.h"

/* Zero it to start. */
struct horizon {
    float up[3];     /* the world's, in the camera's space */
    float shake_rad; /* how much of the camera's recent yaw is still held back */
    float bob_m;     /* and of its rise */
};

/* `before`, moved on by a frame. `motion` is as from motion_between, or NULL after a cut. */
struct horizon horizon_step(const struct horizon *before, const struct transforms *transforms, const float *motion);

/* The camera's pose, for a level `origin`. */
struct pose horizon_origin(const struct horizon *horizon, const struct pose *origin);
