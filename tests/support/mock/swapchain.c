/* Swapchains, with SteamVR's limits. */
#include "mock.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define ENTER_SWAPCHAIN(handle)                                                                                        \
    ENTER();                                                                                                           \
    struct swapchain *swapchain = FIND(mock.swapchains, handle);                                                       \
    REQUIRE(swapchain, XR_ERROR_HANDLE_INVALID, "handle", "not a live swapchain");                                     \
    TRY(check_session(THE_SESSION))

/* SteamVR shows an image as soon as it is released. If its bytes change between then and its next acquire, either the
 * GPU had not finished or the app drew into an image that it did not hold. */
static void check_unchanged(struct image *image)
{
    if (image->watched && XXH3_64bits(image->bytes, image->size) != image->hash_at_release)
        breach(XR_SUCCESS, "unfinished_image", "an image changed after its release");
    image->watched = false;
}

void swapchain_destroy(struct swapchain *swapchain)
{
    gpu_wait_idle();
    for (uint32_t i = 0; i < swapchain->image_count; i++) {
        check_unchanged(&swapchain->images[i]);
        gpu_image_destroy(&swapchain->images[i]);
    }
    swapchain->live = false;
}

XrResult mock_xrEnumerateSwapchainFormats(XrSession session, uint32_t capacity, uint32_t *count, int64_t *formats)
{
    ENTER_SESSION(session);
    return enumerate_copy(capacity, count, formats, mock.world.formats, mock.world.format_count, sizeof(*formats));
}

static XrResult check_create_info(const XrSwapchainCreateInfo *info)
{
    const struct world *world = &mock.world;
    bool listed = false;
    int live = 0;
    REQUIRE_TYPE(info, XR_TYPE_SWAPCHAIN_CREATE_INFO);
    for (uint32_t i = 0; i < world->format_count; i++)
        listed |= world->formats[i] == info->format;
    for (size_t i = 0; i < COUNT_OF(mock.swapchains); i++)
        live += mock.swapchains[i].live;
    REQUIRE(listed, XR_ERROR_SWAPCHAIN_FORMAT_UNSUPPORTED, "format", "format %d is not listed", (int)info->format);
    REQUIRE(info->mipCount == 1, XR_ERROR_FEATURE_UNSUPPORTED, "mip_levels", "only mip level 0 is ever shown");
    REQUIRE(info->width && info->height && info->width <= world->max_size[0] && info->height <= world->max_size[1] &&
                info->arraySize && info->faceCount == 1 && info->sampleCount == 1,
            XR_ERROR_VALIDATION_FAILURE, "swapchain_size", "%ux%u, %u layers, %u faces, %u samples", info->width,
            info->height, info->arraySize, info->faceCount, info->sampleCount);
    REQUIRE(live < MAX_SWAPCHAINS, XR_ERROR_LIMIT_REACHED, "limit", "more than %d swapchains", MAX_SWAPCHAINS);
    /* No call lists the usages, so asking is no breach. */
    return info->usageFlags & world->refused_usage ? XR_ERROR_FEATURE_UNSUPPORTED : XR_SUCCESS;
}

XrResult mock_xrCreateSwapchain(XrSession session, const XrSwapchainCreateInfo *info, XrSwapchain *handle)
{
    ENTER_SESSION(session);
    TRY(check_create_info(info));
    struct swapchain *swapchain = ADD(mock.swapchains);
    swapchain->info = *info;
    swapchain->depth = info->format >= VK_FORMAT_D16_UNORM && info->format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
    swapchain->image_count = info->createFlags & XR_SWAPCHAIN_CREATE_STATIC_IMAGE_BIT ? 1 : IMAGES;
    for (uint32_t i = 0; i < swapchain->image_count; i++) {
        if (!gpu_image_create(swapchain, &swapchain->images[i])) {
            swapchain_destroy(swapchain);
            return XR_ERROR_FEATURE_UNSUPPORTED;
        }
    }
    REPORT("swapchain", {"swapchain", json_object_new_int64(swapchain - mock.swapchains)},
           {"size", JSON_INTEGERS(info->width, info->height)}, {"layers", json_object_new_int64(info->arraySize)},
           {"format", json_object_new_int64(info->format)},
           {"usage", json_object_new_int64((int64_t)info->usageFlags)});
    *handle = HANDLE(XrSwapchain, swapchain);
    return XR_SUCCESS;
}

