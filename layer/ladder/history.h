/* What a game's runs have taught about its next start. One bad run proves little: a crash, another program that held
 * the GPU's memory, or a first run's guess may have caused it. So what failed is left out for a few runs and then tried
 * again, and only a second failure ends it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What a run can see. */
enum seen {
    SEEN_WRONG_PICTURE = 1 << 0, /* with geometry, like the next four */
    SEEN_FAULT = 1 << 1,
    SEEN_MISSING_DRAWS = 1 << 2,
    SEEN_NO_MEMORY = 1 << 3,
    SEEN_LONG_RIGHT = 1 << 4, /* minutes of play, and none of those */
    SEEN_NO_CAMERA = 1 << 5,
    SEEN_UNTOUCHED_PLAY = 1 << 6, /* for longer than a launcher or a start that is given up */
    /* These are about the extensions that geometry cannot carry. */
    SEEN_FEATURES_ENABLED = 1 << 7,
    SEEN_FEATURES_USED = 1 << 8,
    SEEN_FEATURES_IDLE = 1 << 9,     /* enabled, and the game has drawn 3D without them */
    SEEN_TRIAL = 1 << 10,            /* some are hidden, and the game has yet to present a frame */
    SEEN_FAILED_TRIAL = 1 << 11,     /* the start before this one never did */
    SEEN_ESSENTIAL_PASSED = 1 << 12, /* it has, at LEVEL_ESSENTIAL */
    SEEN_CARRIED_PASSED = 1 << 13,
};

/* How much speaks against trying something. */
struct setback {
    int32_t weight;
    uint32_t runs_since; /* it last grew */
};

/* Zero it to start. It is saved as it is, and has the same layout in 32 and 64 bits. */
struct history {
    uint32_t seen;  /* in any run; SEEN_TRIAL only while one is open */
    uint32_t cause; /* enum ladder_cause: why geometry was last left */
    struct setback geometry, hiding;
};

/* A run that had seen `before` has now seen `now`, which includes it. Both are sets of enum seen. */
void history_learn(struct history *history, uint32_t before, uint32_t now);
/* Whether the next start does without it. */
bool setback_holds(const struct setback *setback);
