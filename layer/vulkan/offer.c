#include "vulkan/offer.h"

#include "base/log.h"

#include <stdatomic.h>
#include <string.h>

/* What a game loses, as read in vkd3d-proton's and DXVK's sources. */
static const struct {
    const char *extension, *loss;
} missed[] = {
    {VK_EXT_MESH_SHADER_EXTENSION_NAME, "mesh shaders or Direct3D's feature level 12_2"},
    {VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, "ray-tracing pipelines, DXR or Direct3D's feature level 12_2"},
    {VK_KHR_FRAGMENT_SHADING_RATE_EXTENSION_NAME, "variable-rate shading or Direct3D's feature level 12_2"},
    {VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME, "device-generated commands"},
    {VK_NV_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME, "device-generated commands"},
    {VK_NVX_BINARY_IMPORT_EXTENSION_NAME, "DLSS"},
    {VK_NVX_IMAGE_VIEW_HANDLE_EXTENSION_NAME, "DLSS"},
};

/* A game that lacks one of these may have no other way to draw its world. */
static const struct {
    const char *extension;
    VkStructureType features;
} essential[] = {
    {VK_EXT_MESH_SHADER_EXTENSION_NAME, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT},
    {VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR},
    {VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME,
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT},
};

void offer_choose(struct instance *instance, const char *engine)
{
    const bool is_dxvk = engine && !strcmp(engine, "DXVK"), is_vkd3d = engine && !strcmp(engine, "vkd3d");
    const bool is_old_api = is_dxvk || instance->translates_opengl;
    instance->plan = method_plan(is_vkd3d ? ENGINE_DIRECT3D_12 : is_old_api ? ENGINE_OLD_API : ENGINE_NATIVE);
    if (instance->plan.level != LEVEL_CARRIED) {
        instance->offer = instance->plan.level == LEVEL_ALL ? OFFER_ALL : OFFER_ESSENTIAL;
    } else if (is_dxvk) {
        /* From 2.7 on it fills descriptor buffers on a worker, so no draw's images can be seen as it is recorded.
         * Without them it uses descriptor sets, as it does by choice on Turnip and most Intel GPUs. */
        instance->offer = OFFER_SETS;
    } else {
        /* A Direct3D 12 game cannot be told that ExecuteIndirect is absent: without device-generated commands,
         * vkd3d-proton skips each one that sets state, and no Vulkan call shows it. With them, the layer sees which
         * games are affected. */
        instance->offer = is_vkd3d ? OFFER_WATCHED : OFFER_CARRIED;
    }
}

bool offer_converts_with(enum offer offer, const char *extension)
{
    if (offer == OFFER_WATCHED && !strcmp(extension, VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME))
        return true;
    for (const char *const *carried = carried_extensions; *carried; carried++)
        if (!strcmp(*carried, extension))
            return true;
    return false;
}

bool offer_shows(enum offer offer, const char *extension)
{
    if (offer == OFFER_SETS && !strcmp(extension, VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME))
        return false;
    for (size_t i = 0; offer == OFFER_ESSENTIAL && i < COUNT_OF(essential); i++)
        if (!strcmp(essential[i].extension, extension))
            return true;
    for (const char *const *watched = watched_extensions; offer == OFFER_ALL && *watched; watched++)
        if (!strcmp(*watched, extension))
            return true;
    return offer_converts_with(offer, extension);
}

bool offer_shows_feature(enum offer offer, VkStructureType features)
{
    for (size_t i = 0; offer == OFFER_ESSENTIAL && i < COUNT_OF(essential); i++)
        if (essential[i].features == features)
            return true;
    return offer == OFFER_ALL || (offer == OFFER_WATCHED &&
                                  features == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT);
}

static void report_unwatched(const VkExtensionProperties *of_driver, uint32_t count)
{
    static _Atomic bool is_logged;
    if (atomic_exchange(&is_logged, true))
        return;
    for (uint32_t i = 0; i < count; i++)
        if (!offer_shows(OFFER_ALL, of_driver[i].extensionName))
            log_info("%s is not offered in any method: it is newer than this unflat, or acts on the swapchain",
                     of_driver[i].extensionName);
}

void offer_report(const struct instance *instance, const VkExtensionProperties *of_driver, uint32_t count)
{
    if (instance->offer == OFFER_ALL)
        report_unwatched(of_driver, count);
    static _Atomic bool is_logged[COUNT_OF(missed)];
    for (uint32_t i = 0; i < count; i++) {
        for (size_t j = 0; j < COUNT_OF(missed); j++) {
            const char *name = missed[j].extension;
            if (strcmp(name, of_driver[i].extensionName) != 0 || offer_shows(instance->offer, name))
                continue;
            /* A game that insists on it ends before it makes a device. */
            if (instance->has_surfaces) {
                log_start();
                method_begin_trial(&instance->plan);
            }
            if (!atomic_exchange(&is_logged[j], true))
                log_info("%s is hidden, as two eyes cannot be drawn with it: a game that needs %s gets it %swith "
                         "`stereo_method = depth`",
                         name, missed[j].loss,
                         instance->plan.trial_passed ? "at its next start if it ends for lack of it, or " : "");
        }
    }
}
