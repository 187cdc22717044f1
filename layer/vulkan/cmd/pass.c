#include "vulkan/cmd/pass.h"

#include "classify/pass_context.h"
#include "vulkan/cmd/deferred.h"
#include "vulkan/cmd/draw.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/facts.h"
#include "vulkan/cmd/guess.h"
#include "vulkan/cmd/kept_depth.h"
#include "vulkan/cmd/query.h"
#include "vulkan/cmd/question.h"
#include "vulkan/cmd/rendering.h"
#include "vulkan/cmd/size_slots.h"
#include "vulkan/cmd/viewport.h"
#include "vulkan/core/give_up.h"
#include "vulkan/object/format.h"

/* The attachments of one subpass, as far as they decide what its draws are. */
struct attachments {
    uint32_t colour_count;
    uint32_t picture_count;    /* of those; the others may hold velocities, or numbers for picking */
    VkImageView colour, depth; /* the first colour */
    VkImageView resolved;      /* where that colour is resolved to */
    VkFormat colour_format;
    VkFormat depth_format;       /* only for dynamic rendering */
    bool has_depth, has_stencil; /* the first with either */
    bool loads_colour, loads_depth;
    VkImageLayout colour_layout, depth_layout; /* as in struct pass */
    uint32_t own_view_mask;
    VkImageView others[OTHER_ATTACHMENTS]; /* the colour attachments after the first */
    uint32_t other_count;
    uint8_t loaded_others;
};

static struct rendering_formats formats_of(const struct attachments *attachments)
{
    return (struct rendering_formats){attachments->colour_format, attachments->depth_format, attachments->colour_count};
}

static void count_colour(struct attachments *attachments, VkFormat format)
{
    attachments->colour_count += format != VK_FORMAT_UNDEFINED;
    attachments->picture_count += format_picture(format) != PICTURE_NONE;
}

/* The frame model takes any beyond these for images that it knows nothing of. */
static void add_other(struct attachments *attachments, VkImageView view, bool loaded)
{
    if (!view || attachments->other_count == OTHER_ATTACHMENTS)
        return;
    attachments->loaded_others |= (uint8_t)(loaded << attachments->other_count);
    attachments->others[attachments->other_count++] = view;
}

/* Fills in what the render size says of whether the pass can hold the HUD. */
static void describe_size(struct device *device, const struct pass *pass, struct pass_facts *facts)
{
    const struct image *any = pass->colour ? pass->colour : pass->depth;
    struct render_size *own = any ? any->render_size : NULL;
    struct render_size *render_size = own ? own : render_size_nearest(device, pass->shape.game);
    facts->can_hold_hud = render_size && render_size_hud(render_size)->hud.handle;
    facts->is_reduced = render_size && 20 * pass->shape.game.width <= 11 * render_size->game.width;
    if (!own)
        render_size_release(device, render_size);
}

/* Only the first level is read for the headset. */
static void note_depth(struct command_buffer *cmd, VkImageView handle, VkImageLayout layout)
{
    const struct image_view *view = OBJECT_GET(cmd->device, OBJECT_VIEW, handle);
    struct image *image = view && !view->level ? OBJECT_GET(cmd->device, OBJECT_IMAGE, view->image) : NULL;
    event_depth(cmd, image, layout);
    kept_depth_note_layout(cmd, image, layout);
}

static bool is_part_of_image(const struct device *device, VkImageView handle)
{
    const struct image_view *view = OBJECT_GET(device, OBJECT_VIEW, handle);
    const struct image *image = view ? OBJECT_GET(device, OBJECT_IMAGE, view->image) : NULL;
    return image && (view->level || image->layer_count > 1);
}

