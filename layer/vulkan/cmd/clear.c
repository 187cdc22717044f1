/* Clears, of images and inside a pass. */
#include "vulkan/cmd/deferred.h"
#include "vulkan/cmd/draw.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/viewport.h"

struct hud_clear {
    VkClearAttachment attachment;
    VkRect2D rect;
};

static VKAPI_ATTR void VKAPI_CALL hook_CmdClearColorImage(VkCommandBuffer handle, VkImage target, VkImageLayout layout,
                                                          const VkClearColorValue *colour, uint32_t count,
                                                          const VkImageSubresourceRange *ranges)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    const struct image *image = OBJECT_GET(cmd->device, OBJECT_IMAGE, target);
    if (image_has_eyes(image))
        cmd->cleared = image;
    for (uint32_t i = 0; i < count; i++) {
        VkImageSubresourceRange range = ranges[i];
        if (!image_fit_range(image, &range))
            continue;
        cmd->vk->CmdClearColorImage(handle, target, layout, colour, 1, &range);
    }
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdClearDepthStencilImage(VkCommandBuffer handle, VkImage target,
                                                                 VkImageLayout layout,
                                                                 const VkClearDepthStencilValue *value, uint32_t count,
                                                                 const VkImageSubresourceRange *ranges)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    struct image *image = OBJECT_GET(cmd->device, OBJECT_IMAGE, target);
    cmd->cleared_depth = image;
    for (uint32_t i = 0; i < count; i++) {
        VkImageSubresourceRange range = ranges[i];
        if (!image_fit_range(image, &range))
            continue;
        cmd->vk->CmdClearDepthStencilImage(handle, target, layout, value, 1, &range);
        if (range.aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT && !range.baseMipLevel)
            event_depth(cmd, image, VK_IMAGE_LAYOUT_UNDEFINED, true);
    }
}

static void clear_rect(const struct command_buffer *cmd, const VkClearAttachment *attachment, VkClearRect rect)
{
    if (rect.rect.extent.width && rect.rect.extent.height)
        cmd->vk->CmdClearAttachments(cmd->handle, 1, attachment, 1, &rect);
}

static void replay_hud_clear(const struct command_buffer *cmd, const void *data)
{
    const struct hud_clear *clear = data;
    bool matters = clear->attachment.aspectMask & VK_IMAGE_ASPECT_COLOR_BIT || cmd->deferred.tests_depth ||
                   cmd->deferred.tests_stencil;
    if (cmd->pass.screen && matters)
        clear_rect(cmd, &clear->attachment,
                   (VkClearRect){scale_rect(clear->rect, cmd->pass.shape.game, deferred_extent(cmd)), 0, 1});
}

/* Returns whether the clear belongs to the HUD alone. */
static bool clear_on_hud(struct command_buffer *cmd, const VkClearAttachment *attachment, VkRect2D rect)
{
    const struct pass *pass = &cmd->pass;
    bool colour = attachment->aspectMask & VK_IMAGE_ASPECT_COLOR_BIT;
    bool hud_only = (pass->has_content || cmd->secondary) && rect_is_small(rect, pass->shape.game) &&
                    cmd->device->objects->showing_stereo;
    if (!pass->takes_hud || (colour && !hud_only))
        return false;
    struct hud_clear *clear = defer(cmd, replay_hud_clear, sizeof *clear);
    if (clear) {
        *clear = (struct hud_clear){*attachment, rect};
        if (colour)
            clear->attachment.clearValue.color.float32[3] = 0;
    }
    cmd->deferred.has_draws |= colour;
    return hud_only;
}

static void note_clear(struct command_buffer *cmd, VkImageAspectFlags aspects, VkRect2D rect)
{
    if (cmd->pass.shape.kind != SPIRV_PASS_SCREEN || rect_is_small(rect, cmd->pass.shape.game))
        return;
    if (aspects & VK_IMAGE_ASPECT_DEPTH_BIT) {
        draw_sample_next(cmd);
        cmd->pass.has_old_depth = false;
        cmd->pass.over_cleared_depth = cmd->pass.has_content;
        event_depth(cmd, cmd->pass.depth, VK_IMAGE_LAYOUT_UNDEFINED, true);
    }
    if (aspects & VK_IMAGE_ASPECT_COLOR_BIT) {
        cmd->pass.has_content = cmd->pass.over_cleared_depth = false;
    }
    cmd->dirty |= DIRTY_VERDICT;
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdClearAttachments(VkCommandBuffer handle, uint32_t attachment_count,
                                                           const VkClearAttachment *attachments, uint32_t rect_count,
                                                           const VkClearRect *rects)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    const struct pass *pass = &cmd->pass;
    if (!pass->scaled && !pass->shape.layered) {
        cmd->vk->CmdClearAttachments(handle, attachment_count, attachments, rect_count, rects);
        return;
    }
    for (uint32_t a = 0; a < attachment_count; a++) {
        for (uint32_t r = 0; r < rect_count; r++) {
            if (clear_on_hud(cmd, &attachments[a], rects[r].rect))
                continue;
            VkClearRect rect = rects[r];
            rect.layerCount = pass->shape.layered ? EYE_COUNT : rect.layerCount;
            note_clear(cmd, attachments[a].aspectMask, rect.rect);
            /* The world is widened to the whole target where the game keeps bars beside it, so its clear is too. */
            if (pass->scaled && rect_is_boxed(rect.rect, pass->shape.game) && !cmd->device->objects->headset_absent)
                rect.rect = (VkRect2D){{0, 0}, pass->shape.game};
            rect.rect = rect_intersect(scale_rect(rect.rect, pass->shape.game, pass->shape.real), pass->area);
            clear_rect(cmd, &attachments[a], rect);
        }
    }
}

const struct hook clear_hooks[] = {
    HOOK(CmdClearColorImage), HOOK(CmdClearDepthStencilImage), HOOK(CmdClearAttachments), {0}};
