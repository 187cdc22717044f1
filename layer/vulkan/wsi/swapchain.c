#include "vulkan/wsi/swapchain.h"

#include "base/clock.h"
#include "base/log.h"
#include "vulkan/wsi/labels.h"
#include "vulkan/wsi/session.h"
#include "vulkan/wsi/surface.h"
#include "vulkan/wsi/wait.h"

#include <stdlib.h>

#define LONGEST_WAIT_NS UINT64_C(3600000000000)
#define USUAL_REFRESH_NS 16666667

static VkResult make_images(struct swapchain *swapchain, const VkSwapchainCreateInfoKHR *info)
{
    const VkImageFormatListCreateInfo *game_formats =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO);
    VkImageFormatListCreateInfo formats = game_formats ? *game_formats : (VkImageFormatListCreateInfo){0};
    formats.pNext = NULL;
    bool mutable_format = info->flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR;
    VkImageCreateInfo image_info = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .pNext = game_formats ? &formats : NULL,
        .flags = mutable_format ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT : 0,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = info->imageFormat,
        .extent = {info->imageExtent.width, info->imageExtent.height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = info->imageUsage,
        .sharingMode = info->imageSharingMode,
        .queueFamilyIndexCount = info->queueFamilyIndexCount,
        .pQueueFamilyIndices = info->pQueueFamilyIndices,
    };
    for (; swapchain->image_count < info->minImageCount; swapchain->image_count++) {
        struct backbuffer *image = &swapchain->images[swapchain->image_count].backbuffer;
        VkResult result = backbuffer_init(image, swapchain->output->device, &image_info, swapchain->pass_through);
        if (result != VK_SUCCESS)
            return result;
    }
    return VK_SUCCESS;
}

static void destroy(struct swapchain *swapchain)
{
    struct output *output = swapchain->output;
    pthread_mutex_lock(&swapchain->lock);
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        in_flight_frame_await(&swapchain->in_flight_frames[i], output);
        in_flight_frame_finish(&swapchain->in_flight_frames[i], output);
    }
    pthread_mutex_lock(&output->lock);
    struct swapchain **link = &output->swapchains;
    while (*link && *link != swapchain)
        link = &(*link)->next;
    *link = swapchain->next;
    pthread_mutex_unlock(&output->lock);
    mirror_finish(&swapchain->mirror);
    for (uint32_t i = 0; i < swapchain->image_count; i++)
        backbuffer_finish(&swapchain->images[i].backbuffer, output->device);
    pthread_mutex_unlock(&swapchain->lock);
    pthread_mutex_destroy(&swapchain->lock);
    free(swapchain);
}

static void retire(struct swapchain *swapchain)
{
    struct output *output = swapchain->output;
    pthread_mutex_lock(&output->lock);
    swapchain->retired = true;
    pthread_cond_broadcast(&output->changed);
    pthread_mutex_unlock(&output->lock);
}

