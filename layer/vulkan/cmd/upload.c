/* Transfers into buffers, which may be bringing a camera. */
#include "vulkan/cmd/event.h"

static void note_upload(struct command_buffer *cmd, VkBuffer target, struct upload upload)
{
    if (!buffer_may_hold_uniforms(cmd->device, target))
        return;
    upload.target = KEY(target);
    if (upload.kind == UPLOAD_UPDATE)
        upload.bytes = arena_copy(&cmd->arena, upload.bytes, (size_t)upload.size);
    event_add(cmd, (struct event){.kind = EVENT_UPLOAD, .upload = upload});
}

static void note_copy(struct command_buffer *cmd, VkBuffer source, VkBuffer target, VkBufferCopy region)
{
    note_upload(cmd, target,
                (struct upload){UPLOAD_COPY, .source = KEY(source), .target_offset = region.dstOffset,
                                .source_offset = region.srcOffset, .size = region.size});
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdCopyBuffer(VkCommandBuffer handle, VkBuffer source, VkBuffer target,
                                                      uint32_t count, const VkBufferCopy *regions)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    for (uint32_t i = 0; i < count; i++)
        note_copy(cmd, source, target, regions[i]);
    cmd->vk->CmdCopyBuffer(handle, source, target, count, regions);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdCopyBuffer2(VkCommandBuffer handle, const VkCopyBufferInfo2 *info)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    for (const VkBufferCopy2 *region = info->pRegions; region < info->pRegions + info->regionCount; region++)
        note_copy(cmd, info->srcBuffer, info->dstBuffer,
                  (VkBufferCopy){region->srcOffset, region->dstOffset, region->size});
    cmd->vk->CmdCopyBuffer2(handle, info);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdUpdateBuffer(VkCommandBuffer handle, VkBuffer target, VkDeviceSize offset,
                                                        VkDeviceSize size, const void *bytes)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    note_upload(cmd, target, (struct upload){UPLOAD_UPDATE, .target_offset = offset, .size = size, .bytes = bytes});
    cmd->vk->CmdUpdateBuffer(handle, target, offset, size, bytes);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdFillBuffer(VkCommandBuffer handle, VkBuffer target, VkDeviceSize offset,
                                                      VkDeviceSize size, uint32_t word)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    note_upload(cmd, target, (struct upload){UPLOAD_FILL, word, .target_offset = offset, .size = size});
    cmd->vk->CmdFillBuffer(handle, target, offset, size, word);
}

const struct entry_point upload_entry_points[] = {ENTRY_POINT(CmdCopyBuffer),
                                                  ENTRY_POINT(CmdCopyBuffer2),
                                                  ENTRY_POINT(CmdUpdateBuffer),
                                                  ENTRY_POINT(CmdFillBuffer),
                                                  {0}};
