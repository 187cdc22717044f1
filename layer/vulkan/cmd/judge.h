/* Decides what a draw is, from its pipeline, its state, what it reads and what came before it in the pass. Whether its
 * matrix is a perspective is left to the GPU, as uniforms may be written after recording. */
#pragma once

#include "vulkan/cmd/command_buffer.h"

struct judgement {
    struct variant_key key;
    struct variant_key deferred_key;
    bool also_deferred; /* it is drawn after the pass too: on the HUD, or for its transform feedback */
    bool steady;        /* it holds for the next draws, whatever descriptors they bind */
    bool fills_view, unclipped, votes;
    enum weapon_sign weapon_sign;
    struct draw_state state;
    const char *reason;
};

/* Also notes in the pass and its targets what the draw puts there. */
struct judgement judge_draw(struct command_buffer *cmd);
