/* The Windows program and libraries that Wine has mapped, which the dynamic linker knows nothing of. Each is described
 * as that linker would, with a segment for each section. One thread at a time. */
#pragma once

#include "types.h"

#include <link.h>
#include <stdint.h>

/* By its ending. NULL stands for the game's program. */
bool windows_name(const char *name);

/* Looks for those whose path is `wanted`. Takes a millisecond or more. `pipe` is as in struct call. */
void windows_search(bool (*wanted)(const char *path), const int pipe[2]);
/* Forgets those that have been unloaded. The result grows whenever one comes or goes. */
unsigned windows_changes(const int pipe[2]);
/* As dl_iterate_phdr. */
void windows_iterate(int (*visit)(struct dl_phdr_info *loaded, size_t size, void *context), void *context);

/* These take a module from windows_iterate. */
bool windows_can_hook(const struct dl_phdr_info *loaded, char why[MESSAGE_BYTES]);
/* How far into the module it is, or 0. */
uint32_t windows_export(const struct dl_phdr_info *loaded, const char *name);

/* The start of the function that holds the address, or NULL if no unwind table says. */
const uint8_t *windows_function_around(const uint8_t *address);
