/* Changes one option in the user's file and leaves every other byte as it is. */
#pragma once

#include "base/config_text.h"
#include "base/option_table.h"

/* Sets the option for the game, or for all games if the identity is empty; a NULL `value` removes it. Waits for the
 * disk, and briefly for another process that is doing the same. On failure the file is unchanged and `why` says why. */
bool config_edit(const char *path, const struct identity *game, const struct option_info *option, const char *value,
                 char why[OPTION_MESSAGE_BYTES]);
