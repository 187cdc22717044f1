/* Barriers cover every layer of an image with two eyes. */
#include "vulkan/hooks.h"
#include "vulkan/object/format.h"
#include "vulkan/record/event.h"

/* False if the barrier is for levels that the real image does not have. */
static bool adjust(struct command *command, VkImage handle, VkImageLayout *from, VkImageLayout *to,
                   VkImageSubresourceRange *range)
{
    struct image *image = OBJECT_GET(command->device, OBJECT_IMAGE, handle);
    *from = real_layout(*from);
    *to = real_layout(*to);
    if (range->aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT && !range->baseMipLevel && *from != *to)
        event_depth(command, image, *to, *from == VK_IMAGE_LAYOUT_UNDEFINED);
    return image_fit_range(image, range);
}

/* Defines a function that returns adjusted copies of `*count` barriers. Both versions name their members alike. */
#define DEFINE_ADJUST_ALL(name, Barrier)                                                                               \
    static const Barrier *name(struct command *command, const Barrier *asked, uint32_t *count)                         \
    {                                                                                                                  \
        __typeof__(Barrier) *copies = *count ? ARENA_NEW(&command->arena, Barrier, *count) : NULL;                     \
        uint32_t kept = 0;                                                                                             \
        for (uint32_t i = 0; copies && i < *count; i++) {                                                              \
            copies[kept] = asked[i];                                                                                   \
            kept += adjust(command, asked[i].image, &copies[kept].oldLayout, &copies[kept].newLayout,                  \
                           &copies[kept].subresourceRange);                                                            \
        }                                                                                                              \
        *count = kept;                                                                                                 \
        return copies;                                                                                                 \
    }
DEFINE_ADJUST_ALL(adjust_old, VkImageMemoryBarrier)
DEFINE_ADJUST_ALL(adjust_new, VkImageMemoryBarrier2)

static VkDependencyFlags adjust_flags(const struct command *command, VkDependencyFlags flags)
{
    return command->pass.active && is_multiview(&command->pass.shape) ? flags | VK_DEPENDENCY_VIEW_LOCAL_BIT : flags;
}

static VkDependencyInfo adjust_dependency(struct command *command, const VkDependencyInfo *asked)
{
    VkDependencyInfo info = *asked;
    info.pImageMemoryBarriers = adjust_new(command, info.pImageMemoryBarriers, &info.imageMemoryBarrierCount);
    return info;
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdPipelineBarrier(VkCommandBuffer handle, VkPipelineStageFlags from,
                                                          VkPipelineStageFlags to, VkDependencyFlags flags,
                                                          uint32_t memory_count, const VkMemoryBarrier *memory,
                                                          uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                                                          uint32_t image_count, const VkImageMemoryBarrier *images)
{
    struct command *command = command_of(handle);
    images = adjust_old(command, images, &image_count);
    command->vk->CmdPipelineBarrier(handle, from, to, adjust_flags(command, flags), memory_count, memory, buffer_count,
                                    buffers, image_count, images);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdWaitEvents(VkCommandBuffer handle, uint32_t event_count,
                                                     const VkEvent *events, VkPipelineStageFlags from,
                                                     VkPipelineStageFlags to, uint32_t memory_count,
                                                     const VkMemoryBarrier *memory, uint32_t buffer_count,
                                                     const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                                                     const VkImageMemoryBarrier *images)
{
    struct command *command = command_of(handle);
    images = adjust_old(command, images, &image_count);
    command->vk->CmdWaitEvents(handle, event_count, events, from, to, memory_count, memory, buffer_count, buffers,
                               image_count, images);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdPipelineBarrier2(VkCommandBuffer handle, const VkDependencyInfo *asked)
{
    struct command *command = command_of(handle);
    VkDependencyInfo info = adjust_dependency(command, asked);
    info.dependencyFlags = adjust_flags(command, info.dependencyFlags);
    command->vk->CmdPipelineBarrier2(handle, &info);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdSetEvent2(VkCommandBuffer handle, VkEvent event,
                                                    const VkDependencyInfo *asked)
{
    struct command *command = command_of(handle);
    VkDependencyInfo info = adjust_dependency(command, asked);
    command->vk->CmdSetEvent2(handle, event, &info);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdWaitEvents2(VkCommandBuffer handle, uint32_t count, const VkEvent *events,
                                                      const VkDependencyInfo *asked)
{
    struct command *command = command_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        VkDependencyInfo info = adjust_dependency(command, &asked[i]);
        command->vk->CmdWaitEvents2(handle, 1, &events[i], &info);
    }
}

const struct hook barrier_hooks[] = {HOOK(CmdPipelineBarrier), HOOK(CmdPipelineBarrier2), HOOK(CmdWaitEvents),
                                     HOOK(CmdWaitEvents2),     HOOK(CmdSetEvent2),        {0}};
