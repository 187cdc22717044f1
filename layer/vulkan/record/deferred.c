#include "vulkan/record/deferred.h"

#include "vulkan/object/format.h"
#include "vulkan/record/draw.h"
#include "vulkan/record/event.h"
#include "vulkan/record/viewport.h"

struct setup {
    VkPipeline pipeline; /* NULL if it is bound already */
    VkViewport viewport;
    VkRect2D scissor;
    uint32_t idle_tests; /* enum dynamic_part */
};

static void append(struct command *command, replay_function replay, const void *data)
{
    struct deferred *entry = ARENA_NEW(&command->arena, struct deferred, 1);
    if (!entry || !data)
        return;
    *entry = (struct deferred){NULL, replay, data};
    *command->deferred.end = entry;
    command->deferred.end = &entry->next;
}

void *defer(struct command *command, replay_function replay, size_t size)
{
    void *data = arena_take(&command->arena, size);
    append(command, replay, data);
    return data;
}

static void defer_state(struct command *command)
{
    struct state_slot *changed[MAX_STATE_SLOTS];
    uint32_t count = state_sorted(command, command->deferred.sequence, 0, changed);
    for (uint32_t i = 0; i < count; i++) {
        if (changed[i]->flags & PACKET_NOT_FOR_HUD)
            continue;
        bindings_pin(command, changed[i]);
        append(command, changed[i]->replay, changed[i]->data);
    }
    command->deferred.sequence = command->sequence;
}

VkExtent2D deferred_extent(const struct command *command)
{
    return command->pass.screen ? command->pass.screen->hud_extent : (VkExtent2D){1, 1};
}

static void replay_setup(const struct command *command, const void *data)
{
    const struct setup *setup = data;
    VkExtent2D game = command->pass.shape.game, real = deferred_extent(command);
    VkViewport viewport = viewport_scale(setup->viewport, game, real);
    VkRect2D scissor = scale_rect(setup->scissor, game, real);
    /* A game may leave the tests on in a pass that has nothing to test against. */
    if (setup->idle_tests & DYNAMIC_DEPTH_TEST)
        command->vk->CmdSetDepthTestEnable(command->handle, VK_FALSE);
    if (setup->idle_tests & DYNAMIC_STENCIL_TEST)
        command->vk->CmdSetStencilTestEnable(command->handle, VK_FALSE);
    if (setup->pipeline)
        command->vk->CmdBindPipeline(command->handle, VK_PIPELINE_BIND_POINT_GRAPHICS, setup->pipeline);
    command->vk->CmdSetViewportWithCount(command->handle, 1, &viewport);
    command->vk->CmdSetScissorWithCount(command->handle, 1, &scissor);
}

static void defer_setup(struct command *command, VkPipeline pipeline)
{
    defer_state(command);
    struct setup *setup = defer(command, replay_setup, sizeof *setup);
    if (setup)
        *setup =
            (struct setup){pipeline == command->deferred.bound ? VK_NULL_HANDLE : pipeline, *viewport_current(command),
                           *scissor_current(command), command->pass.has_depth ? 0 : command->graphics->facts.dynamic};
    if (setup && setup->viewport.width <= 0)
        setup->viewport = (VkViewport){0, 0, 1, 1, 0, 1};
    command->deferred.bound = pipeline;
}

void *defer_draw(struct command *command, replay_function replay, size_t size)
{
    const struct draw_state *state = &command->drawing.state;
    struct deferred_list *list = &command->deferred;
    if (!list->tests_depth && state->depth_test && state->depth_compare != VK_COMPARE_OP_ALWAYS) {
        list->tests_depth = true;
        list->reversed_depth = state->depth_compare & VK_COMPARE_OP_GREATER;
    }
    const struct pipeline_facts *facts = &command->graphics->facts;
    list->tests_stencil |= (facts->dynamic & DYNAMIC_STENCIL_TEST ? &command->dynamic : &facts->fixed)->stencil_test;
    /* A pipeline cannot be bound while vertices are captured. */
    if (command->pass.capturing)
        defer_state(command);
    else
        defer_setup(command, command->drawing.hud);
    list->has_draws = true;
    return defer(command, replay, size);
}

bool capture_is_deferred(struct command *command, bool begins)
{
    if (command->pass.shape.kind == SPIRV_PASS_SINGLE) {
        /* The game's pipeline must be bound before the capture begins. */
        if (begins)
            draw_prepare(command, (struct first_instance){0});
        return false;
    }
    command->pass.capturing = begins;
    command->dirty |= DIRTY_VERDICT;
    if (begins) {
        draw_prepare(command, (struct first_instance){0});
        if (command->drawing.hud)
            defer_setup(command, command->drawing.hud);
    }
    return true;
}

void *defer_capture(struct command *command, replay_function replay, size_t size)
{
    command->deferred.has_draws = true;
    return defer(command, replay, size);
}

static void replay_list(const struct command *command, const void *data)
{
    for (const struct deferred *entry = data; entry; entry = entry->next)
        entry->replay(command, entry->data);
}

void defer_secondary(struct command *command, const struct command *secondary)
{
    struct deferred_list *list = &command->deferred;
    if (!secondary->deferred.first)
        return;
    append(command, replay_list, secondary->deferred.first);
    list->has_draws |= secondary->deferred.has_draws;
    list->tests_stencil |= secondary->deferred.tests_stencil;
    list->sequence = 0;
    if (!list->tests_depth) {
        list->tests_depth = secondary->deferred.tests_depth;
        list->reversed_depth = secondary->deferred.reversed_depth;
    }
}

void deferred_reset(struct command *command)
{
    command->deferred = (struct deferred_list){.end = &command->deferred.first};
}

static void begin_own_pass(struct command *command)
{
    struct screen *screen = command->pass.screen;
    VkRenderingAttachmentInfo colour = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = screen ? screen->hud_views[command->pass.linear] : VK_NULL_HANDLE,
        .imageLayout = HUD_LAYOUT,
    };
    VkRenderingAttachmentInfo depth = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = screen ? screen->hud_depth_view : VK_NULL_HANDLE,
        .imageLayout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
        .loadOp = command->deferred.tests_depth || command->deferred.tests_stencil ? VK_ATTACHMENT_LOAD_OP_CLEAR
                                                                                   : VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .clearValue.depthStencil.depth = command->deferred.reversed_depth ? 0 : 1,
    };
    VkRenderingInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .renderArea.extent = deferred_extent(command),
        .layerCount = 1,
        .colorAttachmentCount = 1,
        .pColorAttachments = &colour,
        .pDepthAttachment = &depth,
        .pStencilAttachment = &depth,
    };
    gpu_transition_aspects(&command->device->gpu, command->handle, screen ? screen->hud_depth.handle : VK_NULL_HANDLE,
                           DEPTH_STENCIL_ASPECTS, VK_IMAGE_LAYOUT_UNDEFINED, depth.imageLayout);
    command->vk->CmdBeginRendering(command->handle, &info);
    if (screen)
        event_add(command, (struct event){.kind = EVENT_HUD, .hud = {screen, command->pass.linear}});
}

void deferred_flush(struct command *command)
{
    if (command->deferred.has_draws) {
        begin_own_pass(command);
        replay_list(command, command->deferred.first);
        command->vk->CmdEndRendering(command->handle);
        state_restore(command);
    }
    deferred_reset(command);
}
