/* The games that unflat has heard of: from the shipped profiles, the user's options and the logs. */
#pragma once

#include "base/settings.h"

/* If none of them is the game in `sources` but one is spelt much like it, says so. */
void known_games_suggest(const struct settings_sources *sources);
