#include "vulkan/cmd/viewport.h"

#include "classify/framing.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/untouched.h"
#include "vulkan/core/give_up.h"

#include <math.h>
#include <string.h>

const VkViewport *viewport_current(const struct command_buffer *cmd)
{
    const VkViewport *fixed = cmd->graphics->facts.viewports;
    return fixed ? fixed : cmd->viewports;
}

const VkRect2D *scissor_current(const struct command_buffer *cmd)
{
    const VkRect2D *fixed = cmd->graphics->facts.scissors;
    return fixed ? fixed : cmd->scissors;
}

static struct view_rect view_of_viewport(const VkViewport *viewport)
{
    return (struct view_rect){viewport->x, fminf(viewport->y, viewport->y + viewport->height), viewport->width,
                              fabsf(viewport->height)};
}

static struct view_rect view_of_rect(VkRect2D rect)
{
    return (struct view_rect){(float)rect.offset.x, (float)rect.offset.y, (float)rect.extent.width,
                              (float)rect.extent.height};
}

/* All of a swapchain's image is shown. */
static bool is_corner(const struct pass *pass, struct view_rect view)
{
    if (pass->shape.kind != SPIRV_PASS_SCALED || (pass->colour && pass->colour->is_swapchain))
        return false;
    return framing_is_corner(view, pass->shape.game.width, pass->shape.game.height);
}

static enum cover cover_in_pass(const struct command_buffer *cmd, struct view_rect view)
{
    if (cmd->classifier.model->state.modes.view_in_corner && is_corner(&cmd->pass, view))
        return COVER_WHOLE;
    return framing_cover(view, cmd->pass.shape.game.width, cmd->pass.shape.game.height);
}

bool viewport_is_corner(const struct command_buffer *cmd)
{
    return is_corner(&cmd->pass, view_of_viewport(viewport_current(cmd)));
}

enum cover viewport_cover(const struct command_buffer *cmd)
{
    return cover_in_pass(cmd, view_of_viewport(viewport_current(cmd)));
}

enum cover rect_cover(const struct command_buffer *cmd, VkRect2D rect)
{
    return cover_in_pass(cmd, view_of_rect(rect));
}

VkExtent2D viewport_shown_extent(const struct command_buffer *cmd)
{
    const struct model_modes *modes = &cmd->classifier.model->state.modes;
    struct view_rect view = view_of_viewport(viewport_current(cmd));
    if (modes->view_in_corner && modes->world_width == cmd->pass.shape.game.width && is_corner(&cmd->pass, view))
        return (VkExtent2D){(uint32_t)ceilf(view.width), (uint32_t)ceilf(view.height)};
    return cmd->pass.shape.game;
}

static enum cover cover_of_rect(VkRect2D rect, VkExtent2D target)
{
    return framing_cover(view_of_rect(rect), target.width, target.height);
}

bool rect_is_small(VkRect2D rect, VkExtent2D target)
{
    return cover_of_rect(rect, target) == COVER_SMALL;
}

bool rect_is_boxed(VkRect2D rect, VkExtent2D target)
{
    return cover_of_rect(rect, target) == COVER_BOXED;
}

VkViewport viewport_scale(VkViewport viewport, VkExtent2D game, VkExtent2D real)
{
    viewport.x = viewport.x * (float)real.width / (float)game.width;
    viewport.width = viewport.width * (float)real.width / (float)game.width;
    viewport.y = viewport.y * (float)real.height / (float)game.height;
    viewport.height = viewport.height * (float)real.height / (float)game.height;
    return viewport;
}

VkRect2D rect_intersect(VkRect2D a, VkRect2D b)
{
    int64_t left = MAX(a.offset.x, b.offset.x), top = MAX(a.offset.y, b.offset.y);
    int64_t right = MIN((int64_t)a.offset.x + a.extent.width, (int64_t)b.offset.x + b.extent.width);
    int64_t bottom = MIN((int64_t)a.offset.y + a.extent.height, (int64_t)b.offset.y + b.extent.height);
    if (right <= left || bottom <= top)
        return (VkRect2D){b.offset};
    return (VkRect2D){{(int32_t)left, (int32_t)top}, {(uint32_t)(right - left), (uint32_t)(bottom - top)}};
}

bool viewport_may_widen(struct command_buffer *cmd)
{
    bool widens = !cmd->classifier.model->state.modes.headset_absent && !cmd->device->modes.keeps_framing;
    event_add(cmd, (struct event){.kind = EVENT_WIDENING, .widening = widens ? WIDENING_DONE : WIDENING_LEFT_OUT});
    return widens;
}

static bool rect_holds(VkRect2D outer, VkRect2D inner)
{
    return extent_equal(rect_intersect(outer, inner).extent, inner.extent);
}

/* An eye's projection is for the whole target. A game may shift its view to centre it above a status bar. */
static bool is_view_misplaced(const struct command_buffer *cmd, const VkViewport *viewport)
{
    const VkExtent2D game = cmd->pass.shape.game;
    const enum cover cover = viewport_cover(cmd);
    return cover == COVER_BOXED || (cover == COVER_WHOLE && cmd->pass.scaled &&
                                    framing_overhangs(view_of_viewport(viewport), game.width, game.height));
}

