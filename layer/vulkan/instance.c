/* Instances, and the decision whether the layer acts in one. */
#include "base/log.h"
#include "base/options.h"
#include "base/process.h"
#include "openxr/native.h"
#include "vulkan/core/game_hooks.h"
#include "vulkan/core/registry.h"
#include "vulkan/entry_points.h"
#include "vulkan/offer.h"
#include "vulkan/wsi/output.h"
#include "vulkan/wsi/surface.h"

#include <stdlib.h>
#include <string.h>

static bool should_act(const VkApplicationInfo *app)
{
    return !openxr_app_is_native() && !process_is_helper() && options_load(app ? app->pApplicationName : NULL) &&
           output_possible();
}

static bool enables_surfaces(const VkInstanceCreateInfo *info)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (!strcmp(info->ppEnabledExtensionNames[i], VK_KHR_SURFACE_EXTENSION_NAME))
            return true;
    return false;
}

static bool translates_opengl(const char *engine)
{
    return engine && (!strcmp(engine, "mesa zink") || !strcmp(engine, "ANGLE"));
}

static VkLayerInstanceCreateInfo *find_link(const VkInstanceCreateInfo *info)
{
    VkLayerInstanceCreateInfo *item = chain_find(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (item && item->function != VK_LAYER_LINK_INFO)
        item = chain_find(item->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    return item;
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyInstance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct instance *instance = handle ? map_take(&all_instances, dispatch_key(handle)) : NULL;
    if (!instance)
        return;
    if (instance->active)
        surfaces_finish(instance);
    instance->vk.DestroyInstance(handle, allocator);
    free(instance);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateInstance(const VkInstanceCreateInfo *asked,
                                                           const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link = find_link(asked);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    struct instance *instance = calloc(1, sizeof *instance);
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    instance->next_proc_addr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    VkInstanceCreateInfo info = *asked;
    VkApplicationInfo app =
        info.pApplicationInfo ? *info.pApplicationInfo : (VkApplicationInfo){VK_STRUCTURE_TYPE_APPLICATION_INFO};
    bool act = should_act(&app);
    instance->translates_opengl = translates_opengl(app.pEngineName);
    if (act) {
        game_hooks_start();
        offer_choose(instance, app.pEngineName);
        instance->has_surfaces = enables_surfaces(asked);
        /* From 1.3 on, the loader gives no global commands for an instance, and older games ask it for them. */
        instance->version = app.apiVersion = MAX(app.apiVersion, VK_API_VERSION_1_2);
        info.pApplicationInfo = &app;
    }
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)instance->next_proc_addr(NULL, "vkCreateInstance");
    VkResult result = create(&info, allocator, handle);
    if (result != VK_SUCCESS) {
        free(instance);
        return result;
    }
    instance->handle = *handle;
    instance_table_load(&instance->vk, *handle, instance->next_proc_addr);
    if (!map_put(&all_instances, dispatch_key(*handle), instance)) {
        instance->vk.DestroyInstance(*handle, allocator);
        free(instance);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    instance->active = act && surfaces_init(instance);
    return VK_SUCCESS;
}

const struct entry_point instance_entry_points[] = {ENTRY_POINT(CreateInstance), ENTRY_POINT(DestroyInstance), {0}};
