/* A secondary command buffer that continues a pass is recorded on a guess: it is told neither its target nor what comes
 * before it, and DXVK records it before the pass has begun. When it is executed, the primary classifies its commands
 * again. If that changes anything, it is recorded again from its journal. Either way its facts become the primary's
 * own, so the frame model never sees a guess. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* Whether it draws as it would have if it had known the pass that `cmd` is in. */
bool secondary_fits(const struct command_buffer *cmd, const struct command_buffer *secondary);
/* For one that fits. */
void secondary_adopt(struct command_buffer *cmd, const struct command_buffer *secondary);
