/* Holds a native app's xrReleaseSwapchainImage back until xrEndFrame. SteamVR shows an image as soon as it is released,
 * finished or not, so the release is the moment that counts.
 *
 * The runtime may use the app's queue in a release, and OpenXR allows that only in four calls. So a release is passed
 * on, and a fence submitted, only inside xrAcquireSwapchainImage, xrReleaseSwapchainImage and xrEndFrame. */
#include "openxr/layer.h"

#include "base/log.h"
#include "base/options.h"
#include "base/util.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

#define GPU_PATIENCE_NS UINT64_C(1000000000)
#define VULKAN_FUNCTIONS(X)                                                                                            \
    X(GetDeviceQueue) X(CreateFence) X(DestroyFence) X(ResetFences) X(WaitForFences) X(QueueSubmit)

struct app_swapchain {
    XrSwapchain handle;
    unsigned acquired; /* images that the app holds */
    bool waited;
    bool held; /* the app has released its image, and the runtime has not been told */
    VkFence fence;
    bool fence_submitted;
};

static _Atomic bool holding;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* over what follows */
static struct app_swapchain swapchains[64];              /* any more are passed through */
static size_t swapchain_count;
static bool any_released;
static struct {
    VkDevice device;
    VkQueue queue; /* null: there is no GPU to wait for */
#define X(name) PFN_vk##name name;
    VULKAN_FUNCTIONS(X)
#undef X
} vk;

static void load_vulkan(const XrGraphicsBindingVulkanKHR *binding)
{
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_NOLOAD);
    PFN_vkGetDeviceProcAddr find = loader ? (PFN_vkGetDeviceProcAddr)dlsym(loader, "vkGetDeviceProcAddr") : NULL;
    if (find) {
        vk.device = binding->device;
#define X(name) vk.name = (PFN_vk##name)find(vk.device, "vk" #name);
        VULKAN_FUNCTIONS(X)
#undef X
        vk.GetDeviceQueue(vk.device, binding->queueFamilyIndex, binding->queueIndex, &vk.queue);
    } else {
        log_warn(
            "the app does not use the system's Vulkan loader, so its images are released without waiting for them");
    }
    if (loader)
        dlclose(loader);
}

void xr_releases_start(const XrGraphicsBindingVulkanKHR *binding)
{
    pthread_mutex_lock(&lock);
    swapchain_count = 0;
    vk.queue = VK_NULL_HANDLE;
    if (binding)
        load_vulkan(binding);
    pthread_mutex_unlock(&lock);
}

void xr_releases_hold(bool hold)
{
    atomic_store_explicit(&holding, hold, memory_order_relaxed);
}

static struct app_swapchain *find_swapchain(XrSwapchain handle)
{
    for (size_t i = 0; i < swapchain_count; i++)
        if (swapchains[i].handle == handle)
            return &swapchains[i];
    return NULL;
}

static void await_fence(struct app_swapchain *swapchain, uint64_t patience_ns)
{
    if (!swapchain->fence_submitted)
        return;
    if (vk.WaitForFences(vk.device, 1, &swapchain->fence, VK_TRUE, patience_ns) != VK_TIMEOUT)
        swapchain->fence_submitted = false;
    else
        log_warn_once("the GPU took more than a second over an image, which is released unfinished");
}

/* A fence with no commands is signalled when all that the app submitted before it is done. */
static void submit_fence(struct app_swapchain *swapchain)
{
    VkFenceCreateInfo info = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    await_fence(swapchain, 0);
    if (!vk.queue || !options()->wait_for_gpu || swapchain->fence_submitted)
        return;
    if (!swapchain->fence && vk.CreateFence(vk.device, &info, NULL, &swapchain->fence) != VK_SUCCESS)
        swapchain->fence = VK_NULL_HANDLE;
    swapchain->fence_submitted = swapchain->fence && vk.ResetFences(vk.device, 1, &swapchain->fence) == VK_SUCCESS &&
                                 vk.QueueSubmit(vk.queue, 0, NULL, swapchain->fence) == VK_SUCCESS;
    if (!swapchain->fence_submitted)
        log_warn_once("a fence cannot be submitted, so images may be released unfinished");
}