/* Vulkan forbids less, but games ask for it of a minimised window or with a count left at zero, and drivers cope. */
static VkSwapchainCreateInfoKHR raise_to_least(const VkSwapchainCreateInfoKHR *asked)
{
    VkSwapchainCreateInfoKHR info = *asked;
    info.minImageCount = MAX(info.minImageCount, 2);
    info.imageExtent = (VkExtent2D){MAX(info.imageExtent.width, 1), MAX(info.imageExtent.height, 1)};
    return info;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *asked,
                                                               const VkAllocationCallbacks *allocator,
                                                               VkSwapchainKHR *made)
{
    (void)allocator;
    const VkSwapchainCreateInfoKHR raised = raise_to_least(asked), *info = &raised;
    struct output *output = device_of(handle)->output;
    struct swapchain *old = swapchain_of(info->oldSwapchain);
    if (old)
        retire(old);
    struct swapchain *swapchain = calloc(1, sizeof *swapchain + info->minImageCount * sizeof *swapchain->images);
    if (!swapchain || !fence_thread_start(output)) {
        free(swapchain);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    pthread_mutex_init(&swapchain->lock, NULL);
    swapchain->output = output;
    swapchain->surface = surface_window(output->device->instance, info->surface);
    swapchain->format = info->imageFormat;
    swapchain->extent = info->imageExtent;
    swapchain->linear = surface_gets_linear(output->device->instance, info);
    swapchain->pass_through = role_begin(output->device, info->surface, info->imageExtent);
    /* The runtime starts while the rest is made. */
    session_join(output);
    if (old)
        pthread_mutex_lock(&old->lock);
    VkResult result = mirror_init(&swapchain->mirror, output, info, swapchain->linear, swapchain->pass_through,
                                  old ? &old->mirror : NULL);
    if (old)
        pthread_mutex_unlock(&old->lock);
    if (result == VK_SUCCESS)
        result = make_images(swapchain, info);
    if (result != VK_SUCCESS) {
        log_warn_once("cannot make the game's swapchain (VkResult %d)", result);
        destroy(swapchain);
        return result;
    }
    pthread_mutex_lock(&output->lock);
    swapchain->next = output->swapchains;
    output->swapchains = swapchain;
    pthread_mutex_unlock(&output->lock);
    log_debug("a swapchain of %u images, %ux%u, format %d", swapchain->image_count, info->imageExtent.width,
              info->imageExtent.height, info->imageFormat);
    *made = (VkSwapchainKHR)(uintptr_t)swapchain; // NOLINT(performance-no-int-to-ptr): an integer in 32 bits
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroySwapchainKHR(VkDevice device, VkSwapchainKHR handle,
                                                            const VkAllocationCallbacks *allocator)
{
    (void)device;
    (void)allocator;
    struct swapchain *swapchain = swapchain_of(handle);
    if (!swapchain)
        return;
    if (!swapchain->retired)
        session_forget(swapchain->surface);
    destroy(swapchain);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_GetSwapchainImagesKHR(VkDevice device, VkSwapchainKHR handle,
                                                                  uint32_t *count, VkImage *images)
{
    (void)device;
    const struct swapchain *swapchain = swapchain_of(handle);
    *count = images ? MIN(*count, swapchain->image_count) : swapchain->image_count;
    for (uint32_t i = 0; images && i < *count; i++)
        images[i] = swapchain->images[i].backbuffer.handle;
    return *count < swapchain->image_count ? VK_INCOMPLETE : VK_SUCCESS;
}

const struct backbuffer *swapchain_backbuffer(VkSwapchainKHR swapchain, uint32_t index)
{
    return &swapchain_of(swapchain)->images[index].backbuffer;
}

struct holdings {
    bool here, elsewhere, scene_elsewhere;
};

static struct holdings count_holdings(struct output *output, VkSurfaceKHR surface)
{
    struct holdings held = {0};
    pthread_mutex_lock(&output->lock);
    for (const struct swapchain *swapchain = output->swapchains; swapchain; swapchain = swapchain->next) {
        bool here = swapchain->surface == surface;
        for (uint32_t i = 0; i < swapchain->image_count; i++) {
            const struct swapchain_image *image = &swapchain->images[i];
            held.here |= image->acquired && here;
            held.elsewhere |= image->acquired && !here;
            held.scene_elsewhere |=
                image->acquired && !here && backbuffer_has_scene(&image->backbuffer, output->device);
        }
    }
    pthread_mutex_unlock(&output->lock);
    return held;
}

bool swapchains_draw_elsewhere(struct output *output, VkSurfaceKHR surface)
{
    struct holdings held = count_holdings(output, surface);
    return held.elsewhere && !held.here;
}

bool swapchains_hold_scene(struct output *output, VkSurfaceKHR surface)
{
    return count_holdings(output, surface).scene_elsewhere;
}

static int64_t deadline_of(uint64_t timeout_ns)
{
    return clock_now_ns() + (int64_t)MIN(timeout_ns, LONGEST_WAIT_NS);
}

/* With the output's lock held. */
static struct swapchain_image *oldest_free(struct swapchain *swapchain)
{
    struct swapchain_image *oldest = NULL;
    for (uint32_t i = 0; i < swapchain->image_count; i++) {
        struct swapchain_image *image = &swapchain->images[i];
        if (!image->acquired && (!oldest || image->presented < oldest->presented))
            oldest = image;
    }
    return oldest;
}

static void release(struct swapchain *swapchain, uint32_t index)
{
    struct output *output = swapchain->output;
    pthread_mutex_lock(&output->lock);
    swapchain->images[index].acquired = false;
    pthread_cond_broadcast(&output->changed);
    pthread_mutex_unlock(&output->lock);
}

/* Vulkan forbids it, but engines with a thread for presenting acquire while that thread presents, and drivers cope. */
static VKAPI_ATTR VkResult VKAPI_CALL layer_AcquireNextImage2KHR(VkDevice device, const VkAcquireNextImageInfoKHR *info,
                                                                 uint32_t *index)
{
    (void)device;
    struct swapchain *swapchain = swapchain_of(info->swapchain);
    struct output *output = swapchain->output;
    int64_t deadline_ns = deadline_of(info->timeout);
    struct swapchain_image *image = NULL;
    VkResult status;
    pthread_mutex_lock(&output->lock);
    do {
        status = swapchain->retired ? VK_ERROR_OUT_OF_DATE_KHR : swapchain->mirror.status;
        image = status < 0 ? NULL : oldest_free(swapchain);
    } while (!image && status >= 0 && wait_until(&output->changed, &output->lock, deadline_ns));
    if (image)
        image->acquired = true;
    pthread_mutex_unlock(&output->lock);
    if (status < 0)
        return status;
    if (!image)
        return info->timeout ? VK_TIMEOUT : VK_NOT_READY;

    /* A signal waits for all earlier work on its queue, and so for the last read of the image. */
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .signalSemaphoreCount = info->semaphore ? 1 : 0,
                          .pSignalSemaphores = &info->semaphore};
    VkResult result = queue_submit_one(image->queue ? image->queue : output->graphics_queue, &batch, info->fence);
    *index = (uint32_t)(image - swapchain->images);
    if (result == VK_SUCCESS)
        return status;
    release(swapchain, *index);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_AcquireNextImageKHR(VkDevice device, VkSwapchainKHR handle,
                                                                uint64_t timeout, VkSemaphore semaphore, VkFence fence,
                                                                uint32_t *index)
{
    VkAcquireNextImageInfoKHR info = {
        VK_STRUCTURE_TYPE_ACQUIRE_NEXT_IMAGE_INFO_KHR, NULL, handle, timeout, semaphore, fence, 1};
    return layer_AcquireNextImage2KHR(device, &info, index);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_ReleaseSwapchainImagesEXT(VkDevice device,
                                                                      const VkReleaseSwapchainImagesInfoEXT *info)
{
    (void)device;
    for (uint32_t i = 0; i < info->imageIndexCount; i++)
        release(swapchain_of(info->swapchain), info->pImageIndices[i]);
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_WaitForPresentKHR(VkDevice device, VkSwapchainKHR handle, uint64_t id,
                                                              uint64_t timeout)
{
    (void)device;
    struct swapchain *swapchain = swapchain_of(handle);
    struct output *output = swapchain->output;
    int64_t deadline_ns = deadline_of(timeout);
    pthread_mutex_lock(&output->lock);
    while (swapchain->presented_id < id && !swapchain->retired &&
           wait_until(&output->changed, &output->lock, deadline_ns))
        ;
    VkResult result = swapchain->retired ? VK_ERROR_OUT_OF_DATE_KHR : VK_TIMEOUT;
    if (swapchain->presented_id >= id)
        result = VK_SUCCESS;
    pthread_mutex_unlock(&output->lock);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_GetDeviceGroupSurfacePresentModesKHR(
    VkDevice handle, VkSurfaceKHR surface, VkDeviceGroupPresentModeFlagsKHR *modes)
{
    (void)handle;
    (void)surface;
    *modes = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR;
    return VK_SUCCESS;
}

/* These three are not offered, but a layer above may offer them and hand their calls down. The driver must not get the
 * layer's swapchain. */
static VKAPI_ATTR void VKAPI_CALL layer_SetHdrMetadataEXT(VkDevice device, uint32_t count,
                                                          const VkSwapchainKHR *swapchains,
                                                          const VkHdrMetadataEXT *metadata)
{
    (void)device;
    (void)count;
    (void)swapchains;
    (void)metadata;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_GetRefreshCycleDurationGOOGLE(VkDevice device, VkSwapchainKHR swapchain,
                                                                          VkRefreshCycleDurationGOOGLE *cycle)
{
    (void)device;
    (void)swapchain;
    cycle->refreshDuration = USUAL_REFRESH_NS;
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_GetPastPresentationTimingGOOGLE(VkDevice device, VkSwapchainKHR swapchain,
                                                                            uint32_t *count,
                                                                            VkPastPresentationTimingGOOGLE *timings)
{
    (void)device;
    (void)swapchain;
    (void)timings;
    *count = 0;
    return VK_SUCCESS;
}

const struct entry_point swapchain_entry_points[] = {
    ENTRY_POINT(AcquireNextImage2KHR),
    ENTRY_POINT(AcquireNextImageKHR),
    ENTRY_POINT(CreateSwapchainKHR),
    ENTRY_POINT(DestroySwapchainKHR),
    ENTRY_POINT(GetDeviceGroupSurfacePresentModesKHR),
    ENTRY_POINT(GetPastPresentationTimingGOOGLE),
    ENTRY_POINT(GetPrivateData),
    ENTRY_POINT(GetRefreshCycleDurationGOOGLE),
    ENTRY_POINT(GetSwapchainImagesKHR),
    ENTRY_POINT(QueuePresentKHR),
    ENTRY_POINT(ReleaseSwapchainImagesEXT),
    ENTRY_POINT(SetDebugUtilsObjectNameEXT),
    ENTRY_POINT(SetDebugUtilsObjectTagEXT),
    ENTRY_POINT(SetHdrMetadataEXT),
    ENTRY_POINT(SetPrivateData),
    ENTRY_POINT(WaitForPresentKHR),
    {0},
};
