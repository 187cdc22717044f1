/* SteamVR's compositor timing, from OpenVR, which is opened at run time. It makes the process a client of SteamVR, so a
 * converted game's process never calls this. One thread at a time. */
#pragma once

#include "pacing/grid.h"

/* Adds the compositor's new frames to the grid. The first call starts connecting, on a thread of its own because that
 * can hang, and until it has worked the grid stays as it is. */
void openvr_update(struct grid *grid);
/* Before the OpenXR instance is destroyed. A later update connects again. */
void openvr_close(void);
