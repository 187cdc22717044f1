/* Asks draws which way up they read the scene: see object/answers.h. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* Returns a ticket for the next draw, which must then have VARIANT_REPORTS; or 0 if it cannot be asked in this pass. */
uint32_t question_ask(struct command_buffer *cmd);
void questions_add_secondary(struct command_buffer *cmd, const struct command_buffer *secondary);
/* After a pass. */
void questions_collect(struct command_buffer *cmd);
