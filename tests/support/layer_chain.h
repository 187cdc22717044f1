/* For the tests' and the benchmarks' own Vulkan layers. Each take_ function takes this layer's link from the loader's
 * chain, and returns the next layer's way to look up entry points. */
#pragma once

#include <vulkan/vk_layer.h>

static inline void *find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *item = chain;
    while (item && item->sType != type)
        item = item->pNext;
    return (void *)item;
}

/* The two kinds of the loader's structure agree as far as `function`. */
static inline void *find_layer_link(const void *chain, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *item = chain;
    while (item->sType != type || item->function != VK_LAYER_LINK_INFO)
        item = item->pNext;
    return (void *)item;
}

static inline PFN_vkGetInstanceProcAddr take_instance_link(const VkInstanceCreateInfo *info)
{
    VkLayerInstanceCreateInfo *chain = find_layer_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    const VkLayerInstanceLink *link = chain->u.pLayerInfo;
    chain->u.pLayerInfo = link->pNext;
    return link->pfnNextGetInstanceProcAddr;
}

static inline PFN_vkGetDeviceProcAddr take_device_link(const VkDeviceCreateInfo *info)
{
    VkLayerDeviceCreateInfo *chain = find_layer_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const VkLayerDeviceLink *link = chain->u.pLayerInfo;
    chain->u.pLayerInfo = link->pNext;
    return link->pfnNextGetDeviceProcAddr;
}

static inline VkResult create_next_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                            VkInstance *instance, PFN_vkGetInstanceProcAddr *next)
{
    *next = take_instance_link(info);
    return ((PFN_vkCreateInstance)(*next)(NULL, "vkCreateInstance"))(info, allocator, instance);
}

static inline VkResult negotiate_layer(VkNegotiateLayerInterface *loader, PFN_vkGetInstanceProcAddr instance_proc,
                                       PFN_vkGetDeviceProcAddr device_proc)
{
    loader->loaderLayerInterfaceVersion = 2;
    loader->pfnGetInstanceProcAddr = instance_proc;
    loader->pfnGetDeviceProcAddr = device_proc;
    loader->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
