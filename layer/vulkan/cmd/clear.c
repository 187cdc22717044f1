/* Clears, of images and inside a pass. */
#include "vulkan/cmd/deferred.h"
#include "vulkan/cmd/draw.h"
#include "vulkan/cmd/facts.h"
#include "vulkan/cmd/kept_depth.h"
#include "vulkan/cmd/untouched.h"
#include "vulkan/cmd/viewport.h"

struct hud_clear {
    VkClearAttachment attachment;
    VkRect2D rect;
};

static void note_cleared(struct command_buffer *cmd, struct image *image, const VkImageSubresourceRange *range)
{
    if (image_has_eyes(image) && !range->baseMipLevel && range->aspectMask != VK_IMAGE_ASPECT_STENCIL_BIT)
        facts_transfer(
            cmd, NULL, image,
            (struct transfer_facts){.source = SOURCE_NOTHING, .whole = range->layerCount >= image->layer_count});
}

static void clear_image(struct command_buffer *cmd, VkImage target, VkImageLayout layout, VkClearValue value,
                        VkImageSubresourceRange asked)
{
    struct image *image = OBJECT_GET(cmd->device, OBJECT_IMAGE, target);
    VkImageSubresourceRange range = asked;
    if (!image_fit_range(image, &range))
        return;
    if (range.aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT)
        kept_depth_before_loss(cmd, image);
    if (range.aspectMask & VK_IMAGE_ASPECT_COLOR_BIT)
        cmd->vk->CmdClearColorImage(cmd->handle, target, layout, &value.color, 1, &range);
    else
        cmd->vk->CmdClearDepthStencilImage(cmd->handle, target, layout, &value.depthStencil, 1, &range);
    note_cleared(cmd, image, &asked);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdClearColorImage(VkCommandBuffer handle, VkImage target, VkImageLayout layout,
                                                           const VkClearColorValue *colour, uint32_t count,
                                                           const VkImageSubresourceRange *ranges)
{
    for (uint32_t i = 0; i < count; i++)
        clear_image(command_buffer_of(handle), target, layout, (VkClearValue){.color = *colour}, ranges[i]);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdClearDepthStencilImage(VkCommandBuffer handle, VkImage target,
                                                                  VkImageLayout layout,
                                                                  const VkClearDepthStencilValue *value, uint32_t count,
                                                                  const VkImageSubresourceRange *ranges)
{
    for (uint32_t i = 0; i < count; i++)
        clear_image(command_buffer_of(handle), target, layout, (VkClearValue){.depthStencil = *value}, ranges[i]);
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
    if (cmd->pass.render_size && matters)
        clear_rect(cmd, &clear->attachment,
                   (VkClearRect){scale_rect(clear->rect, cmd->pass.shape.game, deferred_extent(cmd)), 0, 1});
}

static void clear_on_hud(struct command_buffer *cmd, const VkClearAttachment *attachment, VkRect2D rect)
{
    struct hud_clear *clear = defer(cmd, replay_hud_clear, sizeof *clear);
    if (!clear)
        return;
    *clear = (struct hud_clear){*attachment, rect};
    if (attachment->aspectMask & VK_IMAGE_ASPECT_COLOR_BIT) {
        clear->attachment.clearValue.color.float32[3] = 0;
        cmd->deferred.has_draws = true;
    }
}

static void clear_in_eyes(struct command_buffer *cmd, const VkClearAttachment *attachment, VkClearRect rect)
{
    const struct pass *pass = &cmd->pass;
    if (pass->shape.layered)
        rect.layerCount = EYE_COUNT;
    /* The world is widened to the whole target where the game keeps bars beside it, so its clear is too. */
    if (pass->scaled && rect_cover(cmd, rect.rect) == COVER_BOXED && viewport_may_widen(cmd))
        rect.rect = (VkRect2D){{0, 0}, pass->shape.game};
    if (pass->scaled)
        rect.rect = rect_intersect(scale_rect(rect.rect, pass->shape.game, pass->shape.real), pass->area);
    clear_rect(cmd, attachment, rect);
}

static struct verdict classify(struct command_buffer *cmd, const VkClearAttachment *attachment, VkRect2D rect)
{
    bool colour = attachment->aspectMask & VK_IMAGE_ASPECT_COLOR_BIT;
    /* The first colour attachment holds the image. */
    if (cmd->pass.shape.kind == SPIRV_PASS_SINGLE || (colour && attachment->colorAttachment))
        return (struct verdict){0};
    struct clear_facts clear = {colour, attachment->aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT,
                                rect_cover(cmd, rect) == COVER_SMALL};
    if (clear.depth && !clear.small && cmd->pass.shape.kind == SPIRV_PASS_SCALED) {
        draw_sample_next(cmd);
        kept_depth_before_clear(cmd);
    }
    if (!clear.small)
        cmd->dirty |= DIRTY_VERDICT;
    return facts_clear(cmd, clear);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdClearAttachments(VkCommandBuffer handle, uint32_t attachment_count,
                                                            const VkClearAttachment *attachments, uint32_t rect_count,
                                                            const VkClearRect *rects)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    const bool untouched = cmd->device->untouched;
    for (uint32_t a = 0; a < attachment_count; a++) {
        for (uint32_t r = 0; r < rect_count; r++) {
            struct verdict verdict = classify(cmd, &attachments[a], rects[r].rect);
            if (untouched && verdict.hud_only)
                untouched_before_hud_clear(cmd, attachments[a].aspectMask);
            if (verdict.to_hud)
                clear_on_hud(cmd, &attachments[a], rects[r].rect);
            if (untouched)
                clear_rect(cmd, &attachments[a], rects[r]);
            else if (!verdict.hud_only)
                clear_in_eyes(cmd, &attachments[a], rects[r]);
        }
    }
}

const struct entry_point clear_entry_points[] = {
    ENTRY_POINT(CmdClearColorImage), ENTRY_POINT(CmdClearDepthStencilImage), ENTRY_POINT(CmdClearAttachments), {0}};
