/* How the game's camera moved between two frames: the change that most draws' matrices have in common. */
#pragma once

#include "camera/camera.h"

#define MOTION_TRANSFORMS 32

/* Where some models stood in one frame's camera space, in game units. Column-major. */
struct transforms {
    uint32_t count;
    float matrix[MOTION_TRANSFORMS][4][4];
    float weight[MOTION_TRANSFORMS];
};

void transforms_init(struct transforms *transforms, const struct vote *votes, uint32_t count,
                     const struct camera *world);

/* As ipc_frame.camera_motion. False at a cut, or when the frames have no model in common. */
bool motion_between(const struct transforms *before, const struct transforms *now, float world_scale, float motion[16]);

/* Adds a frame's motion, or with NULL starts a new path. */
void motion_extend_path(struct camera_path *path, const float motion[16]);
