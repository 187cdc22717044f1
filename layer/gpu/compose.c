#include "gpu/pipelines.h"

#include "base/util.h"
#include "gpu/one_view.h"
#include "gpu/rays.h"

#include <string.h>

/* These mirror shaders/paint.glsl. */
#define STORE_GROUP_WIDTH 16
#define STORE_GROUP_HEIGHT 16

static enum program eye_program(const struct composer *composer)
{
    return composer->stores ? PROGRAM_STORED_EYE : PROGRAM_EYE;
}

static enum program flat_program(const struct composer *composer)
{
    return composer->stores ? PROGRAM_STORED_FLAT : PROGRAM_FLAT;
}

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

static void bind(const struct composer *composer, const struct compose_draw *draw, VkPipelineBindPoint point,
                 VkPipeline pipeline, const struct compose_painter *painter, const struct compose_constants *constants)
{
    const struct gpu *gpu = &composer->gpu;
    VkPipelineLayout layout = painter ? painter->layout : composer->layout;
    VkDescriptorSet sets[] = {draw->source->set, draw->target->set};
    gpu->CmdBindPipeline(draw->commands, point, pipeline);
    gpu->CmdBindDescriptorSets(draw->commands, point, layout, 0, composer->stores ? 2 : 1, sets, 0, NULL);
    if (painter)
        gpu->CmdBindDescriptorSets(draw->commands, point, layout, 2, 1, &painter->set, 0, NULL);
    gpu->CmdPushConstants(draw->commands, layout, COMPOSE_STAGES, 0, sizeof *constants, constants);
}

void compose_open(struct composer *composer, const struct compose_draw *draw)
{
    const struct gpu *gpu = &composer->gpu;
    if (!composer->stores) {
        gpu_barrier(gpu, draw->commands);
        return;
    }
    VkPipeline fade = draw->frame->has_hud ? composer_pipeline(composer, PROGRAM_STORED_FADE, 0) : VK_NULL_HANDLE;
    if (fade) {
        bind(composer, draw, VK_PIPELINE_BIND_POINT_COMPUTE, fade, NULL, &(struct compose_constants){0});
        gpu->CmdDispatch(draw->commands, 1, 1, 1);
    }
    gpu_transition(gpu, draw->commands, draw->target->image, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                   VK_IMAGE_LAYOUT_GENERAL);
}

