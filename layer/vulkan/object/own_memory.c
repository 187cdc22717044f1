#include "vulkan/object/own_memory.h"

#include <stdlib.h>

struct own_memory {
    struct own_memory *next; /* oldest first, so that images which are made and placed alike find the same one */
    VkDeviceMemory handle;
    VkMemoryRequirements made_for;
    struct memory_range common; /* the range that all of its images cover, so no two of them are in use at once */
    uint32_t image_count;
};

static bool can_share(const struct own_memory *own, const VkMemoryRequirements *needs,
                      const struct memory_range *placement)
{
    bool overlaps = own->common.memory == placement->memory && own->common.begin < placement->end &&
                    placement->begin < own->common.end;
    return overlaps && needs->size <= own->made_for.size && needs->memoryTypeBits == own->made_for.memoryTypeBits;
}

static VkResult allocate(struct device *device, VkImage image, const VkMemoryRequirements *needs,
                         const struct memory_range *placement, struct own_memory **made)
{
    struct own_memory *own = calloc(1, sizeof *own);
    if (!own)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkMemoryDedicatedAllocateInfo alone = {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .image = image};
    VkResult result = gpu_allocate(&device->gpu, needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                                   placement ? NULL : &alone, &own->handle);
    if (result != VK_SUCCESS) {
        free(own);
        return result;
    }
    own->made_for = *needs;
    if (placement)
        own->common = *placement;
    *made = own;
    return VK_SUCCESS;
}

VkResult own_memory_get(struct device *device, VkImage image, const struct memory_range *placement,
                        VkDeviceMemory *memory)
{
    VkMemoryRequirements needs;
    device->vk.GetImageMemoryRequirements(device->handle, image, &needs);
    pthread_mutex_lock(&device->objects->lock);
    struct own_memory **link = &device->own_memories;
    while (*link && !(placement && can_share(*link, &needs, placement)))
        link = &(*link)->next;
    VkResult result = *link ? VK_SUCCESS : allocate(device, image, &needs, placement, link);
    struct own_memory *own = *link;
    if (own) {
        own->image_count++;
        *memory = own->handle;
    }
    if (own && placement) {
        own->common.begin = MAX(own->common.begin, placement->begin);
        own->common.end = MIN(own->common.end, placement->end);
    }
    pthread_mutex_unlock(&device->objects->lock);
    return result;
}

void own_memory_release(struct device *device, VkDeviceMemory memory)
{
    if (!memory)
        return;
    pthread_mutex_lock(&device->objects->lock);
    struct own_memory **link = &device->own_memories;
    while ((*link)->handle != memory)
        link = &(*link)->next;
    struct own_memory *own = *link;
    if (!--own->image_count) {
        *link = own->next;
        device->vk.FreeMemory(device->handle, memory, NULL);
        free(own);
    }
    pthread_mutex_unlock(&device->objects->lock);
}
