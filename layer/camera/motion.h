/* How the game's camera moved between two frames: the change that most draws' matrices have in common. */
#pragma once

#include "camera/camera.h"

#define MOTION_PLACES 32

/* Where some models stood in one frame's camera space, in game units. Column-major. */
struct places {
    uint32_t count;
    float matrix[MOTION_PLACES][4][4];
    float weight[MOTION_PLACES];
};

void places_init(struct places *places, const struct vote *votes, uint32_t count, const struct camera *world);

/* As ipc_frame.camera_motion. False at a cut, or when the frames have no model in common. */
bool motion_between(const struct places *before, const struct places *now, float world_scale, float motion[16]);
