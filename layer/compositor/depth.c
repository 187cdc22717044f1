#include "compositor/depth.h"

#include "base/log.h"
#include "base/options.h"
#include "base/util.h"
#include "gpu/one_view.h"
#include "ipc/helper.h"

#include <math.h>

/* An image goes without its depth rather than be late. */
#define PATIENCE_NS 500000
/* What a depth of 1 stands for, as in runtime_depth.glsl. 0 is infinitely far. */
#define NEAREST_M 0.03125F

static void drop_swapchain(struct depth *depth, const struct gpu *gpu)
{
    for (uint32_t i = 0; i < depth->swapchain.count; i++)
        depth_target_finish(&depth->targets[i], gpu);
    swapchain_finish(&depth->swapchain);
    depth->shown[0].type = XR_TYPE_UNKNOWN;
}

static bool make_swapchain(struct depth *depth, const struct session *session, VkExtent2D extent)
{
    /* A step of 16 bits is the difference between 2 km and infinity, which moves nothing by a tenth of a pixel. */
    static const VkFormat usable[] = {VK_FORMAT_D16_UNORM, VK_FORMAT_D32_SFLOAT, VK_FORMAT_D24_UNORM_S8_UINT,
                                      VK_FORMAT_D32_SFLOAT_S8_UINT, VK_FORMAT_UNDEFINED};
    const struct gpu *gpu = &session->graphics->gpu;
    const XrSystemGraphicsProperties *most = &session->runtime->properties.graphicsProperties;
    VkFormat format = depth->pass.format ? depth->pass.format : swapchain_choose_format(session->handle, usable);
    drop_swapchain(depth, gpu);
    bool ok =
        format && extent.height <= most->maxSwapchainImageHeight &&
        extent.width <= MIN(most->maxSwapchainImageWidth, session->graphics->properties.limits.maxFramebufferWidth) &&
        (depth->pass.format || depth_pass_init(&depth->pass, gpu, format)) &&
        swapchain_init(&depth->swapchain, session->handle, format, extent,
                       XR_SWAPCHAIN_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    for (uint32_t i = 0; ok && i < depth->swapchain.count; i++)
        ok = depth_target_init(&depth->targets[i], &depth->pass, gpu, depth->swapchain.images[i], extent);
    if (ok)
        log_info("the runtime gets depth, %ux%u an eye", extent.width / 2, extent.height);
    return ok;
}

/* The runtime needs it for an image that may be shown again. Frame synthesis warps one view anew for each refresh. */
static bool wants_depth(const struct contents *image)
{
    const struct ipc_frame *frame = &image->frame;
    return options()->submit_depth && image->has_frame && !image->synthesised && frame->has_depth &&
           frame->mode == IPC_MODE_STEREO && !ipc_frame_has_scope(frame) &&
           (!frame_needs_warp(frame) || options()->frame_interpolation == INTERPOLATION_OFF);
}

void depth_record(struct depth *depth, const struct session *session)
{
    /* The session may have stopped, and released its last image, while ours was pending. */
    if (depth->image_is_pending)
        depth_release(depth);
    depth->image_is_pending = true;
    depth->pending.type = XR_TYPE_UNKNOWN;

    const struct contents *image = presenter_pending(session->presenter);
    const struct ipc_frame *frame = &image->frame;
    XrCompositionLayerDepthInfoKHR info = {XR_TYPE_COMPOSITION_LAYER_DEPTH_INFO_KHR, .maxDepth = 1, .nearZ = INFINITY,
                                           .farZ = NEAREST_M};
    if (depth->given_up || !wants_depth(image) ||
        !runtime_has(session->runtime, XR_KHR_COMPOSITION_LAYER_DEPTH_EXTENSION_NAME))
        return;

    const struct ipc_image *source = &presenter_newest(session->presenter)->images[IPC_PLANE_DEPTH];
    const struct synthesiser *warper = frame_needs_warp(frame) ? presenter_synthesiser(session->presenter) : NULL;
    /* Warped depth is solved for once more, so it gets a quarter of the eyes' pixels. */
    VkExtent2D eye = image->layout.eyes[0].extent;
    VkExtent2D extent = warper ? (VkExtent2D){2 * ((eye.width + 1) / 2), (eye.height + 1) / 2}
                               : (VkExtent2D){2 * source->info.width, source->info.height};
    const struct gpu *gpu = &session->graphics->gpu;
    struct swapchain *swapchain = &depth->swapchain;
    bool fits = extent.width == swapchain->extent.width && extent.height == swapchain->extent.height;
    depth->given_up = !(fits || make_swapchain(depth, session, extent)) ||
                      (warper && !depth_pass_prepare_warp(&depth->pass, gpu, warper)) ||
                      !swapchain_acquire(swapchain, PATIENCE_NS);
    if (depth->given_up)
        log_info("the runtime takes no depth image of %ux%u, so it gets none", extent.width, extent.height);
    if (depth->given_up || !swapchain->waited)
        return;
    const struct depth_target *target = &depth->targets[swapchain->index];
    if (warper)
        depth_pass_record_warp(&depth->pass, gpu, session->graphics->commands, target, extent, warper);
    else
        depth_pass_record(&depth->pass, gpu, session->graphics->commands, target, extent, source->view,
                          frame->view_count);
    info.subImage =
        (XrSwapchainSubImage){swapchain->handle, {.extent = {(int32_t)extent.width / 2, (int32_t)extent.height}}};
    depth->pending = info;
}

void depth_release(struct depth *depth)
{
    if (!depth->image_is_pending)
        return;
    depth->image_is_pending = false;
    depth->shown[0] = depth->shown[1] = depth->pending;
    depth->shown[1].subImage.imageRect.offset.x = depth->pending.subImage.imageRect.extent.width;
    if (depth->pending.type)
        depth->given_up = !swapchain_release(&depth->swapchain);
}

void depth_attach(const struct depth *depth, struct layers *layers)
{
    for (uint32_t eye = 0; eye < layers->projection.viewCount && depth->shown[0].type && !depth->given_up; eye++)
        layers->views[eye].next = &depth->shown[eye];
}

void depth_finish(struct depth *depth, const struct session *session)
{
    const struct gpu *gpu = &session->graphics->gpu;
    if (depth->swapchain.handle)
        vkDeviceWaitIdle(gpu->device);
    drop_swapchain(depth, gpu);
    depth_pass_finish(&depth->pass, gpu);
}