static void widen(struct command_buffer *cmd, VkViewport *viewport, VkRect2D *scissor)
{
    const VkExtent2D game = cmd->pass.shape.game;
    const VkRect2D whole = cmd->pass.scaled ? (VkRect2D){{0, 0}, game} : cmd->pass.area;
    bool is_misplaced = cmd->drawing.fills_view && is_view_misplaced(cmd, viewport);
    /* The world fills the whole target, so a copy of it must not keep to the part that the game drew. */
    bool copies_world = cmd->drawing.reads_scene && viewport_cover(cmd) == COVER_WHOLE && rect_is_boxed(*scissor, game);
    bool is_clipped = (cmd->drawing.unclipped || copies_world) && !rect_holds(*scissor, whole);
    if (!(is_misplaced || is_clipped) || !viewport_may_widen(cmd))
        return;
    *scissor = whole;
    if (is_misplaced) {
        viewport->x = 0;
        viewport->y = viewport->height < 0 ? (float)game.height : 0;
        viewport->width = (float)game.width;
        viewport->height = copysignf((float)game.height, viewport->height);
    }
}

void viewport_flush(struct command_buffer *cmd)
{
    const struct pipeline_facts *facts = &cmd->graphics->facts;
    const struct target_shape *shape = &cmd->pass.shape;
    uint32_t count = facts->dynamic & DYNAMIC_VIEWPORT_COUNT ? cmd->viewport_count : facts->viewport_count;
    if (UNLIKELY(count > MAX_VIEWPORTS))
        give_up(NO_SHADER, "a draw has more than 16 viewports, and the rest are left out");
    count = CLAMP(count, 1, MAX_VIEWPORTS);
    VkViewport viewports[MAX_VIEWPORTS];
    VkRect2D scissors[MAX_VIEWPORTS];
    memcpy(viewports, viewport_current(cmd), count * sizeof *viewports);
    memcpy(scissors, scissor_current(cmd), count * sizeof *scissors);
    /* A pipeline that discards everything has no viewport. */
    if (viewports[0].width <= 0)
        viewports[0] = (VkViewport){0, 0, 1, 1, 0, 1};

    if (shape->kind != SPIRV_PASS_SINGLE)
        widen(cmd, viewports, scissors);
    for (uint32_t i = 0; i < count && cmd->pass.scaled; i++) {
        viewports[i] = viewport_scale(viewports[i], shape->game, shape->real);
        scissors[i] = rect_intersect(scale_rect(scissors[i], shape->game, shape->real), cmd->pass.area);
    }
    if (cmd->dirty & DIRTY_VIEWPORT)
        cmd->vk->CmdSetViewportWithCount(cmd->handle, count, viewports);
    cmd->vk->CmdSetScissorWithCount(cmd->handle, count, scissors);
    cmd->dirty &= ~(uint32_t)(DIRTY_VIEWPORT | DIRTY_SCISSOR);
}

static bool has_room(uint32_t end)
{
    if (UNLIKELY(end > MAX_VIEWPORTS))
        give_up(NO_SHADER, "the game sets more than 16 viewports or scissors, and that command is left out");
    return end <= MAX_VIEWPORTS;
}

static void set_viewports(struct command_buffer *cmd, uint32_t first, uint32_t count, const VkViewport *viewports)
{
    if (!has_room(first + count) || !memcmp(cmd->viewports + first, viewports, count * sizeof *viewports))
        return;
    memcpy(cmd->viewports + first, viewports, count * sizeof *viewports);
    cmd->dirty |= DIRTY_VERDICT | DIRTY_VIEWPORT;
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdSetViewport(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                                       const VkViewport *viewports)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (cmd->device->untouched)
        untouched_set_viewports(cmd, first, count, viewports, false);
    set_viewports(cmd, first, count, viewports);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdSetViewportWithCount(VkCommandBuffer handle, uint32_t count,
                                                                const VkViewport *viewports)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (cmd->device->untouched)
        untouched_set_viewports(cmd, 0, count, viewports, true);
    if (cmd->viewport_count != count)
        cmd->dirty |= DIRTY_VIEWPORT;
    cmd->viewport_count = count;
    set_viewports(cmd, 0, count, viewports);
}

static void set_scissors(struct command_buffer *cmd, uint32_t first, uint32_t count, const VkRect2D *scissors,
                         bool with_count)
{
    if (cmd && cmd->device->untouched)
        untouched_set_scissors(cmd, first, count, scissors, with_count);
    if (!cmd || !has_room(first + count) || !memcmp(cmd->scissors + first, scissors, count * sizeof *scissors))
        return;
    memcpy(cmd->scissors + first, scissors, count * sizeof *scissors);
    cmd->dirty |= DIRTY_SCISSOR;
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdSetScissor(VkCommandBuffer handle, uint32_t first, uint32_t count,
                                                      const VkRect2D *scissors)
{
    set_scissors(command_buffer_of(handle), first, count, scissors, false);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdSetScissorWithCount(VkCommandBuffer handle, uint32_t count,
                                                               const VkRect2D *scissors)
{
    set_scissors(command_buffer_of(handle), 0, count, scissors, true);
}

const struct entry_point viewport_entry_points[] = {ENTRY_POINT(CmdSetViewport),
                                                    ENTRY_POINT(CmdSetViewportWithCount),
                                                    ENTRY_POINT(CmdSetScissor),
                                                    ENTRY_POINT(CmdSetScissorWithCount),
                                                    {0}};