static void tell_classifier(struct command_buffer *cmd, const struct attachments *attachments)
{
    const struct pass *pass = &cmd->pass;
    bool is_one_picture = attachments->picture_count == 1 && format_picture(attachments->colour_format) != PICTURE_NONE;
    struct pass_facts facts = {
        .colour = image_facts_of(pass->colour),
        .depth = image_facts_of(pass->depth),
        .width = (uint16_t)MIN(pass->shape.game.width, UINT16_MAX),
        .height = (uint16_t)MIN(pass->shape.game.height, UINT16_MAX),
        .kind = (uint8_t)pass->shape.kind,
        .loaded_others = attachments->loaded_others,
        .has_colour = pass->has_colour,
        .has_depth = pass->has_depth,
        .loads_colour = attachments->loads_colour,
        .loads_depth = attachments->loads_depth,
        .is_next_subpass = pass->subpass && !cmd->continues_pass,
        .resumes = pass->resumes,
        .is_partial = pass->has_small_area ||
                      is_part_of_image(cmd->device, attachments->colour ? attachments->colour : attachments->depth),
    };
    if (pass->shape.kind == SPIRV_PASS_SCALED && is_one_picture)
        describe_size(cmd->device, pass, &facts);
    for (uint32_t i = 0; i < attachments->other_count; i++)
        facts.others[i] = image_facts_of(image_of_view(cmd->device, KEY(attachments->others[i]))).id;
    facts_pass(cmd, &facts);
}

static void begin_subpass(struct command_buffer *cmd, const struct attachments *attachments)
{
    struct pass *pass = &cmd->pass;
    bool on_screen = pass->shape.kind == SPIRV_PASS_SCALED;
    pass->colour = image_of_view(cmd->device, KEY(attachments->colour));
    pass->depth = image_of_view(cmd->device, KEY(attachments->depth));
    pass->resolved = image_of_view(cmd->device, KEY(attachments->resolved));
    pass->colour_layout = is_part_of_image(cmd->device, attachments->colour) ? 0 : attachments->colour_layout;
    pass->depth_layout = is_part_of_image(cmd->device, attachments->depth) ? 0 : attachments->depth_layout;
    if (cmd->kept_under_hud != pass->colour || !attachments->loads_colour)
        cmd->kept_under_hud = NULL;
    pass->has_colour = attachments->colour_count > 0;
    pass->has_depth = attachments->has_depth;
    pass->has_stencil = attachments->has_stencil;
    pass->own_view_count = __builtin_popcount(attachments->own_view_mask);
    if (pass->own_view_count > 1 && pass->has_colour && pass->has_depth)
        give_up(NO_SHADER, "the game draws with multiview itself; those passes keep its views, and give no camera");
    struct image *any = pass->colour ? pass->colour : pass->depth;
    if (on_screen && any && any->render_size && render_size_hud(any->render_size)->hud.handle)
        pass->render_size = render_size_hud(any->render_size);
    pass->size_slot = size_slot_for_key(cmd->device, pass->shape.size_slot);
    tell_classifier(cmd, attachments);
    /* The pass's deferred draws share one format. */
    if (!cmd->deferred.has_draws)
        pass->linear = format_picture(attachments->colour_format) == PICTURE_LINEAR &&
                       !(model_image(cmd->classifier.model, KEY_IMAGE, &cmd->classifier.pass.colour) & BELIEF_ENCODED);
    if (on_screen && any)
        event_add(cmd, (struct event){.kind = EVENT_PASS, .pass = {pass->colour, pass->depth, !pass->size_slot}});
    if (on_screen && pass->colour && pass->resolved)
        event_use(cmd, pass->resolved, USE_WRITE);
    pass->awaits_mask = on_screen && !pass->shape.layered && pass->has_depth && cmd->device->modes.draws_mask;
    draw_begin_pass(cmd);
}

static void end_subpass(struct command_buffer *cmd)
{
    const struct pass *pass = &cmd->pass;
    draw_end_pass(cmd);
    if (pass->colour && pass->resolved)
        facts_transfer(cmd, pass->colour, pass->resolved,
                       (struct transfer_facts){.whole = !cmd->classifier.pass.is_partial});
}

/* What decides whether a pass may draw beyond its render area. */
struct area_use {
    bool has_depth;
    bool keeps_attachments; /* where it draws nothing, it changes nothing */
};

/* The world is widened over its bars and past its scissors, so its render area must not stop it. On a tiler, DXVK trims
 * that to what the pass draws. */
