/* Draws what the lenses cannot show into depth, as near as can be, so that the world's draws skip it. Whether it covers
 * anything is left to the eye block, and so to queue/hidden_area.c. */
#pragma once

#include "vulkan/cmd/facts.h"

/* For each draw that has been judged while the pass has no mask, before its pipeline is bound. */
void hidden_area_before_draw(struct command_buffer *cmd, const struct draw_plan *plan);
