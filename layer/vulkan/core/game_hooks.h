/* What the game's hooks and a port's own code get and give: live values and states. */
#pragma once

#include "ipc/frame.h"

#include <stdbool.h>

/* Once the options are loaded, on any thread. The first call that finds hooks in them puts those in place. */
void game_hooks_start(void);

/* Whether a hook or a port has asked where the weapon is, and so puts it there itself. */
bool game_hooks_move_weapon(void);

/* At the end of each frame: takes the live values from it, and writes into it the states that choose options. */
void game_hooks_frame(struct ipc_frame *frame);
