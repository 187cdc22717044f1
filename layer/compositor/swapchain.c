#include "compositor/swapchain.h"

#include <stdlib.h>

VkFormat swapchain_choose_format(XrSession session, const VkFormat *usable)
{
    uint32_t count = 0;
    if (!XR_CALL(xrEnumerateSwapchainFormats, session, 0, &count, NULL))
        return VK_FORMAT_UNDEFINED;
    int64_t *offered = calloc(count + 1, sizeof *offered);
    if (!offered || !XR_CALL(xrEnumerateSwapchainFormats, session, count, &count, offered))
        count = 0;
    VkFormat found = VK_FORMAT_UNDEFINED;
    for (; *usable && !found; usable++)
        for (uint32_t i = 0; i < count; i++)
            found = offered[i] == *usable ? *usable : found;
    free(offered);
    return found;
}

bool swapchain_init(struct swapchain *swapchain, XrSession session, VkFormat format, VkExtent2D extent,
                    XrSwapchainUsageFlags usage)
{
    XrSwapchainCreateInfo info = {XR_TYPE_SWAPCHAIN_CREATE_INFO,
                                  .usageFlags = usage | XR_SWAPCHAIN_USAGE_SAMPLED_BIT,
                                  .format = format,
                                  .sampleCount = 1,
                                  .width = extent.width,
                                  .height = extent.height,
                                  .faceCount = 1,
                                  .arraySize = 1,
                                  .mipCount = 1};
    *swapchain = (struct swapchain){0};
    XrSwapchain handle;
    if (!XR_CALL(xrCreateSwapchain, session, &info, &handle))
        return false;
    *swapchain = (struct swapchain){handle, extent};

    XrSwapchainImageVulkan2KHR images[SWAPCHAIN_IMAGES_MAX];
    for (size_t i = 0; i < SWAPCHAIN_IMAGES_MAX; i++)
        images[i] = (XrSwapchainImageVulkan2KHR){XR_TYPE_SWAPCHAIN_IMAGE_VULKAN2_KHR};
    if (!XR_CALL(xrEnumerateSwapchainImages, handle, SWAPCHAIN_IMAGES_MAX, &swapchain->count,
                 (XrSwapchainImageBaseHeader *)images)) {
        swapchain_finish(swapchain);
        return false;
    }
    for (uint32_t i = 0; i < swapchain->count; i++)
        swapchain->images[i] = images[i].image;
    return true;
}

void swapchain_finish(struct swapchain *swapchain)
{
    if (swapchain->handle)
        XR_CALL(xrDestroySwapchain, swapchain->handle);
    *swapchain = (struct swapchain){0};
}

bool swapchain_acquire(struct swapchain *swapchain, int64_t timeout_ns)
{
    XrSwapchainImageAcquireInfo acquire = {XR_TYPE_SWAPCHAIN_IMAGE_ACQUIRE_INFO};
    if (!swapchain->acquired && (!XR_CALL(xrAcquireSwapchainImage, swapchain->handle, &acquire, &swapchain->index) ||
                                 swapchain->index >= swapchain->count))
        return false;
    swapchain->acquired = true;
    if (swapchain->waited)
        return true;
    XrSwapchainImageWaitInfo wait = {XR_TYPE_SWAPCHAIN_IMAGE_WAIT_INFO, .timeout = timeout_ns};
    XrResult result = xrWaitSwapchainImage(swapchain->handle, &wait);
    swapchain->waited = XR_SUCCEEDED(result) && result != XR_TIMEOUT_EXPIRED;
    return xr_ok(result, "xrWaitSwapchainImage");
}

bool swapchain_release(struct swapchain *swapchain)
{
    XrSwapchainImageReleaseInfo info = {XR_TYPE_SWAPCHAIN_IMAGE_RELEASE_INFO};
    swapchain->acquired = swapchain->waited = false;
    return XR_CALL(xrReleaseSwapchainImage, swapchain->handle, &info);
}
