/* A Vulkan layer that only passes on the commands of a draw. No layer that sees them can cost less. */
#include "bottom.h"

static PFN_vkCmdDraw next_draw;
static PFN_vkCmdBindPipeline next_bind_pipeline;
static PFN_vkCmdBindDescriptorSets next_bind_sets;
static PFN_vkCmdPushConstants next_push_constants;

VkResult device_created(const VkDeviceCreateInfo *info)
{
    (void)info;
    next_draw = NEXT(CmdDraw);
    next_bind_pipeline = NEXT(CmdBindPipeline);
    next_bind_sets = NEXT(CmdBindDescriptorSets);
    next_push_constants = NEXT(CmdPushConstants);
    return VK_SUCCESS;
}

static void layer_CmdDraw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances, uint32_t first_vertex,
                          uint32_t first_instance)
{
    next_draw(commands, vertices, instances, first_vertex, first_instance);
}

static void layer_CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
    next_bind_pipeline(commands, point, pipeline);
}

static void layer_CmdBindDescriptorSets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
                                        uint32_t first, uint32_t count, const VkDescriptorSet *sets,
                                        uint32_t offset_count, const uint32_t *offsets)
{
    next_bind_sets(commands, point, layout, first, count, sets, offset_count, offsets);
}

static void layer_CmdPushConstants(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                                   uint32_t offset, uint32_t size, const void *bytes)
{
    next_push_constants(commands, layout, stages, offset, size, bytes);
}

PFN_vkVoidFunction find_entry_point(const char *name)
{
    OFFER(CmdDraw);
    OFFER(CmdBindPipeline);
    OFFER(CmdBindDescriptorSets);
    OFFER(CmdPushConstants);
    return NULL;
}
