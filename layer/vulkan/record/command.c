/* Command pools, and the life of a command buffer. */
#include "vulkan/hooks.h"
#include "vulkan/inspect.h"
#include "vulkan/record/deferred.h"
#include "vulkan/record/draw.h"
#include "vulkan/record/event.h"
#include "vulkan/record/pass.h"
#include "vulkan/record/query.h"

#include <stdlib.h>

struct command_pool {
    struct command *commands;
    VkQueueFlags queue_flags;
};

static void command_destroy(struct command *command)
{
    if (!command)
        return;
    map_take(&all_commands, POINTER_KEY(command->handle));
    *command->link = command->next;
    if (command->next)
        command->next->link = command->link;
    bindings_unpin(command);
    arena_finish(&command->arena);
    free(command);
}

static bool command_create(struct device *device, struct command_pool *pool, VkCommandBuffer handle, bool secondary)
{
    struct command *command = calloc(1, sizeof *command);
    if (!command)
        return false;
    command->vk = &device->vk;
    command->handle = handle;
    command->pipelines = &device->objects->maps[OBJECT_PIPELINE];
    command->device = device;
    command->queue_flags = pool->queue_flags;
    command->secondary = secondary;
    command->next = pool->commands;
    command->link = &pool->commands;
    if (command->next)
        command->next->link = &command->next;
    pool->commands = command;
    if (map_put(&all_commands, POINTER_KEY(handle), command))
        return true;
    command_destroy(command);
    return false;
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                                             const VkAllocationCallbacks *allocator,
                                                             VkCommandPool *made)
{
    struct device *device = device_of(handle);
    VkResult result = device->vk.CreateCommandPool(handle, info, allocator, made);
    if (result != VK_SUCCESS)
        return result;
    VkQueueFlags flags = 0;
    for (uint32_t i = 0; i < device->queue_count; i++)
        if (device->queues[i].family == info->queueFamilyIndex)
            flags = device->queues[i].flags;
    bool kept = object_keep(device, OBJECT_COMMAND_POOL, KEY(*made), NEW_RECORD(struct command_pool, NULL, flags));
    return OR_UNDO(kept, device, CommandPool, *made, allocator);
}

static VKAPI_ATTR void VKAPI_CALL hook_DestroyCommandPool(VkDevice handle, VkCommandPool pool,
                                                          const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    struct command_pool *record = OBJECT_TAKE(device, OBJECT_COMMAND_POOL, pool);
    for (struct command *command = record ? record->commands : NULL, *next; command; command = next) {
        next = command->next;
        command_destroy(command);
    }
    free(record);
    device->vk.DestroyCommandPool(handle, pool, allocator);
}

