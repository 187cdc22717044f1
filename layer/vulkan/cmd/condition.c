#include "vulkan/cmd/condition.h"

#include "vulkan/cmd/deferred.h"

static void begin_condition(const struct command_buffer *cmd, const void *data)
{
    cmd->vk->CmdBeginConditionalRenderingEXT(cmd->handle, data);
}

static void end_condition(const struct command_buffer *cmd, const void *unused)
{
    (void)unused;
    cmd->vk->CmdEndConditionalRenderingEXT(cmd->handle);
}

void condition_suspend(const struct command_buffer *cmd)
{
    if (cmd->condition.buffer)
        end_condition(cmd, NULL);
}

void condition_resume(const struct command_buffer *cmd)
{
    if (cmd->condition.buffer)
        begin_condition(cmd, &cmd->condition);
}

/* A condition that begins inside a pass ends there, so the draws that are made after the pass need it again. */
static VKAPI_ATTR void VKAPI_CALL layer_CmdBeginConditionalRenderingEXT(VkCommandBuffer handle,
                                                                        const VkConditionalRenderingBeginInfoEXT *info)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    cmd->condition = (VkConditionalRenderingBeginInfoEXT){info->sType, NULL, info->buffer, info->offset, info->flags};
    VkConditionalRenderingBeginInfoEXT *kept = cmd->pass.active ? defer(cmd, begin_condition, sizeof *kept) : NULL;
    cmd->pass.has_own_condition = cmd->pass.active;
    if (kept)
        *kept = cmd->condition;
    begin_condition(cmd, info);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdEndConditionalRenderingEXT(VkCommandBuffer handle)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    cmd->condition.buffer = VK_NULL_HANDLE;
    if (cmd->pass.active)
        defer(cmd, end_condition, 0);
    end_condition(cmd, NULL);
}

const struct entry_point condition_entry_points[] = {
    ENTRY_POINT(CmdBeginConditionalRenderingEXT), ENTRY_POINT(CmdEndConditionalRenderingEXT), {0}};
