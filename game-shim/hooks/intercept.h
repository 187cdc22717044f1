/* What happens at each call of a hooked function, on the game's threads. */
#pragma once

#include "detour.h"
#include "script.h"

struct intercept {
    struct detour detour; /* first, so that it leads back here */
    struct script *before, *after;
    unsigned count;
    uint8_t locations[PARAMETERS_MAX]; /* of the arguments, among the detour's saved words */
    enum type result;
};

/* Sets all but the scripts, ready for detour_install. */
bool intercept_init(struct intercept *intercept, const struct signature *signature, bool for_windows,
                    char why[MESSAGE_BYTES]);
