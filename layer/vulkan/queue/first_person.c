#include "vulkan/queue/first_person.h"

#include "base/options.h"
#include "controls/sight.h"
#include "controls/values.h"
#include "vulkan/core/game_hooks.h"
#include "vulkan/core/shim.h"
#include "vulkan/object/objects.h"

#include <string.h>

static bool shoots_from_hand(const struct first_person *now)
{
    return now->player.tracked[0] && options()->shots_from_hand;
}

void first_person_latch(struct first_person *now, const struct device *device, const struct ipc_poses *poses)
{
    if (options()->aim != AIM_HAND || !poses->live || poses->cinema)
        return;
    now->player = shim_player();
    const float *hand = now->player.hands[0].position, *camera = poses->origin.position;
    if (shoots_from_hand(now) && shot_can_start(hand, camera, device->modes.hand_clearance))
        for (int i = 0; i < 3; i++)
            now->shot_offset_m[i] = hand[i] - camera[i];
}

void first_person_fill_eyes(const struct first_person *now, const struct ipc_poses *poses, struct stereo_eyes *eyes)
{
    eyes->holds_weapon = now->player.tracked[0] && options()->weapon_in_hand && !game_hooks_move_weapon();
    eyes->weapon = weapon_pose(&now->player.hands[0], options());
    eyes->hides_weapon = poses->scope != IPC_SCOPE_NONE;
    eyes->scope = poses->scope == IPC_SCOPE_SHARP;
    memcpy(eyes->scope_offset_m, now->shot_offset_m, sizeof eyes->scope_offset_m);
}

void first_person_fill_present(const struct ipc_frame *link, struct present_facts *present)
{
    present->aims = options()->aim != AIM_GAME && link->mode == IPC_MODE_STEREO;
    present->mirrors_weapon = present->aims && options()->left_handed && !game_hooks_move_weapon();
}

void first_person_end(const struct first_person *now, struct device *device, struct ipc_frame *link)
{
    for (int i = 0; i < 3; i++)
        link->shot_start[i] = link->poses.origin.position[i] + now->shot_offset_m[i];
    link->watches_hand = shoots_from_hand(now);
    memcpy(link->hand, now->player.hands[0].position, sizeof link->hand);
    if (!link->watches_hand || !link->has_depth)
        device->modes.hand_clearance = CLEARANCE_UNKNOWN;
}
