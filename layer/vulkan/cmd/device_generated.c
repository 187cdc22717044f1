/* Vulkan forbids device-generated commands in a multiview pass. They are offered only to a translator that would skip
 * the same work without them (see vulkan/offer.c), so that a game which needs them is known. */
#include "vulkan/core/game_cache.h"
#include "vulkan/core/give_up.h"
#include "vulkan/object/objects.h"

static VKAPI_ATTR void VKAPI_CALL layer_CmdPreprocessGeneratedCommandsEXT(VkCommandBuffer handle,
                                                                          const VkGeneratedCommandsInfoEXT *info,
                                                                          VkCommandBuffer state)
{
    (void)handle, (void)info, (void)state;
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdExecuteGeneratedCommandsEXT(VkCommandBuffer handle, VkBool32 is_preprocessed,
                                                                       const VkGeneratedCommandsInfoEXT *info)
{
    (void)is_preprocessed, (void)info;
    give_up(NO_SHADER, "the game uses device-generated commands, which stereo cannot carry, so what they draw is "
                       "missing. From its next start it is left untouched, unless `gpu_features = stereo`");
    struct game_cache *cache = device_of(handle)->objects->game_cache;
    if (game_cache_get_latest(cache, CACHE_GENERATES_COMMANDS))
        return;
    game_cache_add(cache, CACHE_GENERATES_COMMANDS, 1);
    game_cache_save_soon(cache);
}

const struct entry_point device_generated_entry_points[] = {
    ENTRY_POINT(CmdPreprocessGeneratedCommandsEXT), ENTRY_POINT(CmdExecuteGeneratedCommandsEXT), {0}};
