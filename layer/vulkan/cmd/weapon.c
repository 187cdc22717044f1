#include "vulkan/cmd/weapon.h"

#include "vulkan/cmd/state.h"
#include "vulkan/cmd/viewport.h"

#include <math.h>

#define WIDEST_SLICE 0.5f

static enum weapon_sign sign_of(const struct command_buffer *cmd, const struct judgement *judgement)
{
    const struct draw_state *state = &judgement->state;
    /* A pipeline that also draws the HUD leaves its draws in doubt. */
    bool may_be_world = judgement->key.role == SPIRV_ROLE_WORLD || judgement->key.role == SPIRV_ROLE_OVERLAY;
    if (!may_be_world || !judgement->votes || !state->depth_test || cmd->graphics->facts.role != NO_ROLE)
        return WEAPON_NO_SIGN;
    const VkViewport *viewport = viewport_current(cmd);
    float slice = fabsf(viewport->maxDepth - viewport->minDepth);
    bool reversed = state->depth_compare & VK_COMPARE_OP_GREATER;
    bool nearest = reversed ? fmaxf(viewport->minDepth, viewport->maxDepth) == 1
                            : fminf(viewport->minDepth, viewport->maxDepth) == 0;
    if (nearest && slice > 0 && slice <= WIDEST_SLICE)
        return WEAPON_IN_DEPTH_SLICE;
    return cmd->pass.over_cleared_depth && judgement->unclipped ? WEAPON_AFTER_CLEAR : WEAPON_NO_SIGN;
}

void weapon_judge(const struct command_buffer *cmd, struct judgement *judgement)
{
    const struct objects *objects = cmd->device->objects;
    bool named = cmd->graphics->facts.role == SPIRV_ROLE_WEAPON;
    judgement->weapon_sign = sign_of(cmd, judgement);
    if (!named && !(objects->weapon_signs & 1U << judgement->weapon_sign))
        return;
    judgement->key.role = objects->mirrors_weapon ? SPIRV_ROLE_MIRRORED_WEAPON : SPIRV_ROLE_WEAPON;
    judgement->also_deferred = false;
    if (!named)
        judgement->reason = judgement->weapon_sign == WEAPON_AFTER_CLEAR ? "it is near, after a clear of depth"
                                                                         : "it has the nearest slice of depth";
}

void weapon_wind(struct command_buffer *cmd, bool mirrored)
{
    mirrored = mirrored && cmd->graphics->facts.dynamic & DYNAMIC_FRONT_FACE;
    if (mirrored || cmd->face_turned)
        cmd->vk->CmdSetFrontFace(cmd->handle, (VkFrontFace)(cmd->front_face ^ mirrored));
    cmd->face_turned = mirrored;
}

void state_note_SetFrontFace(struct command_buffer *cmd, VkFrontFace face)
{
    cmd->front_face = face;
    if (cmd->face_turned)
        cmd->dirty |= DIRTY_VERDICT;
}
