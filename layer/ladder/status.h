/* The stereo method in use, and why. It crosses to the helper, so the layout is the same in 32 and 64 bits. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Best first. */
enum rung {
    RUNG_GEOMETRY,
    RUNG_DEPTH,
    RUNG_SCREEN,
};

enum ladder_cause {
    LADDER_BEST, /* nothing speaks against the top rung */
    LADDER_CHOSEN,
    LADDER_WRONG_PICTURE, /* the helper's check failed on the rung above */
    LADDER_FAULT,         /* the layer cannot carry the frames */
    LADDER_NO_MEMORY,
    LADDER_FEATURES, /* the game has turned on an extension that geometry cannot carry */
    LADDER_NO_CAMERA,
    LADDER_NO_DEPTH,
    LADDER_MISSING_DRAWS, /* no rung is right in this run */
    LADDER_UNTOUCHED,     /* geometry is wanted, but the device was made for depth */
    LADDER_NO_HEADSET,    /* there was none when the device was made, so the game was left as it is */
    LADDER_CAUSE_COUNT,
};

struct ladder_status {
    uint32_t rung;          /* enum rung */
    uint32_t cause;         /* enum ladder_cause */
    uint32_t restart_helps; /* the next start will do better */
    uint32_t notices;       /* rises when the player is to be told */
};

#define LADDER_TEXT_BYTES 192

/* For the panel and the log, such as "depth, as two eyes need more video memory than is free". */
void ladder_describe(const struct ladder_status *status, char text[LADDER_TEXT_BYTES]);
/* One sentence for the player. */
void ladder_notice(const struct ladder_status *status, char text[LADDER_TEXT_BYTES]);
