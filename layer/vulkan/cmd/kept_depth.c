#include "vulkan/cmd/kept_depth.h"

#include "vulkan/cmd/event.h"
#include "vulkan/cmd/rendering.h"

static struct drawn_depth *find(struct command_buffer *cmd, const struct image *image)
{
    for (size_t i = 0; i < COUNT_OF(cmd->drawn_depths); i++)
        if (cmd->drawn_depths[i].image == image)
            return &cmd->drawn_depths[i];
    return NULL;
}

/* Not one that only may be: the world's own pipeline can be such a one. */
static bool is_surely_hud(const struct verdict *verdict)
{
    return verdict->reason == REASON_OVER || verdict->role == SPIRV_ROLE_HUD;
}

void kept_depth_note_draw(struct command_buffer *cmd, const struct verdict *verdict, bool writes_depth)
{
    struct image *depth = cmd->pass.depth;
    if (!writes_depth || verdict->reason == REASON_SHADOW_MAP || is_surely_hud(verdict) || cmd->continues_pass)
        return;
    if (!image_is_scaled(depth) || find(cmd, depth) || method_rung(cmd->device) == RUNG_GEOMETRY)
        return;
    /* With more depth buffers in use than places, the last place goes to the newest. */
    struct drawn_depth *place = find(cmd, NULL);
    place = place ? place : &cmd->drawn_depths[COUNT_OF(cmd->drawn_depths) - 1];
    *place = (struct drawn_depth){depth, cmd->pass.depth_layout};
    event_add(cmd, (struct event){.kind = EVENT_KEPT_DEPTH, .kept_depth = {depth}});
    /* The world may have been drawn, and copied, by an earlier command buffer. */
    if (cmd->classifier.over_cleared_depth && !cmd->depth_copies)
        cmd->depth_copies = 1;
}

void kept_depth_note_layout(struct command_buffer *cmd, const struct image *image, VkImageLayout layout)
{
    struct drawn_depth *drawn = image ? find(cmd, image) : NULL;
    if (drawn)
        drawn->layout = layout;
}

static void copy(struct command_buffer *cmd, const struct drawn_depth *drawn)
{
    const struct gpu *gpu = &cmd->device->gpu;
    struct image *image = drawn->image;
    struct kept_depth *kept = drawn->layout ? image_kept_depth(cmd->device, image, cmd->depth_copies++) : NULL;
    if (!kept)
        return;
    const VkImageSubresourceLayers first = {VK_IMAGE_ASPECT_DEPTH_BIT, 0, 0, 1};
    const VkImageCopy all = {first, {0}, first, {0}, {image->real.width, image->real.height, 1}};
    const VkImageAspectFlags aspects = depth_layout_aspects(drawn->layout, image->aspects);
    const VkImageLayout source = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    gpu_transition_aspects(gpu, cmd->handle, kept->copy.handle, image->aspects, VK_IMAGE_LAYOUT_UNDEFINED,
                           KEPT_DEPTH_LAYOUT);
    gpu_transition_aspects(gpu, cmd->handle, image->handle, aspects, drawn->layout, source);
    cmd->vk->CmdCopyImage(cmd->handle, image->handle, source, kept->copy.handle, KEPT_DEPTH_LAYOUT, 1, &all);
    gpu_transition_aspects(gpu, cmd->handle, image->handle, aspects, source, drawn->layout);
    event_add(cmd, (struct event){.kind = EVENT_KEPT_DEPTH, .kept_depth = {image, kept}});
}

void kept_depth_before_loss(struct command_buffer *cmd, const struct image *image)
{
    struct drawn_depth *drawn = image ? find(cmd, image) : NULL;
    if (!drawn)
        return;
    copy(cmd, drawn);
    drawn->image = NULL;
}

void kept_depth_before_clear(struct command_buffer *cmd)
{
    const struct image *depth = cmd->pass.depth;
    cmd->needs_cut |= cmd->continues_pass;
    struct drawn_depth *drawn = depth ? find(cmd, depth) : NULL;
    if (!drawn)
        return;
    if (rendering_can_cut(cmd)) {
        drawn->layout = cmd->pass.depth_layout;
        rendering_pause(cmd);
        copy(cmd, drawn);
        rendering_resume(cmd, VK_SUBPASS_CONTENTS_INLINE);
    }
    drawn->image = NULL;
}

void kept_depth_before_hud_clear(struct command_buffer *cmd)
{
    struct image *depth = cmd->pass.depth;
    if (image_is_scaled(depth) && !cmd->continues_pass && !cmd->depth_copies && !find(cmd, depth))
        depth->is_lost_later = true;
    /* Labels may come between the world's draws, and one more copy would take the place of an earlier one. */
    if (cmd->depth_copies < KEPT_DEPTHS)
        kept_depth_before_clear(cmd);
}

void kept_depth_before_draw(struct command_buffer *cmd, const struct verdict *verdict, bool writes_depth)
{
    if (writes_depth && verdict->to_hud && is_surely_hud(verdict))
        kept_depth_before_hud_clear(cmd);
}

void kept_depth_end(struct command_buffer *cmd)
{
    for (size_t i = 0; i < COUNT_OF(cmd->drawn_depths); i++) {
        const struct image *image = cmd->drawn_depths[i].image;
        if (image && image->is_lost_later && !cmd->is_suspended)
            kept_depth_before_loss(cmd, image);
    }
}
