/* Draws that are made again in a pass of the layer's own, once the game's pass has ended: the HUD's, and those that
 * capture vertices. Nothing that a pass's draws read can change inside it, so they read the same there. */
#pragma once

#include "vulkan/cmd/state.h"

/* Each of these returns room for the arguments that `replay` will be given, or NULL. */
void *defer(struct command_buffer *cmd, replay_function replay, size_t size);
/* With the state and the pipeline that the current draw needs. */
void *defer_draw(struct command_buffer *cmd, replay_function replay, size_t size);
/* For the commands that begin and end transform feedback. */
bool capture_is_deferred(struct command_buffer *cmd, bool begins);
void *defer_capture(struct command_buffer *cmd, replay_function replay, size_t size);

void defer_secondary(struct command_buffer *cmd, const struct command_buffer *secondary);

void deferred_reset(struct command_buffer *cmd);
/* After the game's pass has ended, while `command->pass` still describes it. */
void deferred_flush(struct command_buffer *cmd);

/* What deferred commands draw to, while they are replayed. */
VkExtent2D deferred_extent(const struct command_buffer *cmd);
