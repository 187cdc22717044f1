#include "vulkan/core/give_up.h"

#include "base/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define MAX_KEPT 4096
/* Half stay empty, so that a search is short. */
#define KEY_SLOTS ((size_t)2 * MAX_KEPT)
#define TEXT_BYTES 1024

/* These belong to the process, not to a device, since a game may make the same shaders on several. */
static _Atomic uint64_t keys[KEY_SLOTS];
static char *_Atomic lines[MAX_KEPT];
static _Atomic uint32_t line_count;

/* Of several threads that bring one key at once, only one is told that it is new. */
static bool is_new(uint64_t key)
{
    for (size_t step = 0; step < KEY_SLOTS; step++) {
        _Atomic uint64_t *slot = &keys[(key + step) % KEY_SLOTS];
        uint64_t held = atomic_load_explicit(slot, memory_order_relaxed);
        if (!held && atomic_compare_exchange_strong(slot, &held, key))
            return true;
        if (held == key)
            return false;
    }
    return false;
}

void give_up(uint64_t shader, const char *what)
{
    if (line_count >= MAX_KEPT || !is_new(XXH3_64bits_withSeed(what, strlen(what), shader) | 1))
        return;
    char line[TEXT_BYTES];
    const uint32_t index = line_count++;
    if (index >= MAX_KEPT - 1)
        (void)snprintf(line, sizeof line, "more than %d things were given up, and the rest are not listed",
                       MAX_KEPT - 1);
    else if (shader == NO_SHADER)
        (void)snprintf(line, sizeof line, "%s", what);
    else
        (void)snprintf(line, sizeof line, "shader %016" PRIx64 ": %s", shader, what);
    if (index >= MAX_KEPT)
        return;
    log_warn("%s", line);
    lines[index] = strdup(line);
}

void give_up_format(uint64_t shader, const char *format, ...)
{
    char what[TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    give_up(shader, what);
}

void give_up_print(FILE *stream)
{
    for (size_t i = 0; i < MAX_KEPT; i++) {
        const char *line = lines[i];
        if (line)
            (void)fprintf(stream, "given up: %s\n", line);
    }
}
