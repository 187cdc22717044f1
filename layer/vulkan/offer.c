#include "vulkan/offer.h"

#include "base/log.h"
#include "base/options.h"
#include "vulkan/core/game_cache.h"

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

static bool has_needed_generated_commands(void)
{
    struct game_cache *cache = game_cache_load();
    bool has_needed = cache && game_cache_get(cache, CACHE_GENERATES_COMMANDS);
    game_cache_close(cache);
    return has_needed;
}

/* A Direct3D 12 game cannot be told that ExecuteIndirect is absent: without device-generated commands, vkd3d-proton
 * skips each one that sets state, and no Vulkan call shows it. With them, the layer sees which games are affected. */
enum offer offer_choose(const VkApplicationInfo *app)
{
    const enum option_gpu_features chosen = options()->gpu_features;
    if (chosen == GPU_FEATURES_ALL)
        return OFFER_ALL;
    /* From 2.7 on it fills descriptor buffers on a worker, so no draw's images can be seen as it is recorded. Without
     * them it uses descriptor sets, as it does by choice on Turnip and most Intel GPUs. */
    if (app->pEngineName && !strcmp(app->pEngineName, "DXVK"))
        return OFFER_SETS;
    if (!app->pEngineName || strcmp(app->pEngineName, "vkd3d") != 0)
        return OFFER_CARRIED;
    if (chosen == GPU_FEATURES_STEREO || !has_needed_generated_commands())
        return OFFER_WATCHED;
    log_warn("the game is left untouched, as it used device-generated commands in an earlier run, which stereo cannot "
             "carry; `gpu_features = stereo` plays it in stereo without what they draw");
    return OFFER_ALL;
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
    return offer == OFFER_ALL || offer_converts_with(offer, extension);
}

bool offer_shows_feature(enum offer offer, VkStructureType features)
{
    return offer == OFFER_ALL || (offer == OFFER_WATCHED &&
                                  features == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT);
}

void offer_report(const struct instance *instance, const VkExtensionProperties *of_driver, uint32_t count)
{
    static _Atomic bool is_logged[COUNT_OF(missed)];
    for (uint32_t i = 0; i < count; i++) {
        for (size_t j = 0; j < COUNT_OF(missed); j++) {
            const char *name = missed[j].extension;
            if (strcmp(name, of_driver[i].extensionName) != 0 || offer_shows(instance->offer, name))
                continue;
            /* A game that insists on it ends before it makes a device. */
            if (instance->has_surfaces)
                log_start();
            if (!atomic_exchange(&is_logged[j], true))
                log_info("%s is hidden, as stereo cannot carry it: a game that needs %s runs only untouched, with "
                         "`gpu_features = all`",
                         name, missed[j].loss);
        }
    }
}
