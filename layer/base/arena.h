/* Memory that is handed out in pieces and given back all at once. One thread at a time. A zeroed arena is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define ARENA_ALIGN(size) (((size) + 7) & ~(size_t)7)

struct arena {
    struct arena_block *first, *current;
    size_t used;
    bool failed; /* an allocation since the last reset returned NULL */
};

void *arena_take(struct arena *arena, size_t size);
/* NULL for a NULL `source`. */
void *arena_copy(struct arena *arena, const void *source, size_t size);
/* Keeps the memory for what is taken next, so that a steady user stops allocating. */
void arena_reset(struct arena *arena);
void arena_finish(struct arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_take(arena, sizeof(type) * (count)))
#define ARENA_COPY(arena, array, count) arena_copy(arena, array, sizeof *(array) * (count))
