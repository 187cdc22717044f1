/* The layers of a frame: checked, reported and captured. */
#include "mock.h"

#include <math.h>
#include <stdlib.h>

/* The last frame's first projection layer. */
static struct shown {
    const struct swapchain *swapchain;
    uint64_t released;
    XrSwapchainSubImage part;
    XrPosef pose;
    XrTime located_for;
    bool fresh;
} shown[2];

void layers_reset(void)
{
    memset(shown, 0, sizeof(shown));
}

static XrResult check_part(const XrSwapchainSubImage *part, bool depth)
{
    const struct swapchain *swapchain = FIND(mock.swapchains, part->swapchain);
    const XrRect2Di *rect = &part->imageRect;
    REQUIRE(swapchain, XR_ERROR_HANDLE_INVALID, "handle", "not a live swapchain");
    REQUIRE(swapchain->released, XR_ERROR_LAYER_INVALID, "layer", "the swapchain has no released image");
    REQUIRE(swapchain->depth == depth, XR_ERROR_LAYER_INVALID, "layer", "a depth image for colour, or the reverse");
    REQUIRE(rect->offset.x >= 0 && rect->offset.y >= 0 && rect->extent.width > 0 && rect->extent.height > 0 &&
                (int64_t)rect->offset.x + rect->extent.width <= swapchain->info.width &&
                (int64_t)rect->offset.y + rect->extent.height <= swapchain->info.height &&
                part->imageArrayIndex < swapchain->info.arraySize,
            XR_ERROR_SWAPCHAIN_RECT_INVALID, "rectangle", "%dx%d at %d,%d of layer %u is outside %ux%u",
            rect->extent.width, rect->extent.height, rect->offset.x, rect->offset.y, part->imageArrayIndex,
            swapchain->info.width, swapchain->info.height);
    return XR_SUCCESS;
}

static const XrCompositionLayerDepthInfoKHR *depth_of(const XrCompositionLayerProjectionView *view)
{
    const XrBaseInStructure *next = view->next;
    while (next && next->type != XR_TYPE_COMPOSITION_LAYER_DEPTH_INFO_KHR)
        next = next->next;
    return (const XrCompositionLayerDepthInfoKHR *)next;
}

static XrResult check_view(const XrCompositionLayerProjectionView *view)
{
    const XrFovf *fov = &view->fov;
    const float limit = (float)M_PI_2;
    REQUIRE_TYPE(view, XR_TYPE_COMPOSITION_LAYER_PROJECTION_VIEW);
    TRY(check_pose(&view->pose));
    TRY(check_part(&view->subImage, false));
    REQUIRE(-limit < fov->angleLeft && fov->angleLeft < fov->angleRight && fov->angleRight < limit &&
                -limit < fov->angleDown && fov->angleDown < fov->angleUp && fov->angleUp < limit,
            XR_ERROR_VALIDATION_FAILURE, "fov", "%g %g %g %g", fov->angleLeft, fov->angleRight, fov->angleUp,
            fov->angleDown);
    const XrCompositionLayerDepthInfoKHR *depth = depth_of(view);
    if (!depth)
        return XR_SUCCESS;
    REQUIRE(extension_enabled("XR_KHR_composition_layer_depth"), XR_ERROR_VALIDATION_FAILURE, "extension",
            "depth without its extension");
    REQUIRE(0 <= depth->minDepth && depth->minDepth < depth->maxDepth && depth->maxDepth <= 1 && depth->nearZ > 0 &&
                depth->farZ > 0 && depth->nearZ != depth->farZ,
            XR_ERROR_VALIDATION_FAILURE, "depth", "%g to %g means %g m to %g m", depth->minDepth, depth->maxDepth,
            depth->nearZ, depth->farZ);
    return check_part(&depth->subImage, true);
}

/* A real runtime takes these frames without a word, and shows a wrong picture. */
static void check_eyes_agree(const XrCompositionLayerProjection *layer)
{
    const XrCompositionLayerProjectionView *views = layer->views;
    XrTime located_for = 0;
    if (views[0].subImage.swapchain != views[1].subImage.swapchain)
        breach(XR_SUCCESS, "one_swapchain", "the eyes are in two swapchains");
    if (!views_were_located(layer->space, &views[0].pose, &views[1].pose, &located_for))
        breach(XR_SUCCESS, "located_poses", "no one xrLocateViews call gave both poses");
    for (int eye = 0; eye < 2; eye++) {
        const struct swapchain *swapchain = FIND(mock.swapchains, views[eye].subImage.swapchain);
        struct shown *last = &shown[eye];
        bool fresh = last->swapchain != swapchain || last->released != swapchain->released ||
                     last->part.imageRect.offset.x != views[eye].subImage.imageRect.offset.x ||
                     last->part.imageRect.offset.y != views[eye].subImage.imageRect.offset.y;
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): the very same bits. */
        if (!fresh && memcmp(&last->pose, &views[eye].pose, sizeof(XrPosef)) != 0)
            breach(XR_SUCCESS, "repeat_poses", "a repeated image has new poses");
        *last =
            (struct shown){swapchain, swapchain->released, views[eye].subImage, views[eye].pose, located_for, fresh};
    }
}

