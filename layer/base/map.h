/* A map from a handle to the layer's record of it. Any thread may call, and nothing takes a lock: nodes are reused and
 * never freed before map_finish, which is what makes that safe. The map does not own its values. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct map_node {
    _Atomic uint64_t key; /* 0: free */
    void *_Atomic value;
    struct map_node *_Atomic next;
};

struct map {
    struct map_node *buckets;
    unsigned shift;
};

/* The map has 2^bits buckets for good; more entries than that only make chains longer. */
bool map_init(struct map *map, unsigned bits);
void map_finish(struct map *map);

/* Adds or replaces. `key` is not 0; two threads that add it at once may add it twice. False when out of memory. */
bool map_put(struct map *map, uint64_t key, void *value);
/* Returns the value that was removed, or NULL. */
void *map_take(struct map *map, uint64_t key);
/* Calls `visit` for each entry, but perhaps not for those that are being added. None may be taken meanwhile. */
void map_each(struct map *map, void (*visit)(void *value, void *context), void *context);

static inline struct map_node *map_bucket(const struct map *map, uint64_t key)
{
    return &map->buckets[(key * 0x9e3779b97f4a7c15u) >> map->shift];
}

static inline void *map_get(const struct map *map, uint64_t key)
{
    struct map_node *node = map_bucket(map, key);
    do {
        if (atomic_load_explicit(&node->key, memory_order_acquire) == key)
            return key ? atomic_load_explicit(&node->value, memory_order_acquire) : NULL;
        node = atomic_load_explicit(&node->next, memory_order_acquire);
    } while (node);
    return NULL;
}
