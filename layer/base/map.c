#include "base/map.h"

#include <stdlib.h>

/* The key of a node that a writer is filling. */
#define CLAIMED UINT64_MAX

static size_t bucket_count(const struct map *map)
{
    return map->buckets ? (size_t)1 << (64 - map->shift) : 0;
}

bool map_init(struct map *map, unsigned bits)
{
    *map = (struct map){calloc((size_t)1 << bits, sizeof *map->buckets), 64 - bits};
    return map->buckets != NULL;
}

void map_finish(struct map *map)
{
    for (size_t i = 0; i < bucket_count(map); i++) {
        for (struct map_node *node = map->buckets[i].next, *next; node; node = next) {
            next = node->next;
            free(node);
        }
    }
    free(map->buckets);
    map->buckets = NULL;
}

static struct map_node *find(struct map_node *node, uint64_t key)
{
    while (node && node->key != key)
        node = node->next;
    return node;
}

static struct map_node *claim(struct map_node *head)
{
    for (struct map_node *node = find(head, 0); node; node = find(node->next, 0))
        if (atomic_compare_exchange_strong(&node->key, &(uint64_t){0}, CLAIMED))
            return node;
    struct map_node *node = malloc(sizeof *node), *next = head->next;
    if (!node)
        return NULL;
    do
        *node = (struct map_node){CLAIMED, NULL, next};
    while (!atomic_compare_exchange_weak(&head->next, &next, node));
    return node;
}

bool map_put(struct map *map, uint64_t key, void *value)
{
    struct map_node *head = map_bucket(map, key), *node = find(head, key);
    if (!node && !(node = claim(head)))
        return false;
    atomic_store_explicit(&node->value, value, memory_order_release);
    atomic_store_explicit(&node->key, key, memory_order_release);
    return true;
}

void *map_take(struct map *map, uint64_t key)
{
    struct map_node *node = key ? find(map_bucket(map, key), key) : NULL;
    void *value = node ? node->value : NULL;
    return node && atomic_compare_exchange_strong(&node->key, &key, 0) ? value : NULL;
}

void map_each(struct map *map, void (*visit)(void *value, void *context), void *context)
{
    for (size_t i = 0; i < bucket_count(map); i++) {
        for (struct map_node *node = &map->buckets[i]; node; node = node->next) {
            uint64_t key = node->key;
            if (key && key != CLAIMED)
                visit(node->value, context);
        }
    }
}
