#include "vulkan/object/scratch.h"

#include "vulkan/object/objects.h"
#include "vulkan/object/own_buffer.h"

#include <stdlib.h>

#define ALIGNMENT 16u

struct scratch_chunk {
    struct scratch_chunk *next;      /* of its recording, or spare */
    struct scratch_chunk *next_made; /* of the device */
    struct own_buffer buffer;
};

static struct scratch_chunk *chunk_create(struct device *device)
{
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    struct objects *objects = device->objects;
    struct scratch_chunk *chunk = malloc(sizeof *chunk);
    if (!chunk)
        return NULL;
    if (!own_buffer_init(&chunk->buffer, device, SCRATCH_MOST_BYTES, usage, true)) {
        own_buffer_finish(&chunk->buffer, device);
        free(chunk);
        return NULL;
    }
    pthread_mutex_lock(&objects->lock);
    chunk->next_made = objects->scratch_chunks;
    objects->scratch_chunks = chunk;
    pthread_mutex_unlock(&objects->lock);
    return chunk;
}

static struct scratch_chunk *chunk_take(struct device *device)
{
    struct objects *objects = device->objects;
    pthread_mutex_lock(&objects->lock);
    struct scratch_chunk *chunk = objects->spare_scratch_chunks;
    if (chunk)
        objects->spare_scratch_chunks = chunk->next;
    pthread_mutex_unlock(&objects->lock);
    return chunk ? chunk : chunk_create(device);
}

struct scratch_range scratch_take(struct device *device, struct scratch *scratch, uint32_t size_bytes)
{
    if (!scratch->chunks || size_bytes > SCRATCH_MOST_BYTES - scratch->used) {
        struct scratch_chunk *chunk = chunk_take(device);
        if (!chunk)
            return (struct scratch_range){0};
        chunk->next = scratch->chunks;
        *scratch = (struct scratch){chunk};
    }
    const struct own_buffer *buffer = &scratch->chunks->buffer;
    uint32_t offset = scratch->used;
    scratch->used += (size_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return (struct scratch_range){buffer->handle, offset, buffer->address + offset, (char *)buffer->mapped + offset};
}

void scratch_release(struct device *device, struct scratch *scratch)
{
    struct objects *objects = device->objects;
    struct scratch_chunk *last = scratch->chunks;
    if (!last)
        return;
    while (last->next)
        last = last->next;
    pthread_mutex_lock(&objects->lock);
    last->next = objects->spare_scratch_chunks;
    objects->spare_scratch_chunks = scratch->chunks;
    pthread_mutex_unlock(&objects->lock);
    *scratch = (struct scratch){0};
}

void scratch_finish_all(struct device *device)
{
    for (struct scratch_chunk *chunk = device->objects->scratch_chunks, *next; chunk; chunk = next) {
        next = chunk->next_made;
        own_buffer_finish(&chunk->buffer, device);
        free(chunk);
    }
}
