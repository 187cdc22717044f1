#include "vulkan/cmd/rendering.h"

#include "vulkan/cmd/condition.h"
#include "vulkan/cmd/deferred.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/query.h"
#include "vulkan/cmd/state.h"

#define SUSPENSION (VK_RENDERING_SUSPENDING_BIT | VK_RENDERING_RESUMING_BIT)

typedef bool (*attachment_edit)(VkRenderingAttachmentInfo *attachment);

/* `info` is the layer's own deep copy. Returns whether any edit said that it changed something. */
static bool edit_attachments(VkRenderingInfo *info, attachment_edit edit)
{
    bool changed = false;
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
        changed |= edit((VkRenderingAttachmentInfo *)&info->pColorAttachments[i]);
    if (info->pDepthAttachment)
        changed |= edit((VkRenderingAttachmentInfo *)info->pDepthAttachment);
    if (info->pStencilAttachment)
        changed |= edit((VkRenderingAttachmentInfo *)info->pStencilAttachment);
    return changed;
}

/* One that is neither cleared nor stored is only read, and may be sampled meanwhile: a store would race with that. */
static bool store(VkRenderingAttachmentInfo *attachment)
{
    bool is_read_only =
        attachment->storeOp == VK_ATTACHMENT_STORE_OP_NONE && attachment->loadOp != VK_ATTACHMENT_LOAD_OP_CLEAR;
    if (!attachment->imageView || is_read_only || attachment->storeOp == VK_ATTACHMENT_STORE_OP_STORE)
        return false;
    attachment->storeOp = VK_ATTACHMENT_STORE_OP_STORE;
    return true;
}

static bool load(VkRenderingAttachmentInfo *attachment)
{
    if (is_loaded(attachment->loadOp))
        return false;
    attachment->loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    return true;
}

static bool leave_unresolved(VkRenderingAttachmentInfo *attachment)
{
    bool resolves = attachment->resolveMode != VK_RESOLVE_MODE_NONE;
    attachment->resolveMode = VK_RESOLVE_MODE_NONE;
    return resolves;
}

static bool is_kept(const VkRenderingAttachmentInfo *attachment)
{
    if (!attachment || !attachment->imageView)
        return true;
    bool is_stored =
        attachment->loadOp == VK_ATTACHMENT_LOAD_OP_LOAD && attachment->storeOp == VK_ATTACHMENT_STORE_OP_STORE;
    bool is_unwritten = attachment->storeOp == VK_ATTACHMENT_STORE_OP_NONE && is_loaded(attachment->loadOp);
    return !attachment->resolveMode && (is_stored || is_unwritten);
}

bool rendering_keeps_attachments(const VkRenderingInfo *info)
{
    bool keeps = is_kept(info->pDepthAttachment) && is_kept(info->pStencilAttachment);
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
        keeps &= is_kept(&info->pColorAttachments[i]);
    return keeps;
}

static void make_whole(struct command_buffer *cmd, VkRenderingInfo *info)
{
    if (info->flags & VK_RENDERING_SUSPENDING_BIT) {
        edit_attachments(info, store);
        edit_attachments(info, leave_unresolved);
    }
    if (info->flags & VK_RENDERING_RESUMING_BIT) {
        edit_attachments(info, load);
        gpu_full_barrier(&cmd->device->gpu, cmd->handle);
    }
    info->flags &= ~(VkRenderingFlags)SUSPENSION;
}

void rendering_begin(struct command_buffer *cmd, const VkRenderingInfo *info)
{
    struct pass *pass = &cmd->pass;
    /* The layer adds nothing after a pass with one layer and one view, so a tiler may keep that in its tiles. */
    bool is_made_whole = info->flags & SUSPENSION && (pass->shape.kind != SPIRV_PASS_SINGLE || info->viewMask);
    bool may_go_layered = rendering_may_go_layered(cmd);
    bool may_be_cut = may_go_layered || rendering_may_be_cut(cmd);
    VkRenderingInfo *own = is_made_whole || may_be_cut ? DEEP_COPY(&cmd->arena, VkRenderingInfo, info) : NULL;
    cmd->is_suspended = !own && info->flags & VK_RENDERING_SUSPENDING_BIT;
    if (!own || cmd->arena.failed) {
        cmd->vk->CmdBeginRendering(cmd->handle, info);
        return;
    }
    make_whole(cmd, own);
    if (may_be_cut)
        pass->rendering = own;
    if (may_be_cut && (!may_go_layered || layered_is_expected(cmd->device)))
        edit_attachments(own, store);
    cmd->vk->CmdBeginRendering(cmd->handle, own);
}

