#include "bottom.h"

#include "base/util.h"
#include "layer_chain.h"

VkDevice the_device;
PFN_vkGetDeviceProcAddr next_device_proc;
static VkInstance the_instance;
static PFN_vkGetInstanceProcAddr next_instance_proc;

static VkResult layer_CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                     VkInstance *instance)
{
    VkResult result = create_next_instance(info, allocator, instance, &next_instance_proc);
    the_instance = *instance;
    return result;
}

static VkResult layer_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkDevice *device)
{
    next_device_proc = take_device_link(info);
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)next_instance_proc(the_instance, "vkCreateDevice");
    VkResult result = create(physical, info, allocator, device);
    the_device = *device;
    return result == VK_SUCCESS ? device_created(info) : result;
}

static PFN_vkVoidFunction layer_GetDeviceProcAddr(VkDevice device, const char *name)
{
    OFFER(GetDeviceProcAddr);
    PFN_vkVoidFunction next = next_device_proc(device, name);
    return next && find_entry_point(name) ? find_entry_point(name) : next;
}

static PFN_vkVoidFunction layer_GetInstanceProcAddr(VkInstance instance, const char *name)
{
    OFFER(GetInstanceProcAddr);
    OFFER(CreateInstance);
    OFFER(CreateDevice);
    return next_instance_proc ? next_instance_proc(instance, name) : NULL;
}

EXPORT VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    *pVersionStruct = (VkNegotiateLayerInterface){pVersionStruct->sType, pVersionStruct->pNext, 2,
                                                  layer_GetInstanceProcAddr, layer_GetDeviceProcAddr};
    return VK_SUCCESS;
}
