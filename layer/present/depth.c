#include "present/depth.h"

#include "base/log.h"
#include "base/options.h"
#include "base/util.h"
#include "link/helper.h"

#include <math.h>

/* 0 if the runtime lists none. The game's values may be reversed, which only floats hold well. */
static VkFormat choose_format(XrSession session)
{
    static const VkFormat usable[] = {VK_FORMAT_D32_SFLOAT, VK_FORMAT_D32_SFLOAT_S8_UINT, VK_FORMAT_D24_UNORM_S8_UINT,
                                      VK_FORMAT_D16_UNORM};
    int64_t offered[256];
    uint32_t count = 0;
    if (!XR_CALL(xrEnumerateSwapchainFormats, session, COUNT_OF(offered), &count, offered))
        return VK_FORMAT_UNDEFINED;
    for (size_t k = 0; k < COUNT_OF(usable); k++)
        for (uint32_t i = 0; i < count; i++)
            if (offered[i] == usable[k])
                return usable[k];
    return VK_FORMAT_UNDEFINED;
}

static void drop_swapchain(struct depth *depth, const struct gpu *gpu)
{
    while (depth->count)
        depth_target_finish(&depth->targets[--depth->count], gpu);
    if (depth->swapchain)
        XR_CALL(xrDestroySwapchain, depth->swapchain);
    depth->swapchain = XR_NULL_HANDLE;
    depth->acquired = false;
    depth->shown[0].type = XR_TYPE_UNKNOWN;
}

static bool make_swapchain(struct depth *depth, const struct session *session, VkExtent2D extent)
{
    const struct gpu *gpu = &session->graphics->gpu;
    const XrSystemGraphicsProperties *most = &session->runtime->properties.graphicsProperties;
    VkFormat format = depth->pass.format ? depth->pass.format : choose_format(session->handle);
    drop_swapchain(depth, gpu);
    if (!format || extent.height > most->maxSwapchainImageHeight ||
        extent.width > MIN(most->maxSwapchainImageWidth, session->graphics->properties.limits.maxFramebufferWidth) ||
        (!depth->pass.format && !depth_pass_init(&depth->pass, gpu, format)))
        return false;

    XrSwapchainCreateInfo info = {XR_TYPE_SWAPCHAIN_CREATE_INFO,
                                  .usageFlags =
                                      XR_SWAPCHAIN_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | XR_SWAPCHAIN_USAGE_SAMPLED_BIT,
                                  .format = format,
                                  .sampleCount = 1,
                                  .width = extent.width,
                                  .height = extent.height,
                                  .faceCount = 1,
                                  .arraySize = 1,
                                  .mipCount = 1};
    XrSwapchain swapchain;
    if (!XR_CALL(xrCreateSwapchain, session->handle, &info, &swapchain))
        return false;
    depth->swapchain = swapchain;
    depth->extent = extent;
    XrSwapchainImageVulkan2KHR images[ATLAS_IMAGES_MAX];
    for (size_t i = 0; i < COUNT_OF(images); i++)
        images[i] = (XrSwapchainImageVulkan2KHR){XR_TYPE_SWAPCHAIN_IMAGE_VULKAN2_KHR};
    uint32_t count = 0;
    bool ok =
        XR_CALL(xrEnumerateSwapchainImages, swapchain, COUNT_OF(images), &count, (XrSwapchainImageBaseHeader *)images);
    for (; ok && depth->count < count; depth->count++)
        ok = depth_target_init(&depth->targets[depth->count], &depth->pass, gpu, images[depth->count].image, extent);
    if (ok)
        log_info("the runtime gets depth, %ux%u an eye", extent.width / 2, extent.height);
    return ok;
}

/* OpenXR wants the distances at both ends of a range of values, within which 1 / distance is linear, as the game's is.
 * Values that would lie beyond infinity are cut off the range. */
static bool describe_range(const float inverse_depth[2], XrCompositionLayerDepthInfoKHR *info)
{
    float at_0 = inverse_depth[1], at_1 = inverse_depth[0] + inverse_depth[1];
    float infinite_z = -inverse_depth[1] / inverse_depth[0];
    info->minDepth = at_0 < 0 ? infinite_z : 0;
    info->maxDepth = at_1 < 0 ? infinite_z : 1;
    info->nearZ = at_0 > 0 ? 1 / at_0 : INFINITY;
    info->farZ = at_1 > 0 ? 1 / at_1 : INFINITY;
    return isfinite(at_1) && info->nearZ != info->farZ && info->minDepth < info->maxDepth;
}

