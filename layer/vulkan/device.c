/* Devices, and the decision whether one is converted. */
#include "base/log.h"
#include "base/options.h"
#include "vulkan/capabilities.h"
#include "vulkan/core/registry.h"
#include "vulkan/entry_points.h"
#include "vulkan/object/memory_budget.h"
#include "vulkan/object/objects.h"
#include "vulkan/queue/capture.h"
#include "vulkan/queue/frame.h"
#include "vulkan/queue/queue.h"
#include "vulkan/wsi/output.h"
#include "vulkan/wsi/session.h"

#include <stdlib.h>

static VkLayerDeviceCreateInfo *find_loader_info(const VkDeviceCreateInfo *info, VkLayerFunction function)
{
    VkLayerDeviceCreateInfo *item = chain_find(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (item && item->function != function)
        item = chain_find(item->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    return item;
}

/* Undoes as much of the conversion as was done. */
static void unconvert(struct device *device)
{
    if (device->output)
        output_finish(device);
    capture_forget(device);
    frame_finish(device);
    objects_finish(device);
    queues_finish(device);
    memory_budget_finish(device);
    method_save();
}

static void convert(struct device *device, const VkDeviceCreateInfo *info)
{
    gpu_init(&device->gpu, device->handle, memory_budget_layer_proc_addr, &device->memory);
    pthread_mutex_init(&device->frame_lock, NULL);
    device->output_calls = &wsi_output_calls;
    device->converted = memory_budget_init(device) && queues_init(device, info) && objects_init(device) &&
                        frame_init(device) && output_init(device);
    if (device->converted) {
        options_watch();
        log_info("converting a device on %s", device->properties.deviceName);
        return;
    }
    log_warn("the game stays flat: the layer could not set itself up on %s", device->properties.deviceName);
    unconvert(device);
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    struct device *device = handle ? device_of(handle) : NULL;
    if (!device)
        return;
    if (device->converted)
        unconvert(device);
    map_take(&all_devices, dispatch_key(handle));
    device->vk.DestroyDevice(handle, allocator);
    free(device);
}

/* Creates the device with what stereo needs. False, with the reason logged, if the game's own request must do. */
static bool create_extended(struct device *device, PFN_vkCreateDevice create, const VkDeviceCreateInfo *asked,
                            const VkAllocationCallbacks *allocator)
{
    const char *obstacle = capabilities_obstacle(device, asked);
    if (!obstacle) {
        method_init(device, capabilities_uncarried(device, asked),
                    method_is_open(device) && session_lacks_headset(device));
        struct arena arena = {0};
        const VkDeviceCreateInfo *info = capabilities_extend(device, asked, &arena);
        if (!info || create(device->physical, info, allocator, &device->handle) != VK_SUCCESS)
            obstacle = "the driver refused the features that stereo needs";
        arena_finish(&arena);
    }
    if (obstacle)
        log_info("a device on %s is left alone: %s", device->properties.deviceName, obstacle);
    return !obstacle;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *asked,
                                                         const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    VkLayerDeviceCreateInfo *link = find_loader_info(asked, VK_LAYER_LINK_INFO);
    VkLayerDeviceCreateInfo *callback = find_loader_info(asked, VK_LOADER_DATA_CALLBACK);
    struct instance *instance = instance_of(physical);
    if (!link || !callback || !instance)
        return VK_ERROR_INITIALIZATION_FAILED;
    struct device *device = malloc(sizeof *device);
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *device = (struct device){.handle = *handle,
                              .physical = physical,
                              .instance = instance,
                              .set_loader_data = callback->u.pfnSetDeviceLoaderData};
    instance->vk.GetPhysicalDeviceProperties(physical, &device->properties);
    instance->vk.GetPhysicalDeviceMemoryProperties(physical, &device->memory);

    const VkLayerDeviceLink *next = link->u.pLayerInfo;
    link->u.pLayerInfo = next->pNext;
    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    bool extended = instance->active && create_extended(device, create, asked, allocator);
    /* The loader passes its own record of the device down in `*handle`. */
    VkResult result = extended ? VK_SUCCESS : create(physical, asked, allocator, handle);
    if (result != VK_SUCCESS) {
        free(device);
        return result;
    }
    device->handle = *handle = extended ? device->handle : *handle;
    device_table_load(&device->vk, *handle, next->pfnNextGetDeviceProcAddr);
    device->vk.GetDeviceProcAddr = next->pfnNextGetDeviceProcAddr;
    if (!map_put(&all_devices, dispatch_key(*handle), device)) {
        device->vk.DestroyDevice(*handle, allocator);
        free(device);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (extended)
        convert(device, asked);
    return VK_SUCCESS;
}

const struct entry_point device_entry_points[] = {ENTRY_POINT(CreateDevice), ENTRY_POINT(DestroyDevice), {0}};