static bool needs_whole_area(struct command_buffer *cmd, VkRect2D area, struct area_use use)
{
    if (cmd->pass.shape.kind != SPIRV_PASS_SCALED || cmd->pass.shape.untouched)
        return false;
    const enum cover cover = rect_cover(cmd, area);
    if (use.keeps_attachments)
        return cover == COVER_BOXED || (cover == COVER_SMALL && use.has_depth);
    return cover == COVER_BOXED && use.has_depth && viewport_may_widen(cmd);
}

/* A render area must not be empty. */
static VkRect2D scale_area(VkRect2D area, const struct target_shape *shape)
{
    area = scale_rect(area, shape->game, shape->real);
    if (!area.extent.width && area.offset.x)
        area.offset.x--;
    if (!area.extent.height && area.offset.y)
        area.offset.y--;
    return (VkRect2D){area.offset, {MAX(1, area.extent.width), MAX(1, area.extent.height)}};
}

/* Makes `*area` the driver's. */
static void begin_pass(struct command_buffer *cmd, struct target_shape shape, VkRect2D *area, struct area_use use)
{
    VkExtent2D whole = shape.real;
    if (shape.kind == SPIRV_PASS_SCALED || shape.has_scaled_targets) {
        shape.real = drawn_extent(whole, cmd->resolution_step);
        cmd->uses_resolution_step = true;
    }
    bool scaled = !extent_equal(shape.game, shape.real) || shape.kind == SPIRV_PASS_SCALED;
    facts_refresh_model(cmd);
    cmd->pass = (struct pass){.active = true,
                              .shape = shape,
                              .whole = whole,
                              .scaled = scaled,
                              .has_small_area = rect_is_small(*area, shape.game)};
    if (needs_whole_area(cmd, *area, use))
        *area = (VkRect2D){{0, 0}, shape.game};
    cmd->pass.area = *area = scaled ? scale_area(*area, &shape) : *area;
    cmd->lacks_right_eye |= is_multiview(&shape) && multiview_has_one_eye(cmd->device);
    event_fault(cmd, shape.fault);
    queries_before_pass(cmd);
}

/* A device group's render area stands in for the pass's own, even in a group of one. Returns the chain without it. */
static const void *take_group_area(struct command_buffer *cmd, const void *chain, VkRect2D *area)
{
    const VkDeviceGroupRenderPassBeginInfo *group =
        chain_find(chain, VK_STRUCTURE_TYPE_DEVICE_GROUP_RENDER_PASS_BEGIN_INFO);
    if (LIKELY(!group || !group->deviceRenderAreaCount))
        return chain;
    *area = group->pDeviceRenderAreas[0];
    VkBaseOutStructure head = {.pNext = chain_copy(&cmd->arena, chain)};
    chain_remove(&head, group->sType);
    return cmd->arena.failed ? chain : head.pNext;
}

static void restore_for_multiview(struct command_buffer *cmd, bool inline_contents)
{
    if (is_multiview(&cmd->pass.shape) && inline_contents)
        state_restore(cmd);
}

static void end_pass(struct command_buffer *cmd)
{
    questions_collect(cmd);
    deferred_flush(cmd);
    if (cmd->pass.suspends)
        facts_keep(cmd, &(struct fact){FACT_SUSPEND, .suspend = {pass_context_of(&cmd->classifier)}});
    cmd->pass.active = false;
}

/* The subpass's colour attachments after the first. */
static void add_other_colours(struct attachments *attachments, const struct pass *pass)
{
    const VkRenderPassCreateInfo2 *info = pass->render_pass->info;
    const VkSubpassDescription2 *subpass = &info->pSubpasses[pass->subpass];
    for (uint32_t i = 1; pass->views && i < subpass->colorAttachmentCount; i++) {
        uint32_t other = subpass->pColorAttachments[i].attachment;
        if (other != VK_ATTACHMENT_UNUSED)
            add_other(attachments, pass->views[other], pass->subpass || is_loaded(info->pAttachments[other].loadOp));
    }
}

