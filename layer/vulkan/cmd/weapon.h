/* Tells the player's weapon from the world, by how the game keeps it from sinking into walls. Whether such draws are a
 * weapon's is known only from their matrices, so queue/first_person.c says which signs to believe. */
#pragma once

#include "vulkan/cmd/judge.h"

/* For a draw on a screen target that has been judged otherwise. */
void weapon_judge(const struct command_buffer *cmd, struct judgement *judgement);

/* Before each draw that has been judged, and with false as a pass ends. It sets the game's own dynamic front face, or
 * for a mirrored draw the other one. */
void weapon_wind(struct command_buffer *cmd, bool mirrored);
