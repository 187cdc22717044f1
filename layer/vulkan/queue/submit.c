/* vkQueueSubmit, in both forms. */
#include "vulkan/cmd/command_buffer.h"
#include "vulkan/core/give_up.h"
#include "vulkan/queue/prologue.h"

/* Batches and the first one's commands are copied on the stack, up to this many. */
#define MOST_COPIED 256

/* One call, and what the layer adds to it. */
struct submit {
    struct queue *queue;
    struct preparation preparation;
    uint32_t command_count;
    VkCommandBuffer rider;         /* goes first in the first batch */
    const VkCommandBuffer *stamps; /* go before and after all, in batches of their own */
};

static struct submit begin_submit(VkQueue handle)
{
    struct queue *queue = queue_of(handle);
    pthread_mutex_lock(&queue->lock);
    frame_lock(queue->device);
    return (struct submit){queue};
}

static void read_commands(struct submit *submit, VkCommandBuffer commands)
{
    submit->command_count++;
    frame_read_commands(submit->queue->device, command_buffer_of(commands), &submit->preparation);
}

static void lose_prologue(struct frame *frame)
{
    frame->uploaded_bytes = 0;
    frame->now.has_hud = false;
}

/* `has_room`: the first batch could take one more command buffer. Returns whether there is anything to add. */
static bool prepare(struct submit *submit, uint32_t batch_count, bool has_room)
{
    struct queue *queue = submit->queue;
    struct device *device = queue->device;
    struct frame *frame = device->frame;
    bool runs_shaders = queue->flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
    size_t block_bytes = runs_shaders ? frame_update_block(device, &submit->preparation) : 0;
    bool copyable = submit->command_count && MAX(batch_count, submit->command_count) <= MOST_COPIED;
    if ((block_bytes || submit->preparation.hud) &&
        !prologue_prepare(queue, block_bytes, submit->preparation.hud, has_room && copyable ? &submit->rider : NULL)) {
        give_up(NO_SHADER, "the eyes' matrices could not be given to the GPU");
        lose_prologue(frame);
    }
    if (device->modes.has_dynamic_resolution && submit->command_count && !copyable)
        give_up(NO_SHADER, "a submit has more than 256 batches or command buffers; `resolution_scale = auto` cannot "
                           "time it");
    if (device->modes.has_dynamic_resolution && copyable)
        submit->stamps = gpu_timer_begin(&frame->dynamic_resolution.timer, queue, frame->number);
    frame_unlock(device);
    return submit->rider || submit->stamps;
}

static VkResult end_submit(const struct submit *submit, VkResult result)
{
    struct device *device = submit->queue->device;
    if (result != VK_SUCCESS && submit->rider) {
        frame_lock(device);
        lose_prologue(device->frame);
        frame_unlock(device);
    }
    pthread_mutex_unlock(&submit->queue->lock);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_QueueSubmit(VkQueue handle, uint32_t count, const VkSubmitInfo *asked,
                                                        VkFence fence)
{
    struct submit submit = begin_submit(handle);
    const struct device_table *vk = &submit.queue->device->vk;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < asked[i].commandBufferCount; j++)
            read_commands(&submit, asked[i].pCommandBuffers[j]);
    /* These say something of each of the batch's commands. */
    bool has_room = count && !chain_find(asked->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO) &&
                    !chain_find(asked->pNext, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
    if (!prepare(&submit, count, has_room))
        return end_submit(&submit, vk->QueueSubmit(handle, count, asked, fence));

    VkSubmitInfo batches[count + 2];
    VkCommandBuffer commands[asked->commandBufferCount + 1];
    memcpy(batches + 1, asked, count * sizeof *asked);
    if (submit.rider) {
        commands[0] = submit.rider;
        for (uint32_t i = 0; i < asked->commandBufferCount; i++)
            commands[i + 1] = asked->pCommandBuffers[i];
        batches[1].commandBufferCount = asked->commandBufferCount + 1;
        batches[1].pCommandBuffers = commands;
    }
    for (size_t i = 0; submit.stamps && i < 2; i++)
        batches[i * (count + 1)] = (VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                                  .pCommandBuffers = &submit.stamps[i]};
    return end_submit(&submit, submit.stamps ? vk->QueueSubmit(handle, count + 2, batches, fence)
                                             : vk->QueueSubmit(handle, count, batches + 1, fence));
}

static VkCommandBufferSubmitInfo entry_of(VkCommandBuffer commands)
{
    return (VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, commands};
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_QueueSubmit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *asked,
                                                         VkFence fence)
{
    struct submit submit = begin_submit(handle);
    const struct device_table *vk = &submit.queue->device->vk;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < asked[i].commandBufferInfoCount; j++)
            read_commands(&submit, asked[i].pCommandBufferInfos[j].commandBuffer);
    if (!prepare(&submit, count, count && !(asked->flags & VK_SUBMIT_PROTECTED_BIT)))
        return end_submit(&submit, vk->QueueSubmit2(handle, count, asked, fence));

    VkSubmitInfo2 batches[count + 2];
    VkCommandBufferSubmitInfo commands[asked->commandBufferInfoCount + 1], stamps[2];
    memcpy(batches + 1, asked, count * sizeof *asked);
    if (submit.rider) {
        commands[0] = entry_of(submit.rider);
        for (uint32_t i = 0; i < asked->commandBufferInfoCount; i++)
            commands[i + 1] = asked->pCommandBufferInfos[i];
        batches[1].commandBufferInfoCount = asked->commandBufferInfoCount + 1;
        batches[1].pCommandBufferInfos = commands;
    }
    for (size_t i = 0; submit.stamps && i < 2; i++) {
        stamps[i] = entry_of(submit.stamps[i]);
        batches[i * (count + 1)] = (VkSubmitInfo2){VK_STRUCTURE_TYPE_SUBMIT_INFO_2, .commandBufferInfoCount = 1,
                                                   .pCommandBufferInfos = &stamps[i]};
    }
    return end_submit(&submit, submit.stamps ? vk->QueueSubmit2(handle, count + 2, batches, fence)
                                             : vk->QueueSubmit2(handle, count, batches + 1, fence));
}

const struct entry_point submit_entry_points[] = {ENTRY_POINT(QueueSubmit), ENTRY_POINT(QueueSubmit2), {0}};
