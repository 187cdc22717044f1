/* Loads libunflat-shim.so, which gives the game the headset's controllers. */
#pragma once

#include "base/game_input.h"
#include "ipc/ipc.h"

/* Any thread. `link` must last as long as the process. It does nothing once the shim has found the game's SDL. */
void shim_load(struct link *link);

/* Any thread. Zero while there is no helper. */
struct player_state shim_player(void);
