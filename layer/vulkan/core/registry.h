/* The process's instances, devices, queues and command buffers. They are ready once the library is loaded. */
#pragma once

#include "base/map.h"

extern struct map all_instances, all_devices, all_queues, all_command_buffers;

/* Every recorded command looks here, so the place and the size are constants. */
#define COMMAND_BUCKET_BITS 12
extern __attribute__((visibility("hidden"))) struct map_node all_command_buffers_buckets[1 << COMMAND_BUCKET_BITS];

/* The loader begins each dispatchable object with a pointer that it shares with the object's children. */
static inline uint64_t dispatch_key(const void *handle)
{
    return (uint64_t) * (const uintptr_t *)handle;
}
