/* Where to stand the game's camera in the room so that the world stays still however the camera is turned. */
#pragma once

#include "camera/horizon.h"

/* Zero it to start. */
struct hold {
    struct horizon horizon;
    float yaw_rad; /* how far the camera has turned left */
};

/* As horizon_step. Across a cut the camera keeps its yaw in the room, and the world moves. */
struct hold hold_step(const struct hold *before, const struct transforms *transforms, const float *motion);

/* The camera's pose, for a level `origin`. With `steady` the camera's bobbing is taken out too. */
struct pose hold_origin(const struct hold *hold, const struct pose *origin, bool steady);
