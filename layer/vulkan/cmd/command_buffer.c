/* Command pools, and the life of a command buffer. */
#include "base/options.h"
#include "classify/pass_context.h"
#include "vulkan/cmd/bindings.h"
#include "vulkan/cmd/deferred.h"
#include "vulkan/cmd/draw.h"
#include "vulkan/cmd/facts.h"
#include "vulkan/cmd/journal.h"
#include "vulkan/cmd/kept_depth.h"
#include "vulkan/cmd/pass.h"
#include "vulkan/cmd/query.h"
#include "vulkan/cmd/rendering.h"
#include "vulkan/cmd/secondary.h"

#include <stdlib.h>

struct command_pool {
    VkCommandPool handle;
    struct command_buffer *commands;
    VkQueueFlags queue_flags;
};

static void command_buffer_destroy(struct command_buffer *cmd)
{
    if (!cmd)
        return;
    map_take(&all_command_buffers, POINTER_KEY(cmd->handle));
    *cmd->link = cmd->next;
    if (cmd->next)
        cmd->next->link = cmd->link;
    bindings_unpin(cmd);
    scratch_release(cmd->device, &cmd->scratch);
    facts_end(cmd);
    arena_finish(&cmd->arena);
    free(cmd);
}

static bool command_buffer_create(struct device *device, struct command_pool *pool, VkCommandBuffer handle,
                                  bool secondary)
{
    struct command_buffer *cmd = calloc(1, sizeof *cmd);
    if (!cmd)
        return false;
    cmd->vk = &device->vk;
    cmd->handle = handle;
    cmd->pipelines = &device->objects->maps[OBJECT_PIPELINE];
    cmd->device = device;
    cmd->pool = pool->handle;
    cmd->queue_flags = pool->queue_flags;
    cmd->secondary = secondary;
    cmd->last_context = CONTEXT_CONTENT;
    cmd->next = pool->commands;
    cmd->link = &pool->commands;
    if (cmd->next)
        cmd->next->link = &cmd->next;
    pool->commands = cmd;
    if (map_put(&all_command_buffers, POINTER_KEY(handle), cmd))
        return true;
    command_buffer_destroy(cmd);
    return false;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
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
    bool kept =
        object_keep(device, OBJECT_COMMAND_POOL, KEY(*made), NEW_RECORD(struct command_pool, *made, NULL, flags));
    return OR_UNDO(kept, device, CommandPool, *made, allocator);
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyCommandPool(VkDevice handle, VkCommandPool pool,
                                                           const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    struct command_pool *record = OBJECT_TAKE(device, OBJECT_COMMAND_POOL, pool);
    for (struct command_buffer *cmd = record ? record->commands : NULL, *next; cmd; cmd = next) {
        next = cmd->next;
        command_buffer_destroy(cmd);
    }
    free(record);
    device->vk.DestroyCommandPool(handle, pool, allocator);
}

static void free_stand_ins(struct command_buffer *cmd)
{
    for (struct command_buffer *stand_in = cmd->stand_ins, *next; stand_in; stand_in = next) {
        VkCommandBuffer handle = stand_in->handle;
        next = stand_in->next_stand_in;
        command_buffer_destroy(stand_in);
        cmd->vk->FreeCommandBuffers(cmd->device->handle, cmd->pool, 1, &handle);
    }
}

static VKAPI_ATTR void VKAPI_CALL layer_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                                           const VkCommandBuffer *buffers)
{
    for (uint32_t i = 0; i < count; i++) {
        struct command_buffer *cmd = buffers[i] ? command_buffer_of(buffers[i]) : NULL;
        if (cmd)
            free_stand_ins(cmd);
        command_buffer_destroy(cmd);
    }
    device_of(handle)->vk.FreeCommandBuffers(handle, pool, count, buffers);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_AllocateCommandBuffers(VkDevice handle,
                                                                   const VkCommandBufferAllocateInfo *info,
                                                                   VkCommandBuffer *made)
{
    struct device *device = device_of(handle);
    struct command_pool *pool = OBJECT_GET(device, OBJECT_COMMAND_POOL, info->commandPool);
    VkResult result = device->vk.AllocateCommandBuffers(handle, info, made);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        if (!command_buffer_create(device, pool, made[i], info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY)) {
            layer_FreeCommandBuffers(handle, info->commandPool, info->commandBufferCount, made);
            memset(made, 0, info->commandBufferCount * sizeof(VkCommandBuffer));
            result = VK_ERROR_OUT_OF_HOST_MEMORY;
        }
    }
    return result;
}

