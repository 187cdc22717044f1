/* Draws on an untouched device. The game's own pipeline makes each, as the game meant. A few are then made once more,
 * where the game cannot see it: on the HUD's image, or to ask which way up they read the scene. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* Classifies the draw and fills `cmd->drawing`. `cmd->graphics` may be NULL. */
void untouched_apply_verdict(struct command_buffer *cmd);
/* What answers the question of a draw or a dispatch with that key, and does nothing else. NULL if it asks none. */
VkPipeline untouched_asking_variant(const struct command_buffer *cmd, struct pipeline *pipeline,
                                    const struct variant_key *key);
/* Before a clear that is the HUD's: keeps what it would hide. See object/under_hud.h and kept_depth.h. */
void untouched_before_hud_clear(struct command_buffer *cmd, VkImageAspectFlags aspects);

/* The driver gets these at once, and again after the layer's own draws. */
void untouched_set_viewports(struct command_buffer *cmd, uint32_t first, uint32_t count, const VkViewport *viewports,
                             bool with_count);
void untouched_set_scissors(struct command_buffer *cmd, uint32_t first, uint32_t count, const VkRect2D *scissors,
                            bool with_count);

/* For the generated entry points of commands that stereo cannot carry, which come before the driver's. The layer keeps
 * none of their arguments, so it never makes them again. */
void untouched_note_command(struct command_buffer *cmd);
void untouched_note_work(struct command_buffer *cmd); /* it may draw or trace the world */
