/* Where the driver's passes begin and end at other places than the game's. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* Begins the pass that `cmd->pass` describes. Nothing may come between a suspended pass and the one that resumes it,
 * but the HUD's draws and the answers to questions must. So each part becomes a whole pass, which stores what the next
 * one loads. */
void rendering_begin(struct command_buffer *cmd, const VkRenderingInfo *info);

static inline bool is_loaded(VkAttachmentLoadOp op)
{
    return op == VK_ATTACHMENT_LOAD_OP_LOAD || op == VK_ATTACHMENT_LOAD_OP_NONE;
}

static inline bool rendering_has_inline_contents(const VkRenderingInfo *info)
{
    return !(info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) ||
           info->flags & VK_RENDERING_CONTENTS_INLINE_BIT_KHR;
}

/* Whether it neither clears, discards nor resolves. */
bool rendering_keeps_attachments(const VkRenderingInfo *info);

static inline bool rendering_may_go_layered(const struct command_buffer *cmd)
{
    return is_multiview(&cmd->pass.shape) && cmd->device->stages_without_multiview;
}

/* On an untouched device, the layer may need the attachments of a pass on the scene as they are in its midst. */
static inline bool rendering_may_be_cut(const struct command_buffer *cmd)
{
    return cmd->pass.shape.untouched && cmd->pass.shape.kind == SPIRV_PASS_SCALED;
}
/* At this very point. */
bool rendering_can_cut(const struct command_buffer *cmd);
/* If so, these end the driver's pass with all of it stored, and begin one that loads it. The game's state is restored
 * for inline contents. */
void rendering_pause(struct command_buffer *cmd);
void rendering_resume(struct command_buffer *cmd, VkSubpassContents contents);
/* Cuts the pass if its contents are of the other kind. */
void rendering_switch_contents(struct command_buffer *cmd, VkSubpassContents contents);

/* For a pipeline that the driver cannot draw with multiview: ends the multiview pass, and goes on in a layered one.
 * Does nothing in a secondary command buffer, whose primary does it and records those commands again. */
void rendering_go_layered(struct command_buffer *cmd);
