#include "vulkan/queue/first_person.h"

#include "base/options.h"
#include "controls/sight.h"
#include "controls/values.h"
#include "vulkan/core/game_hooks.h"
#include "vulkan/core/shim.h"
#include "vulkan/object/objects.h"

#include <math.h>
#include <string.h>

#define WEAPON_REACH_M 2.0f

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
    if (shoots_from_hand(now) && shot_can_start(hand, camera, device->objects->hand_clearance))
        for (int i = 0; i < 3; i++)
            now->shot_offset_m[i] = hand[i] - camera[i];
}

void first_person_sample(struct first_person *now, const struct sample *sample, const struct spirv_matrices *matrices,
                         float world_scale)
{
    /* Clip x and y grow with a zoom, so only w says where the model's origin is. */
    bool far = fabsf(matrices->matrix[matrices->count - 1][3][3]) > WEAPON_REACH_M * world_scale;
    if (sample->writes_depth)
        now->weights[sample->weapon_sign][far] += sample->weight;
}

void first_person_fill_eyes(const struct first_person *now, const struct ipc_poses *poses, struct stereo_eyes *eyes)
{
    eyes->holds_weapon = now->player.tracked[0] && options()->weapon_in_hand && !game_hooks_move_weapon();
    eyes->weapon = weapon_pose(&now->player.hands[0], options());
    eyes->hides_weapon = poses->scope != IPC_SCOPE_NONE;
    eyes->scope = poses->scope == IPC_SCOPE_SHARP;
    memcpy(eyes->scope_offset_m, now->shot_offset_m, sizeof eyes->scope_offset_m);
}

/* A world may come after a clear too, as over a far backdrop, or have a slice of depth. A frame that shows nothing
 * either way leaves the belief as it was. */
static uint32_t believe(const struct first_person *now, uint32_t signs)
{
    float world = now->weights[WEAPON_NO_SIGN][0] + now->weights[WEAPON_NO_SIGN][1];
    for (unsigned sign = WEAPON_NO_SIGN + 1; sign < WEAPON_SIGN_COUNT; sign++) {
        float near = now->weights[sign][0], far = now->weights[sign][1];
        /* A skinned model may show no origin of its own. */
        bool weapon = near > far || (sign == WEAPON_IN_DEPTH_SLICE && near + far < world);
        if (near + far > 0 && !weapon)
            signs &= ~(1U << sign);
        else if (near + far > 0 && world > 0)
            signs |= 1U << sign;
    }
    return signs;
}

void first_person_end(const struct first_person *now, struct device *device, struct ipc_frame *link)
{
    struct objects *objects = device->objects;
    bool aims = options()->aim != AIM_GAME && link->mode == IPC_MODE_STEREO;
    objects->weapon_signs = aims ? believe(now, objects->weapon_signs) : 0;
    objects->mirrors_weapon = aims && options()->left_handed && !game_hooks_move_weapon();
    for (int i = 0; i < 3; i++)
        link->shot_start[i] = link->poses.origin.position[i] + now->shot_offset_m[i];
    link->watches_hand = shoots_from_hand(now);
    memcpy(link->hand, now->player.hands[0].position, sizeof link->hand);
    if (!link->watches_hand || !link->has_depth)
        objects->hand_clearance = CLEARANCE_UNKNOWN;
}
