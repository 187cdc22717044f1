#include "vulkan/cmd/hidden_area.h"

#include "vulkan/cmd/event.h"
#include "vulkan/cmd/viewport.h"
#include "vulkan/object/hidden_area_pipelines.h"

#include <math.h>

static void set_view(struct command_buffer *cmd, float depth)
{
    const struct pass *pass = &cmd->pass;
    VkViewport viewport = *viewport_current(cmd);
    if (viewport_cover(cmd) == COVER_BOXED)
        viewport = (VkViewport){0, 0, (float)pass->shape.game.width, (float)pass->shape.game.height};
    viewport.y = fminf(viewport.y, viewport.y + viewport.height);
    viewport.height = fabsf(viewport.height);
    viewport.minDepth = viewport.maxDepth = depth;
    viewport = viewport_scale(viewport, pass->shape.game, pass->shape.real);
    cmd->vk->CmdSetViewportWithCount(cmd->handle, 1, &viewport);
    cmd->vk->CmdSetScissorWithCount(cmd->handle, 1, &pass->area);
}

void hidden_area_before_draw(struct command_buffer *cmd, const struct draw_plan *plan)
{
    struct pass *pass = &cmd->pass;
    const struct draw_state *state = &plan->state;
    VkCompareOp direction = state->depth_compare & VK_COMPARE_OP_NOT_EQUAL;
    if (plan->key.role != SPIRV_ROLE_WORLD || !plan->verdict.unclipped || !state->depth_test || !state->depth_write ||
        (direction != VK_COMPARE_OP_LESS && direction != VK_COMPARE_OP_GREATER) || cmd->queries.active_count ||
        pass->capturing || cmd->classifier.has_old_depth)
        return;
    pass->awaits_mask = false;
    const struct variant_key key = {SPIRV_PASS_SCALED, SPIRV_ROLE_WORLD, VARIANT_MASK};
    if (!pipeline_can_draw(cmd->device, cmd->graphics, &key))
        return;
    const struct variant *variant = pipeline_variant(cmd->device, cmd->graphics, &key);
    if (!variant || !variant->handle)
        return;
    bool reversed = direction == VK_COMPARE_OP_GREATER;
    cmd->vk->CmdBindPipeline(cmd->handle, VK_PIPELINE_BIND_POINT_GRAPHICS, variant->handle);
    /* A tiler gives up its early test for a pass that writes depth in both directions, or without a test. */
    cmd->vk->CmdSetDepthCompareOp(cmd->handle, direction);
    set_view(cmd, reversed);
    cmd->vk->CmdDraw(cmd->handle, HIDDEN_AREA_VERTICES, 1, 0, 0);
    event_add(cmd, (struct event){.kind = EVENT_MASK, .mask_depth = reversed});

    state_replay(cmd);
    cmd->dirty |= DIRTY_PIPELINE | DIRTY_VIEWPORT | DIRTY_SCISSOR;
}
