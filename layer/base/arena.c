#include "base/arena.h"

#include "base/util.h"

#include <stdalign.h>
#include <stdlib.h>

#define FIRST_BLOCK_BYTES ((size_t)1024)
#define LARGEST_STEP_BYTES ((size_t)256 * 1024)

struct arena_block {
    struct arena_block *next;
    size_t size;
    alignas(8) char bytes[];
};

bool arena_advance(struct arena *arena, size_t size)
{
    struct arena_block **link = arena->current ? &arena->current->next : &arena->first;
    while (*link && (*link)->size < size)
        link = &(*link)->next;
    if (!*link) {
        size_t step = arena->current ? MIN(2 * arena->current->size, LARGEST_STEP_BYTES) : FIRST_BLOCK_BYTES;
        struct arena_block *block = malloc(sizeof *block + MAX(step, size));
        arena->failed |= !block;
        if (!block)
            return false;
        *block = (struct arena_block){.size = MAX(step, size)};
        *link = block;
    }
    arena->current = *link;
    arena->next = arena->current->bytes;
    arena->left = arena->current->size;
    return true;
}

void arena_reset(struct arena *arena)
{
    *arena = (struct arena){.first = arena->first};
}

void arena_finish(struct arena *arena)
{
    for (struct arena_block *block = arena->first, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (struct arena){0};
}
