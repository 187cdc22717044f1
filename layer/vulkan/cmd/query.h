/* Queries, and draws on a condition. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* Gives a result, after the pass, to each query of a secondary command buffer that is not executed. The game would wait
 * for them for ever. */
void queries_finish_without(struct command_buffer *cmd, const struct command_buffer *secondary);
