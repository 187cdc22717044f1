#include "vulkan/cmd/deferred.h"

#include "vulkan/cmd/draw.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/facts.h"
#include "vulkan/cmd/query.h"
#include "vulkan/cmd/viewport.h"
#include "vulkan/object/format.h"
#include "vulkan/object/hud_blend.h"

struct setup {
    VkPipeline pipeline; /* NULL if it is bound already */
    VkViewport viewport;
    VkRect2D scissor;
    VkExtent2D shown;
    bool tests_depth, tests_stencil;
};

struct dynamic_blend {
    uint32_t parts; /* enum dynamic_part */
    VkPipelineColorBlendAttachmentState state;
};

static void append(struct command_buffer *cmd, replay_function replay, const void *data)
{
    struct deferred *entry = ARENA_NEW(&cmd->arena, struct deferred, 1);
    if (!entry || !data)
        return;
    *entry = (struct deferred){NULL, replay, data};
    *cmd->deferred.end = entry;
    cmd->deferred.end = &entry->next;
}

void *defer(struct command_buffer *cmd, replay_function replay, size_t size)
{
    void *data = arena_take(&cmd->arena, size);
    append(cmd, replay, data);
    return data;
}

static void defer_state(struct command_buffer *cmd)
{
    struct state_slot *changed[MAX_STATE_SLOTS];
    uint32_t count = state_sorted(cmd, cmd->deferred.sequence, 0, changed);
    for (uint32_t i = 0; i < count; i++) {
        if (changed[i]->flags & PACKET_NOT_FOR_HUD)
            continue;
        bindings_pin(cmd, changed[i]);
        append(cmd, changed[i]->replay, changed[i]->data);
    }
    cmd->deferred.sequence = cmd->sequence;
}

VkExtent2D deferred_extent(const struct command_buffer *cmd)
{
    return cmd->pass.render_size ? cmd->pass.render_size->hud_extent : (VkExtent2D){1, 1};
}

static void replay_setup(const struct command_buffer *cmd, const void *data)
{
    const struct setup *setup = data;
    VkExtent2D game = setup->shown, real = deferred_extent(cmd);
    VkViewport viewport = viewport_scale(setup->viewport, game, real);
    VkRect2D scissor = scale_rect(setup->scissor, game, real);
    if (setup->pipeline)
        cmd->vk->CmdBindPipeline(cmd->handle, VK_PIPELINE_BIND_POINT_GRAPHICS, setup->pipeline);
    cmd->vk->CmdSetDepthTestEnable(cmd->handle, setup->tests_depth);
    cmd->vk->CmdSetStencilTestEnable(cmd->handle, setup->tests_stencil);
    cmd->vk->CmdSetViewportWithCount(cmd->handle, 1, &viewport);
    cmd->vk->CmdSetScissorWithCount(cmd->handle, 1, &scissor);
}

static void replay_blend(const struct command_buffer *cmd, const void *data)
{
    const struct dynamic_blend *blend = data;
    const VkPipelineColorBlendAttachmentState *state = &blend->state;
    VkColorBlendEquationEXT equation = {state->srcColorBlendFactor, state->dstColorBlendFactor, state->colorBlendOp,
                                        state->srcAlphaBlendFactor, state->dstAlphaBlendFactor, state->alphaBlendOp};
    if (blend->parts & DYNAMIC_BLEND_EQUATION)
        cmd->vk->CmdSetColorBlendEquationEXT(cmd->handle, 0, 1, &equation);
    if (blend->parts & DYNAMIC_WRITE_MASK)
        cmd->vk->CmdSetColorWriteMaskEXT(cmd->handle, 0, 1, &state->colorWriteMask);
}

/* See hud_blend_leave_dynamic. A draw that is made again only to be captured has no picture. */
static void defer_blend(struct command_buffer *cmd)
{
    uint32_t parts = cmd->graphics->facts.dynamic & (DYNAMIC_BLEND_EQUATION | DYNAMIC_WRITE_MASK);
    struct dynamic_blend *blend = parts ? defer(cmd, replay_blend, sizeof *blend) : NULL;
    if (!blend)
        return;
    struct variant_key key = {SPIRV_PASS_HUD};
    if (!cmd->pass.capturing)
        hud_blend_find(&cmd->drawing.state.blend, &key);
    *blend = (struct dynamic_blend){parts, hud_blend_state(&key)};
}

