/* Queries, and draws on a condition. */
#pragma once

#include "vulkan/record/command.h"

/* Gives a result, after the pass, to each query of a secondary command buffer that is not executed. The game would wait
 * for them for ever. */
void queries_finish_without(struct command *command, const struct command *secondary);
