#include "vulkan/object/memory_shortage.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/units.h"
#include "vulkan/core/output.h"
#include "vulkan/object/memory_budget.h"

/* The helper ends within a second, and its memory is free once the runtime has seen that. */
#define HELPER_END_NS WHOLE_SECONDS(2)
#define RETRY_INTERVAL_NS MILLISECONDS(50)

/* What is imported, exported or replayed is tied to its type. */
static bool may_be_moved(const VkMemoryAllocateInfo *info)
{
    for (const VkBaseInStructure *item = info->pNext; item; item = item->pNext)
        if (item->sType != VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO &&
            item->sType != VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO &&
            item->sType != VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT)
            return false;
    return true;
}

static uint32_t types_of_image(struct device *device, VkImage image)
{
    VkMemoryRequirements needs;
    device->vk.GetImageMemoryRequirements(device->handle, image, &needs);
    return needs.memoryTypeBits;
}

static uint32_t types_of_buffer(struct device *device, VkBuffer buffer)
{
    VkMemoryRequirements needs;
    device->vk.GetBufferMemoryRequirements(device->handle, buffer, &needs);
    return needs.memoryTypeBits;
}

/* Vulkan gives all colour images of one tiling the same types, and a buffer at least those of one with more usage. */
static uint32_t common_types(struct device *device, bool sparse)
{
    const VkBufferUsageFlags core = 2 * VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT - 1;
    VkBufferCreateInfo buffer_info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 1,
                                      .flags = sparse ? VK_BUFFER_CREATE_SPARSE_BINDING_BIT : 0,
                                      .usage = core | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    if (device->has_descriptor_buffers && !sparse)
        buffer_info.usage |= VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
    VkImageCreateInfo image_info =
        gpu_image_info(VK_FORMAT_R8G8B8A8_UNORM, (VkExtent2D){1, 1}, VK_IMAGE_USAGE_SAMPLED_BIT);
    image_info.flags = sparse ? VK_IMAGE_CREATE_SPARSE_BINDING_BIT : 0;
    VkBuffer buffer = VK_NULL_HANDLE;
    VkImage image = VK_NULL_HANDLE;
    bool are_made =
        GPU_MAKE(&device->gpu, Buffer, &buffer_info, &buffer) && GPU_MAKE(&device->gpu, Image, &image_info, &image);
    uint32_t types = are_made ? types_of_buffer(device, buffer) & types_of_image(device, image) : 0;
    device->vk.DestroyImage(device->handle, image, NULL);
    device->vk.DestroyBuffer(device->handle, buffer, NULL);
    return types;
}

/* Those that will do for whatever the game binds. An image that they do not suit, as depth may not, gets the layer's
 * own memory when it is bound. */
static uint32_t usable_types(struct device *device, const VkMemoryAllocateInfo *info)
{
    const VkMemoryDedicatedAllocateInfo *dedicated =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
    if (dedicated && dedicated->image)
        return types_of_image(device, dedicated->image);
    if (dedicated && dedicated->buffer)
        return types_of_buffer(device, dedicated->buffer);
    return common_types(device, false) & (device->has_sparse_binding ? common_types(device, true) : UINT32_MAX);
}

static bool move(struct device *device, VkMemoryAllocateInfo *info, const VkAllocationCallbacks *allocator,
                 VkDeviceMemory *made)
{
    const VkMemoryType *all = device->memory.memoryTypes;
    VkMemoryPropertyFlags needed = all[info->memoryTypeIndex].propertyFlags & ~VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    uint32_t types = may_be_moved(info) ? usable_types(device, info) & ~memory_budget_local_types(device) : 0;
    for (VkMemoryAllocateInfo moved = *info; types; types &= types - 1) {
        moved.memoryTypeIndex = (uint32_t)__builtin_ctz(types);
        /* The GPU's other heap is the small window that the CPU writes through. */
        VkMemoryPropertyFlags flags = all[moved.memoryTypeIndex].propertyFlags;
        if ((flags & (needed | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)) != needed ||
            memory_budget_allocate(device, &moved, allocator, true, made) != VK_SUCCESS)
            continue;
        log_warn_once("some of the game's memory is in main memory now, which is slower; the next start leaves it "
                      "more room");
        *info = moved;
        return true;
    }
    return false;
}

/* Until then, a thread that is refused waits for the helper's memory too. */
static int64_t leave_headset(struct device *device, uint64_t bytes)
{
    static _Atomic int64_t deadline_ns;
    int64_t never = 0;
    if (bytes <= memory_budget_of_headset(device) &&
        atomic_compare_exchange_strong(&deadline_ns, &never, clock_now_ns() + HELPER_END_NS)) {
        log_warn("the game needs the memory of the headset's images, so it goes on in its window; the next start "
                 "leaves it more room");
        output_leave_headset(device);
    }
    return deadline_ns;
}

VkResult memory_shortage_allocate(struct device *device, VkMemoryAllocateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkDeviceMemory *made)
{
    VkResult result = memory_budget_allocate(device, info, allocator, false, made);
    if (LIKELY(result != VK_ERROR_OUT_OF_DEVICE_MEMORY) ||
        !(memory_budget_local_types(device) >> info->memoryTypeIndex & 1) ||
        !memory_budget_is_to_blame(device, info->allocationSize))
        return result;
    if (move(device, info, allocator, made))
        return VK_SUCCESS;
    for (int64_t deadline_ns = leave_headset(device, info->allocationSize);
         result == VK_ERROR_OUT_OF_DEVICE_MEMORY && clock_now_ns() < deadline_ns;) {
        clock_sleep_until(clock_now_ns() + RETRY_INTERVAL_NS);
        result = memory_budget_allocate(device, info, allocator, false, made);
    }
    if (result != VK_SUCCESS)
        log_warn_once("the game is refused memory, and may end; the next start leaves it more room");
    return result;
}
