/* The eyes see more than the game's view, so the world is widened over its bars and past its scissors. The flat picture
 * must not be. Commands are recorded before it is known which of the two a frame will be. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* More than any game records ahead. */
#define RECORDED_AHEAD_FRAMES 8u

/* Of a frame's commands for which it makes a difference. */
enum widening_use {
    WIDENING_DONE = 1,
    WIDENING_LEFT_OUT = 2,
};

/* Zeroed, it widens: most games are in stereo from their first frame. */
struct widening {
    bool is_off;
    uint32_t wrong_frames; /* in a row */
};

enum widening_verdict {
    WIDENING_RIGHT,
    WIDENING_WITHHOLD, /* the frames that follow will be right */
    WIDENING_STALE,    /* the game replays its commands, and must be asked to record them again */
    WIDENING_STUCK,    /* it has not done so */
};

/* At a frame's end. `uses` is a set of enum widening_use. */
enum widening_verdict widening_step(struct widening *widening, bool is_stereo, uint32_t uses);
