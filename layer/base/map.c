#include "base/map.h"

#include <stdlib.h>

static size_t bucket_count(const struct map *map)
{
    return map->buckets ? (size_t)1 << (64 - map->shift) : 0;
}

bool map_init(struct map *map, unsigned bits)
{
    *map = (struct map){.shift = 64 - bits, .lock = PTHREAD_MUTEX_INITIALIZER};
    map->buckets = calloc((size_t)1 << bits, sizeof *map->buckets);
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

bool map_put(struct map *map, uint64_t key, void *value)
{
    pthread_mutex_lock(&map->lock);
    struct map_node *head = map_bucket(map, key);
    struct map_node *node = find(head, key);
    if (!node)
        node = find(head, 0);
    if (!node && (node = calloc(1, sizeof *node))) {
        node->next = head->next;
        head->next = node;
    }
    if (node) {
        atomic_store_explicit(&node->value, value, memory_order_release);
        atomic_store_explicit(&node->key, key, memory_order_release);
    }
    pthread_mutex_unlock(&map->lock);
    return node != NULL;
}

void *map_take(struct map *map, uint64_t key)
{
    if (!key)
        return NULL;
    pthread_mutex_lock(&map->lock);
    struct map_node *node = find(map_bucket(map, key), key);
    void *value = node ? node->value : NULL;
    if (node)
        atomic_store_explicit(&node->key, 0, memory_order_release);
    pthread_mutex_unlock(&map->lock);
    return value;
}

void map_each(struct map *map, void (*visit)(void *value, void *context), void *context)
{
    pthread_mutex_lock(&map->lock);
    for (size_t i = 0; i < bucket_count(map); i++)
        for (struct map_node *node = &map->buckets[i]; node; node = node->next)
            if (node->key)
                visit(node->value, context);
    pthread_mutex_unlock(&map->lock);
}
