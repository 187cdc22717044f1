/* Makes the game's queries in parts, and remembers what each part is worth. */
#pragma once

#include "vulkan/cmd/command_buffer.h"
#include "vulkan/object/query_pool.h"

/* A query that began outside a pass may cover work of any kind. These come before the commands that begin it: a pass,
 * its draws on the HUD, and a dispatch that runs `repeats` times over, or 0 for one that is the layer's own. */
void queries_before_pass(struct command_buffer *cmd);
void queries_before_hud(struct command_buffer *cmd);
void queries_before_dispatch(struct command_buffer *cmd, uint32_t repeats);

/* A query that began in a pass must end there. These come before and after the driver's pass is exchanged for a layered
 * one, in which it goes on. */
void queries_leave_multiview(struct command_buffer *cmd);
void queries_enter_layers(struct command_buffer *cmd);

void queries_add_secondary(struct command_buffer *cmd, const struct command_buffer *secondary);
/* The weights of those queries will be put at `weights` at each submit. Which command buffer makes them is not known
 * before. */
void queries_need_weights(struct command_buffer *cmd, struct query_pool *pool, uint32_t first, uint32_t count,
                          void *weights);
/* For each command buffer, in the order in which they are submitted. */
void queries_submit(const struct command_buffer *cmd);