static void pass_on(struct app_swapchain *swapchain)
{
    if (!swapchain->held)
        return;
    swapchain->held = false;
    XrResult result = xr_below.ReleaseSwapchainImage(
        swapchain->handle, &(XrSwapchainImageReleaseInfo){XR_TYPE_SWAPCHAIN_IMAGE_RELEASE_INFO});
    if (XR_FAILED(result))
        log_warn_once("a release that was held back failed with OpenXR result %d", result);
}

static void forget(struct app_swapchain *swapchain)
{
    await_fence(swapchain, GPU_PATIENCE_NS);
    if (swapchain->fence && !swapchain->fence_submitted)
        vk.DestroyFence(vk.device, swapchain->fence, NULL);
    *swapchain = swapchains[--swapchain_count];
}

void xr_releases_finish(void)
{
    pthread_mutex_lock(&lock);
    while (swapchain_count)
        forget(&swapchains[0]);
    vk.queue = VK_NULL_HANDLE;
    pthread_mutex_unlock(&lock);
}

void xr_releases_await(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < swapchain_count; i++)
        if (swapchains[i].held)
            await_fence(&swapchains[i], GPU_PATIENCE_NS);
    pthread_mutex_unlock(&lock);
}

bool xr_releases_flush(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < swapchain_count; i++) {
        /* Another thread may have released one during the hold. */
        if (swapchains[i].held)
            await_fence(&swapchains[i], GPU_PATIENCE_NS);
        pass_on(&swapchains[i]);
    }
    bool released = any_released;
    any_released = false;
    pthread_mutex_unlock(&lock);
    return released;
}

XrResult XRAPI_CALL xr_layer_AcquireSwapchainImage(XrSwapchain handle, const XrSwapchainImageAcquireInfo *info,
                                                   uint32_t *index)
{
    pthread_mutex_lock(&lock);
    struct app_swapchain *swapchain = find_swapchain(handle);
    if (swapchain && swapchain->held) {
        await_fence(swapchain, GPU_PATIENCE_NS);
        pass_on(swapchain);
    }
    pthread_mutex_unlock(&lock);

    XrResult result = xr_below.AcquireSwapchainImage(handle, info, index);
    if (XR_FAILED(result))
        return result;
    pthread_mutex_lock(&lock);
    if ((swapchain = find_swapchain(handle)))
        swapchain->acquired++;
    else if (swapchain_count < COUNT_OF(swapchains))
        swapchains[swapchain_count++] = (struct app_swapchain){handle, 1};
    pthread_mutex_unlock(&lock);
    return result;
}

XrResult XRAPI_CALL xr_layer_WaitSwapchainImage(XrSwapchain handle, const XrSwapchainImageWaitInfo *info)
{
    XrResult result = xr_below.WaitSwapchainImage(handle, info);
    pthread_mutex_lock(&lock);
    struct app_swapchain *swapchain = find_swapchain(handle);
    if (swapchain && XR_SUCCEEDED(result) && result != XR_TIMEOUT_EXPIRED)
        swapchain->waited = true;
    pthread_mutex_unlock(&lock);
    return result;
}

XrResult XRAPI_CALL xr_layer_ReleaseSwapchainImage(XrSwapchain handle, const XrSwapchainImageReleaseInfo *info)
{
    bool held = false;
    pthread_mutex_lock(&lock);
    struct app_swapchain *swapchain = find_swapchain(handle);
    any_released = true;
    if (swapchain && swapchain->waited) {
        swapchain->waited = false;
        swapchain->acquired--;
        submit_fence(swapchain);
        /* An app with a second image in hand waits for it next, which the runtime allows only after this release. */
        bool plain = !info || (info->type == XR_TYPE_SWAPCHAIN_IMAGE_RELEASE_INFO && !info->next);
        held = swapchain->held = plain && !swapchain->acquired && (holding || swapchain->fence_submitted);
        if (!held)
            await_fence(swapchain, GPU_PATIENCE_NS);
    } else if (swapchain) {
        pass_on(swapchain); /* the app's mistake, which the runtime is left to name */
    }
    pthread_mutex_unlock(&lock);
    return held ? XR_SUCCESS : xr_below.ReleaseSwapchainImage(handle, info);
}

XrResult XRAPI_CALL xr_layer_DestroySwapchain(XrSwapchain handle)
{
    pthread_mutex_lock(&lock);
    struct app_swapchain *swapchain = find_swapchain(handle);
    if (swapchain)
        forget(swapchain);
    pthread_mutex_unlock(&lock);
    return xr_below.DestroySwapchain(handle);
}
