#include "vulkan/queue/gpu_timer.h"

#include "base/log.h"
#include "vulkan/core/give_up.h"

/* The fewest bits that Vulkan lets a timestamp have. */
#define TICK_MASK ((UINT64_C(1) << 36) - 1)

static bool make_pools(struct gpu_timer *timer, const struct queue *queue)
{
    struct device *device = queue->device;
    VkCommandPoolCreateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = queue->family};
    VkQueryPoolCreateInfo stamps = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                    .queryCount = 2 * TIMED_SUBMITS};
    VkCommandPool pool;
    VkQueryPool queries;
    if (!device->properties.limits.timestampComputeAndGraphics ||
        device->vk.CreateCommandPool(device->handle, &commands, NULL, &pool) != VK_SUCCESS)
        return false;
    timer->pool = pool;
    timer->family = queue->family;
    if (device->vk.CreateQueryPool(device->handle, &stamps, NULL, &queries) != VK_SUCCESS)
        return false;
    timer->queries = queries;
    return true;
}

static bool record_stamps(struct gpu_timer *timer, struct device *device, uint32_t index)
{
    VkCommandBuffer *stamps = timer->submits[index].stamps;
    VkCommandBufferAllocateInfo both = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = timer->pool,
                                        .commandBufferCount = 2};
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    bool made = device->vk.AllocateCommandBuffers(device->handle, &both, stamps) == VK_SUCCESS;
    for (uint32_t i = 0; i < 2; i++) {
        if (!made || device->set_loader_data(device->handle, stamps[i]) != VK_SUCCESS ||
            device->vk.BeginCommandBuffer(stamps[i], &begin) != VK_SUCCESS)
            return false;
        if (i == 0)
            device->vk.CmdResetQueryPool(stamps[i], timer->queries, 2 * index, 2);
        device->vk.CmdWriteTimestamp(stamps[i], VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->queries, 2 * index + i);
        made = device->vk.EndCommandBuffer(stamps[i]) == VK_SUCCESS;
    }
    return made;
}

const VkCommandBuffer *gpu_timer_begin(struct gpu_timer *timer, const struct queue *queue, uint64_t frame)
{
    if (timer->failed || !(queue->flags & VK_QUEUE_GRAPHICS_BIT) || (timer->pool && queue->family != timer->family))
        return NULL;
    if (timer->begun - timer->read == TIMED_SUBMITS) {
        timer->lost_frame = frame;
        give_up(NO_SHADER, "more than 512 submits are in flight; `resolution_scale = auto` cannot time such frames");
        return NULL;
    }
    uint32_t index = timer->begun % TIMED_SUBMITS;
    struct timed_submit *submit = &timer->submits[index];
    if ((!timer->pool && !make_pools(timer, queue)) ||
        (!submit->stamps[0] && !record_stamps(timer, queue->device, index))) {
        log_warn("the GPU cannot be timed, so `resolution_scale = auto` keeps the size as it is");
        timer->failed = true;
        return NULL;
    }
    timer->begun++;
    submit->frame = frame;
    return submit->stamps;
}

/* Until the GPU has come to the reset, the queries still hold their last round. */
static bool read_ticks(struct gpu_timer *timer, struct device *device, uint32_t index)
{
    uint64_t *kept = timer->submits[index].ticks, ticks[2];
    if (device->vk.GetQueryPoolResults(device->handle, timer->queries, 2 * index, 2, sizeof ticks, ticks, sizeof *ticks,
                                       VK_QUERY_RESULT_64_BIT) != VK_SUCCESS ||
        ticks[0] == kept[0] || ticks[1] == kept[1])
        return false;
    kept[0] = ticks[0];
    kept[1] = ticks[1];
    return true;
}

int64_t gpu_timer_read_ns(struct gpu_timer *timer, struct device *device, uint64_t frame)
{
    uint64_t ticks = 0;
    bool whole = timer->lost_frame < frame;
    for (; timer->read != timer->begun && timer->submits[timer->read % TIMED_SUBMITS].frame <= frame; timer->read++) {
        const struct timed_submit *submit = &timer->submits[timer->read % TIMED_SUBMITS];
        whole &= read_ticks(timer, device, timer->read % TIMED_SUBMITS);
        ticks += submit->frame == frame ? (submit->ticks[1] - submit->ticks[0]) & TICK_MASK : 0;
    }
    return whole ? (int64_t)((double)ticks * device->properties.limits.timestampPeriod) : 0;
}

void gpu_timer_finish(struct gpu_timer *timer, struct device *device)
{
    device->vk.DestroyCommandPool(device->handle, timer->pool, NULL);
    device->vk.DestroyQueryPool(device->handle, timer->queries, NULL);
}