static struct attachments subpass_attachments(const struct pass *pass)
{
    const VkRenderPassCreateInfo2 *info = pass->render_pass->info;
    const VkSubpassDescription2 *subpass = &info->pSubpasses[pass->subpass];
    struct attachments attachments = {.own_view_mask = subpass->viewMask};
    for (uint32_t i = 0; i < subpass->colorAttachmentCount; i++)
        if (subpass->pColorAttachments[i].attachment != VK_ATTACHMENT_UNUSED)
            count_colour(&attachments, info->pAttachments[subpass->pColorAttachments[i].attachment].format);
    add_other_colours(&attachments, pass);
    uint32_t colour = subpass->colorAttachmentCount ? subpass->pColorAttachments[0].attachment : VK_ATTACHMENT_UNUSED;
    uint32_t depth =
        subpass->pDepthStencilAttachment ? subpass->pDepthStencilAttachment->attachment : VK_ATTACHMENT_UNUSED;
    if (colour != VK_ATTACHMENT_UNUSED) {
        attachments.colour = pass->views ? pass->views[colour] : VK_NULL_HANDLE;
        uint32_t resolved =
            subpass->pResolveAttachments ? subpass->pResolveAttachments->attachment : VK_ATTACHMENT_UNUSED;
        if (pass->views && resolved != VK_ATTACHMENT_UNUSED)
            attachments.resolved = pass->views[resolved];
        attachments.colour_format = info->pAttachments[colour].format;
        attachments.loads_colour = is_loaded(info->pAttachments[colour].loadOp);
        attachments.colour_layout = info->pAttachments[colour].finalLayout;
    }
    if (depth != VK_ATTACHMENT_UNUSED) {
        attachments.depth = pass->views ? pass->views[depth] : VK_NULL_HANDLE;
        attachments.has_depth = true;
        attachments.has_stencil = format_aspects(info->pAttachments[depth].format) & VK_IMAGE_ASPECT_STENCIL_BIT;
        attachments.depth_layout = info->pAttachments[depth].finalLayout;
        attachments.loads_depth = pass->subpass || is_loaded(info->pAttachments[depth].loadOp);
    }
    return attachments;
}

static void enter_subpass(struct command_buffer *cmd, const VkSubpassBeginInfo *begin)
{
    struct attachments attachments = subpass_attachments(&cmd->pass);
    cmd->pass.contents = begin->contents;
    restore_for_multiview(cmd, begin->contents != VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
    begin_subpass(cmd, &attachments);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *asked,
                                                            const VkSubpassBeginInfo *begin)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    struct device *device = cmd->device;
    struct render_pass *render_pass = OBJECT_GET(device, OBJECT_RENDER_PASS, asked->renderPass);
    struct framebuffer *framebuffer = OBJECT_GET(device, OBJECT_FRAMEBUFFER, asked->framebuffer);
    const VkFramebufferCreateInfo *described = framebuffer->info;
    const VkImageView *views = described->pAttachments;
    struct target_shape shape = framebuffer->shape;
    if (!shape.game.width) {
        const VkRenderPassAttachmentBeginInfo *given =
            chain_find(asked->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO);
        views = given ? given->pAttachments : NULL;
        shape =
            target_shape(device, views, described->attachmentCount, (VkExtent2D){described->width, described->height},
                         described->layers > 1 || render_pass->has_own_views);
    }
    shape = target_shape_now(device, shape, render_pass->has_depth, render_pass->layered_bit);
    if (begin->contents != VK_SUBPASS_CONTENTS_INLINE)
        guess_note_render_pass(device, render_pass, &shape);

    VkRenderPassBeginInfo info = *asked;
    info.pNext = take_group_area(cmd, info.pNext, &info.renderArea);
    info.renderPass = render_pass_for(render_pass, is_multiview(&shape));
    info.framebuffer = framebuffer_for(device, framebuffer, render_pass, views, &shape);
    begin_pass(cmd, shape, &info.renderArea, (struct area_use){render_pass->has_depth});
    cmd->pass.render_pass = render_pass;
    cmd->pass.views =
        framebuffer->shape.game.width ? views : ARENA_COPY(&cmd->arena, views, described->attachmentCount);
    if (!info.framebuffer) {
        /* The recording fails when it ends; until then the driver gets the game's own objects. */
        cmd->arena.failed = true;
        info = *asked;
    }
    for (uint32_t i = 0; views && i < render_pass->info->attachmentCount; i++)
        if (!is_loaded(render_pass->info->pAttachments[i].loadOp))
            kept_depth_before_loss(cmd, image_of_view(device, KEY(views[i])));
    if (rendering_may_go_layered(cmd) || rendering_may_be_cut(cmd)) {
        cmd->pass.begin = DEEP_COPY(&cmd->arena, VkRenderPassBeginInfo, &info);
        cmd->pass.framebuffer = framebuffer;
    }
    cmd->vk->CmdBeginRenderPass2(handle, &info, begin);
    enter_subpass(cmd, begin);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin,
                                                        const VkSubpassEndInfo *end)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    end_subpass(cmd);
    cmd->vk->CmdNextSubpass2(handle, begin, end);
    cmd->pass.subpass++;
    enter_subpass(cmd, begin);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdEndRenderPass2(VkCommandBuffer handle, const VkSubpassEndInfo *end)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    const struct pass *pass = &cmd->pass;
    end_subpass(cmd);
    cmd->vk->CmdEndRenderPass2(handle, end);
    for (uint32_t i = 0; pass->views && i < pass->render_pass->info->attachmentCount; i++)
        note_depth(cmd, pass->views[i], pass->render_pass->info->pAttachments[i].finalLayout);
    end_pass(cmd);
}

