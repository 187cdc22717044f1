/* What the benchmark's Vulkan layers share. They lie at the bottom of the chain, and know one device. */
#pragma once

#include <string.h>
#include <vulkan/vk_layer.h>

extern VkDevice the_device;
extern PFN_vkGetDeviceProcAddr next_device_proc;

#define NEXT(name) ((PFN_vk##name)next_device_proc(the_device, "vk" #name))
#define OFFER(function)                                                                                                \
    if (!strcmp(name, "vk" #function))                                                                                 \
    return (PFN_vkVoidFunction)layer_##function

/* Each layer defines these. The second returns NULL for a device function that it leaves alone. */
VkResult device_created(const VkDeviceCreateInfo *info);
PFN_vkVoidFunction find_entry_point(const char *name);
