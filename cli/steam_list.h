/* Steam's list of non-Steam games, shortcuts.vdf, which is in Valve's binary key-value format. */
#pragma once

#include <stddef.h>
#include <stdio.h>

enum {
    STEAM_LIST_LIMIT_BYTES = 64 << 20,
    STEAM_LIST_DEPTH_LIMIT = 32,
};

struct steam_shortcut {
    const char *name, *exe, *start_dir, *launch_options;
};

/* Writes `list` to `out` with the shortcut added. If an entry has its name and program, only that entry's launch
 * options change. Every other byte is kept. An empty list is a new one. Returns NULL, or what is wrong with the list.
 */
const char *steam_list_add(const char *list, size_t size, const struct steam_shortcut *shortcut, FILE *out);
