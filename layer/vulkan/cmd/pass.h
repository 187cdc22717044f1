/* Render passes, of both kinds, in command buffers. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* For a secondary command buffer that continues a pass. Both make `inheritance`, which is the layer's own deep copy,
 * name the real pass. The first guesses what that is like, and the second takes it from the primary that is in it. */
void pass_guess(struct command_buffer *cmd, VkCommandBufferInheritanceInfo *inheritance);
void pass_continue(struct command_buffer *cmd, VkCommandBufferInheritanceInfo *inheritance,
                   const struct command_buffer *primary);
