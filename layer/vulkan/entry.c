/* The loader's way in: negotiation, and the look-up of entry points. */
#include "vulkan/cmd/journal.h"
#include "vulkan/entry_points.h"

#include <string.h>

static const struct entry_point *const always[] = {instance_entry_points, device_entry_points, NULL};
static const struct entry_point *const while_active[] = {capability_entry_points, queue_label_entry_points,
                                                         surface_entry_points, NULL};
static const struct entry_point *const while_untouched[] = {untouched_entry_points, uncarried_entry_points, NULL};
static const struct entry_point *const while_converted[] = {queue_entry_points,
                                                            queue_label_entry_points,
                                                            buffer_entry_points,
                                                            image_entry_points,
                                                            image_memory_entry_points,
                                                            sampler_entry_points,
                                                            descriptor_entry_points,
                                                            descriptor_buffer_entry_points,
                                                            layout_entry_points,
                                                            render_pass_entry_points,
                                                            shader_entry_points,
                                                            pipeline_entry_points,
                                                            query_pool_entry_points,
                                                            query_entry_points,
                                                            query_copy_entry_points,
                                                            condition_entry_points,
                                                            command_entry_points,
                                                            generated_entry_points,
                                                            device_generated_entry_points,
                                                            state_entry_points,
                                                            viewport_entry_points,
                                                            clear_entry_points,
                                                            binding_entry_points,
                                                            pass_entry_points,
                                                            draw_entry_points,
                                                            dispatch_entry_points,
                                                            barrier_entry_points,
                                                            transfer_entry_points,
                                                            upload_entry_points,
                                                            submit_entry_points,
                                                            swapchain_entry_points,
                                                            push_descriptor_entry_points,
                                                            rendering_entry_points,
                                                            NULL};

static const char *core_name(const char *name)
{
    for (size_t i = 0; command_aliases[i][0]; i++)
        if (!strcmp(command_aliases[i][0], name))
            return command_aliases[i][1];
    return name;
}

static PFN_vkVoidFunction find_entry_point(const struct entry_point *const *lists, const char *name)
{
    name = core_name(name);
    for (; *lists; lists++)
        for (const struct entry_point *handler = *lists; handler->name; handler++)
            if (!strcmp(handler->name, name))
                return handler->function;
    return NULL;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice handle, const char *name)
{
    if (!strcmp(name, "vkGetDeviceProcAddr"))
        return (PFN_vkVoidFunction)get_device_proc_addr;
    struct device *device = device_of(handle);
    PFN_vkVoidFunction next = device->vk.GetDeviceProcAddr(handle, name);
    /* What the driver does not have stays absent: games test for entry points. */
    PFN_vkVoidFunction handler = next ? find_entry_point(always, name) : NULL;
    if (next && !handler && device->converted && device->untouched)
        handler = find_entry_point(while_untouched, name);
    if (next && !handler && device->converted)
        handler = journal_entry_point(core_name(name), find_entry_point(while_converted, name));
    return handler ? handler : next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance handle, const char *name)
{
    if (!strcmp(name, "vkGetInstanceProcAddr"))
        return (PFN_vkVoidFunction)get_instance_proc_addr;
    if (!strcmp(name, "vkGetDeviceProcAddr"))
        return (PFN_vkVoidFunction)get_device_proc_addr;
    PFN_vkVoidFunction handler = find_entry_point(always, name);
    struct instance *instance = handler || !handle ? NULL : instance_of(handle);
    if (!instance)
        return handler;
    handler = instance->active ? find_entry_point(while_active, name) : NULL;
    return handler ? handler : instance->next_proc_addr(handle, name);
}

EXPORT VKAPI_ATTR VkResult VKAPI_CALL vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc_addr;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_proc_addr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
