/* The loader's way in: negotiation, and the look-up of entry points. */
#include "vulkan/cmd/journal.h"
#include "vulkan/hooks.h"

#include <string.h>

static const struct hook *const always[] = {instance_hooks, device_hooks, NULL};
static const struct hook *const while_active[] = {capability_hooks, queue_label_hooks, surface_hooks, NULL};
static const struct hook *const while_converted[] = {queue_hooks,
                                                     queue_label_hooks,
                                                     buffer_hooks,
                                                     image_hooks,
                                                     image_memory_hooks,
                                                     sampler_hooks,
                                                     descriptor_hooks,
                                                     descriptor_buffer_hooks,
                                                     layout_hooks,
                                                     render_pass_hooks,
                                                     shader_hooks,
                                                     pipeline_hooks,
                                                     query_pool_hooks,
                                                     query_hooks,
                                                     query_copy_hooks,
                                                     condition_hooks,
                                                     command_hooks,
                                                     generated_hooks,
                                                     state_hooks,
                                                     viewport_hooks,
                                                     clear_hooks,
                                                     binding_hooks,
                                                     pass_hooks,
                                                     draw_hooks,
                                                     dispatch_hooks,
                                                     barrier_hooks,
                                                     transfer_hooks,
                                                     upload_hooks,
                                                     submit_hooks,
                                                     swapchain_hooks,
                                                     NULL};

static const char *core_name(const char *name)
{
    for (size_t i = 0; command_aliases[i][0]; i++)
        if (!strcmp(command_aliases[i][0], name))
            return command_aliases[i][1];
    return name;
}

static PFN_vkVoidFunction find_hook(const struct hook *const *lists, const char *name)
{
    name = core_name(name);
    for (; *lists; lists++)
        for (const struct hook *hook = *lists; hook->name; hook++)
            if (!strcmp(hook->name, name))
                return hook->function;
    return NULL;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice handle, const char *name)
{
    if (!strcmp(name, "vkGetDeviceProcAddr"))
        return (PFN_vkVoidFunction)get_device_proc_addr;
    struct device *device = device_of(handle);
    PFN_vkVoidFunction next = device->vk.GetDeviceProcAddr(handle, name);
    /* What the driver does not have stays absent: games test for entry points. */
    PFN_vkVoidFunction hook = next ? find_hook(always, name) : NULL;
    if (next && !hook && device->converted)
        hook = journal_entry_point(core_name(name), find_hook(while_converted, name));
    return hook ? hook : next;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance handle, const char *name)
{
    if (!strcmp(name, "vkGetInstanceProcAddr"))
        return (PFN_vkVoidFunction)get_instance_proc_addr;
    if (!strcmp(name, "vkGetDeviceProcAddr"))
        return (PFN_vkVoidFunction)get_device_proc_addr;
    PFN_vkVoidFunction hook = find_hook(always, name);
    struct instance *instance = hook || !handle ? NULL : instance_of(handle);
    if (!instance)
        return hook;
    hook = instance->active ? find_hook(while_active, name) : NULL;
    return hook ? hook : instance->next_proc_addr(handle, name);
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
