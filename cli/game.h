/* The game in a command that may start it through Steam's wrappers, Wine or Proton. `command` ends with NULL. */
#pragma once

#include "base/settings.h"

#include <limits.h>

/* The full path of a file, or of a program in PATH. */
bool program_find(char path[PATH_MAX], const char *given);

const char *game_program(char *const *command);
/* The game's options; their mistakes are left for the layer to report. NULL without memory. */
struct settings *game_settings(char *const *command);