static const VkSubpassEndInfo plain_end = {VK_STRUCTURE_TYPE_SUBPASS_END_INFO};

static VKAPI_ATTR void VKAPI_CALL layer_CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                                           VkSubpassContents contents)
{
    layer_CmdBeginRenderPass2(handle, info,
                              &(VkSubpassBeginInfo){VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO, NULL, contents});
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents)
{
    layer_CmdNextSubpass2(handle, &(VkSubpassBeginInfo){VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO, NULL, contents},
                          &plain_end);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdEndRenderPass(VkCommandBuffer handle)
{
    layer_CmdEndRenderPass2(handle, &plain_end);
}

#define MAX_RENDERING_VIEWS 40

static uint32_t rendering_views(const VkRenderingInfo *info, VkImageView views[MAX_RENDERING_VIEWS])
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->colorAttachmentCount + 2 && count + 2 <= MAX_RENDERING_VIEWS; i++) {
        const VkRenderingAttachmentInfo *attachment = i == 0   ? info->pDepthAttachment
                                                      : i == 1 ? info->pStencilAttachment
                                                               : &info->pColorAttachments[i - 2];
        if (!attachment || !attachment->imageView)
            continue;
        views[count++] = attachment->imageView;
        if (attachment->resolveMode)
            views[count++] = attachment->resolveImageView;
    }
    return count;
}

