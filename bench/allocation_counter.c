/* A Vulkan layer that keeps in the file $ALLOCATION_COUNTER_DIR/PROGRAM how many bytes of device memory the program
 * holds: its own, and then what it shares with another process. */
#include "bottom.h"

#include "base/files.h"
#include "base/map.h"
#include "base/paths.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static struct map sizes[2]; /* own, shared */
static _Atomic long long totals[2];
static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;

static void write_totals(void)
{
    char path[PATH_MAX], text[64];
    pthread_mutex_lock(&writing);
    if (!path_format(path, "%s/%s", getenv("ALLOCATION_COUNTER_DIR"), program_invocation_short_name) ||
        !file_save(path, text, (size_t)snprintf(text, sizeof text, "%lld %lld\n", totals[0], totals[1])))
        abort();
    pthread_mutex_unlock(&writing);
}

static VkResult layer_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    bool shared = false;
    for (const VkBaseInStructure *each = info->pNext; each; each = each->pNext)
        shared |= each->sType == VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO ||
                  each->sType == VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR;
    VkResult result = NEXT(AllocateMemory)(device, info, allocator, memory);
    if (result == VK_SUCCESS && map_put(&sizes[shared], (uint64_t)*memory, (void *)(uintptr_t)info->allocationSize))
        totals[shared] += (long long)info->allocationSize;
    write_totals();
    return result;
}

static void layer_FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator)
{
    for (int shared = 0; shared < 2; shared++)
        totals[shared] -= (long long)(uintptr_t)map_take(&sizes[shared], (uint64_t)memory);
    NEXT(FreeMemory)(device, memory, allocator);
    write_totals();
}

VkResult device_created(const VkDeviceCreateInfo *info)
{
    (void)info;
    bool ready = sizes[1].buckets || (map_init(&sizes[0], 8) && map_init(&sizes[1], 8));
    return ready ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

PFN_vkVoidFunction find_entry_point(const char *name)
{
    OFFER(AllocateMemory);
    OFFER(FreeMemory);
    return NULL;
}