/* A render pass ends only in its last subpass and begins only in its first, so those between are left empty. */
static void end_render_pass_early(const struct command_buffer *cmd)
{
    const struct pass *pass = &cmd->pass;
    const VkSubpassBeginInfo begin = {VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO, NULL, pass->contents};
    const VkSubpassEndInfo end = {VK_STRUCTURE_TYPE_SUBPASS_END_INFO};
    for (uint32_t next = pass->subpass + 1; next < pass->render_pass->info->subpassCount; next++)
        cmd->vk->CmdNextSubpass2(cmd->handle, &begin, &end);
    cmd->vk->CmdEndRenderPass2(cmd->handle, &end);
}

static void begin_render_pass_late(const struct command_buffer *cmd, const VkRenderPassBeginInfo *info)
{
    const VkSubpassBeginInfo begin = {VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO, NULL, cmd->pass.contents};
    const VkSubpassEndInfo end = {VK_STRUCTURE_TYPE_SUBPASS_END_INFO};
    gpu_full_barrier(&cmd->device->gpu, cmd->handle);
    cmd->vk->CmdBeginRenderPass2(cmd->handle, info, &begin);
    for (uint32_t done = 0; done < cmd->pass.subpass; done++)
        cmd->vk->CmdNextSubpass2(cmd->handle, &begin, &end);
}

/* An empty subpass still resolves, which would overwrite what a later one has drawn. */
static bool has_resolved(const struct pass *pass)
{
    for (uint32_t i = 0; i < pass->subpass; i++) {
        const VkSubpassDescription2 *subpass = &pass->render_pass->info->pSubpasses[i];
        if (subpass->pResolveAttachments ||
            chain_find(subpass->pNext, VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE))
            return true;
    }
    return false;
}

bool rendering_can_cut(const struct command_buffer *cmd)
{
    const struct pass *pass = &cmd->pass;
    if (!rendering_may_be_cut(cmd) || pass->is_uncuttable || pass->capturing || pass->open_queries || cmd->arena.failed)
        return false;
    if (pass->has_own_condition && cmd->condition.buffer)
        return false;
    return pass->rendering ||
           (pass->begin && !has_resolved(pass) && render_pass_resuming(cmd->device, pass->render_pass));
}

void rendering_pause(struct command_buffer *cmd)
{
    if (cmd->pass.rendering)
        cmd->vk->CmdEndRendering(cmd->handle);
    else
        end_render_pass_early(cmd);
    if (cmd->deferred.has_draws)
        deferred_flush(cmd);
}

void rendering_resume(struct command_buffer *cmd, VkSubpassContents contents)
{
    struct pass *pass = &cmd->pass;
    VkRenderingInfo *info = pass->rendering;
    pass->contents = contents;
    if (info) {
        bool is_inline = contents == VK_SUBPASS_CONTENTS_INLINE;
        if (!(info->flags & VK_RENDERING_CONTENTS_INLINE_BIT_KHR))
            info->flags = is_inline
                              ? info->flags & ~(VkRenderingFlags)VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT
                              : info->flags | VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
        edit_attachments(info, load);
        gpu_full_barrier(&cmd->device->gpu, cmd->handle);
        cmd->vk->CmdBeginRendering(cmd->handle, info);
    } else {
        pass->begin->renderPass = render_pass_resuming(cmd->device, pass->render_pass);
        begin_render_pass_late(cmd, pass->begin);
    }
    if (contents == VK_SUBPASS_CONTENTS_INLINE)
        state_restore(cmd);
}

void rendering_switch_contents(struct command_buffer *cmd, VkSubpassContents contents)
{
    if (cmd->pass.contents == contents || !(cmd->pass.rendering || cmd->pass.begin))
        return;
    /* Its state is undefined after a secondary command buffer anyway. */
    state_reset(cmd);
    rendering_pause(cmd);
    rendering_resume(cmd, contents);
}