static XrResult check_layer(const XrCompositionLayerBaseHeader *layer, bool *seen_projection)
{
    REQUIRE(layer, XR_ERROR_LAYER_INVALID, "layer", "a null layer");
    REQUIRE(FIND(mock.spaces, layer->space), XR_ERROR_HANDLE_INVALID, "handle", "not a live space");
    if (layer->type == XR_TYPE_COMPOSITION_LAYER_PROJECTION) {
        const XrCompositionLayerProjection *projection = (const void *)layer;
        REQUIRE(projection->viewCount == 2 && projection->views, XR_ERROR_VALIDATION_FAILURE, "layer", "%u views",
                projection->viewCount);
        TRY(check_view(&projection->views[0]));
        TRY(check_view(&projection->views[1]));
        if (!*seen_projection)
            check_eyes_agree(projection);
        *seen_projection = true;
        return XR_SUCCESS;
    }
    if (layer->type == XR_TYPE_COMPOSITION_LAYER_QUAD) {
        const XrCompositionLayerQuad *quad = (const void *)layer;
        REQUIRE(quad->size.width > 0 && quad->size.height > 0 && isfinite(quad->size.width + quad->size.height),
                XR_ERROR_VALIDATION_FAILURE, "layer", "a quad of %g by %g m", quad->size.width, quad->size.height);
        TRY(check_pose(&quad->pose));
        return check_part(&quad->subImage, false);
    }
    REQUIRE(layer->type == XR_TYPE_COMPOSITION_LAYER_CYLINDER_KHR &&
                extension_enabled("XR_KHR_composition_layer_cylinder"),
            XR_ERROR_LAYER_INVALID, "layer", "layer type %d is unknown, or its extension is not enabled", layer->type);
    const XrCompositionLayerCylinderKHR *cylinder = (const void *)layer;
    REQUIRE(cylinder->radius >= 0 && cylinder->centralAngle >= 0 && cylinder->centralAngle < 2 * M_PI &&
                cylinder->aspectRatio > 0,
            XR_ERROR_VALIDATION_FAILURE, "layer", "a cylinder of %g m and %g radians", cylinder->radius,
            cylinder->centralAngle);
    TRY(check_pose(&cylinder->pose));
    return check_part(&cylinder->subImage, false);
}

XrResult layers_check(const XrFrameEndInfo *info)
{
    bool seen_projection = false;
    REQUIRE(info->layerCount <= MAX_LAYERS, XR_ERROR_LAYER_LIMIT_EXCEEDED, "limit", "%u layers", info->layerCount);
    REQUIRE(info->layers || !info->layerCount, XR_ERROR_LAYER_INVALID, "layer", "a null array of layers");
    for (uint32_t i = 0; i < info->layerCount; i++)
        TRY(check_layer(info->layers[i], &seen_projection));
    compositor_frame_ended(seen_projection ? shown[0].swapchain : NULL, shown[1].swapchain);
    return XR_SUCCESS;
}

static json_object *describe_rect(const XrRect2Di *rect)
{
    return JSON_INTEGERS(rect->offset.x, rect->offset.y, rect->extent.width, rect->extent.height);
}

/* Adds the fields that every image has to `json`, and saves the image if the script asked. */
static json_object *describe_image(json_object *json, const XrSwapchainSubImage *part, const XrPosef *pose,
                                   uint32_t layer, const char *name)
{
    const struct swapchain *swapchain = FIND(mock.swapchains, part->swapchain);
    const XrQuaternionf *q = &pose->orientation;
    json = JSON_EXTEND(json, {"swapchain", json_object_new_int64(swapchain - mock.swapchains)},
                       {"release", json_object_new_int64((int64_t)swapchain->released)},
                       {"rect", describe_rect(&part->imageRect)},
                       {"position", JSON_FLOATS(pose->position.x, pose->position.y, pose->position.z)},
                       {"orientation", JSON_FLOATS(q->x, q->y, q->z, q->w)});
    if (!mock.world.capture_prefix[0])
        return json;
    char path[600];
    snprintf(path, sizeof(path), "%s%u-%s.png", mock.world.capture_prefix, layer, name);
    return gpu_image_save(swapchain, part, path) ? JSON_EXTEND(json, {"png", json_object_new_string(path)}) : json;
}

