/* A Vulkan layer that puts a timestamp before and after each submit. As the device is destroyed it writes them, a pair
 * a line, to $STOPWATCH_DIR/PROGRAM. They are in the GPU's ticks, which all processes share. It knows one queue, and
 * vkQueueSubmit only. */
#include "bottom.h"

#include "base/paths.h"
#include "base/util.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define STAMPS 32768
#define BATCHES 16

static VkCommandPool pool;
static VkQueryPool queries;
static uint32_t used;

VkResult device_created(const VkDeviceCreateInfo *info)
{
    VkCommandPoolCreateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .queueFamilyIndex = info->pQueueCreateInfos->queueFamilyIndex};
    VkQueryPoolCreateInfo stamps = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                    .queryCount = STAMPS};
    VkResult result = NEXT(CreateCommandPool)(the_device, &commands, NULL, &pool);
    return result == VK_SUCCESS ? NEXT(CreateQueryPool)(the_device, &stamps, NULL, &queries) : result;
}

static VkSubmitInfo stamp(VkCommandBuffer *commands)
{
    VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                                       .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    if (used == STAMPS || NEXT(AllocateCommandBuffers)(the_device, &one, commands) != VK_SUCCESS)
        abort();
    NEXT(BeginCommandBuffer)(*commands, &begin);
    NEXT(CmdResetQueryPool)(*commands, queries, used, 1);
    NEXT(CmdWriteTimestamp)(*commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, used++);
    NEXT(EndCommandBuffer)(*commands);
    return (VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = commands};
}

static VkResult layer_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    if (count > BATCHES)
        abort();
    uint32_t work = 0;
    VkSubmitInfo all[BATCHES + 2];
    for (uint32_t i = 0; i < count; i++) {
        all[1 + i] = submits[i];
        work += submits[i].commandBufferCount;
    }
    if (!work)
        return NEXT(QueueSubmit)(queue, count, submits, fence);
    VkCommandBuffer commands[2];
    all[0] = stamp(&commands[0]);
    all[1 + count] = stamp(&commands[1]);
    return NEXT(QueueSubmit)(queue, count + 2, all, fence);
}

static void layer_DestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
    static uint64_t ticks[STAMPS];
    char path[PATH_MAX];
    FILE *file = used && path_format(path, "%s/%s", getenv("STOPWATCH_DIR"), program_invocation_short_name)
                     ? fopen(path, "we")
                     : NULL;
    if (file) {
        NEXT(GetQueryPoolResults)
        (device, queries, 0, used, sizeof ticks, ticks, sizeof *ticks,
         VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        for (uint32_t i = 0; i < used; i += 2)
            (void)fprintf(file, "%llu %llu\n", (unsigned long long)ticks[i], (unsigned long long)ticks[i + 1]);
        (void)fclose(file);
    }
    used = 0;
    NEXT(DestroyQueryPool)(device, queries, NULL);
    NEXT(DestroyCommandPool)(device, pool, NULL);
    NEXT(DestroyDevice)(device, allocator);
}

PFN_vkVoidFunction find_entry_point(const char *name)
{
    OFFER(QueueSubmit);
    OFFER(DestroyDevice);
    return NULL;
}
