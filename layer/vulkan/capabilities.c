#include "vulkan/capabilities.h"

#include "base/log.h"
#include "base/options.h"
#include "openxr/native.h"
#include "vulkan/entry_points.h"
#include "vulkan/object/memory_budget.h"
#include "vulkan/offer.h"

#include <stdlib.h>
#include <string.h>

static bool is_enabled(const VkDeviceCreateInfo *info, const char *name)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (!strcmp(info->ppEnabledExtensionNames[i], name))
            return true;
    return false;
}

/* Nothing is hidden of a GPU whose devices are left alone anyway. */
static bool is_too_old(const struct instance *instance, VkPhysicalDevice physical)
{
    VkPhysicalDeviceProperties properties;
    instance->vk.GetPhysicalDeviceProperties(physical, &properties);
    return properties.apiVersion < VK_API_VERSION_1_3;
}

static VkResult driver_extensions(struct instance *instance, VkPhysicalDevice physical, struct arena *arena,
                                  uint32_t *count, VkExtensionProperties **list)
{
    VkResult result = instance->vk.EnumerateDeviceExtensionProperties(physical, NULL, count, NULL);
    if (result != VK_SUCCESS)
        return result;
    *list = ARENA_NEW(arena, VkExtensionProperties, *count);
    return *list ? instance->vk.EnumerateDeviceExtensionProperties(physical, NULL, count, *list)
                 : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical,
                                                                               const char *layer, uint32_t *count,
                                                                               VkExtensionProperties *properties)
{
    struct instance *instance = instance_of(physical);
    if ((layer && *layer) || is_too_old(instance, physical))
        return instance->vk.EnumerateDeviceExtensionProperties(physical, layer, count, properties);
    struct arena arena = {0};
    VkExtensionProperties *all = NULL;
    uint32_t all_count = 0, shown = 0;
    VkResult result = driver_extensions(instance, physical, &arena, &all_count, &all);
    if (result == VK_SUCCESS)
        offer_report(instance, all, all_count);
    for (uint32_t i = 0; result == VK_SUCCESS && i < all_count; i++) {
        if (!offer_shows(instance->offer, all[i].extensionName))
            continue;
        if (!properties)
            shown++;
        else if (shown < *count)
            properties[shown++] = all[i];
        else
            result = VK_INCOMPLETE;
    }
    *count = shown;
    arena_finish(&arena);
    return result;
}

/* Engines read the features of hidden extensions without looking for the extension first. */
static VKAPI_ATTR void VKAPI_CALL layer_GetPhysicalDeviceFeatures2(VkPhysicalDevice physical,
                                                                   VkPhysicalDeviceFeatures2 *features)
{
    const struct instance *instance = instance_of(physical);
    instance->vk.GetPhysicalDeviceFeatures2(physical, features);
    if (is_too_old(instance, physical))
        return;
    for (const VkStructureType *hidden = hidden_features; *hidden; hidden++) {
        VkBaseOutStructure *found = chain_find(features->pNext, *hidden);
        if (found && !offer_shows_feature(instance->offer, *hidden))
            memset(found + 1, 0, layout_of(*hidden)->size - sizeof *found);
    }
    VkPhysicalDeviceDescriptorBufferFeaturesEXT *buffers =
        chain_find(features->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT);
    if (buffers && !offer_shows(instance->offer, VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME))
        *buffers = (VkPhysicalDeviceDescriptorBufferFeaturesEXT){buffers->sType, buffers->pNext};
    /* A game may enable all that it is told, and this one needs the shading rate's extension. */
    VkPhysicalDeviceMeshShaderFeaturesEXT *meshes =
        chain_find(features->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT);
    if (meshes && instance->offer != OFFER_ALL)
        meshes->primitiveFragmentShadingRateMeshShader = VK_FALSE;
    VkPhysicalDeviceVulkan14Features *core =
        chain_find(features->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES);
    if (core && instance->offer != OFFER_ALL)
        core->hostImageCopy = VK_FALSE;
}

/* A layer above may offer the game extensions of its own. The swapchain answers for the two that gamescope's does, and
 * one that nothing below has cannot reach the driver. */
static bool is_served_above(const struct device *device, const char *name)
{
    if (!strcmp(name, VK_EXT_HDR_METADATA_EXTENSION_NAME) || !strcmp(name, VK_GOOGLE_DISPLAY_TIMING_EXTENSION_NAME))
        return true;
    struct arena arena = {0};
    VkExtensionProperties *below = NULL;
    uint32_t count = 0;
    bool is_absent = driver_extensions(device->instance, device->physical, &arena, &count, &below) == VK_SUCCESS;
    for (uint32_t i = 0; is_absent && i < count; i++)
        is_absent = strcmp(below[i].extensionName, name) != 0;
    arena_finish(&arena);
    return is_absent;
}

