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

/* Prints the fields that every picture has, and saves it if the script asked. */
static void print_picture(FILE *out, const XrSwapchainSubImage *part, const XrPosef *pose, uint32_t layer,
                          const char *name)
{
    const struct swapchain *swapchain = FIND(mock.swapchains, part->swapchain);
    const XrRect2Di *rect = &part->imageRect;
    const XrQuaternionf *q = &pose->orientation;
    fprintf(out,
            "\"swapchain\":%d,\"release\":%llu,\"rect\":[%d,%d,%d,%d],\"position\":[%.9g,%.9g,%.9g],"
            "\"orientation\":[%.9g,%.9g,%.9g,%.9g]",
            (int)(swapchain - mock.swapchains), (unsigned long long)swapchain->released, rect->offset.x, rect->offset.y,
            rect->extent.width, rect->extent.height, pose->position.x, pose->position.y, pose->position.z, q->x, q->y,
            q->z, q->w);
    if (!mock.world.capture_prefix[0])
        return;
    char path[600];
    snprintf(path, sizeof(path), "%s%u-%s.png", mock.world.capture_prefix, layer, name);
    if (gpu_image_save(swapchain, part, path))
        fprintf(out, ",\"png\":%s", quoted(path));
}

static void print_depth(FILE *out, const XrCompositionLayerDepthInfoKHR *depth)
{
    const struct swapchain *swapchain = FIND(mock.swapchains, depth->subImage.swapchain);
    const struct image *image = &swapchain->images[(swapchain->released - 1) % swapchain->image_count];
    const XrRect2Di *rect = &depth->subImage.imageRect;
    fprintf(out, "\"depth\":{\"range\":[%.9g,%.9g],\"metres\":[%.9g,%.9g],\"rect\":[%d,%d,%d,%d]", depth->minDepth,
            depth->maxDepth, fminf(depth->nearZ, 1e30f), fminf(depth->farZ, 1e30f), rect->offset.x, rect->offset.y,
            rect->extent.width, rect->extent.height);
    char path[600];
    snprintf(path, sizeof(path), "%sdepth.raw", mock.world.capture_prefix);
    FILE *raw = mock.world.capture_prefix[0] && image->bytes ? fopen(path, "we") : NULL;
    if (raw) {
        fwrite(image->bytes, 1, image->size, raw);
        fclose(raw);
        fprintf(out, ",\"raw\":%s", quoted(path));
    }
    fputs("},", out);
}

static void print_projection(FILE *out, const XrCompositionLayerProjection *layer, uint32_t index)
{
    fprintf(out, "\"type\":\"projection\",\"fresh\":%s,\"located_for\":%lld,\"views\":[",
            shown[0].fresh ? "true" : "false", (long long)shown[0].located_for);
    for (int eye = 0; eye < 2; eye++) {
        const XrCompositionLayerProjectionView *view = &layer->views[eye];
        const XrCompositionLayerDepthInfoKHR *depth = depth_of(view);
        fprintf(out, "%s{\"fov\":[%.9g,%.9g,%.9g,%.9g],", eye ? "," : "", view->fov.angleLeft, view->fov.angleRight,
                view->fov.angleUp, view->fov.angleDown);
        if (depth)
            print_depth(out, depth);
        print_picture(out, &view->subImage, &view->pose, index, eye ? "right" : "left");
        fputc('}', out);
    }
    fputc(']', out);
}

static void print_layer(FILE *out, const XrCompositionLayerBaseHeader *layer, uint32_t index)
{
    static const char *const spaces[] = {"action", "view", "local", "stage"};
    const struct space *space = FIND(mock.spaces, layer->space);
    fprintf(out, "%s{\"space\":\"%s\",\"flags\":%d,", index ? "," : "", spaces[space->type], (int)layer->layerFlags);
    if (layer->type == XR_TYPE_COMPOSITION_LAYER_PROJECTION) {
        print_projection(out, (const void *)layer, index);
    } else if (layer->type == XR_TYPE_COMPOSITION_LAYER_QUAD) {
        const XrCompositionLayerQuad *quad = (const void *)layer;
        fprintf(out, "\"type\":\"quad\",\"eyes\":%d,\"size\":[%g,%g],", quad->eyeVisibility, quad->size.width,
                quad->size.height);
        print_picture(out, &quad->subImage, &quad->pose, index, "quad");
    } else {
        const XrCompositionLayerCylinderKHR *cylinder = (const void *)layer;
        fprintf(out, "\"type\":\"cylinder\",\"eyes\":%d,\"radius\":%g,\"angle\":%g,\"aspect\":%g,",
                cylinder->eyeVisibility, fminf(cylinder->radius, 1e30f), cylinder->centralAngle, cylinder->aspectRatio);
        print_picture(out, &cylinder->subImage, &cylinder->pose, index, "cylinder");
    }
    fputc('}', out);
}

void layers_report(const XrFrameEndInfo *info)
{
    bool capture = mock.world.capture_prefix[0] && info->layerCount;
    char *text = NULL;
    size_t size;
    FILE *out = mock.world.report_frames || capture ? open_memstream(&text, &size) : NULL;
    if (!out)
        return;
    for (uint32_t i = 0; i < info->layerCount; i++)
        print_layer(out, info->layers[i], i);
    fclose(out);
    report(capture ? "capture" : "frame", "\"display_time\":%lld,\"layers\":[%s]", (long long)info->displayTime, text);
    free(text);
    if (capture)
        mock.world.capture_prefix[0] = 0;
}
