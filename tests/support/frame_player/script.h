/* The frame player's arguments: steps of NAME=VALUE words, with a lone + between them. A value holds until it is given
 * again, but for `out`, `dump` and `timed`. */
#pragma once

#include "ipc/ipc.h"

#include <limits.h>

struct step {
    struct ipc_frame frame;
    const char *files[IPC_PLANE_COUNT]; /* raw pixels of each layer in turn; "" for no such plane */
    uint32_t size[2];
    uint32_t hud_size[2];
    uint32_t depth_size[2], eye_size[2]; /* 0: as `size` */

    uint32_t dump;
    uint32_t work_ms;  /* from the frame's start until it is sent */
    uint32_t pause_ms; /* and until the next one's */

    const char *out;          /* not a frame: a picture to synthesise from the last two, seen from `frame.poses` */
    float phase;              /* below 0: from the last frame alone */
    const char *compose_with; /* as the option; the first picture decides */
    uint32_t timed;           /* runs to take the median time of */
};

/* Reads one step and moves `words` past it. Exits with a message on a word that it does not know. */
void step_read(struct step *step, char ***words);
