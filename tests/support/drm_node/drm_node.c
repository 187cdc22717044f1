/* Lets gamescope start on lavapipe. It insists on a DRM render node, which it has no use for while its clients send
 * their pictures through shared memory. As a Vulkan layer this says that there is one; preloaded, it answers for libdrm
 * that the node is /dev/null. The manifest adds the extensions that gamescope asks for and lavapipe lacks. */
#include "base/util.h"
#include "layer_chain.h"

#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/types.h>

#define NODE_KINDS 3
#define RENDER_NODE 2
#define NEXT(device, name) ((PFN_vk##name)next_device_proc(device, "vk" #name))

/* The start of libdrm's drmDevice. */
struct drm_device {
    const char **nodes;
    int available_nodes;
};

EXPORT int drmGetDeviceFromDevId(dev_t id, uint32_t flags, struct drm_device **device);
EXPORT void drmFreeDevice(struct drm_device **device);

static PFN_vkGetInstanceProcAddr next_instance_proc;
static PFN_vkGetDeviceProcAddr next_device_proc;
static PFN_vkCreateDevice next_create_device;
static PFN_vkGetPhysicalDeviceProperties2 next_get_properties;

int drmGetDeviceFromDevId(dev_t id, uint32_t flags, struct drm_device **device)
{
    (void)id;
    (void)flags;
    static const char *nodes[NODE_KINDS] = {[RENDER_NODE] = "/dev/null"};
    static struct drm_device only = {nodes, 1 << RENDER_NODE};
    *device = &only;
    return 0;
}

void drmFreeDevice(struct drm_device **device)
{
    *device = NULL;
}

static void layer_GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    next_get_properties(physical, properties);
    VkPhysicalDeviceDrmPropertiesEXT *drm =
        find_in_chain(properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT);
    if (drm)
        drm->hasPrimary = drm->hasRender = VK_TRUE;
}

static VkResult layer_CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                     VkInstance *instance)
{
    VkResult result = create_next_instance(info, allocator, instance, &next_instance_proc);
    if (result != VK_SUCCESS)
        return result;
    next_create_device = (PFN_vkCreateDevice)next_instance_proc(*instance, "vkCreateDevice");
    next_get_properties =
        (PFN_vkGetPhysicalDeviceProperties2)next_instance_proc(*instance, "vkGetPhysicalDeviceProperties2");
    return result;
}

static VkResult layer_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkDevice *device)
{
    unsetenv("TEST_DRM_NODE"); /* the games that gamescope starts meet lavapipe as it is */
    next_device_proc = take_device_link(info);
    return next_create_device(physical, info, allocator, device);
}

/* lavapipe makes a dma-buf only with /dev/udmabuf. Nothing imports these. */
static VkResult layer_AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                                     const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    VkExportMemoryAllocateInfo *export = find_in_chain(info->pNext, VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO);
    if (export)
        export->handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    return NEXT(device, AllocateMemory)(device, info, allocator, memory);
}

/* gamescope polls a dma-buf to learn when its picture is done. */
static VkResult layer_GetMemoryFdKHR(VkDevice device, const VkMemoryGetFdInfoKHR *info, int *fd)
{
    (void)device;
    (void)info;
    *fd = eventfd(1, EFD_CLOEXEC);
    return *fd < 0 ? VK_ERROR_TOO_MANY_OBJECTS : VK_SUCCESS;
}

static VkResult layer_WaitForPresentKHR(VkDevice device, VkSwapchainKHR swapchain, uint64_t id, uint64_t timeout)
{
    (void)device;
    (void)swapchain;
    (void)id;
    (void)timeout;
    return VK_SUCCESS;
}

#define OWN(function)                                                                                                  \
    if (!strcmp(name, "vk" #function))                                                                                 \
        return (PFN_vkVoidFunction)layer_##function;

static PFN_vkVoidFunction layer_GetDeviceProcAddr(VkDevice device, const char *name)
{
    OWN(AllocateMemory)
    OWN(GetDeviceProcAddr)
    OWN(GetMemoryFdKHR)
    OWN(WaitForPresentKHR)
    return next_device_proc(device, name);
}

static PFN_vkVoidFunction layer_GetInstanceProcAddr(VkInstance instance, const char *name)
{
    OWN(CreateDevice)
    OWN(CreateInstance)
    OWN(GetInstanceProcAddr)
    OWN(GetPhysicalDeviceProperties2)
    return next_instance_proc ? next_instance_proc(instance, name) : NULL;
}

EXPORT VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    return negotiate_layer(pVersionStruct, layer_GetInstanceProcAddr, layer_GetDeviceProcAddr);
}
