#include "base/parts.h"

#include "base/files.h"
#include "base/log.h"
#include "base/process.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void part_build_id(const char *path, char id[PART_ID_BYTES])
{
    size_t size = 0;
    char *data = file_read(path, 256 << 20, &size), *at = data;
    /* A binary that holds this function also holds the mark by itself. */
    while (at && (at = memmem(at, size - (size_t)(at - data), BUILD_MARK, strlen(BUILD_MARK))) &&
           !*(at += strlen(BUILD_MARK)))
        continue;
    snprintf(id, PART_ID_BYTES, "%s", at ? at : "unknown");
    free(data);
}

void *part_load(enum own_file library)
{
    static atomic_uint refused;
    char path[PATH_MAX], id[PART_ID_BYTES];
    if (!path_own(path, library))
        return NULL;
    part_build_id(path, id);
    if (strcmp(id, build_id()) == 0)
        return dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!(atomic_fetch_or(&refused, 1U << library) >> library & 1))
        log_warn("%s is from another build (%s) than the layer (%s), and is not used; install again", path, id,
                 build_id());
    return NULL;
}
