/* Stereo from depth needs the world's depth at the present, but a game may clear it before that: for its gun, its HUD
 * or another view. So depth that a command buffer has drawn 3D into is copied just before it is lost. Which copy holds
 * the world is known only when the frame is solved, so an image has several, which take turns. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* In a pass. */
void kept_depth_note_draw(struct command_buffer *cmd, const struct verdict *verdict, bool writes_depth);
/* Both accept any image, and NULL. */
void kept_depth_note_layout(struct command_buffer *cmd, const struct image *image, VkImageLayout layout);
/* Outside a pass, before a command that replaces what the image holds. */
void kept_depth_before_loss(struct command_buffer *cmd, const struct image *image);
/* Before the pass's depth is cleared inside it. */
void kept_depth_before_clear(struct command_buffer *cmd);
/* On an untouched device, a HUD that clears or writes a part of the world's depth spoils it too. */
void kept_depth_before_hud_clear(struct command_buffer *cmd);
void kept_depth_before_draw(struct command_buffer *cmd, const struct verdict *verdict, bool writes_depth);
/* As the recording ends: for depth that has been seen to be lost in a later command buffer. */
void kept_depth_end(struct command_buffer *cmd);
