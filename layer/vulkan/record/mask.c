#include "vulkan/record/mask.h"

#include "vulkan/object/ring.h"
#include "vulkan/record/event.h"
#include "vulkan/record/viewport.h"

#include <math.h>

static void set_view(struct command *command, float depth)
{
    const struct pass *pass = &command->pass;
    VkViewport viewport = *viewport_current(command);
    if (viewport_cover(command) == COVER_BOXED)
        viewport = (VkViewport){0, 0, (float)pass->shape.game.width, (float)pass->shape.game.height};
    viewport.y = fminf(viewport.y, viewport.y + viewport.height);
    viewport.height = fabsf(viewport.height);
    viewport.minDepth = viewport.maxDepth = depth;
    viewport = viewport_scale(viewport, pass->shape.game, pass->shape.real);
    command->vk->CmdSetViewportWithCount(command->handle, 1, &viewport);
    command->vk->CmdSetScissorWithCount(command->handle, 1, &pass->area);
}

void mask_before_draw(struct command *command, const struct judgement *judgement)
{
    struct pass *pass = &command->pass;
    const struct draw_state *state = &judgement->state;
    VkCompareOp direction = state->depth_compare & VK_COMPARE_OP_NOT_EQUAL;
    if (judgement->key.role != SPIRV_ROLE_WORLD || !judgement->unclipped || !state->depth_test || !state->depth_write ||
        (direction != VK_COMPARE_OP_LESS && direction != VK_COMPARE_OP_GREATER) || command->open_queries ||
        pass->capturing || pass->has_old_depth)
        return;
    pass->awaits_mask = false;
    const struct variant_key key = {SPIRV_PASS_SCREEN, SPIRV_ROLE_WORLD, VARIANT_MASK};
    if (!pipeline_can_draw(command->device, command->graphics, &key))
        return;
    const struct variant *variant = pipeline_variant(command->device, command->graphics, &key);
    if (!variant || !variant->handle)
        return;
    bool reversed = direction == VK_COMPARE_OP_GREATER;
    command->vk->CmdBindPipeline(command->handle, VK_PIPELINE_BIND_POINT_GRAPHICS, variant->handle);
    /* A tiler gives up its early test for a pass that writes depth in both directions, or without a test. */
    command->vk->CmdSetDepthCompareOp(command->handle, direction);
    set_view(command, reversed);
    command->vk->CmdDraw(command->handle, RING_VERTICES, 1, 0, 0);
    event_add(command, (struct event){.kind = EVENT_MASK, .mask_depth = reversed});

    state_replay(command);
    command->dirty |= DIRTY_PIPELINE | DIRTY_VIEWPORT | DIRTY_SCISSOR;
}
