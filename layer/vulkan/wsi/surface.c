#include "vulkan/wsi/surface.h"

#include "base/log.h"
#include "vulkan/wsi/labels.h"

#include <stdlib.h>
#include <string.h>

#define MOST_FORMATS 256

/* Every platform's function differs only in what `info` points to, so none of their headers is needed. */
typedef VkResult(VKAPI_PTR *create_surface)(VkInstance, const void *, const VkAllocationCallbacks *, VkSurfaceKHR *);

#define CREATORS(X)                                                                                                    \
    X(CreateHeadlessSurfaceEXT) X(CreateWaylandSurfaceKHR) X(CreateXcbSurfaceKHR) X(CreateXlibSurfaceKHR)

struct surfaces {
#define MEMBER(name) create_surface name;
    CREATORS(MEMBER)
    pthread_mutex_t lock;
    struct surface *newest;
};

static const VkSurfaceFormatKHR headless_formats[] = {
    {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    {VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    {VK_FORMAT_R8G8B8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    {VK_FORMAT_R8G8B8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    {VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    {VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT},
};

static const VkPresentModeKHR headless_modes[] = {VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_MAILBOX_KHR,
                                                  VK_PRESENT_MODE_IMMEDIATE_KHR};

bool surfaces_init(struct instance *instance)
{
    instance->surfaces = calloc(1, sizeof *instance->surfaces);
    if (!instance->surfaces)
        return false;
    pthread_mutex_init(&instance->surfaces->lock, NULL);
    /* Now, inside vkCreateInstance: later, older loaders (1.3.239) answer with the layer's own entry points. */
#define LOOK_UP(name) instance->surfaces->name = (create_surface)instance->next_proc_addr(instance->handle, "vk" #name);
    CREATORS(LOOK_UP)
    return true;
}

void surfaces_finish(struct instance *instance)
{
    struct surfaces *surfaces = instance->surfaces;
    if (!surfaces)
        return;
    for (struct surface *surface = surfaces->newest, *next; surface; surface = next) {
        next = surface->next;
        free(surface);
    }
    pthread_mutex_destroy(&surfaces->lock);
    free(surfaces);
    instance->surfaces = NULL;
}

struct surface *surfaces_lock(struct instance *instance)
{
    pthread_mutex_lock(&instance->surfaces->lock);
    return instance->surfaces->newest;
}

void surfaces_unlock(struct instance *instance)
{
    pthread_mutex_unlock(&instance->surfaces->lock);
}

struct surface *surface_find(struct surface *newest, VkSurfaceKHR handle)
{
    while (newest && newest->handle != handle && (!handle || newest->twin != handle))
        newest = newest->next;
    return newest;
}

VkExtent2D surface_extent(struct instance *instance, VkPhysicalDevice physical, const struct surface *surface)
{
    VkSurfaceCapabilitiesKHR limits;
    VkSurfaceKHR sized = surface->twin ? surface->twin : surface->handle;
    bool known = !surface->headless &&
                 instance->vk.GetPhysicalDeviceSurfaceCapabilitiesKHR(physical, sized, &limits) == VK_SUCCESS;
    return known && limits.currentExtent.width != UINT32_MAX ? limits.currentExtent : (VkExtent2D){0};
}

VkExtent2D surfaces_extent(struct instance *instance, VkPhysicalDevice physical)
{
    const struct surface *surface = surfaces_lock(instance);
    while (surface && surface->role.pass_through)
        surface = surface->next;
    VkExtent2D extent = surface ? surface_extent(instance, physical, surface) : (VkExtent2D){0};
    surfaces_unlock(instance);
    return extent;
}

bool surface_is_headless(struct instance *instance, VkSurfaceKHR handle)
{
    const struct surface *surface = surface_find(surfaces_lock(instance), handle);
    bool headless = surface && surface->headless;
    surfaces_unlock(instance);
    return headless;
}

VkSurfaceKHR surface_window(struct instance *instance, VkSurfaceKHR handle)
{
    const struct surface *surface = surface_find(surfaces_lock(instance), handle);
    VkSurfaceKHR window = surface ? surface->handle : handle;
    surfaces_unlock(instance);
    return window;
}

/* gamescope's layer, from above, offers the game scRGB and HDR10, and hands every colour space down as sRGB. */
bool surface_gets_linear(struct instance *instance, const VkSwapchainCreateInfoKHR *info)
{
    const struct surface *surface = surface_find(surfaces_lock(instance), info->surface);
    bool is_space_unknown = surface && surface->twin;
    surfaces_unlock(instance);
    if (is_space_unknown && (info->imageFormat == VK_FORMAT_A2B10G10R10_UNORM_PACK32 ||
                             info->imageFormat == VK_FORMAT_A2R10G10B10_UNORM_PACK32))
        log_info("gamescope's layer does not tell whether this 10-bit picture is HDR10: if it is pale, turn the game's "
                 "HDR off or set DISABLE_GAMESCOPE_WSI=1");
    return surface_space_is_linear(info->imageColorSpace) ||
           (is_space_unknown && info->imageFormat == VK_FORMAT_R16G16B16A16_SFLOAT);
}

bool surface_space_is_linear(VkColorSpaceKHR space)
{
    return space == VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT || space == VK_COLOR_SPACE_BT709_LINEAR_EXT;
}

/* The headset is given sRGB, so colour spaces with other primaries or curves (HDR10, P3) are not offered. */
static bool space_is_carried(VkColorSpaceKHR space)
{
    return space == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR || surface_space_is_linear(space);
}

/* True if the X11 surface is for the window of the Wayland one that this thread has just made. */
static bool join_twin(struct instance *instance, VkSurfaceKHR twin)
{
    struct surface *surface = surfaces_lock(instance);
    while (surface && !pthread_equal(surface->maker, pthread_self()))
        surface = surface->next;
    bool joins = surface && surface->may_get_twin && !surface->twin && !surface->role.device;
    if (joins)
        surface->twin = twin;
    surfaces_unlock(instance);
    return joins;
}

static VkResult create(create_surface next, VkInstance handle, const void *info, const VkAllocationCallbacks *allocator,
                       VkSurfaceKHR *made)
{
    struct instance *instance = instance_of(handle);
    VkResult result = next ? next(handle, info, allocator, made) : VK_ERROR_EXTENSION_NOT_PRESENT;
    if (result != VK_SUCCESS)
        return result;
    VkStructureType kind = ((const VkBaseInStructure *)info)->sType;
    if (kind == VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR && join_twin(instance, *made))
        return VK_SUCCESS;
    bool headless = kind == VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT;
    struct surface *surface = malloc(sizeof *surface);
    if (surface) {
        *surface = (struct surface){surfaces_lock(instance), *made, headless,
                                    kind == VK_STRUCTURE_TYPE_WAYLAND_SURFACE_CREATE_INFO_KHR, pthread_self()};
        instance->surfaces->newest = surface;
        surfaces_unlock(instance);
    } else if (headless) {
        instance->vk.DestroySurfaceKHR(handle, *made, allocator);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return VK_SUCCESS;
}

#define CREATE_ENTRY_POINT(name)                                                                                       \
    static VKAPI_ATTR VkResult VKAPI_CALL layer_##name(VkInstance handle, const void *info,                            \
                                                       const VkAllocationCallbacks *allocator, VkSurfaceKHR *made)     \
    {                                                                                                                  \
        return create(instance_of(handle)->surfaces->name, handle, info, allocator, made);                             \
    }
CREATORS(CREATE_ENTRY_POINT)

static VKAPI_ATTR void VKAPI_CALL layer_DestroySurfaceKHR(VkInstance handle, VkSurfaceKHR doomed,
                                                          const VkAllocationCallbacks *allocator)
{
    struct instance *instance = instance_of(handle);
    struct surface *surface = surface_find(surfaces_lock(instance), doomed);
    if (surface && surface->twin) {
        surface->handle = doomed == surface->twin ? surface->handle : surface->twin;
        surface->twin = VK_NULL_HANDLE;
        surface->may_get_twin = false;
    } else if (surface) {
        struct surface **link = &instance->surfaces->newest;
        while (*link != surface)
            link = &(*link)->next;
        *link = surface->next;
        free(surface);
    }
    surfaces_unlock(instance);
    instance->vk.DestroySurfaceKHR(handle, doomed, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_GetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice physical,
                                                                               uint32_t family, VkSurfaceKHR surface,
                                                                               VkBool32 *supported)
{
    struct instance *instance = instance_of(physical);
    if (!surface_is_headless(instance, surface))
        return instance->vk.GetPhysicalDeviceSurfaceSupportKHR(physical, family, surface, supported);
    VkQueueFamilyProperties families[family + 1];
    uint32_t count = family + 1;
    instance->vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    *supported = count > family && (families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT);
    return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_GetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice physical,
                                                                                    VkSurfaceKHR surface,
                                                                                    VkSurfaceCapabilitiesKHR *limits)
{
    struct instance *instance = instance_of(physical);
    if (!surface_is_headless(instance, surface)) {
        VkResult result = instance->vk.GetPhysicalDeviceSurfaceCapabilitiesKHR(physical, surface, limits);
        limits->maxImageArrayLayers = 1;
        return result;
    }
    VkPhysicalDeviceProperties properties;
    instance->vk.GetPhysicalDeviceProperties(physical, &properties);
    *limits = (VkSurfaceCapabilitiesKHR){
        .minImageCount = 2,
        .currentExtent = {UINT32_MAX, UINT32_MAX},
        .minImageExtent = {1, 1},
        .maxImageExtent = {properties.limits.maxImageDimension2D, properties.limits.maxImageDimension2D},
        .maxImageArrayLayers = 1,
        .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .supportedCompositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .supportedUsageFlags = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                               VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                               VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT,
    };
    return VK_SUCCESS;
}

/* The second half of a two-call enumeration: each item goes to `to`, then on by `stride` bytes. */
static VkResult enumerate(const void *items, uint32_t count, size_t size, uint32_t *room, void *to, size_t stride)
{
    *room = to ? MIN(*room, count) : count;
    for (uint32_t i = 0; to && i < *room; i++)
        memcpy((char *)to + i * stride, (const char *)items + i * size, size);
    return *room < count ? VK_INCOMPLETE : VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_GetPhysicalDeviceSurfaceCapabilities2KHR(
    VkPhysicalDevice physical, const VkPhysicalDeviceSurfaceInfo2KHR *info, VkSurfaceCapabilities2KHR *limits)
{
    struct instance *instance = instance_of(physical);
    bool headless = surface_is_headless(instance, info->surface);
    VkResult result =
        headless ? layer_GetPhysicalDeviceSurfaceCapabilitiesKHR(physical, info->surface, &limits->surfaceCapabilities)
                 : instance->vk.GetPhysicalDeviceSurfaceCapabilities2KHR(physical, info, limits);
    /* The layer's swapchains have neither layers for a stereo monitor nor protected memory. */
    limits->surfaceCapabilities.maxImageArrayLayers = 1;
    VkSurfaceProtectedCapabilitiesKHR *protection =
        chain_find(limits->pNext, VK_STRUCTURE_TYPE_SURFACE_PROTECTED_CAPABILITIES_KHR);
    if (protection)
        protection->supportsProtected = VK_FALSE;
    if (!headless)
        return result;
    VkSurfacePresentScalingCapabilitiesEXT *scaling =
        chain_find(limits->pNext, VK_STRUCTURE_TYPE_SURFACE_PRESENT_SCALING_CAPABILITIES_EXT);
    if (scaling)
        *scaling = (VkSurfacePresentScalingCapabilitiesEXT){
            scaling->sType, scaling->pNext, .minScaledImageExtent = limits->surfaceCapabilities.minImageExtent,
            .maxScaledImageExtent = limits->surfaceCapabilities.maxImageExtent};
    VkSurfacePresentModeCompatibilityEXT *compatible =
        chain_find(limits->pNext, VK_STRUCTURE_TYPE_SURFACE_PRESENT_MODE_COMPATIBILITY_EXT);
    const VkSurfacePresentModeEXT *mode = chain_find(info->pNext, VK_STRUCTURE_TYPE_SURFACE_PRESENT_MODE_EXT);
    if (compatible && mode)
        enumerate(&mode->presentMode, 1, sizeof mode->presentMode, &compatible->presentModeCount,
                  compatible->pPresentModes, sizeof mode->presentMode);
    return VK_SUCCESS;
}

static VkResult list_formats(VkPhysicalDevice physical, VkSurfaceKHR surface, uint32_t *room, void *to, size_t stride)
{
    struct instance *instance = instance_of(physical);
    if (surface_is_headless(instance, surface))
        return enumerate(headless_formats, COUNT_OF(headless_formats), sizeof *headless_formats, room, to, stride);
    VkSurfaceFormatKHR formats[MOST_FORMATS];
    uint32_t count = MOST_FORMATS, kept = 0;
    VkResult result = instance->vk.GetPhysicalDeviceSurfaceFormatsKHR(physical, surface, &count, formats);
    if (result < 0)
        return result;
    for (uint32_t i = 0; i < count; i++) {
        if (space_is_carried(formats[i].colorSpace))
            formats[kept++] = formats[i];
    }
    return enumerate(formats, kept, sizeof *formats, room, to, stride);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_GetPhysicalDeviceSurfaceFormatsKHR(VkPhysicalDevice physical,
                                                                               VkSurfaceKHR surface, uint32_t *count,
                                                                               VkSurfaceFormatKHR *formats)
{
    return list_formats(physical, surface, count, formats, sizeof *formats);
}

static VKAPI_ATTR VkResult VKAPI_CALL
layer_GetPhysicalDeviceSurfaceFormats2KHR(VkPhysicalDevice physical, const VkPhysicalDeviceSurfaceInfo2KHR *info,
                                          uint32_t *count, VkSurfaceFormat2KHR *formats)
{
    return list_formats(physical, info->surface, count, formats ? &formats->surfaceFormat : NULL, sizeof *formats);
}

VkSurfaceFormatKHR surface_nearest_format(struct device *device, VkSurfaceKHR surface, VkFormat format,
                                          VkColorSpaceKHR space)
{
    VkSurfaceFormatKHR formats[MOST_FORMATS], wanted = {format, space};
    uint32_t count = MOST_FORMATS;
    if (list_formats(device->physical, surface, &count, formats, sizeof *formats) < 0 || !count)
        return wanted;
    for (uint32_t i = 0; i < count; i++) {
        if (formats[i].format == format && formats[i].colorSpace == space)
            return wanted;
    }
    return formats[0];
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_GetPhysicalDeviceSurfacePresentModesKHR(VkPhysicalDevice physical,
                                                                                    VkSurfaceKHR surface,
                                                                                    uint32_t *count,
                                                                                    VkPresentModeKHR *modes)
{
    struct instance *instance = instance_of(physical);
    if (!surface_is_headless(instance, surface))
        return instance->vk.GetPhysicalDeviceSurfacePresentModesKHR(physical, surface, count, modes);
    return enumerate(headless_modes, COUNT_OF(headless_modes), sizeof *modes, count, modes, sizeof *modes);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_GetPhysicalDevicePresentRectanglesKHR(VkPhysicalDevice physical,
                                                                                  VkSurfaceKHR surface, uint32_t *count,
                                                                                  VkRect2D *rectangles)
{
    struct instance *instance = instance_of(physical);
    if (!surface_is_headless(instance, surface))
        return instance->vk.GetPhysicalDevicePresentRectanglesKHR(physical, surface, count, rectangles);
    VkRect2D any = {{0}, {UINT32_MAX, UINT32_MAX}};
    return enumerate(&any, 1, sizeof any, count, rectangles, sizeof any);
}

const struct entry_point surface_entry_points[] = {
    {"vkCreateHeadlessSurfaceEXT", (PFN_vkVoidFunction)layer_CreateHeadlessSurfaceEXT},
    {"vkCreateWaylandSurfaceKHR", (PFN_vkVoidFunction)layer_CreateWaylandSurfaceKHR},
    {"vkCreateXcbSurfaceKHR", (PFN_vkVoidFunction)layer_CreateXcbSurfaceKHR},
    {"vkCreateXlibSurfaceKHR", (PFN_vkVoidFunction)layer_CreateXlibSurfaceKHR},
    ENTRY_POINT(DestroySurfaceKHR),
    ENTRY_POINT(GetPhysicalDevicePresentRectanglesKHR),
    ENTRY_POINT(GetPhysicalDeviceSurfaceCapabilities2KHR),
    ENTRY_POINT(GetPhysicalDeviceSurfaceCapabilitiesKHR),
    ENTRY_POINT(GetPhysicalDeviceSurfaceFormats2KHR),
    ENTRY_POINT(GetPhysicalDeviceSurfaceFormatsKHR),
    ENTRY_POINT(GetPhysicalDeviceSurfacePresentModesKHR),
    ENTRY_POINT(GetPhysicalDeviceSurfaceSupportKHR),
    ENTRY_POINT(SetDebugUtilsObjectNameEXT),
    ENTRY_POINT(SetDebugUtilsObjectTagEXT),
    {0},
};
