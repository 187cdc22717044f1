/* The layer's own compute shaders, run in the midst of a game's command buffer. They take push constants only. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* Binds the program, which is built at its first use as few games need any. The game's condition does not apply
 * until own_dispatch_end. False when out of memory, and then nothing has begun. */
bool own_dispatch_begin(struct command_buffer *cmd, enum own_program program);
/* Between full barriers. */
void own_dispatch(const struct command_buffer *cmd, uint32_t group_count, const void *constants, uint32_t size_bytes);
/* Gives the game's state back, but for its pipeline. */
void own_dispatch_end(struct command_buffer *cmd);
