/* Copies into buffers, which may be bringing a camera. */
#include "vulkan/cmd/event.h"

static void note_upload(struct command_buffer *cmd, struct upload upload)
{
    if (!buffer_may_hold_uniforms(cmd->device, upload.target))
        return;
    upload.bytes = arena_copy(&cmd->arena, upload.bytes, (size_t)upload.size);
    event_add(cmd, (struct event){.kind = EVENT_UPLOAD, .upload = upload});
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdCopyBuffer(VkCommandBuffer handle, VkBuffer source, VkBuffer target,
                                                     uint32_t count, const VkBufferCopy *regions)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    for (uint32_t i = 0; i < count; i++)
        note_upload(cmd, (struct upload){target, source, regions[i].dstOffset, regions[i].srcOffset, regions[i].size});
    cmd->vk->CmdCopyBuffer(handle, source, target, count, regions);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdCopyBuffer2(VkCommandBuffer handle, const VkCopyBufferInfo2 *info)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    for (const VkBufferCopy2 *region = info->pRegions; region < info->pRegions + info->regionCount; region++)
        note_upload(
            cmd, (struct upload){info->dstBuffer, info->srcBuffer, region->dstOffset, region->srcOffset, region->size});
    cmd->vk->CmdCopyBuffer2(handle, info);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdUpdateBuffer(VkCommandBuffer handle, VkBuffer target, VkDeviceSize offset,
                                                       VkDeviceSize size, const void *bytes)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    note_upload(cmd, (struct upload){.target = target, .target_offset = offset, .size = size, .bytes = bytes});
    cmd->vk->CmdUpdateBuffer(handle, target, offset, size, bytes);
}

const struct hook upload_hooks[] = {HOOK(CmdCopyBuffer), HOOK(CmdCopyBuffer2), HOOK(CmdUpdateBuffer), {0}};
