#include "vulkan/object/turn_tables.h"

#include "base/turn_table.h"
#include "vulkan/object/own_buffer.h"

#include <stdlib.h>

/* A table's address is built into a shader. Dispatches on one queue are kept apart by barriers, and those on graphics
 * and on compute queues by having tables of their own. Two queues of one kind clash only if their shaders also share
 * one of these. */
#define TABLES_FOR_A_KIND 4u

static void tables_destroy(struct own_buffer *tables, struct device *device)
{
    if (tables)
        own_buffer_finish(tables, device);
    free(tables);
}

static struct own_buffer *tables_create(struct device *device)
{
    struct own_buffer *tables = malloc(sizeof *tables);
    if (tables && own_buffer_init(tables, device, sizeof(struct turn_table) * 2 * TABLES_FOR_A_KIND, 0, false))
        return tables;
    tables_destroy(tables, device);
    return NULL;
}

struct turn_table_range turn_table_for(struct device *device, const struct pipeline *pipeline,
                                       const struct variant_key *key)
{
    if (!device->own.turn_tables) {
        pthread_mutex_lock(&device->objects->lock);
        if (!device->own.turn_tables)
            device->own.turn_tables = tables_create(device);
        pthread_mutex_unlock(&device->objects->lock);
    }
    const struct own_buffer *tables = device->own.turn_tables;
    if (!tables)
        return (struct turn_table_range){0};
    uint64_t first = key->flags & VARIANT_COMPUTE_QUEUE ? TABLES_FOR_A_KIND : 0;
    VkDeviceSize offset = (first + pipeline->facts.reader->key % TABLES_FOR_A_KIND) * sizeof(struct turn_table);
    return (struct turn_table_range){tables->handle, offset, tables->address + offset};
}

void turn_tables_finish(struct device *device)
{
    tables_destroy(atomic_exchange(&device->own.turn_tables, NULL), device);
}