static json_object *describe_depth(const XrCompositionLayerDepthInfoKHR *depth)
{
    const struct swapchain *swapchain = FIND(mock.swapchains, depth->subImage.swapchain);
    const struct image *image = &swapchain->images[(swapchain->released - 1) % swapchain->image_count];
    json_object *json = JSON_OBJECT({"range", JSON_FLOATS(depth->minDepth, depth->maxDepth)},
                                    {"metres", JSON_FLOATS(fminf(depth->nearZ, 1e30f), fminf(depth->farZ, 1e30f))},
                                    {"rect", describe_rect(&depth->subImage.imageRect)});
    char path[600];
    snprintf(path, sizeof(path), "%sdepth.raw", mock.world.capture_prefix);
    FILE *raw = mock.world.capture_prefix[0] && image->bytes ? fopen(path, "we") : NULL;
    if (!raw)
        return json;
    fwrite(image->bytes, 1, image->size, raw);
    fclose(raw);
    return JSON_EXTEND(json, {"raw", json_object_new_string(path)});
}

static json_object *describe_views(const XrCompositionLayerProjection *layer, uint32_t index)
{
    json_object *views = json_object_new_array();
    for (int eye = 0; eye < 2; eye++) {
        const XrCompositionLayerProjectionView *view = &layer->views[eye];
        const XrCompositionLayerDepthInfoKHR *depth = depth_of(view);
        const XrFovf *fov = &view->fov;
        json_object *json =
            JSON_OBJECT({"fov", JSON_FLOATS(fov->angleLeft, fov->angleRight, fov->angleUp, fov->angleDown)});
        if (depth)
            json = JSON_EXTEND(json, {"depth", describe_depth(depth)});
        views = json_append(views, describe_image(json, &view->subImage, &view->pose, index, eye ? "right" : "left"));
    }
    return views;
}

static json_object *describe_layer(const XrCompositionLayerBaseHeader *layer, uint32_t index)
{
    static const char *const spaces[] = {"action", "view", "local", "stage"};
    const struct space *space = FIND(mock.spaces, layer->space);
    json_object *json = JSON_OBJECT({"space", json_object_new_string(spaces[space->type])},
                                    {"flags", json_object_new_int64((int64_t)layer->layerFlags)});
    if (layer->type == XR_TYPE_COMPOSITION_LAYER_PROJECTION)
        return JSON_EXTEND(json, {"type", json_object_new_string("projection")},
                           {"fresh", json_object_new_boolean(shown[0].fresh)},
                           {"located_for", json_object_new_int64(shown[0].located_for)},
                           {"views", describe_views((const void *)layer, index)});
    if (layer->type == XR_TYPE_COMPOSITION_LAYER_QUAD) {
        const XrCompositionLayerQuad *quad = (const void *)layer;
        json = JSON_EXTEND(json, {"type", json_object_new_string("quad")},
                           {"eyes", json_object_new_int64(quad->eyeVisibility)},
                           {"size", JSON_FLOATS(quad->size.width, quad->size.height)});
        return describe_image(json, &quad->subImage, &quad->pose, index, "quad");
    }
    const XrCompositionLayerCylinderKHR *cylinder = (const void *)layer;
    json = JSON_EXTEND(json, {"type", json_object_new_string("cylinder")},
                       {"eyes", json_object_new_int64(cylinder->eyeVisibility)},
                       {"radius", json_number(fminf(cylinder->radius, 1e30f))},
                       {"angle", json_number(cylinder->centralAngle)}, {"aspect", json_number(cylinder->aspectRatio)});
    return describe_image(json, &cylinder->subImage, &cylinder->pose, index, "cylinder");
}

void layers_report(const XrFrameEndInfo *info)
{
    bool capture = mock.world.capture_prefix[0] && info->layerCount;
    if (!mock.world.report_frames && !capture)
        return;
    json_object *layers = json_object_new_array();
    for (uint32_t i = 0; i < info->layerCount; i++)
        layers = json_append(layers, describe_layer(info->layers[i], i));
    REPORT(capture ? "capture" : "frame", {"display_time", json_object_new_int64(info->displayTime)},
           {"layers", layers});
    if (capture)
        mock.world.capture_prefix[0] = 0;
}