static void command_buffer_reset(struct command_buffer *cmd)
{
    state_reset(cmd);
    deferred_reset(cmd);
    bindings_unpin(cmd);
    scratch_release(cmd->device, &cmd->scratch);
    arena_reset(&cmd->arena);
    cmd->pass = (struct pass){0};
    cmd->dynamic = (struct draw_state){0};
    cmd->viewports[0] = (VkViewport){0};
    cmd->sequence = 0;
    cmd->questions = NULL;
    cmd->scene_window = NULL;
    cmd->queries = (struct queries){0};
    cmd->condition.buffer = VK_NULL_HANDLE;
    cmd->journal = (struct journal){0};
    cmd->awaits_journal = false;
    cmd->has_pixel_samplers = false;
    cmd->unused_stand_in = &cmd->stand_ins;
    cmd->events = NULL;
    cmd->events_end = &cmd->events;
    cmd->last_fault = NULL;
    cmd->resolution_step = (uint8_t)cmd->device->modes.resolution_step;
    cmd->uses_resolution_step = false;
    cmd->lacks_right_eye = false;
    cmd->needs_layers = false;
    cmd->notes_uses = cmd->device->modes.has_dynamic_resolution || cmd->device->modes.watches_reads;
    cmd->last_use = NULL;
    memset(cmd->drawn_depths, 0, sizeof cmd->drawn_depths);
    cmd->depth_copies = 0;
    cmd->kept_under_hud = NULL;
    cmd->has_kept_under_hud = cmd->needs_cut = cmd->is_suspended = false;
    cmd->stamp = ++cmd->device->modes.recordings;
    cmd->inspected = options()->inspect || cmd->device->inference.is_captured;
}

/* `primary` is the one that will execute it next, where that is known. */
static VkResult begin_recording(struct command_buffer *cmd, const VkCommandBufferBeginInfo *asked,
                                const struct command_buffer *primary)
{
    command_buffer_reset(cmd);
    if (primary)
        cmd->resolution_step = primary->resolution_step;
    VkCommandBufferBeginInfo info = *asked;
    cmd->continues_pass = cmd->secondary && info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    facts_begin(cmd);
    if (cmd->continues_pass) {
        VkCommandBufferInheritanceInfo *inheritance =
            DEEP_COPY(&cmd->arena, VkCommandBufferInheritanceInfo, info.pInheritanceInfo);
        if (cmd->arena.failed)
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        if (primary) {
            pass_continue(cmd, inheritance, primary);
        } else {
            pass_guess(cmd, inheritance);
            journal_begin(cmd, asked);
        }
        cmd->queries.active_count = inheritance->occlusionQueryEnable;
        info.pInheritanceInfo = inheritance;
    }
    return cmd->vk->BeginCommandBuffer(cmd->handle, &info);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_BeginCommandBuffer(VkCommandBuffer handle,
                                                               const VkCommandBufferBeginInfo *info)
{
    return begin_recording(command_buffer_of(handle), info, NULL);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_EndCommandBuffer(VkCommandBuffer handle)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (cmd->continues_pass)
        draw_end_pass(cmd);
    kept_depth_end(cmd);
    facts_end(cmd);
    VkResult result = cmd->vk->EndCommandBuffer(handle);
    return result == VK_SUCCESS && cmd->arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
}

/* The game may not use a pool on another thread while it records one of its command buffers. NULL when out of memory.
 */
static struct command_buffer *take_stand_in(struct command_buffer *cmd)
{
    struct device *device = cmd->device;
    if (!*cmd->unused_stand_in) {
        VkCommandBuffer handle;
        VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, cmd->pool,
                                            VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1};
        if (layer_AllocateCommandBuffers(device->handle, &info, &handle) != VK_SUCCESS)
            return NULL;
        if (device->set_loader_data(device->handle, handle) != VK_SUCCESS) {
            layer_FreeCommandBuffers(device->handle, cmd->pool, 1, &handle);
            return NULL;
        }
        *cmd->unused_stand_in = command_buffer_of(handle);
    }
    struct command_buffer *stand_in = *cmd->unused_stand_in;
    cmd->unused_stand_in = &stand_in->next_stand_in;
    return stand_in;
}

