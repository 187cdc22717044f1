#include "compositor/layers.h"

#include "compositor/views.h"

#include <string.h>

static XrSwapchainSubImage sub_image(const struct contents *contents, VkRect2D rect)
{
    return (XrSwapchainSubImage){
        contents->swapchain,
        {{rect.offset.x, rect.offset.y}, {(int32_t)rect.extent.width, (int32_t)rect.extent.height}}};
}

static void add_projection(struct layers *layers, const struct contents *contents, XrSpace space)
{
    for (int eye = 0; eye < 2; eye++) {
        const struct view *view = &contents->frame.poses.views[eye];
        layers->views[eye] = (XrCompositionLayerProjectionView){
            XR_TYPE_COMPOSITION_LAYER_PROJECTION_VIEW, .pose = pose_to_xr(&view->pose),
            .subImage = sub_image(contents, contents->layout.eyes[eye])};
        memcpy(&layers->views[eye].fov, view->fov, sizeof view->fov);
    }
    layers->projection = (XrCompositionLayerProjection){XR_TYPE_COMPOSITION_LAYER_PROJECTION, .space = space,
                                                        .viewCount = 2, .views = layers->views};
    layers->list[layers->count++] = (const XrCompositionLayerBaseHeader *)&layers->projection;
}

static void add_quad(struct layers *layers, XrCompositionLayerQuad quad, XrSwapchainSubImage image, bool blended,
                     XrEyeVisibility eyes)
{
    quad.subImage = image;
    quad.layerFlags = blended ? XR_COMPOSITION_LAYER_BLEND_TEXTURE_SOURCE_ALPHA_BIT : 0;
    quad.eyeVisibility = eyes;
    layers->quads[layers->quad_count] = quad;
    layers->list[layers->count++] = (const XrCompositionLayerBaseHeader *)&layers->quads[layers->quad_count++];
}

static void add_game(struct layers *layers, const struct contents *contents, const struct overlay_scene *scene,
                     XrSpace space)
{
    const struct ipc_frame *frame = &contents->frame;
    const struct atlas_layout *layout = &contents->layout;
    float height_m = scene->quad_width_m * (float)layout->flat.extent.height / (float)layout->flat.extent.width;
    XrCompositionLayerQuad quad = {XR_TYPE_COMPOSITION_LAYER_QUAD, .space = space,
                                   .pose = pose_to_xr(&scene->quad_pose), .size = {scene->quad_width_m, height_m}};
    if (frame->mode == IPC_MODE_STEREO)
        add_projection(layers, contents, space);
    if (frame->mode == IPC_MODE_CINEMA) {
        add_quad(layers, quad, sub_image(contents, layout->eyes[0]), false, XR_EYE_VISIBILITY_LEFT);
        add_quad(layers, quad, sub_image(contents, layout->eyes[1]), false, XR_EYE_VISIBILITY_RIGHT);
    }
    bool is_screen = frame->mode == IPC_MODE_SCREEN;
    if (is_screen || frame->has_hud)
        add_quad(layers, quad, sub_image(contents, layout->flat), !is_screen, XR_EYE_VISIBILITY_BOTH);
}

void layers_build(struct layers *layers, const struct contents *contents, const struct overlay_scene *scene,
                  XrSpace space)
{
    layers->count = layers->quad_count = layers->projection.viewCount = 0;
    if (!contents->swapchain)
        return;
    if (contents->is_probe)
        add_projection(layers, contents, space);
    if (contents->has_frame)
        add_game(layers, contents, scene, space);
    for (uint32_t i = 0; i < contents->sprite_count; i++) {
        const struct overlay_sprite *sprite = &contents->sprites[i];
        XrCompositionLayerQuad quad = {XR_TYPE_COMPOSITION_LAYER_QUAD, .space = space,
                                       .pose = pose_to_xr(&sprite->pose),
                                       .size = {sprite->size_m[0], sprite->size_m[1]}};
        XrSwapchainSubImage image = {contents->swapchain, sprite->rect};
        image.imageRect.offset.x += contents->layout.ui_atlas.offset.x;
        image.imageRect.offset.y += contents->layout.ui_atlas.offset.y;
        add_quad(layers, quad, image, true, sprite->eyes);
    }
}
