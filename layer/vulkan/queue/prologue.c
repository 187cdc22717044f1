#include "vulkan/queue/prologue.h"

#include <stdlib.h>

/* A submit of its own costs as much as all the rest, so only the last of a group has one, whose fence covers them all.
 */
#define GROUP_SIZE 8
/* More than a game can have in flight: it runs out of swapchain images long before. */
#define MAX_GROUPS 64

struct prologue_group {
    VkCommandBuffer commands[GROUP_SIZE];
    VkFence done;
};

struct prologues {
    VkCommandPool pool;
    uint32_t count, next;
    struct prologue_group *filling;
    uint32_t filled;
    struct prologue_group all[MAX_GROUPS];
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

static struct prologue_group *add_group(struct device *device, struct prologues *prologues)
{
    struct prologue_group made;
    VkCommandBufferAllocateInfo buffers = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, prologues->pool,
                                           VK_COMMAND_BUFFER_LEVEL_PRIMARY, GROUP_SIZE};
    VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (prologues->count == MAX_GROUPS ||
        device->vk.AllocateCommandBuffers(device->handle, &buffers, made.commands) != VK_SUCCESS)
        return NULL;
    for (size_t i = 0; i < GROUP_SIZE; i++)
        if (device->set_loader_data(device->handle, made.commands[i]) != VK_SUCCESS)
            return NULL;
    if (device->vk.CreateFence(device->handle, &fence, NULL, &made.done) != VK_SUCCESS)
        return NULL;
    prologues->all[prologues->count] = made;
    return &prologues->all[prologues->count++];
}

static struct prologue_group *free_group(struct device *device, struct prologues *prologues)
{
    for (uint32_t tried = 0; tried < prologues->count; tried++) {
        struct prologue_group *group = &prologues->all[prologues->next++ % prologues->count];
        if (device->vk.GetFenceStatus(device->handle, group->done) == VK_SUCCESS &&
            device->vk.ResetFences(device->handle, 1, &group->done) == VK_SUCCESS)
            return group;
    }
    return add_group(device, prologues);
}

static void clear(const struct device *device, VkCommandBuffer commands, VkImage image, float alpha)
{
    device->vk.CmdClearColorImage(commands, image, HUD_LAYOUT, &(VkClearColorValue){{0, 0, 0, alpha}}, 1,
                                  &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
}

static bool record(struct device *device, VkCommandBuffer commands, size_t block_bytes, const struct render_size *hud)
{
    const struct frame *frame = device->frame;
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (device->vk.BeginCommandBuffer(commands, &begin) != VK_SUCCESS)
        return false;
    gpu_transition_aspects(&device->gpu, commands, hud ? hud->hud.handle : VK_NULL_HANDLE, VK_IMAGE_ASPECT_COLOR_BIT,
                           VK_IMAGE_LAYOUT_UNDEFINED, HUD_LAYOUT);
    if (hud && hud->under_hud.handle) {
        gpu_transition(&device->gpu, commands, hud->under_hud.handle, VK_IMAGE_LAYOUT_UNDEFINED, HUD_LAYOUT);
        clear(device, commands, hud->under_hud.handle, 0);
    }
    if (block_bytes)
        device->vk.CmdUpdateBuffer(commands, frame->block_buffer.handle, 0, block_bytes, &frame->block);
    if (hud)
        clear(device, commands, hud->hud.handle, 1);
    gpu_full_barrier(&device->gpu, commands);
    return device->vk.EndCommandBuffer(commands) == VK_SUCCESS;
}

bool prologue_prepare(struct queue *queue, size_t block_bytes, const struct render_size *hud, VkCommandBuffer *rider)
{
    struct device *device = queue->device;
    struct prologues *prologues = prologues_of(queue);
    if (!prologues || (!prologues->filling && !(prologues->filling = free_group(device, prologues))))
        return false;
    VkCommandBuffer commands = prologues->filling->commands[prologues->filled];
    if (!record(device, commands, block_bytes, hud))
        return false;
    bool last = prologues->filled == GROUP_SIZE - 1;
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    if (rider && !last)
        *rider = commands;
    else if (device->vk.QueueSubmit(queue->handle, 1, &submit, last ? prologues->filling->done : VK_NULL_HANDLE))
        return false;
    prologues->filled = last ? 0 : prologues->filled + 1;
    prologues->filling = last ? NULL : prologues->filling;
    return true;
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
