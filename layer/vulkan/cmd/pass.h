/* Render passes, of both kinds, in command buffers. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* For a secondary command buffer that continues a pass: guesses the pass's shape, and makes `inheritance`, which is the
 * layer's own deep copy, name the real one.
 * `actual` is the pass that it will be executed in, or NULL. Returns false if what it draws to had to be guessed. */
bool pass_inherit(struct command_buffer *cmd, VkCommandBufferInheritanceInfo *inheritance, const struct pass *actual);
