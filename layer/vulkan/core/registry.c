#include "vulkan/core/registry.h"

#include "vulkan/core/device.h"

/* Static buckets need no set-up that could fail, and cost nothing until they are touched. */
#define STATIC_MAP(name, bits)                                                                                         \
    static struct map_node name##_buckets[1 << (bits)];                                                                \
    struct map name = {name##_buckets, 64 - (bits)}

STATIC_MAP(all_instances, 3);
STATIC_MAP(all_devices, 3);
STATIC_MAP(all_queues, 6);
struct map_node all_command_buffers_buckets[1 << COMMAND_BUCKET_BITS];
struct map all_command_buffers = {all_command_buffers_buckets, 64 - COMMAND_BUCKET_BITS};

struct instance *instance_of(const void *handle)
{
    return map_get(&all_instances, dispatch_key(handle));
}

struct device *device_of(const void *handle)
{
    return map_get(&all_devices, dispatch_key(handle));
}

struct queue *queue_of(VkQueue handle)
{
    return map_get(&all_queues, POINTER_KEY(handle));
}