static struct attachments rendering_attachments(const struct device *device, const VkRenderingInfo *info)
{
    bool resumes = info->flags & VK_RENDERING_RESUMING_BIT;
    struct attachments attachments = {.own_view_mask = info->viewMask};
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
        const struct image_view *each = OBJECT_GET(device, OBJECT_VIEW, info->pColorAttachments[i].imageView);
        count_colour(&attachments, each ? each->format : VK_FORMAT_UNDEFINED);
        if (i && each)
            add_other(&attachments, info->pColorAttachments[i].imageView,
                      resumes || is_loaded(info->pColorAttachments[i].loadOp));
    }
    const struct image_view *view =
        attachments.colour_count ? OBJECT_GET(device, OBJECT_VIEW, info->pColorAttachments->imageView) : NULL;
    if (view) {
        attachments.colour = info->pColorAttachments->imageView;
        if (info->pColorAttachments->resolveMode && !(info->flags & VK_RENDERING_SUSPENDING_BIT))
            attachments.resolved = info->pColorAttachments->resolveImageView;
        attachments.colour_format = view->format;
        attachments.colour_layout = info->pColorAttachments->imageLayout;
        attachments.loads_colour = resumes || is_loaded(info->pColorAttachments->loadOp);
    }
    view = info->pDepthAttachment ? OBJECT_GET(device, OBJECT_VIEW, info->pDepthAttachment->imageView) : NULL;
    if (view) {
        attachments.depth_format = view->format;
        attachments.depth_layout = info->pDepthAttachment->imageLayout;
        attachments.depth = info->pDepthAttachment->imageView;
        attachments.loads_depth = resumes || is_loaded(info->pDepthAttachment->loadOp);
    }
    attachments.has_stencil = info->pStencilAttachment && info->pStencilAttachment->imageView;
    attachments.has_depth = attachments.depth || attachments.has_stencil;
    return attachments;
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *asked)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    struct device *device = cmd->device;
    VkImageView views[MAX_RENDERING_VIEWS];
    uint32_t view_count = rendering_views(asked, views);
    VkRenderingInfo info = *asked;
    info.pNext = take_group_area(cmd, info.pNext, &info.renderArea);
    VkRect2D area = info.renderArea;
    VkExtent2D reach = {(uint32_t)area.offset.x + area.extent.width, (uint32_t)area.offset.y + area.extent.height};
    struct target_shape shape = target_shape(device, views, view_count, view_count ? (VkExtent2D){0} : reach,
                                             asked->viewMask || asked->layerCount > 1);
    struct attachments attachments = rendering_attachments(device, asked);
    shape = target_shape_now(device, shape, attachments.has_depth, 0);

    VkRenderingAttachmentInfo depth;
    begin_pass(cmd, shape, &info.renderArea,
               (struct area_use){attachments.has_depth, rendering_keeps_attachments(asked)});
    if (info.flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) {
        cmd->pass.guess = guess_note_rendering(device, formats_of(&attachments), &shape);
        cmd->pass.contents = VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS;
    }
    if (!attachments.loads_depth)
        kept_depth_before_loss(cmd, image_of_view(device, KEY(attachments.depth)));
    cmd->pass.suspends = info.flags & VK_RENDERING_SUSPENDING_BIT;
    cmd->pass.resumes = info.flags & VK_RENDERING_RESUMING_BIT;
    if (is_multiview(&shape))
        info.viewMask = device->modes.view_mask;
    if (shape.layered)
        info.layerCount = EYE_COUNT;
    /* The headset side reprojects with the scene's depth. */
    if (shape.kind == SPIRV_PASS_SCALED && attachments.depth &&
        info.pDepthAttachment->storeOp == VK_ATTACHMENT_STORE_OP_DONT_CARE) {
        depth = *info.pDepthAttachment;
        depth.storeOp = VK_ATTACHMENT_STORE_OP_STORE;
        info.pDepthAttachment = &depth;
    }
    rendering_begin(cmd, &info);
    restore_for_multiview(cmd, rendering_has_inline_contents(&info));
    begin_subpass(cmd, &attachments);
    if (attachments.depth)
        note_depth(cmd, attachments.depth, info.pDepthAttachment->imageLayout);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdEndRendering(VkCommandBuffer handle)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    end_subpass(cmd);
    cmd->vk->CmdEndRendering(handle);
    end_pass(cmd);
}

static void begin_guessed(struct command_buffer *cmd, struct target_shape shape)
{
    /* The primary reports the real pass's. */
    shape.fault = NULL;
    begin_pass(cmd, shape, &(VkRect2D){{0, 0}, shape.game}, (struct area_use){0});
}

static struct attachments guess_from_render_pass(struct command_buffer *cmd,
                                                 const VkCommandBufferInheritanceInfo *inheritance)
{
    struct render_pass *render_pass = OBJECT_GET(cmd->device, OBJECT_RENDER_PASS, inheritance->renderPass);
    const struct framebuffer *framebuffer = OBJECT_GET(cmd->device, OBJECT_FRAMEBUFFER, inheritance->framebuffer);
    bool known = framebuffer && framebuffer->shape.game.width;
    struct target_shape shape =
        known ? framebuffer->shape : guess_render_pass(cmd->device, render_pass, inheritance->subpass);
    begin_guessed(cmd, target_shape_now(cmd->device, shape, render_pass->has_depth, render_pass->layered_bit));
    cmd->pass.render_pass = render_pass;
    cmd->pass.subpass = inheritance->subpass;
    cmd->pass.views = known ? framebuffer->info->pAttachments : NULL;
    return subpass_attachments(&cmd->pass);
}