XrResult mock_xrDestroySwapchain(XrSwapchain handle)
{
    ENTER();
    struct swapchain *swapchain = FIND(mock.swapchains, handle);
    REQUIRE(swapchain, XR_ERROR_HANDLE_INVALID, "handle", "not a live swapchain");
    swapchain_destroy(swapchain);
    return XR_SUCCESS;
}

XrResult mock_xrEnumerateSwapchainImages(XrSwapchain handle, uint32_t capacity, uint32_t *count,
                                         XrSwapchainImageBaseHeader *headers)
{
    ENTER_SWAPCHAIN(handle);
    TRY(enumerate(capacity, count, headers, swapchain->image_count));
    XrSwapchainImageVulkanKHR *images = (XrSwapchainImageVulkanKHR *)headers;
    for (uint32_t i = 0; capacity && i < swapchain->image_count; i++) {
        REQUIRE_TYPE(&images[i], XR_TYPE_SWAPCHAIN_IMAGE_VULKAN_KHR);
        images[i].image = swapchain->images[i].image;
    }
    return XR_SUCCESS;
}

XrResult mock_xrAcquireSwapchainImage(XrSwapchain handle, const XrSwapchainImageAcquireInfo *info, uint32_t *index)
{
    ENTER_SWAPCHAIN(handle);
    if (info)
        REQUIRE_TYPE(info, XR_TYPE_SWAPCHAIN_IMAGE_ACQUIRE_INFO);
    REQUIRE(swapchain->acquired - swapchain->released < swapchain->image_count &&
                !(swapchain->image_count == 1 && swapchain->acquired),
            XR_ERROR_CALL_ORDER_INVALID, "image_order", "no image is left to acquire");
    *index = swapchain->acquired++ % swapchain->image_count;
    struct image *image = &swapchain->images[*index];
    check_unchanged(image);
    gpu_submit(image->used ? NULL : image->first_use);
    image->used = true;
    return XR_SUCCESS;
}

XrResult mock_xrWaitSwapchainImage(XrSwapchain handle, const XrSwapchainImageWaitInfo *info)
{
    ENTER_SWAPCHAIN(handle);
    REQUIRE_TYPE(info, XR_TYPE_SWAPCHAIN_IMAGE_WAIT_INFO);
    REQUIRE(swapchain->waited == swapchain->released, XR_ERROR_CALL_ORDER_INVALID, "image_order",
            "a waited image is not yet released");
    REQUIRE(swapchain->waited < swapchain->acquired, XR_ERROR_CALL_ORDER_INVALID, "image_order",
            "no image is acquired");
    swapchain->waited++;
    return XR_SUCCESS;
}

XrResult mock_xrReleaseSwapchainImage(XrSwapchain handle, const XrSwapchainImageReleaseInfo *info)
{
    ENTER_SWAPCHAIN(handle);
    if (info)
        REQUIRE_TYPE(info, XR_TYPE_SWAPCHAIN_IMAGE_RELEASE_INFO);
    REQUIRE(swapchain->released < swapchain->waited, XR_ERROR_CALL_ORDER_INVALID, "image_order", "no image is waited");
    struct image *image = &swapchain->images[swapchain->released++ % swapchain->image_count];
    swapchain->release_frame = mock.frame + 1;
    image->watched = image->bytes;
    if (image->watched)
        image->hash_at_release = XXH3_64bits(image->bytes, image->size);
    gpu_submit(image->read);
    return XR_SUCCESS;
}
