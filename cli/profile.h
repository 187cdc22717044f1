/* What a game's profile adds to its start. */
#pragma once

#include "base/settings.h"

/* Sets the profile's variables, and returns `command` with the profile's arguments. It is meant to be executed next. */
char **profile_prepare(char **command, const struct settings *settings);