static struct attachments guess_from_formats(struct command_buffer *cmd,
                                             const VkCommandBufferInheritanceRenderingInfo *rendering)
{
    struct attachments attachments = {
        .colour_format = rendering->colorAttachmentCount ? rendering->pColorAttachmentFormats[0] : VK_FORMAT_UNDEFINED,
        .depth_format = rendering->depthAttachmentFormat,
        .has_depth = rendering->depthAttachmentFormat || rendering->stencilAttachmentFormat,
        .has_stencil = rendering->stencilAttachmentFormat,
        .own_view_mask = rendering->viewMask,
    };
    for (uint32_t i = 0; i < rendering->colorAttachmentCount; i++)
        count_colour(&attachments, rendering->pColorAttachmentFormats[i]);
    struct target_shape shape = guess_rendering(cmd->device, formats_of(&attachments), cmd->last_guess);
    if (attachments.own_view_mask)
        shape = (struct target_shape){SPIRV_PASS_SINGLE, false, shape.game, shape.game};
    shape = target_shape_now(cmd->device, shape, attachments.has_depth, 0);
    shape.layered |= shape.kind != SPIRV_PASS_SINGLE && cmd->was_layered;
    begin_guessed(cmd, shape);
    return attachments;
}

/* NULL where it continues a render pass object. */
static VkCommandBufferInheritanceRenderingInfo *inherited_rendering(const VkCommandBufferInheritanceInfo *inheritance)
{
    if (inheritance->renderPass)
        return NULL;
    return chain_find(inheritance->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
}

static void name_real_pass(const struct command_buffer *cmd, VkCommandBufferInheritanceInfo *inheritance)
{
    const struct pass *pass = &cmd->pass;
    VkCommandBufferInheritanceRenderingInfo *rendering = inherited_rendering(inheritance);
    if (rendering && is_multiview(&pass->shape))
        rendering->viewMask = cmd->device->modes.view_mask;
    if (rendering)
        return;
    inheritance->renderPass = render_pass_for(pass->render_pass, is_multiview(&pass->shape));
    if (!pass->views || pass->shape.layered)
        inheritance->framebuffer = VK_NULL_HANDLE;
}

void pass_guess(struct command_buffer *cmd, VkCommandBufferInheritanceInfo *inheritance)
{
    const VkCommandBufferInheritanceRenderingInfo *rendering = inherited_rendering(inheritance);
    struct attachments attachments =
        rendering ? guess_from_formats(cmd, rendering) : guess_from_render_pass(cmd, inheritance);
    name_real_pass(cmd, inheritance);
    begin_subpass(cmd, &attachments);
    pass_context_assume(&cmd->classifier, cmd->last_context);
}

void pass_continue(struct command_buffer *cmd, VkCommandBufferInheritanceInfo *inheritance,
                   const struct command_buffer *primary)
{
    cmd->pass = primary->pass;
    cmd->pass.rendering = NULL;
    cmd->pass.begin = NULL;
    cmd->classifier = primary->classifier;
    name_real_pass(cmd, inheritance);
    ruling_begin_pass(&cmd->orders);
    draw_begin_pass(cmd);
}

const struct entry_point pass_entry_points[] = {
    ENTRY_POINT(CmdBeginRenderPass), ENTRY_POINT(CmdBeginRenderPass2), ENTRY_POINT(CmdNextSubpass),
    ENTRY_POINT(CmdNextSubpass2),    ENTRY_POINT(CmdEndRenderPass),    ENTRY_POINT(CmdEndRenderPass2),
    ENTRY_POINT(CmdBeginRendering),  ENTRY_POINT(CmdEndRendering),     {0}};
