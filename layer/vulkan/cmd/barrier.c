/* Barriers cover every layer of an image with two eyes. */
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/facts.h"
#include "vulkan/cmd/kept_depth.h"
#include "vulkan/object/format.h"

/* False if the barrier is for levels that the real image does not have. */
static bool adjust(struct command_buffer *cmd, VkImage handle, VkImageLayout *from, VkImageLayout *to,
                   VkImageSubresourceRange *range, bool changes_owner)
{
    struct image *image = OBJECT_GET(cmd->device, OBJECT_IMAGE, handle);
    *from = real_layout(*from);
    *to = real_layout(*to);
    bool is_of_depth = range->aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT && !range->baseMipLevel;
    if (is_of_depth && !cmd->pass.active && (changes_owner || (*from == VK_IMAGE_LAYOUT_UNDEFINED && *from != *to)))
        kept_depth_before_loss(cmd, image);
    if (is_of_depth && *from != *to) {
        event_depth(cmd, image, *to);
        kept_depth_note_layout(cmd, image, *to);
        if (*from == VK_IMAGE_LAYOUT_UNDEFINED && image_is_scaled(image))
            facts_transfer(cmd, NULL, image, (struct transfer_facts){.source = SOURCE_NOTHING, .whole = true});
    }
    return image_fit_range(image, range);
}

/* Defines a function that returns adjusted copies of `*count` barriers. Both versions name their members alike. */
#define DEFINE_ADJUST_ALL(name, Barrier)                                                                               \
    static const Barrier *name(struct command_buffer *cmd, const Barrier *asked, uint32_t *count)                      \
    {                                                                                                                  \
        __typeof__(Barrier) *copies = *count ? ARENA_NEW(&cmd->arena, Barrier, *count) : NULL;                         \
        uint32_t kept = 0;                                                                                             \
        for (uint32_t i = 0; copies && i < *count; i++) {                                                              \
            copies[kept] = asked[i];                                                                                   \
            kept +=                                                                                                    \
                adjust(cmd, asked[i].image, &copies[kept].oldLayout, &copies[kept].newLayout,                          \
                       &copies[kept].subresourceRange, asked[i].srcQueueFamilyIndex != asked[i].dstQueueFamilyIndex);  \
        }                                                                                                              \
        *count = kept;                                                                                                 \
        return copies;                                                                                                 \
    }
DEFINE_ADJUST_ALL(adjust_old, VkImageMemoryBarrier)
DEFINE_ADJUST_ALL(adjust_new, VkImageMemoryBarrier2)

static VkDependencyFlags adjust_flags(const struct command_buffer *cmd, VkDependencyFlags flags)
{
    return cmd->pass.active && is_multiview(&cmd->pass.shape) ? flags | VK_DEPENDENCY_VIEW_LOCAL_BIT : flags;
}

static VkDependencyInfo adjust_dependency(struct command_buffer *cmd, const VkDependencyInfo *asked)
{
    VkDependencyInfo info = *asked;
    info.pImageMemoryBarriers = adjust_new(cmd, info.pImageMemoryBarriers, &info.imageMemoryBarrierCount);
    return info;
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdPipelineBarrier(VkCommandBuffer handle, VkPipelineStageFlags from,
                                                           VkPipelineStageFlags to, VkDependencyFlags flags,
                                                           uint32_t memory_count, const VkMemoryBarrier *memory,
                                                           uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                                                           uint32_t image_count, const VkImageMemoryBarrier *images)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    images = adjust_old(cmd, images, &image_count);
    cmd->vk->CmdPipelineBarrier(handle, from, to, adjust_flags(cmd, flags), memory_count, memory, buffer_count, buffers,
                                image_count, images);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdWaitEvents(VkCommandBuffer handle, uint32_t event_count,
                                                      const VkEvent *events, VkPipelineStageFlags from,
                                                      VkPipelineStageFlags to, uint32_t memory_count,
                                                      const VkMemoryBarrier *memory, uint32_t buffer_count,
                                                      const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                                                      const VkImageMemoryBarrier *images)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    images = adjust_old(cmd, images, &image_count);
    cmd->vk->CmdWaitEvents(handle, event_count, events, from, to, memory_count, memory, buffer_count, buffers,
                           image_count, images);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdPipelineBarrier2(VkCommandBuffer handle, const VkDependencyInfo *asked)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    VkDependencyInfo info = adjust_dependency(cmd, asked);
    info.dependencyFlags = adjust_flags(cmd, info.dependencyFlags);
    cmd->vk->CmdPipelineBarrier2(handle, &info);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdSetEvent2(VkCommandBuffer handle, VkEvent event,
                                                     const VkDependencyInfo *asked)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    VkDependencyInfo info = adjust_dependency(cmd, asked);
    cmd->vk->CmdSetEvent2(handle, event, &info);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdWaitEvents2(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                                                       const VkDependencyInfo *asked)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        VkDependencyInfo info = adjust_dependency(cmd, &asked[i]);
        cmd->vk->CmdWaitEvents2(handle, 1, &events[i], &info);
    }
}

const struct entry_point barrier_entry_points[] = {ENTRY_POINT(CmdPipelineBarrier), ENTRY_POINT(CmdPipelineBarrier2),
                                                   ENTRY_POINT(CmdWaitEvents),      ENTRY_POINT(CmdWaitEvents2),
                                                   ENTRY_POINT(CmdSetEvent2),       {0}};