/* A game may leave the tests on in a pass that has nothing to test against. */
static bool tests_depth(const struct command_buffer *cmd)
{
    return cmd->pass.has_depth && cmd->drawing.state.depth_test;
}

static bool tests_stencil(const struct command_buffer *cmd)
{
    return cmd->pass.has_stencil && cmd->drawing.state.stencil_test;
}

static void defer_setup(struct command_buffer *cmd, VkPipeline pipeline)
{
    defer_state(cmd);
    struct setup *setup = defer(cmd, replay_setup, sizeof *setup);
    if (setup)
        *setup = (struct setup){pipeline == cmd->deferred.bound ? VK_NULL_HANDLE : pipeline,
                                *viewport_current(cmd),
                                *scissor_current(cmd),
                                viewport_shown_extent(cmd),
                                tests_depth(cmd),
                                tests_stencil(cmd)};
    if (setup && setup->viewport.width <= 0)
        setup->viewport = (VkViewport){0, 0, 1, 1, 0, 1};
    cmd->deferred.bound = pipeline;
    defer_blend(cmd);
}

void *defer_draw(struct command_buffer *cmd, replay_function replay, size_t size)
{
    const struct draw_state *state = &cmd->drawing.state;
    struct deferred_list *list = &cmd->deferred;
    if (!list->tests_depth && tests_depth(cmd) && state->depth_compare != VK_COMPARE_OP_ALWAYS) {
        list->tests_depth = true;
        list->reversed_depth = state->depth_compare & VK_COMPARE_OP_GREATER;
    }
    list->tests_stencil |= tests_stencil(cmd);
    /* A pipeline cannot be bound while vertices are captured. */
    if (cmd->pass.capturing)
        defer_state(cmd);
    else
        defer_setup(cmd, cmd->drawing.hud);
    list->has_draws = true;
    return defer(cmd, replay, size);
}

bool capture_is_deferred(struct command_buffer *cmd, bool begins)
{
    if (!has_eyes(&cmd->pass.shape)) {
        cmd->pass.capturing = begins && cmd->device->untouched;
        /* The game's pipeline must be bound before the capture begins. */
        if (begins)
            draw_prepare(cmd, (struct first_instance){0});
        return false;
    }
    cmd->pass.capturing = begins;
    cmd->dirty |= DIRTY_VERDICT;
    if (begins) {
        draw_prepare(cmd, (struct first_instance){0});
        if (cmd->drawing.hud)
            defer_setup(cmd, cmd->drawing.hud);
    }
    return true;
}

void *defer_capture(struct command_buffer *cmd, replay_function replay, size_t size)
{
    cmd->deferred.has_draws = true;
    return defer(cmd, replay, size);
}

static void replay_list(const struct command_buffer *cmd, const void *data)
{
    for (const struct deferred *entry = data; entry; entry = entry->next)
        entry->replay(cmd, entry->data);
}

void defer_secondary(struct command_buffer *cmd, const struct command_buffer *secondary)
{
    struct deferred_list *list = &cmd->deferred;
    if (!secondary->deferred.first)
        return;
    append(cmd, replay_list, secondary->deferred.first);
    list->has_draws |= secondary->deferred.has_draws;
    list->tests_stencil |= secondary->deferred.tests_stencil;
    list->sequence = 0;
    if (!list->tests_depth) {
        list->tests_depth = secondary->deferred.tests_depth;
        list->reversed_depth = secondary->deferred.reversed_depth;
    }
}

void deferred_reset(struct command_buffer *cmd)
{
    cmd->deferred = (struct deferred_list){.end = &cmd->deferred.first};
}

/* A mask may be drawn in one part of a suspended pass and used in the next, so the HUD's stencil lasts through them. */
static bool carries_stencil(const struct command_buffer *cmd)
{
    const struct pass *pass = &cmd->pass;
    bool has_hud_stencil = pass->has_stencil && pass->render_size && cmd->classifier.pass.can_hold_hud;
    return has_hud_stencil && (pass->suspends || pass->resumes);
}