static VKAPI_ATTR void VKAPI_CALL hook_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                                          const VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < count; i++)
        command_destroy(buffers[i] ? command_of(buffers[i]) : NULL);
    device_of(handle)->vk.FreeCommandBuffers(handle, pool, count, buffers);
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_AllocateCommandBuffers(VkDevice handle,
                                                                  const VkCommandBufferAllocateInfo *info,
                                                                  VkCommandBuffer *made)
{
    struct device *device = device_of(handle);
    struct command_pool *pool = OBJECT_GET(device, OBJECT_COMMAND_POOL, info->commandPool);
    VkResult result = device->vk.AllocateCommandBuffers(handle, info, made);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        if (!command_create(device, pool, made[i], info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY)) {
            hook_FreeCommandBuffers(handle, info->commandPool, info->commandBufferCount, made);
            memset(made, 0, info->commandBufferCount * sizeof(VkCommandBuffer));
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    return result;
}

static void command_reset(struct command *command)
{
    state_reset(command);
    deferred_reset(command);
    bindings_unpin(command);
    arena_reset(&command->arena);
    command->pass = (struct pass){0};
    command->dynamic = (struct draw_state){0};
    command->viewports[0] = (VkViewport){0};
    command->sequence = 0;
    command->cleared = command->cleared_depth = NULL;
    command->opener = NULL;
    command->queries = NULL;
    command->events = NULL;
    command->events_end = &command->events;
    command->last_fault = NULL;
    command->open_queries = 0;
    command->share = (uint8_t)command->device->objects->share;
    command->uses_share = false;
    command->notes_uses = command->device->objects->adapts || command->device->objects->watches_reads;
    command->last_use = NULL;
    command->stamp = ++command->device->objects->recordings;
    command->inspected = inspect_is_on();
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_BeginCommandBuffer(VkCommandBuffer handle,
                                                              const VkCommandBufferBeginInfo *asked)
{
    struct command *command = command_of(handle);
    command_reset(command);
    VkCommandBufferBeginInfo info = *asked;
    if (command->secondary && info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) {
        VkCommandBufferInheritanceInfo *inheritance =
            DEEP_COPY(&command->arena, VkCommandBufferInheritanceInfo, info.pInheritanceInfo);
        if (command->arena.failed)
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        pass_inherit(command, inheritance);
        command->open_queries = inheritance->occlusionQueryEnable;
        command->continues_pass = true;
        info.pInheritanceInfo = inheritance;
    } else {
        command->continues_pass = false;
    }
    return command->vk->BeginCommandBuffer(handle, &info);
}

static VKAPI_ATTR VkResult VKAPI_CALL hook_EndCommandBuffer(VkCommandBuffer handle)
{
    struct command *command = command_of(handle);
    if (command->continues_pass)
        draw_end_pass(command);
    else if (command->deferred.has_draws)
        event_fault(command, "the HUD is drawn in a pass that ends in another command buffer");
    VkResult result = command->vk->EndCommandBuffer(handle);
    return result == VK_SUCCESS && command->arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
}

static bool fits_pass(const struct command *command, const struct command *secondary)
{
    const struct target_shape *actual = &command->pass.shape, *guessed = &secondary->pass.shape;
    if (!secondary->continues_pass)
        return true;
    if ((actual->kind == SPIRV_PASS_SINGLE) != (guessed->kind == SPIRV_PASS_SINGLE) ||
        actual->layered != guessed->layered)
        return false;
    /* Its scissors are inside the size that was guessed. */
    return !secondary->pass.scaled || (secondary->pass.whole.width <= command->pass.whole.width &&
                                       secondary->pass.whole.height <= command->pass.whole.height);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                                                          const VkCommandBuffer *buffers)
{
    struct command *command = command_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        struct command *secondary = command_of(buffers[i]);
        secondary->last_guess = command->pass.guess;
        if (!fits_pass(command, secondary)) {
            if (command->pass.shape.aside)
                command->device->objects->clashes++;
            else
                event_fault(command, "a secondary command buffer was recorded for another kind of target");
            queries_finish_without(command, secondary);
            continue;
        }
        command->vk->CmdExecuteCommands(handle, 1, &buffers[i]);
        if (secondary->events || secondary->uses_share)
            event_add(command, (struct event){.kind = EVENT_SECONDARY, .secondary = secondary});
        defer_secondary(command, secondary);
        if (secondary->opener && secondary->opener->placement != PLACEMENT_OVER)
            secondary->opener->placement = command->pass.has_content ? PLACEMENT_OVER : PLACEMENT_BEHIND;
        command->pass.has_content |= secondary->continues_pass && secondary->pass.has_content;
        if (command->pass.active && command->pass.has_content)
            image_note_content(command->pass.colour, CONTENT_SCENE);
    }
    state_reset(command);
}

const struct hook command_hooks[] = {
    HOOK(CreateCommandPool),  HOOK(DestroyCommandPool), HOOK(AllocateCommandBuffers), HOOK(FreeCommandBuffers),
    HOOK(BeginCommandBuffer), HOOK(EndCommandBuffer),   HOOK(CmdExecuteCommands),     {0}};
