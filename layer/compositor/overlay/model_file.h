/* SteamVR's own controller models, read on the player's machine. It waits for the disk. */
#pragma once

#include "compositor/overlay/mesh.h"

/* Reads the model of that name, cuts it down and caches the result. False, with the reason logged, if SteamVR is not
 * installed, lacks the model, or its files make no sense. */
bool model_file_load(struct mesh *mesh, const char *name);
