/* Finding things in the executable or in one of its libraries. They are looked for in its file, which has the symbols
 * that are not exported, and the code as it was before any hook. */
#pragma once

#include "types.h"

#include <link.h>
#include <stdint.h>

enum {
    PATTERN_MAX = 256,
    BUILD_ID_BYTES = 65,
};

struct pattern {
    uint8_t bytes[PATTERN_MAX];
    bool any[PATTERN_MAX];
    size_t length;
};

/* Reads text such as `48 8b ?? 10`. */
bool pattern_parse(struct pattern *pattern, const char *text, char why[MESSAGE_BYTES]);

struct module {
    const struct dl_phdr_info *loaded;
    const char *name; /* for messages */
    bool is_windows;
    const uint8_t *file;
    size_t size;
};

/* Use a module inside dl_iterate_phdr's callback, where it cannot be unloaded. */
bool module_init(struct module *module, const struct dl_phdr_info *loaded, char why[MESSAGE_BYTES]);
void module_finish(struct module *module);

/* Its GNU build ID in hexadecimal, or without one a hash of its code. */
void module_build_id(const struct module *module, char id[BUILD_ID_BYTES]);

/* Each returns the address in memory, or 0 with `why` unless there is exactly one. */
uintptr_t module_find_symbol(const struct module *module, const char *name, char why[MESSAGE_BYTES]);
uintptr_t module_find_pattern(const struct module *module, const struct pattern *pattern, char why[MESSAGE_BYTES]);

/* How many bytes of code there are from `address` on; 0 if it is not in the module's code. */
size_t module_code_after(const struct dl_phdr_info *loaded, uintptr_t address);
