#include "present/compose/pipelines.h"

#include "base/util.h"
#include "present/compose/rays.h"

#include <string.h>

static void begin(const struct composer *composer, const struct compose_draw *draw)
{
    const struct gpu *gpu = &composer->gpu;
    VkRenderPassBeginInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = composer->pass,
                                  .framebuffer = draw->target->framebuffer, .renderArea = draw->area};
    VkViewport viewport = {(float)draw->area.offset.x,
                           (float)draw->area.offset.y,
                           (float)draw->area.extent.width,
                           (float)draw->area.extent.height,
                           0,
                           1};
    gpu->CmdBeginRenderPass(draw->commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    gpu->CmdSetViewport(draw->commands, 0, 1, &viewport);
    gpu->CmdSetScissor(draw->commands, 0, 1, &draw->area);
}

void compose_fill(struct composer *composer, const struct compose_draw *draw, VkClearColorValue colour)
{
    VkClearAttachment clear = {VK_IMAGE_ASPECT_COLOR_BIT, 0, {.color = colour}};
    VkClearRect rect = {draw->area, 0, 1};
    begin(composer, draw);
    composer->gpu.CmdClearAttachments(draw->commands, 1, &clear, 1, &rect);
    composer->gpu.CmdEndRenderPass(draw->commands);
}

static void pixel_to_uv(VkRect2D rect, float transform[4])
{
    transform[0] = 1.0F / (float)rect.extent.width;
    transform[1] = 1.0F / (float)rect.extent.height;
    transform[2] = -(float)rect.offset.x * transform[0];
    transform[3] = -(float)rect.offset.y * transform[1];
}

static void paint(struct composer *composer, const struct compose_draw *draw, enum program program, unsigned variant,
                  struct constants *constants)
{
    VkPipeline pipeline = composer_pipeline(composer, program, variant);
    if (!pipeline) {
        compose_fill(composer, draw, (VkClearColorValue){0});
        return;
    }
    pixel_to_uv(draw->place, constants->place);
    constants->brightness = 1 - draw->darkness;

    const struct gpu *gpu = &composer->gpu;
    begin(composer, draw);
    gpu->CmdBindPipeline(draw->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    gpu->CmdBindDescriptorSets(draw->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, composer->layout, 0, 1,
                               &draw->source->set, 0, NULL);
    gpu->CmdPushConstants(draw->commands, composer->layout, VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT,
                          0, sizeof *constants, constants);
    gpu->CmdDraw(draw->commands, 3, 1, 0, 0);
    composer->gpu.CmdEndRenderPass(draw->commands);
}

static unsigned hud_variant(const struct link_frame *frame)
{
    if (!frame->has_hud)
        return 0;
    return VARIANT_HAS_HUD | (frame->hud_blended_linear ? VARIANT_HUD_LINEAR : 0);
}

static void set_rays(struct constants *constants, const struct view *view, const struct pose *origin)
{
    mat4 rays;
    view_rays(view, origin, rays);
    for (int i = 0; i < 3; i++) {
        memcpy(constants->ray[i], rays[i], sizeof(vec3));
        constants->ray[i][3] = rays[3][i];
    }
    float left = tanf(view->fov[0]);
    float up = tanf(view->fov[2]);
    constants->centre[0] = left / (left - tanf(view->fov[1]));
    constants->centre[1] = up / (up - tanf(view->fov[3]));
}

void compose_eye(struct composer *composer, const struct compose_draw *draw, unsigned eye)
{
    const struct link_frame *frame = draw->frame;
    struct constants constants = {.layer = frame->view_count > 1 ? (float)eye : 0, .vignette = draw->vignette};
    set_rays(&constants, &frame->poses.views[eye], &frame->poses.origin);

    unsigned variant = hud_variant(frame);
    if (draw->feather && frame->game_tangents[1] > frame->game_tangents[0]) {
        variant |= VARIANT_FEATHER | (frame->has_depth ? VARIANT_HAS_DEPTH : 0);
        memcpy(constants.tangents, frame->game_tangents, sizeof constants.tangents);
        memcpy(constants.inverse_depth, frame->inverse_depth, sizeof constants.inverse_depth);
    }
    if (frame->has_hud && draw->hud_place.extent.width) {
        variant |= VARIANT_HUD_OVER;
        pixel_to_uv(draw->hud_place, constants.hud_place);
    }
    VkExtent2D from = draw->source->colour_extent;
    VkExtent2D to = draw->place.extent;
    if (to.width == from.width && to.height == from.height)
        variant |= VARIANT_SAME_SIZE;
    else if (to.width > from.width && to.height > from.height)
        variant |= VARIANT_SHARPEN;
    paint(composer, draw, PROGRAM_EYE, variant, &constants);
}

void compose_screen(struct composer *composer, const struct compose_draw *draw)
{
    paint(composer, draw, PROGRAM_FLAT, 0, &(struct constants){0});
}

void compose_hud(struct composer *composer, const struct compose_draw *draw)
{
    if (draw->frame->has_hud)
        paint(composer, draw, PROGRAM_FLAT, hud_variant(draw->frame), &(struct constants){0});
    else
        compose_fill(composer, draw, (VkClearColorValue){0});
}

void compose_sprite(struct composer *composer, const struct compose_draw *draw)
{
    paint(composer, draw, PROGRAM_FLAT, VARIANT_SPRITE, &(struct constants){0});
}

void compose_scope(struct composer *composer, const struct compose_draw *draw, const struct view *view, bool round)
{
    const struct view *eye = &draw->frame->poses.views[0];
    struct constants constants = {.vignette = round ? 1 : 0.2F};
    mat4 rays, to_eye;
    view_rays(view, &eye->pose, rays);
    view_rays(eye, &eye->pose, to_eye);
    glm_mat4_inv(to_eye, to_eye);
    glm_mat4_mul(to_eye, rays, rays);
    memcpy(constants.ray, rays, sizeof constants.ray);
    paint(composer, draw, PROGRAM_SCOPE, 0, &constants);
}

VkExtent2D compose_flat_extent(const struct link_frame *frame, VkExtent2D extent)
{
    if (!frame->game_size[0] || !frame->game_size[1])
        return extent;
    double aspect = (double)frame->game_size[0] / frame->game_size[1];
    if (fabs(extent.width / aspect - extent.height) <= 1)
        return extent;
    uint32_t width = MAX(extent.width, frame->game_size[0]);
    return (VkExtent2D){width, (uint32_t)MAX(lround(width / aspect), 1)};
}