/* Returns false on a failure. Without one, `*ready` says whether the runtime has let go of the image. */
static bool acquire(struct depth *depth, bool *ready)
{
    XrSwapchainImageAcquireInfo info = {XR_TYPE_SWAPCHAIN_IMAGE_ACQUIRE_INFO};
    if (!depth->acquired &&
        (!XR_CALL(xrAcquireSwapchainImage, depth->swapchain, &info, &depth->index) || depth->index >= depth->count))
        return false;
    depth->acquired = true;
    XrSwapchainImageWaitInfo wait = {XR_TYPE_SWAPCHAIN_IMAGE_WAIT_INFO, .timeout = 500000};
    XrResult result = xrWaitSwapchainImage(depth->swapchain, &wait);
    *ready = result != XR_TIMEOUT_EXPIRED;
    return xr_ok(result, "xrWaitSwapchainImage");
}

void depth_record(struct depth *depth, const struct session *session)
{
    /* The session may have stopped, and released its last image, while ours was pending. */
    if (depth->image_is_pending)
        depth_release(depth);
    depth->image_is_pending = true;
    depth->pending.type = XR_TYPE_UNKNOWN;

    const struct contents *image = picture_pending(session->picture);
    const struct link_frame *frame = &image->frame;
    XrCompositionLayerDepthInfoKHR info = {XR_TYPE_COMPOSITION_LAYER_DEPTH_INFO_KHR};
    if (depth->given_up || !options()->submit_depth || !image->has_frame || image->synthesised || !frame->has_depth ||
        frame->mode != LINK_MODE_STEREO || !describe_range(frame->inverse_depth, &info) ||
        !runtime_has(session->runtime, XR_KHR_COMPOSITION_LAYER_DEPTH_EXTENSION_NAME))
        return;

    const struct link_image *source = &picture_newest(session->picture)->images[LINK_PLANE_DEPTH];
    VkExtent2D extent = {2 * source->info.width, source->info.height};
    bool fits = depth->swapchain && extent.width == depth->extent.width && extent.height == depth->extent.height;
    bool ready = false;
    depth->given_up = !(fits || make_swapchain(depth, session, extent)) || !acquire(depth, &ready);
    if (depth->given_up)
        log_info("the runtime takes no depth image of %ux%u, so it gets none", extent.width, extent.height);
    if (depth->given_up || !ready)
        return;
    depth_pass_record(&depth->pass, &session->graphics->gpu, session->graphics->commands, &depth->targets[depth->index],
                      extent, source->view, frame->view_count);
    info.subImage =
        (XrSwapchainSubImage){depth->swapchain, {.extent = {(int32_t)source->info.width, (int32_t)extent.height}}};
    depth->pending = info;
}

void depth_release(struct depth *depth)
{
    if (!depth->image_is_pending)
        return;
    depth->image_is_pending = false;
    depth->shown[0] = depth->shown[1] = depth->pending;
    depth->shown[1].subImage.imageRect.offset.x = depth->pending.subImage.imageRect.extent.width;
    if (!depth->pending.type)
        return;
    depth->acquired = false;
    XrSwapchainImageReleaseInfo info = {XR_TYPE_SWAPCHAIN_IMAGE_RELEASE_INFO};
    depth->given_up = !XR_CALL(xrReleaseSwapchainImage, depth->swapchain, &info);
}

void depth_attach(const struct depth *depth, struct layers *layers)
{
    for (uint32_t eye = 0; eye < layers->projection.viewCount && depth->shown[0].type && !depth->given_up; eye++)
        layers->views[eye].next = &depth->shown[eye];
}

void depth_finish(struct depth *depth, const struct session *session)
{
    const struct gpu *gpu = &session->graphics->gpu;
    if (depth->swapchain)
        vkDeviceWaitIdle(gpu->device);
    drop_swapchain(depth, gpu);
    depth_pass_finish(&depth->pass, gpu);
}
