/* What `unflat run` does for SteamVR and the Steam Frame before it becomes the game. */
#pragma once

#include "base/options.h"

#include <stdbool.h>
#include <stddef.h>

/* Sets the environment and SteamVR's per-app settings as the game's options ask. It takes
 * four seconds at most, and nothing that fails here stops the game. */
void steamvr_prepare(const struct options *chosen);

struct steamvr_setting {
    const char *key;
    int wanted;
    bool matches;
    char found[48]; /* as JSON; empty if it is not there */
};

/* Fills in `matches` and `found` from the text of steamvr.vrsettings. False if that is not JSON. */
bool steamvr_compare(const char *text, const char *section, struct steamvr_setting *settings, size_t count);
