/* An array that doubles as it fills: a pointer from malloc or NULL, a count and a capacity. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Returns the array, which may have moved. `*capacity` stays as it is when memory is short. */
static inline void *list_grow(void *items, uint32_t *capacity, size_t item_size)
{
    uint32_t wanted = *capacity ? 2 * *capacity : 64;
    void *grown = reallocarray(items, wanted, item_size);
    if (!grown)
        return items;
    *capacity = wanted;
    return grown;
}

/* Makes room for items[count]. False when memory is short. */
#define LIST_RESERVE(items, count, capacity)                                                                           \
    ((count) < (capacity) || ((items) = list_grow(items, &(capacity), sizeof *(items)), (count) < (capacity)))
