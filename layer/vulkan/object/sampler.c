#include "vulkan/object/sampler.h"

/* The level is held at 0, so the bias does nothing. It keeps the sampler's descriptor apart from that of a normalised
 * one that is otherwise alike. Every device allows a bias of up to 2. */
#define TELLING_BIAS (-1.71875f)

_Atomic bool pixel_samplers_in_use;

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateSampler(VkDevice handle, const VkSamplerCreateInfo *asked,
                                                          const VkAllocationCallbacks *allocator, VkSampler *made)
{
    struct device *device = device_of(handle);
    if (!asked->unnormalizedCoordinates || device->untouched)
        return device->vk.CreateSampler(handle, asked, allocator, made);
    VkSamplerCreateInfo info = *asked;
    info.unnormalizedCoordinates = VK_FALSE;
    info.mipLodBias = TELLING_BIAS;
    VkResult result = device->vk.CreateSampler(handle, &info, allocator, made);
    if (result != VK_SUCCESS)
        return result;
    pixel_samplers_in_use = device->modes.has_pixel_samplers = true;
    return OR_UNDO(OBJECT_PUT(device, OBJECT_PIXEL_SAMPLER, *made, device), device, Sampler, *made, allocator);
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroySampler(VkDevice handle, VkSampler sampler,
                                                       const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    OBJECT_TAKE(device, OBJECT_PIXEL_SAMPLER, sampler);
    device->vk.DestroySampler(handle, sampler, allocator);
}

const struct entry_point sampler_entry_points[] = {ENTRY_POINT(CreateSampler), ENTRY_POINT(DestroySampler), {0}};
