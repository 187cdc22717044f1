/* A Vulkan layer that gives each draw no instances and each dispatch no groups. Every command is still recorded and
 * submitted, but a software driver has next to nothing to do: the game runs on the CPU as it would beside a real GPU,
 * at the headset's rate, and no rasteriser empties its caches. */
#include "bottom.h"

#define NULL_DRAW(name, parameters, ...)                                                                               \
    static PFN_vk##name next_##name;                                                                                   \
    static void layer_##name parameters                                                                                \
    {                                                                                                                  \
        next_##name(__VA_ARGS__);                                                                                      \
    }

NULL_DRAW(CmdDraw, (VkCommandBuffer commands, uint32_t count, uint32_t instances, uint32_t first, uint32_t instance),
          commands, count, 0 * instances, first, instance)
NULL_DRAW(CmdDrawIndexed,
          (VkCommandBuffer commands, uint32_t count, uint32_t instances, uint32_t first, int32_t base,
           uint32_t instance),
          commands, count, 0 * instances, first, base, instance)
NULL_DRAW(CmdDrawMultiEXT,
          (VkCommandBuffer commands, uint32_t count, const VkMultiDrawInfoEXT *draws, uint32_t instances,
           uint32_t instance, uint32_t stride),
          commands, count, draws, 0 * instances, instance, stride)
NULL_DRAW(CmdDrawMultiIndexedEXT,
          (VkCommandBuffer commands, uint32_t count, const VkMultiDrawIndexedInfoEXT *draws, uint32_t instances,
           uint32_t instance, uint32_t stride, const int32_t *base),
          commands, count, draws, 0 * instances, instance, stride, base)
NULL_DRAW(CmdDrawIndexedIndirect,
          (VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, uint32_t count, uint32_t stride), commands,
          buffer, offset, 0 * count, stride)
NULL_DRAW(CmdDispatch, (VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z), commands, 0 * x, y, z)

#define EACH(DO)                                                                                                       \
    DO(CmdDraw);                                                                                                       \
    DO(CmdDrawIndexed);                                                                                                \
    DO(CmdDrawMultiEXT);                                                                                               \
    DO(CmdDrawMultiIndexedEXT);                                                                                        \
    DO(CmdDrawIndexedIndirect);                                                                                        \
    DO(CmdDispatch)
#define FIND(name) next_##name = NEXT(name)

VkResult device_created(const VkDeviceCreateInfo *info)
{
    (void)info;
    EACH(FIND);
    return VK_SUCCESS;
}

PFN_vkVoidFunction find_entry_point(const char *name)
{
    EACH(OFFER);
    return NULL;
}
