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
};

void first_person_latch(struct first_person *now, const struct device *device, const struct ipc_poses *poses);
void first_person_fill_eyes(const struct first_person *now, const struct ipc_poses *poses, struct stereo_eyes *eyes);
void first_person_fill_present(const struct ipc_frame *link, struct present_facts *present);
/* Completes the frame. */
void first_person_end(const struct first_person *now, struct device *device, struct ipc_frame *link);
