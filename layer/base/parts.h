/* Whether unflat's files belong together. Any thread may call. */
#pragma once

#include "base/paths.h"

enum {
    PART_ID_BYTES = 32
};

/* The build_id() in one of unflat's binaries; "unknown" if there is none. */
void part_build_id(const char *path, char id[PART_ID_BYTES]);
/* Loads one of this copy's libraries, for good. NULL if it is missing or from another build, which is logged once. */
void *part_load(enum own_file library);