void compose_close(struct composer *composer, const struct compose_draw *draw)
{
    if (composer->stores)
        gpu_transition(&composer->gpu, draw->commands, draw->target->image, VK_IMAGE_LAYOUT_GENERAL,
                       VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
}

static void paint(struct composer *composer, const struct compose_draw *draw, enum program program, unsigned variant,
                  struct compose_constants *constants)
{
    const struct gpu *gpu = &composer->gpu;
    const struct compose_painter *painter = program == eye_program(composer) ? draw->painter : NULL;
    constants->variant = variant | composer->target_variant;
    constants->brightness = 1 - draw->darkness;
    pixel_to_uv(draw->placement, constants->placement);
    VkPipeline pipeline =
        painter ? painter->pipeline : composer_pipeline(composer, program, constants->variant % VARIANT_COUNT);

    if (program < PROGRAM_STORED_EYE && !pipeline) {
        compose_fill(composer, draw, (VkClearColorValue){0});
    } else if (program < PROGRAM_STORED_EYE) {
        begin(composer, draw);
        bind(composer, draw, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline, painter, constants);
        gpu->CmdDraw(draw->commands, 3, 1, 0, 0);
        gpu->CmdEndRenderPass(draw->commands);
    } else if (pipeline) {
        VkRect2D area = draw->area;
        glm_vec4_ucopy(
            (vec4){(float)area.offset.x, (float)area.offset.y, (float)area.extent.width, (float)area.extent.height},
            constants->hud_placement);
        bind(composer, draw, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline, painter, constants);
        gpu->CmdDispatch(draw->commands, (area.extent.width + STORE_GROUP_WIDTH - 1) / STORE_GROUP_WIDTH,
                         (area.extent.height + STORE_GROUP_HEIGHT - 1) / STORE_GROUP_HEIGHT, 1);
    }
}

static unsigned hud_variant(const struct ipc_frame *frame)
{
    if (!frame->has_hud)
        return 0;
    return VARIANT_HAS_HUD | (frame->hud_blended_linear ? VARIANT_HUD_LINEAR : 0);
}

static void set_rays(struct compose_constants *constants, const struct view *view, const struct pose *origin)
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

/* Returns the variant. Without depth the right eye gets the left one's image as it is. */
static unsigned borrow_left_eye(const struct ipc_frame *frame, struct compose_constants *constants)
{
    const struct view *views = frame->poses.views;
    float apart_m = glm_vec3_distance((float *)views[0].pose.position, (float *)views[1].pose.position);
    constants->layer = 0;
    constants->metre_parallax = apart_m / (tanf(views[0].fov[1]) - tanf(views[0].fov[0]));
    return frame->has_depth ? VARIANT_FROM_LEFT_EYE : 0;
}

void compose_eye(struct composer *composer, const struct compose_draw *draw, unsigned eye)
{
    const struct ipc_frame *frame = draw->frame;
    bool is_warped = frame_needs_warp(frame);
    struct compose_constants constants = {.layer = frame->view_count > 1 || is_warped ? (float)eye : 0,
                                          .vignette = draw->vignette};
    set_rays(&constants, &frame->poses.views[eye], &frame->poses.origin);

    unsigned variant = hud_variant(frame);
    /* Beyond the game's own view there is nothing to warp. */
    bool feathers = is_warped ? frame->mode == IPC_MODE_STEREO : draw->feather;
    if (feathers && frame->game_tangents[1] > frame->game_tangents[0]) {
        variant |= VARIANT_FEATHER | (frame->has_depth ? VARIANT_HAS_DEPTH : 0);
        memcpy(constants.tangents, frame->game_tangents, sizeof constants.tangents);
    }
    if (eye == 1 && ipc_frame_has_scope(frame))
        variant = (variant & ~VARIANT_HAS_DEPTH) | borrow_left_eye(frame, &constants);
    if (frame->has_hud && draw->hud_placement.extent.width) {
        variant |= VARIANT_HUD_OVER;
        pixel_to_uv(draw->hud_placement, constants.hud_placement);
    }
    VkExtent2D from = draw->source->colour_extent;
    VkExtent2D to = draw->placement.extent;
    if (to.width == from.width && to.height == from.height)
        variant |= VARIANT_SAME_SIZE;
    else if (to.width > from.width && to.height > from.height)
        variant |= VARIANT_SHARPEN;
    paint(composer, draw, eye_program(composer), variant, &constants);
}

void compose_screen(struct composer *composer, const struct compose_draw *draw)
{
    const struct ipc_frame *frame = draw->frame;
    unsigned variant = 0;
    if (frame && frame->method == IPC_METHOD_DEPTH && frame->has_hud)
        variant = VARIANT_HUD_OVER | (hud_variant(frame) & VARIANT_HUD_LINEAR);
    paint(composer, draw, flat_program(composer), variant, &(struct compose_constants){0});
}

void compose_hud(struct composer *composer, const struct compose_draw *draw)
{
    /* Without a HUD, any image at no brightness is a clear one. */
    struct compose_draw hud = *draw;
    hud.darkness = draw->frame->has_hud ? draw->darkness : 1;
    unsigned variant = hud_variant(draw->frame) | (draw->frame->poses.scope ? VARIANT_ZOOMED : 0);
    float reach = draw->crosshair_size / 2,
          aspect = (float)draw->placement.extent.width / (float)draw->placement.extent.height;
    paint(composer, &hud, flat_program(composer), draw->frame->has_hud ? variant : VARIANT_SPRITE,
          &(struct compose_constants){.centre = {reach / aspect, reach}});
}

void compose_sprite(struct composer *composer, const struct compose_draw *draw)
{
    paint(composer, draw, PROGRAM_FLAT, VARIANT_SPRITE, &(struct compose_constants){0});
}

void compose_scope(struct composer *composer, const struct compose_draw *draw, const struct view *view, bool round)
{
    bool sharp = ipc_frame_has_scope(draw->frame);
    struct view drawn = sharp ? scope_view(&view->pose, tanf(view->fov[2])) : frame_layer_view(draw->frame, 0);
    struct compose_constants constants = {.layer = sharp, .vignette = round ? 1 : 0.2F};
    mat4 rays, to_eye;
    view_rays(view, &drawn.pose, rays);
    view_rays(&drawn, &drawn.pose, to_eye);
    glm_mat4_inv(to_eye, to_eye);
    glm_mat4_mul(to_eye, rays, rays);
    memcpy(constants.ray, rays, sizeof constants.ray);
    paint(composer, draw, PROGRAM_SCOPE, 0, &constants);
}

VkExtent2D compose_flat_extent(const struct ipc_frame *frame, VkExtent2D extent)
{
    if (!frame->game_size[0] || !frame->game_size[1])
        return extent;
    double aspect = (double)frame->game_size[0] / frame->game_size[1];
    if (fabs(extent.width / aspect - extent.height) <= 1)
        return extent;
    uint32_t width = MAX(extent.width, frame->game_size[0]);
    return (VkExtent2D){width, (uint32_t)MAX(lround(width / aspect), 1)};
}
