/* Which model stands for each hand: a plain one at once, and SteamVR's own once a thread has read it. */
#pragma once

#include "compositor/overlay/mesh.h"

/* The result lasts as long as the process. For the frame loop's thread. */
const struct mesh *models_get(enum controller_layout layout, enum side side);
