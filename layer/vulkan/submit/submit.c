/* vkQueueSubmit, in both forms. */
#include "base/log.h"
#include "vulkan/hooks.h"
#include "vulkan/record/command.h"
#include "vulkan/submit/prologue.h"

/* They are copied on the stack. */
#define MOST_TIMED_BATCHES 256

static struct queue *begin_submit(VkQueue handle)
{
    struct queue *queue = queue_of(handle);
    pthread_mutex_lock(&queue->lock);
    frame_lock(queue->device);
    return queue;
}

/* Returns the timestamps to put around the submit, or NULL. */
static const VkCommandBuffer *prepare(struct queue *queue, const struct preparation *preparation, uint32_t batch_count,
                                      uint32_t command_count)
{
    struct device *device = queue->device;
    struct frame *frame = device->frame;
    bool runs_shaders = queue->flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
    bool upload = runs_shaders && frame_update_block(device, preparation);
    if ((upload || preparation->hud) && !prologue_submit(queue, upload, preparation->hud)) {
        log_warn_once("the eyes' matrices could not be given to the GPU");
        frame->block_uploaded = false;
        frame->now.has_hud = false;
    }
    const VkCommandBuffer *stamps = device->objects->adapts && command_count && batch_count <= MOST_TIMED_BATCHES
                                        ? gpu_timer_begin(&frame->adaptation.timer, queue, frame->number)
                                        : NULL;
    frame_unlock(device);
    return stamps;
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
    uint32_t command_count = 0;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < submits[i].commandBufferCount; j++, command_count++)
            frame_read_commands(queue->device, command_of(submits[i].pCommandBuffers[j]), &preparation);
    const VkCommandBuffer *stamps = prepare(queue, &preparation, count, command_count);
    if (!stamps)
        return end_submit(queue, queue->device->vk.QueueSubmit(handle, count, submits, fence));
    VkSubmitInfo timed[count + 2];
    memcpy(timed + 1, submits, count * sizeof *submits);
    for (size_t i = 0; i < 2; i++)
        timed[i * (count + 1)] =
            (VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &stamps[i]};
    return end_submit(queue, queue->device->vk.QueueSubmit(handle, count + 2, timed, fence));
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_QueueSubmit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *submits,
                                                        VkFence fence)
{
    struct queue *queue = begin_submit(handle);
    struct preparation preparation = {0};
    uint32_t command_count = 0;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < submits[i].commandBufferInfoCount; j++, command_count++)
            frame_read_commands(queue->device, command_of(submits[i].pCommandBufferInfos[j].commandBuffer),
                                &preparation);
    const VkCommandBuffer *stamps = prepare(queue, &preparation, count, command_count);
    if (!stamps)
        return end_submit(queue, queue->device->vk.QueueSubmit2(handle, count, submits, fence));
    VkSubmitInfo2 timed[count + 2];
    VkCommandBufferSubmitInfo commands[2];
    memcpy(timed + 1, submits, count * sizeof *submits);
    for (size_t i = 0; i < 2; i++) {
        commands[i] = (VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, stamps[i]};
        timed[i * (count + 1)] = (VkSubmitInfo2){VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .commandBufferInfoCount = 1,
                                                 .pCommandBufferInfos = &commands[i]};
    }
    return end_submit(queue, queue->device->vk.QueueSubmit2(handle, count + 2, timed, fence));
}

const struct hook submit_hooks[] = {HOOK(QueueSubmit), HOOK(QueueSubmit2), {0}};
