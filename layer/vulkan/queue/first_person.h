/* Head and hand aim, in the game's process: where the weapon is drawn, and where shots start. Under the frame's lock.
 */
#pragma once

#include "base/game_input.h"
#include "camera/stereo.h"
#include "ipc/frame.h"
#include "vulkan/cmd/event.h"

/* Zero it for each frame. */
struct first_person {
    struct player_state player;
    float shot_offset_m[3];
    float weights[WEAPON_SIGN_COUNT][2]; /* of sampled draws: those within reach of the camera, and the others */
};

void first_person_latch(struct first_person *now, const struct device *device, const struct ipc_poses *poses);
void first_person_sample(struct first_person *now, const struct sample *sample, const struct spirv_matrices *matrices,
                         float world_scale);
void first_person_fill_eyes(const struct first_person *now, const struct ipc_poses *poses, struct stereo_eyes *eyes);
/* Completes the frame, and chooses how the next ones are recorded. */
void first_person_end(const struct first_person *now, struct device *device, struct ipc_frame *link);
