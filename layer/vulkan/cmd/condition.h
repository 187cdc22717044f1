/* Conditional rendering. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* Outside a pass, around a dispatch of the layer's own that stands for a command which no condition holds back. */
void condition_suspend(const struct command_buffer *cmd);
void condition_resume(const struct command_buffer *cmd);
