/* Asks draws and dispatches how they pass the scene on: see object/answers.h. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* Returns a ticket for the next command, which must then have VARIANT_REPORTS; or 0 if it cannot be asked now. */
uint32_t question_ask(struct command_buffer *cmd, const struct pipeline *pipeline);
void questions_add_secondary(struct command_buffer *cmd, const struct command_buffer *secondary);
/* After a pass or a dispatch. */
void questions_collect(struct command_buffer *cmd);
