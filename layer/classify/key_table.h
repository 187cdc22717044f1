/* A table from a hash to 32 bits, which grows. Zeroed, it is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct key_entry {
    uint64_t key; /* well mixed; 0: the entry is free */
    uint32_t value;
    uint32_t frame; /* in which it was last confirmed */
};

struct key_table {
    struct key_entry *entries;
    uint32_t capacity; /* 0 or a power of two, and at least twice `count` */
    uint32_t count;
};

/* The key's entry, or the free one that it would get. The table has a capacity. */
static inline struct key_entry *key_table_probe(const struct key_table *table, uint64_t key)
{
    uint32_t at = (uint32_t)(key >> 32) & (table->capacity - 1);
    while (table->entries[at].key && table->entries[at].key != key)
        at = (at + 1) & (table->capacity - 1);
    return &table->entries[at];
}

/* 0 for a key that is not there. */
static inline uint32_t key_table_get(const struct key_table *table, uint64_t key)
{
    return table->count ? key_table_probe(table, key)->value : 0;
}

/* Finds the key's entry, or adds a zeroed one. It is valid until the next is added. NULL when memory is short. */
struct key_entry *key_table_put(struct key_table *table, uint64_t key);
/* Drops the entries that were last confirmed before a frame. False, and no change, when memory is short. */
bool key_table_prune(struct key_table *table, uint32_t oldest_frame);
bool key_table_copy(struct key_table *copy, const struct key_table *table);
void key_table_clear(struct key_table *table);
void key_table_finish(struct key_table *table);