static void begin_own_pass(struct command_buffer *cmd)
{
    struct render_size *render_size = cmd->pass.render_size;
    const bool tests = cmd->deferred.tests_depth || cmd->deferred.tests_stencil;
    /* On NVIDIA a second depth attachment slows a fill-bound scene by 3%, even if no draw uses it. */
    const bool has_depth = render_size && (tests || carries_stencil(cmd) || !cmd->device->may_omit_attachments);
    VkRenderingAttachmentInfo colour = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = render_size ? render_size->hud_views[cmd->pass.linear] : VK_NULL_HANDLE,
        .imageLayout = HUD_LAYOUT,
    };
    VkRenderingAttachmentInfo depth = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = has_depth ? render_size->hud_depth_view : VK_NULL_HANDLE,
        .imageLayout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        .loadOp = tests ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .clearValue.depthStencil.depth = cmd->deferred.reversed_depth ? 0 : 1,
    };
    VkRenderingAttachmentInfo stencil = depth;
    bool loads_stencil = carries_stencil(cmd) && cmd->pass.resumes;
    if (carries_stencil(cmd)) {
        stencil.loadOp = loads_stencil ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR;
        stencil.storeOp = cmd->pass.suspends ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_DONT_CARE;
    }
    VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .renderArea.extent = deferred_extent(cmd),
        .layerCount = 1,
        .colorAttachmentCount = cmd->deferred.has_draws ? 1 : 0,
        .pColorAttachments = &colour,
        .pDepthAttachment = &depth,
        .pStencilAttachment = &stencil,
    };
    gpu_transition_aspects(&cmd->device->gpu, cmd->handle, has_depth ? render_size->hud_depth.handle : VK_NULL_HANDLE,
                           DEPTH_STENCIL_ASPECTS, loads_stencil ? depth.imageLayout : VK_IMAGE_LAYOUT_UNDEFINED,
                           depth.imageLayout);
    cmd->vk->CmdBeginRendering(cmd->handle, &info);
    const bool multisampled = cmd->pass.colour && cmd->pass.colour->samples > VK_SAMPLE_COUNT_1_BIT;
    const bool is_unkept = cmd->device->untouched && !cmd->has_kept_under_hud;
    if (render_size && cmd->deferred.has_draws)
        event_add(cmd,
                  (struct event){.kind = EVENT_HUD, .hud = {render_size, cmd->pass.linear, multisampled, is_unkept}});
}

/* A game may draw its gun on an upside-down target, and its status bar on the window. Turning the image over around
 * the first leaves the game's draws, winding and FragCoord as they are. Returns false if it cannot be done. */
static bool turn_hud(const struct command_buffer *cmd)
{
    struct render_size *render_size = cmd->pass.render_size;
    const struct gpu *gpu = &cmd->device->gpu;
    VkImage spare = render_size ? render_size_spare_hud(cmd->device, render_size) : VK_NULL_HANDLE;
    if (!spare)
        return false;
    const VkImageSubresourceLayers layers = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    int32_t width = (int32_t)render_size->hud_extent.width, height = (int32_t)render_size->hud_extent.height;
    VkImageBlit over = {layers, {{0, 0, 0}, {width, height, 1}}, layers, {{0, height, 0}, {width, 0, 1}}};
    VkImageCopy back = {layers, {0}, layers, {0}, {render_size->hud_extent.width, render_size->hud_extent.height, 1}};
    gpu_transition(gpu, cmd->handle, spare, VK_IMAGE_LAYOUT_UNDEFINED, HUD_LAYOUT);
    cmd->vk->CmdBlitImage(cmd->handle, render_size->hud.handle, HUD_LAYOUT, spare, HUD_LAYOUT, 1, &over,
                          VK_FILTER_NEAREST);
    gpu_full_barrier(gpu, cmd->handle);
    cmd->vk->CmdCopyImage(cmd->handle, spare, HUD_LAYOUT, render_size->hud.handle, HUD_LAYOUT, 1, &back);
    gpu_full_barrier(gpu, cmd->handle);
    return true;
}

void deferred_flush(struct command_buffer *cmd)
{
    if (cmd->deferred.has_draws) {
        queries_before_hud(cmd);
        bool turned = classify_turns_hud(&cmd->classifier) && turn_hud(cmd);
        if (cmd->pass.render_size)
            facts_keep(cmd, &(struct fact){FACT_HUD, .hud = {turned}});
        begin_own_pass(cmd);
        replay_list(cmd, cmd->deferred.first);
        cmd->vk->CmdEndRendering(cmd->handle);
        if (turned)
            turn_hud(cmd);
        state_restore(cmd);
    } else if (carries_stencil(cmd) && !cmd->pass.resumes) {
        /* It only clears the stencil for the later parts. */
        begin_own_pass(cmd);
        cmd->vk->CmdEndRendering(cmd->handle);
    }
    deferred_reset(cmd);
}
