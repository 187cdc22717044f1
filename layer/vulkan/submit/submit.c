/* vkQueueSubmit, in both forms. */
#include "base/log.h"
#include "vulkan/hooks.h"
#include "vulkan/record/command.h"
#include "vulkan/submit/prologue.h"

static struct queue *begin_submit(VkQueue handle)
{
    struct queue *queue = queue_of(handle);
    pthread_mutex_lock(&queue->lock);
    frame_lock(queue->device);
    return queue;
}

static void prepare(struct queue *queue, const struct preparation *preparation)
{
    struct device *device = queue->device;
    bool runs_shaders = queue->flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
    bool upload = runs_shaders && frame_update_block(device, preparation);
    if ((upload || preparation->hud) && !prologue_submit(queue, upload, preparation->hud)) {
        log_warn_once("the eyes' matrices could not be given to the GPU");
        device->frame->block_uploaded = false;
        device->frame->now.has_hud = false;
    }
    frame_unlock(device);
}

static VkResult end_submit(struct queue *queue, VkResult result)
{
    pthread_mutex_unlock(&queue->lock);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_QueueSubmit(VkQueue handle, uint32_t count, const VkSubmitInfo *submits,
                                                       VkFence fence)
{
    struct queue *queue = begin_submit(handle);
    struct preparation preparation = {0};
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < submits[i].commandBufferCount; j++)
            frame_read_commands(queue->device, command_of(submits[i].pCommandBuffers[j]), &preparation);
    prepare(queue, &preparation);
    return end_submit(queue, queue->device->vk.QueueSubmit(handle, count, submits, fence));
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_QueueSubmit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *submits,
                                                        VkFence fence)
{
    struct queue *queue = begin_submit(handle);
    struct preparation preparation = {0};
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < submits[i].commandBufferInfoCount; j++)
            frame_read_commands(queue->device, command_of(submits[i].pCommandBufferInfos[j].commandBuffer),
                                &preparation);
    prepare(queue, &preparation);
    return end_submit(queue, queue->device->vk.QueueSubmit2(handle, count, submits, fence));
}

const struct hook submit_hooks[] = {HOOK(QueueSubmit), HOOK(QueueSubmit2), {0}};
