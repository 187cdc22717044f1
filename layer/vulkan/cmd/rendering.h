/* Where the driver's passes begin and end at other places than the game's. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* Begins the pass that `cmd->pass` describes. Nothing may come between a suspended pass and the one that resumes it,
 * but the HUD's draws and the answers to questions must. So each part becomes a whole pass, which stores what the next
 * one loads. */
void rendering_begin(struct command_buffer *cmd, const VkRenderingInfo *info);

static inline bool rendering_may_go_layered(const struct command_buffer *cmd)
{
    return is_multiview(&cmd->pass.shape) && cmd->device->stages_without_multiview;
}

/* For a pipeline that the driver cannot draw with multiview: ends the multiview pass, and goes on in a layered one.
 * Does nothing in a secondary command buffer, whose primary does it and records those commands again. */
void rendering_go_layered(struct command_buffer *cmd);
