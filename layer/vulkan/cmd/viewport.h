/* Viewports and scissors, which are scaled with their targets and set just before a draw. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* As the game means them; any others follow the first. A pipeline is bound. */
const VkViewport *viewport_current(const struct command_buffer *cmd);
const VkRect2D *scissor_current(const struct command_buffer *cmd);
enum cover viewport_cover(const struct command_buffer *cmd);
bool viewport_is_corner(const struct command_buffer *cmd);
/* The part of the target that fills the window, and so the HUD's image. */
VkExtent2D viewport_shown_extent(const struct command_buffer *cmd);
/* Of the current pass's target. */
enum cover rect_cover(const struct command_buffer *cmd, VkRect2D rect);
/* Whether a rectangle of the game's covers too little of the target to be the view of the world. */
bool rect_is_small(VkRect2D rect, VkExtent2D target);

bool rect_is_boxed(VkRect2D rect, VkExtent2D target);

VkViewport viewport_scale(VkViewport viewport, VkExtent2D game, VkExtent2D real);
VkRect2D rect_intersect(VkRect2D a, VkRect2D b);

void viewport_flush(struct command_buffer *cmd);
/* For a command that the eyes need widened over the game's bars or past its scissor: see classify/widening.h. */
bool viewport_may_widen(struct command_buffer *cmd);
