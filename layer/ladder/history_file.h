/* Keeps a game's history in the user's cache, until the game or unflat is updated. Each of these waits for the disk. */
#pragma once

#include "ladder/history.h"

#include <limits.h>

struct history_file {
    char path[PATH_MAX];
    uint64_t stamp; /* of the builds that the history holds for */
};

/* This process's. False if the user has no cache. */
bool history_locate(struct history_file *file);
/* Changes with unflat's build, with the program's file, and with Steam's build of the game if `steam_id` is not "". */
uint64_t history_stamp(const char *build, const char *program, const char *steam_id);

enum history_state {
    HISTORY_ABSENT,
    HISTORY_VALID,
    HISTORY_FAILED_TRIAL, /* valid, with a trial that an earlier start has left open */
    HISTORY_OUTDATED,
    HISTORY_DAMAGED,
};

/* `history` is empty unless the file is valid. */
enum history_state history_load(const struct history_file *file, struct history *history);
/* history_learn() on the file as it is now, which another process of the game may have changed. On failure errno says
 * why. */
bool history_add(const struct history_file *file, uint32_t before, uint32_t now);
