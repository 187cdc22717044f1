/* Draws. The usual one costs a look-up and a test; the rest are classified. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

static inline bool draw_is_usual(struct command_buffer *cmd)
{
    cmd->drawn_sequence = cmd->sequence;
    return LIKELY((++cmd->draws < cmd->next_sample) & !cmd->dirty);
}

/* Binds what the draw needs, and fills `cmd->drawing`. */
void draw_prepare(struct command_buffer *cmd, struct first_instance instance);

/* NULL if it cannot be built. Notes a fault then, and if it would be wrong in stereo. */
VkPipeline draw_variant(struct command_buffer *cmd, struct pipeline *pipeline, const struct variant_key *key);

/* Binds `cmd->drawing.again`. */
void draw_prepare_again(struct command_buffer *cmd);

/* Fills in the part of `cmd->drawing` that an untouched device has too. `hud` may be NULL. */
struct draw_plan;
void draw_adopt_plan(struct command_buffer *cmd, const struct draw_plan *plan, VkPipeline hud);

/* Sampling begins again with each pass. */
void draw_begin_pass(struct command_buffer *cmd);
void draw_end_pass(struct command_buffer *cmd);
/* The next draw may have another camera. */
void draw_sample_next(struct command_buffer *cmd);
