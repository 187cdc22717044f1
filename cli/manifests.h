/* The copies of unflat that the Vulkan loader would find, and what a binary is built for. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define USUAL_CONFIG_DIRS "/etc/xdg"
#define USUAL_DATA_DIRS "/usr/local/share:/usr/share"

enum {
    MANIFEST_LIMIT = 16
};

struct manifests {
    char paths[MANIFEST_LIMIT][PATH_MAX]; /* in the loader's order, one for each library */
    size_t count;
};

void manifests_find(struct manifests *found, int bits);
/* The manifest of the copy that this program belongs to. */
bool manifests_own(char path[PATH_MAX], int bits);
/* Whether two manifests lead to one library. */
bool manifests_match(const char *a, const char *b);
/* Whether the loader would take another copy than this program's. */
bool manifests_hide_own_copy(void);

/* The library that a loader's manifest names under `object`: a path, or a bare name for the dynamic linker to find.
 * Returns NULL, or what is wrong. */
const char *manifest_library(const char *manifest, const char *object, char library[PATH_MAX]);

struct binary {
    enum {
        BINARY_MISSING,
        BINARY_OTHER, /* such as a script */
        BINARY_ELF,
        BINARY_WINDOWS,
    } kind;
    int bits;
    bool native; /* for this processor, or its 32-bit predecessor */
};

struct binary binary_inspect(const char *path);

/* Of a program that is not `native`. */
#define FOREIGN_FINDING "is for another processor, so it gets no input through SDL and no hooks"
#define FOREIGN_REMEDY                                                                                                 \
    "It plays flat, with no log, unless the emulator passes Vulkan calls on to this system: for FEX, put "             \
    "\"ThunksDB\": {\"Vulkan\": 1} in its Config.json."