const char *capabilities_uncarried(const struct device *device, const VkDeviceCreateInfo *info)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        const char *name = info->ppEnabledExtensionNames[i];
        if (!offer_converts_with(device->instance->offer, name) && !is_served_above(device, name))
            return name;
    }
    const VkPhysicalDeviceVulkan14Features *core =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES);
    return core && core->hostImageCopy ? "hostImageCopy" : NULL;
}

static VKAPI_ATTR void VKAPI_CALL
layer_GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties2 *properties)
{
    const struct instance *instance = instance_of(physical);
    instance->vk.GetPhysicalDeviceMemoryProperties2(physical, properties);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *figures =
        chain_find(properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
    if (figures)
        memory_budget_correct(instance, physical, figures);
}

const char *capabilities_obstacle(const struct device *device, const VkDeviceCreateInfo *info)
{
    if (!is_enabled(info, VK_KHR_SWAPCHAIN_EXTENSION_NAME))
        return "it cannot present";
    if (openxr_app_is_native())
        return "the program uses OpenXR itself";
    log_start();
    if (is_too_old(device->instance, device->physical))
        return "its driver is older than Vulkan 1.3";
    const VkDeviceGroupDeviceCreateInfo *group =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    if (group && group->physicalDeviceCount > 1)
        return "it spans several GPUs";
    const char *uncarried = capabilities_uncarried(device, info);
    if (!uncarried)
        return NULL;
    log_info("the game enables %s, with which two eyes cannot be drawn", uncarried);
    return method_allows_features() ? NULL : "`stereo_method = geometry` cannot carry what it enables";
}

/* A feature is enabled in its version's structure if the game gave that, as the two must not both be in a chain. */
struct feature {
    VkStructureType own_type, version_type;
    size_t own_offset, version_offset;
};
#define FEATURE(member, Own, OWN, minor)                                                                               \
    {                                                                                                                  \
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##OWN##_FEATURES,                                                            \
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_##minor##_FEATURES,                                             \
            offsetof(VkPhysicalDevice##Own##Features, member),                                                         \
            offsetof(VkPhysicalDeviceVulkan1##minor##Features, member)                                                 \
    }

static void enable(VkDeviceCreateInfo *info, const struct feature *feature, struct arena *arena)
{
    char *version = chain_find(info->pNext, feature->version_type);
    if (version) {
        *(VkBool32 *)(version + feature->version_offset) = VK_TRUE;
        return;
    }
    VkBaseOutStructure *own = chain_find(info->pNext, feature->own_type);
    if (!own) {
        size_t size = layout_of(feature->own_type)->size;
        own = arena_take(arena, size);
        if (!own)
            return;
        memset(own, 0, size);
        own->sType = feature->own_type;
        chain_add(info, own);
    }
    *(VkBool32 *)((char *)own + feature->own_offset) = VK_TRUE;
}

static VkPhysicalDeviceFeatures *basic_features(VkDeviceCreateInfo *info, struct arena *arena)
{
    static const VkPhysicalDeviceFeatures none;
    VkPhysicalDeviceFeatures2 *chained = chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    if (chained)
        return &chained->features;
    if (!info->pEnabledFeatures)
        info->pEnabledFeatures = ARENA_COPY(arena, &none, 1);
    return (VkPhysicalDeviceFeatures *)info->pEnabledFeatures;
}

static void enable_features(struct device *device, VkDeviceCreateInfo *info, struct arena *arena)
{
    /* Vulkan 1.3 guarantees these. */
    static const struct feature needed[] = {
        FEATURE(multiview, Multiview, MULTIVIEW, 1),
        FEATURE(bufferDeviceAddress, BufferDeviceAddress, BUFFER_DEVICE_ADDRESS, 2),
        FEATURE(timelineSemaphore, TimelineSemaphore, TIMELINE_SEMAPHORE, 2),
        FEATURE(dynamicRendering, DynamicRendering, DYNAMIC_RENDERING, 3),
        FEATURE(synchronization2, Synchronization2, SYNCHRONIZATION_2, 3),
        /* Once a game enables the memory model, as DXVK does, the layer's atomics need this even in other shaders. */
        FEATURE(vulkanMemoryModelDeviceScope, VulkanMemoryModel, VULKAN_MEMORY_MODEL, 2),
        /* Only with this must objects that are alike have different handles, by which the layer keeps its records. */
        FEATURE(privateData, PrivateData, PRIVATE_DATA, 3),
    };
    static const struct feature geometry = FEATURE(multiviewGeometryShader, Multiview, MULTIVIEW, 1);
    static const struct feature tessellation = FEATURE(multiviewTessellationShader, Multiview, MULTIVIEW, 1);
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        enable(info, &needed[i], arena);
    /* Vulkan 1.3 has no feature for it. */
    static const struct feature dynamic_state = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_FEATURES_EXT, VK_STRUCTURE_TYPE_MAX_ENUM,
        offsetof(VkPhysicalDeviceExtendedDynamicStateFeaturesEXT, extendedDynamicState)};
    if (device->instance->version < VK_API_VERSION_1_3)
        enable(info, &dynamic_state, arena);

    VkPhysicalDeviceMultiviewFeatures multiview = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &multiview};
    device->instance->vk.GetPhysicalDeviceFeatures2(device->physical, &features);
    VkPhysicalDeviceFeatures *enabled = basic_features(info, arena);
    if (enabled) {
        device->has_robust_buffers = enabled->robustBufferAccess;
        device->has_sparse_binding = enabled->sparseBinding;
        enabled->fragmentStoresAndAtomics = features.features.fragmentStoresAndAtomics;
        device->has_fragment_stores = enabled->fragmentStoresAndAtomics;
    }
    if (multiview.multiviewGeometryShader)
        enable(info, &geometry, arena);
    else
        device->stages_without_multiview |= VK_SHADER_STAGE_GEOMETRY_BIT;
    if (multiview.multiviewTessellationShader)
        enable(info, &tessellation, arena);
    else
        device->stages_without_multiview |= VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT;
}

const VkDeviceCreateInfo *capabilities_extend(struct device *device, const VkDeviceCreateInfo *asked,
                                              struct arena *arena)
{
    VkDeviceCreateInfo *info = DEEP_COPY(arena, VkDeviceCreateInfo, asked);
    if (!info)
        return NULL;
    enable_features(device, info, arena);
    bool software = device->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    bool may_layer = device->stages_without_multiview || !options()->stereo;
    const struct {
        const char *name;
        bool *found;
    } wanted[] = {
        {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, &device->has_memory_fd},
        {software ? VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME : "", &device->imports_host_memory},
        {may_layer ? VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME : "", &device->has_layer_output},
        {VK_EXT_DYNAMIC_RENDERING_UNUSED_ATTACHMENTS_EXTENSION_NAME, &device->may_omit_attachments},
    };
    /* What the layer uses of Vulkan 1.3, for an instance of 1.2. */
    static const char *const promoted[] = {
        VK_KHR_COPY_COMMANDS_2_EXTENSION_NAME,        VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME,
        VK_KHR_FORMAT_FEATURE_FLAGS_2_EXTENSION_NAME, VK_EXT_PRIVATE_DATA_EXTENSION_NAME,
        VK_KHR_SYNCHRONIZATION_2_EXTENSION_NAME,      VK_EXT_EXTENDED_DYNAMIC_STATE_EXTENSION_NAME,
    };
    const char **names =
        ARENA_NEW(arena, const char *, asked->enabledExtensionCount + COUNT_OF(wanted) + COUNT_OF(promoted));
    VkExtensionProperties *offered = NULL;
    uint32_t offered_count = 0;
    if (!names || driver_extensions(device->instance, device->physical, arena, &offered_count, &offered) != VK_SUCCESS)
        return NULL;
    memcpy(names, asked->ppEnabledExtensionNames, asked->enabledExtensionCount * sizeof *names);
    info->ppEnabledExtensionNames = names;
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        for (uint32_t j = 0; j < offered_count; j++)
            *wanted[i].found |= !strcmp(offered[j].extensionName, wanted[i].name);
        if (*wanted[i].found && !is_enabled(info, wanted[i].name))
            names[info->enabledExtensionCount++] = wanted[i].name;
    }
    for (size_t i = 0; device->instance->version < VK_API_VERSION_1_3 && i < COUNT_OF(promoted); i++)
        if (!is_enabled(info, promoted[i]))
            names[info->enabledExtensionCount++] = promoted[i];
    static const struct feature unused_attachments = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_UNUSED_ATTACHMENTS_FEATURES_EXT, VK_STRUCTURE_TYPE_MAX_ENUM,
        offsetof(VkPhysicalDeviceDynamicRenderingUnusedAttachmentsFeaturesEXT, dynamicRenderingUnusedAttachments)};
    if (device->may_omit_attachments)
        enable(info, &unused_attachments, arena);
    device->has_descriptor_buffers = is_enabled(info, VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME);
    VkPhysicalDeviceVulkan12Features *core =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    if (core && device->has_layer_output)
        core->shaderOutputLayer = core->shaderOutputViewportIndex = VK_TRUE;
    return arena->failed ? NULL : info;
}

const struct entry_point capability_entry_points[] = {ENTRY_POINT(EnumerateDeviceExtensionProperties),
                                                      ENTRY_POINT(GetPhysicalDeviceFeatures2),
                                                      ENTRY_POINT(GetPhysicalDeviceMemoryProperties2),
                                                      {0}};
