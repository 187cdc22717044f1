#include "vulkan/submit/prologue.h"

#include <stdlib.h>

/* More than a game can have in flight: it runs out of swapchain images long before. */
#define MAX_PROLOGUES 256

struct prologue {
    VkCommandBuffer commands;
    VkFence done;
};

struct prologues {
    VkCommandPool pool;
    uint32_t count, next;
    struct prologue all[MAX_PROLOGUES];
};

static struct prologues *prologues_of(struct queue *queue)
{
    struct device *device = queue->device;
    if (queue->prologues)
        return queue->prologues;
    struct prologues *prologues = calloc(1, sizeof *prologues);
    VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, queue->family};
    if (prologues && device->vk.CreateCommandPool(device->handle, &info, NULL, &prologues->pool) == VK_SUCCESS)
        queue->prologues = prologues;
    else
        free(prologues);
    return queue->prologues;
}

static struct prologue *add_prologue(struct device *device, struct prologues *prologues)
{
    struct prologue made;
    VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, prologues->pool,
                                          VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (prologues->count == MAX_PROLOGUES ||
        device->vk.AllocateCommandBuffers(device->handle, &buffer, &made.commands) != VK_SUCCESS ||
        device->set_loader_data(device->handle, made.commands) != VK_SUCCESS ||
        device->vk.CreateFence(device->handle, &fence, NULL, &made.done) != VK_SUCCESS)
        return NULL;
    prologues->all[prologues->count] = made;
    return &prologues->all[prologues->count++];
}

static struct prologue *free_prologue(struct device *device, struct prologues *prologues)
{
    for (uint32_t tried = 0; tried < prologues->count; tried++) {
        struct prologue *prologue = &prologues->all[prologues->next++ % prologues->count];
        if (device->vk.GetFenceStatus(device->handle, prologue->done) == VK_SUCCESS &&
            device->vk.ResetFences(device->handle, 1, &prologue->done) == VK_SUCCESS)
            return prologue;
    }
    return add_prologue(device, prologues);
}

bool prologue_submit(struct queue *queue, bool upload_block, const struct screen *hud)
{
    struct device *device = queue->device;
    const struct frame *frame = device->frame;
    struct prologues *prologues = prologues_of(queue);
    struct prologue *prologue = prologues ? free_prologue(device, prologues) : NULL;
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!prologue || device->vk.BeginCommandBuffer(prologue->commands, &begin) != VK_SUCCESS)
        return false;
    VkCommandBuffer commands = prologue->commands;
    full_barrier(device, commands, hud ? hud->hud.handle : VK_NULL_HANDLE, VK_IMAGE_ASPECT_COLOR_BIT,
                 VK_IMAGE_LAYOUT_UNDEFINED, HUD_LAYOUT);
    if (upload_block)
        device->vk.CmdUpdateBuffer(commands, frame->block_buffer.handle, 0, sizeof frame->block, &frame->block);
    if (hud)
        device->vk.CmdClearColorImage(commands, hud->hud.handle, HUD_LAYOUT, &(VkClearColorValue){{0, 0, 0, 1}}, 1,
                                      &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
    full_barrier(device, commands, VK_NULL_HANDLE, 0, 0, 0);
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    return device->vk.EndCommandBuffer(commands) == VK_SUCCESS &&
           device->vk.QueueSubmit(queue->handle, 1, &submit, prologue->done) == VK_SUCCESS;
}

void prologues_finish(struct queue *queue)
{
    struct device *device = queue->device;
    struct prologues *prologues = queue->prologues;
    if (!prologues)
        return;
    device->vk.QueueWaitIdle(queue->handle);
    for (uint32_t i = 0; i < prologues->count; i++)
        device->vk.DestroyFence(device->handle, prologues->all[i].done, NULL);
    device->vk.DestroyCommandPool(device->handle, prologues->pool, NULL);
    free(prologues);
    queue->prologues = NULL;
}
