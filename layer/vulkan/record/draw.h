/* Draws. The usual one costs a look-up and a test; the rest are judged. */
#pragma once

#include "vulkan/record/command.h"

static inline bool draw_is_usual(struct command *command)
{
    command->drawn_sequence = command->sequence;
    return LIKELY((++command->draws < command->next_sample) & !command->dirty);
}

/* Binds what the draw needs, and fills `command->drawing`. */
void draw_prepare(struct command *command, struct first_instance instance);

/* NULL if it cannot be built. Notes a fault then, and if it would be wrong in stereo. */
VkPipeline draw_variant(struct command *command, struct pipeline *pipeline, const struct variant_key *key);

/* Binds `command->drawing.right`. */
void draw_prepare_right(struct command *command);

/* Sampling begins again with each pass. */
void draw_begin_pass(struct command *command);
void draw_end_pass(struct command *command);
/* The next draw may have another camera. */
void draw_sample_next(struct command *command);