/* The same commands, for the pass that `cmd` is in. NULL when out of memory. */
static struct command_buffer *record_again(struct command_buffer *cmd, const struct command_buffer *secondary)
{
    const struct journal *journal = &secondary->journal;
    struct command_buffer *stand_in = take_stand_in(cmd);
    VkCommandBufferInheritanceInfo inheritance = *journal->inheritance;
    inheritance.renderPass = cmd->pass.render_pass ? cmd->pass.render_pass->handle : VK_NULL_HANDLE;
    inheritance.framebuffer = VK_NULL_HANDLE;
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, journal->usage, &inheritance};
    if (!stand_in || begin_recording(stand_in, &info, cmd) != VK_SUCCESS)
        return NULL;
    stand_in->has_pixel_samplers = secondary->has_pixel_samplers;
    stand_in->orders = cmd->orders;
    journal_replay(journal, stand_in->handle);
    return layer_EndCommandBuffer(stand_in->handle) == VK_SUCCESS ? stand_in : NULL;
}

/* The game's own if it guessed right, or else a stand-in. NULL when out of memory. */
static struct command_buffer *fit_to_pass(struct command_buffer *cmd, struct command_buffer *secondary)
{
    if (secondary->needs_layers)
        rendering_go_layered(cmd);
    secondary->last_guess = cmd->pass.guess;
    secondary->last_context = pass_context_of(&cmd->classifier);
    secondary->was_layered = cmd->pass.shape.layered;
    return secondary->journal.is_incomplete || secondary_fits(cmd, secondary) ? secondary
                                                                              : record_again(cmd, secondary);
}

/* A secondary command buffer cannot cut its pass, so the primary makes its commands instead. False if it does not. */
static bool make_inline(struct command_buffer *cmd, const struct command_buffer *given,
                        const struct command_buffer *fitted)
{
    if (!fitted->needs_cut || given->journal.is_incomplete || !rendering_can_cut(cmd))
        return false;
    rendering_switch_contents(cmd, VK_SUBPASS_CONTENTS_INLINE);
    state_reset(cmd);
    journal_replay(&given->journal, cmd->handle);
    return true;
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                                                           const VkCommandBuffer *buffers)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        struct command_buffer *secondary = command_buffer_of(buffers[i]);
        if (secondary->continues_pass && cmd->pass.active)
            secondary = fit_to_pass(cmd, secondary);
        if (!secondary) {
            /* The recording fails when it ends. */
            cmd->arena.failed = true;
            continue;
        }
        if (secondary->continues_pass && cmd->pass.shape.untouched) {
            if (make_inline(cmd, command_buffer_of(buffers[i]), secondary))
                continue;
            rendering_switch_contents(cmd, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
        }
        cmd->vk->CmdExecuteCommands(handle, 1, &secondary->handle);
        cmd->lacks_right_eye |= secondary->lacks_right_eye;
        queries_add_secondary(cmd, secondary);
        if (secondary->continues_pass)
            secondary_adopt(cmd, secondary);
        else
            facts_secondary(cmd, secondary);
        defer_secondary(cmd, secondary);
    }
    state_reset(cmd);
}

const struct entry_point command_entry_points[] = {ENTRY_POINT(CreateCommandPool),      ENTRY_POINT(DestroyCommandPool),
                                                   ENTRY_POINT(AllocateCommandBuffers), ENTRY_POINT(FreeCommandBuffers),
                                                   ENTRY_POINT(BeginCommandBuffer),     ENTRY_POINT(EndCommandBuffer),
                                                   ENTRY_POINT(CmdExecuteCommands),     {0}};
