/* What has been seen of a game, in this run and in those before it. It is kept in the user's cache until the game or
 * unflat is updated. Nothing is ever taken back before that, so the starts cannot go round in a circle. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum seen {
    SEEN_WRONG_PICTURE = 1 << 0, /* with geometry */
    SEEN_FAULT = 1 << 1,
    SEEN_LASTING_FAULT = 1 << 2, /* the per-game cache, which mends many in the next run, has not or cannot */
    SEEN_NO_MEMORY = 1 << 3,
    SEEN_NO_CAMERA = 1 << 4,
    /* These are about the extensions that geometry cannot carry. */
    SEEN_FEATURES_ENABLED = 1 << 5,
    SEEN_FEATURES_USED = 1 << 6,
    SEEN_FEATURES_IDLE = 1 << 7, /* enabled, and the game has drawn 3D without them */
    /* Some were hidden from the game, and it then presented a frame: at first, and after SEEN_FEATURES_IDLE. */
    SEEN_FIRST_TRIAL = 1 << 8,
    SEEN_FIRST_TRIAL_PASSED = 1 << 9,
    SEEN_SECOND_TRIAL = 1 << 10,
    SEEN_SECOND_TRIAL_PASSED = 1 << 11,
};

struct history_file {
    char path[PATH_MAX];
    uint64_t stamp; /* of the builds that the history holds for */
};

/* This process's, which waits for the disk. False if the user has no cache. */
bool history_locate(struct history_file *file);
/* Changes with unflat's build, with the program's file, and with Steam's build of the game if `steam_id` is not "". */
uint64_t history_stamp(const char *build, const char *program, const char *steam_id);

enum history_state {
    HISTORY_ABSENT,
    HISTORY_VALID,
    HISTORY_OUTDATED,
    HISTORY_DAMAGED,
};

/* `seen` is a set of enum seen, and is empty unless the file is valid. */
enum history_state history_load(const struct history_file *file, uint32_t *seen);
/* Keeps what another process of the game has added meanwhile. On failure errno says why. */
bool history_add(const struct history_file *file, uint32_t seen);
