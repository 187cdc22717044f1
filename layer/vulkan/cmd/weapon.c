#include "vulkan/cmd/weapon.h"

#include "vulkan/cmd/state.h"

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
