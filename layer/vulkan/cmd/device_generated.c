/* Vulkan forbids device-generated commands in a multiview pass. They are offered only to a translator that would skip
 * the same work without them (see vulkan/offer.c), so that a game which needs them is known. */
#include "vulkan/core/device.h"
#include "vulkan/core/give_up.h"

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
    give_up(NO_SHADER, "the game uses device-generated commands, which cannot be run for two eyes, so what they draw "
                       "is missing");
    method_note_features(device_of(handle));
}

const struct entry_point device_generated_entry_points[] = {
    ENTRY_POINT(CmdPreprocessGeneratedCommandsEXT), ENTRY_POINT(CmdExecuteGeneratedCommandsEXT), {0}};
