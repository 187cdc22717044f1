#include "compositor/graphics.h"

#include "base/clock.h"
#include "base/util.h"

static bool make_batch(struct graphics *graphics)
{
    const struct gpu *gpu = &graphics->gpu;
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = graphics->family};
    VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkQueryPoolCreateInfo queries = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = 2};
    if (!GPU_MAKE(gpu, CommandPool, &pool, &graphics->pool) || !GPU_MAKE(gpu, Fence, &fence, &graphics->fence) ||
        (graphics->timestamp_mask && !GPU_MAKE(gpu, QueryPool, &queries, &graphics->timestamps)))
        return false;
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = graphics->pool, .commandBufferCount = 1};
    return gpu_ok(vkAllocateCommandBuffers(gpu->device, &commands, &graphics->commands), "vkAllocateCommandBuffers");
}

bool graphics_adopt(struct graphics *graphics, VkDevice device)
{
    graphics->ipc_gpu = (struct ipc_gpu){device, vkGetDeviceProcAddr};
    graphics->ipc_gpu.id = ipc_gpu_identify(graphics->physical, vkGetPhysicalDeviceProperties2);
    vkGetPhysicalDeviceMemoryProperties(graphics->physical, &graphics->ipc_gpu.memory);
    gpu_init(&graphics->gpu, device, vkGetDeviceProcAddr, &graphics->ipc_gpu.memory);
    vkGetDeviceQueue(device, graphics->family, 0, &graphics->queue);
    return make_batch(graphics);
}

void graphics_finish(struct graphics *graphics)
{
    VkDevice device = graphics->gpu.device;
    if (device) {
        vkDeviceWaitIdle(device);
        vkDestroyQueryPool(device, graphics->timestamps, NULL);
        vkDestroyFence(device, graphics->fence, NULL);
        vkDestroyCommandPool(device, graphics->pool, NULL);
        vkDestroyDevice(device, NULL);
    }
    vkDestroyInstance(graphics->instance, NULL);
    *graphics = (struct graphics){0};
}

bool graphics_begin(struct graphics *graphics)
{
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!gpu_ok(vkResetCommandPool(graphics->gpu.device, graphics->pool, 0), "vkResetCommandPool") ||
        !gpu_ok(vkBeginCommandBuffer(graphics->commands, &info), "vkBeginCommandBuffer"))
        return false;
    if (graphics->timestamps) {
        vkCmdResetQueryPool(graphics->commands, graphics->timestamps, 0, 2);
        vkCmdWriteTimestamp(graphics->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, graphics->timestamps, 0);
    }
    return true;
}

bool graphics_submit(struct graphics *graphics)
{
    if (graphics->timestamps)
        vkCmdWriteTimestamp(graphics->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, graphics->timestamps, 1);
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                         .pCommandBuffers = &graphics->commands};
    graphics->submit_ns = clock_now_ns();
    graphics->busy = gpu_ok(vkEndCommandBuffer(graphics->commands), "vkEndCommandBuffer") &&
                     gpu_ok(vkResetFences(graphics->gpu.device, 1, &graphics->fence), "vkResetFences") &&
                     gpu_ok(vkQueueSubmit(graphics->queue, 1, &info, graphics->fence), "vkQueueSubmit");
    return graphics->busy;
}

bool graphics_wait(struct graphics *graphics, int64_t deadline_ns)
{
    if (!graphics->busy)
        return true;
    int64_t left_ns = deadline_ns - clock_now_ns();
    VkResult result = vkWaitForFences(graphics->gpu.device, 1, &graphics->fence, VK_TRUE, (uint64_t)MAX(left_ns, 0));
    if (result == VK_TIMEOUT)
        return true;
    graphics->busy = false;
    graphics->gpu_ns = graphics->wall_ns = clock_now_ns() - graphics->submit_ns;
    uint64_t ticks[2];
    if (result == VK_SUCCESS && graphics->timestamps &&
        vkGetQueryPoolResults(graphics->gpu.device, graphics->timestamps, 0, 2, sizeof ticks, ticks, sizeof ticks[0],
                              VK_QUERY_RESULT_64_BIT) == VK_SUCCESS)
        graphics->gpu_ns = (int64_t)((double)((ticks[1] - ticks[0]) & graphics->timestamp_mask) *
                                     graphics->properties.limits.timestampPeriod);
    return gpu_ok(result, "waiting for the GPU");
}
