#include "classify/key_table.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 128

static bool rebuild(struct key_table *table, uint32_t capacity, uint32_t oldest_frame)
{
    struct key_table rebuilt = {calloc(capacity, sizeof *rebuilt.entries), capacity};
    if (!rebuilt.entries)
        return false;
    for (uint32_t i = 0; i < table->capacity; i++) {
        const struct key_entry *entry = &table->entries[i];
        if (!entry->key || entry->frame < oldest_frame)
            continue;
        *key_table_probe(&rebuilt, entry->key) = *entry;
        rebuilt.count++;
    }
    free(table->entries);
    *table = rebuilt;
    return true;
}

struct key_entry *key_table_put(struct key_table *table, uint64_t key)
{
    if (2 * (table->count + 1) > table->capacity &&
        !rebuild(table, table->capacity ? 2 * table->capacity : FIRST_CAPACITY, 0))
        return NULL;
    struct key_entry *entry = key_table_probe(table, key);
    if (!entry->key) {
        entry->key = key;
        table->count++;
    }
    return entry;
}

bool key_table_prune(struct key_table *table, uint32_t oldest_frame)
{
    return !table->capacity || rebuild(table, table->capacity, oldest_frame);
}

bool key_table_copy(struct key_table *copy, const struct key_table *table)
{
    if (!table->capacity) {
        key_table_clear(copy);
        return true;
    }
    if (copy->capacity != table->capacity) {
        struct key_entry *entries = reallocarray(copy->entries, table->capacity, sizeof *entries);
        if (!entries)
            return false;
        *copy = (struct key_table){entries, table->capacity};
    }
    memcpy(copy->entries, table->entries, table->capacity * sizeof *table->entries);
    copy->count = table->count;
    return true;
}

void key_table_clear(struct key_table *table)
{
    if (table->count)
        memset(table->entries, 0, table->capacity * sizeof *table->entries);
    table->count = 0;
}

void key_table_finish(struct key_table *table)
{
    free(table->entries);
    *table = (struct key_table){0};
}