static void leave_multiview(struct command_buffer *cmd, bool discards)
{
    if (discards)
        event_fault(cmd, "the game's first geometry or tessellation shader was made during a pass that discards");
    queries_leave_multiview(cmd);
    if (cmd->pass.has_own_condition)
        condition_suspend(cmd);
}

static void enter_layers(struct command_buffer *cmd, bool has_inline_contents)
{
    struct pass *pass = &cmd->pass;
    pass->rendering = NULL;
    pass->begin = NULL;
    pass->shape.layered = true;
    pass->awaits_mask = false;
    if (pass->has_own_condition)
        condition_resume(cmd);
    queries_enter_layers(cmd);
    if (has_inline_contents)
        state_replay(cmd);
    cmd->dirty = DIRTY_ALL;
}

static void split_rendering(struct command_buffer *cmd)
{
    VkRenderingInfo *info = cmd->pass.rendering;
    VkRenderingInfo *trial = DEEP_COPY(&cmd->arena, VkRenderingInfo, info);
    if (cmd->arena.failed)
        return;
    leave_multiview(cmd, edit_attachments(trial, store));
    cmd->vk->CmdEndRendering(cmd->handle);
    info->viewMask = 0;
    info->layerCount = EYE_COUNT;
    edit_attachments(info, load);
    gpu_full_barrier(&cmd->device->gpu, cmd->handle);
    cmd->vk->CmdBeginRendering(cmd->handle, info);
    if (cmd->pass.locations)
        cmd->vk->CmdSetRenderingAttachmentLocations(cmd->handle, cmd->pass.locations);
    if (cmd->pass.input_indices)
        cmd->vk->CmdSetRenderingInputAttachmentIndices(cmd->handle, cmd->pass.input_indices);
    enter_layers(cmd, rendering_has_inline_contents(info));
}

static void split_render_pass(struct command_buffer *cmd)
{
    const struct pass *pass = &cmd->pass;
    struct target_shape shape = pass->shape;
    shape.layered = true;
    shape.real = pass->whole;
    VkRenderPassBeginInfo info = *pass->begin;
    info.renderPass = render_pass_resuming(cmd->device, pass->render_pass);
    info.framebuffer = framebuffer_for(cmd->device, pass->framebuffer, pass->render_pass, pass->views, &shape);
    if (!info.renderPass || !info.framebuffer) {
        /* The recording fails when it ends. */
        cmd->arena.failed = true;
        return;
    }
    leave_multiview(cmd, render_pass_discards(pass->render_pass));
    end_render_pass_early(cmd);
    begin_render_pass_late(cmd, &info);
    enter_layers(cmd, pass->contents != VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
}

void rendering_go_layered(struct command_buffer *cmd)
{
    if (!cmd->device->has_layer_output || cmd->arena.failed)
        return;
    if (cmd->pass.rendering)
        split_rendering(cmd);
    else if (cmd->pass.begin)
        split_render_pass(cmd);
}

static VKAPI_ATTR void VKAPI_CALL
layer_CmdSetRenderingAttachmentLocations(VkCommandBuffer handle, const VkRenderingAttachmentLocationInfo *info)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    cmd->pass.locations = DEEP_COPY(&cmd->arena, VkRenderingAttachmentLocationInfo, info);
    cmd->pass.is_uncuttable = true;
    cmd->vk->CmdSetRenderingAttachmentLocations(handle, info);
}

static VKAPI_ATTR void VKAPI_CALL
layer_CmdSetRenderingInputAttachmentIndices(VkCommandBuffer handle, const VkRenderingInputAttachmentIndexInfo *info)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    cmd->pass.input_indices = DEEP_COPY(&cmd->arena, VkRenderingInputAttachmentIndexInfo, info);
    cmd->pass.is_uncuttable = true;
    cmd->vk->CmdSetRenderingInputAttachmentIndices(handle, info);
}

const struct entry_point rendering_entry_points[] = {
    ENTRY_POINT(CmdSetRenderingAttachmentLocations), ENTRY_POINT(CmdSetRenderingInputAttachmentIndices), {0}};
