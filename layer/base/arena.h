/* Memory that is handed out in pieces and given back all at once. One thread at a time. A zeroed arena is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define ARENA_ALIGN(size) (((size) + 7) & ~(size_t)7)

struct arena {
    struct arena_block *first, *current;
    char *next; /* in `current` */
    size_t left;
    bool failed; /* an allocation since the last reset returned NULL */
};

/* Moves on to a block with that much room. */
bool arena_advance(struct arena *arena, size_t size);

/* These two are inline, as a recording may call them for each command. */
static inline void *arena_take(struct arena *arena, size_t size)
{
    size = ARENA_ALIGN(size);
    if (size >= arena->left && !arena_advance(arena, size))
        return NULL;
    void *taken = arena->next;
    arena->next += size;
    arena->left -= size;
    return taken;
}

/* NULL for a NULL `source`. */
static inline void *arena_copy(struct arena *arena, const void *source, size_t size)
{
    void *copy = source ? arena_take(arena, size) : NULL;
    if (!copy)
        return NULL;
    /* One handle or one offset is the usual array, and needs no call. */
    if (size == 8)
        return memcpy(copy, source, 8);
    return size == 4 ? memcpy(copy, source, 4) : memcpy(copy, source, size);
}

/* Keeps the memory for what is taken next, so that a steady user stops allocating. */
void arena_reset(struct arena *arena);
void arena_finish(struct arena *arena);

#define ARENA_NEW(arena, type, count) ((type *)arena_take(arena, sizeof(type) * (count)))
#define ARENA_COPY(arena, array, count) arena_copy(arena, array, sizeof *(array) * (count))
