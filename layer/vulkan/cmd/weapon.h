/* A weapon that is mirrored for the left hand has its triangles wound the other way. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

/* Before each draw that has been classified, and with false as a pass ends. It sets the game's own dynamic front face,
 * or for a mirrored draw the other one. */
void weapon_wind(struct command_buffer *cmd, bool mirrored);
