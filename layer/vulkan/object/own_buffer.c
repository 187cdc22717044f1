#include "vulkan/object/own_buffer.h"

#include <string.h>
#include <sys/mman.h>

#define PAGES_BYTES ((size_t)65536)
/* Far from where programs and libraries are loaded. It is only a hint: the kernel picks another if it is taken. */
#define PAGES_HINT ((uintptr_t)1 << (sizeof(void *) == 8 ? 36 : 30))

static VkResult create(struct own_buffer *buffer, struct device *device, VkDeviceSize size, VkBufferUsageFlags usage)
{
    uint32_t families[8], family_count = 0;
    for (uint32_t i = 0; i < device->queue_count && family_count < COUNT_OF(families); i++) {
        uint32_t known = 0;
        while (known < family_count && families[known] != device->queues[i].family)
            known++;
        if (known == family_count)
            families[family_count++] = device->queues[i].family;
    }
    VkExternalMemoryBufferCreateInfo imported = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL,
                                                 VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT};
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .pNext = buffer->pages ? &imported : NULL,
        .size = size,
        .usage = usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
        .sharingMode = family_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = family_count,
        .pQueueFamilyIndices = families,
    };
    VkBuffer made;
    VkResult result = device->vk.CreateBuffer(device->handle, &info, NULL, &made);
    buffer->handle = result == VK_SUCCESS ? made : VK_NULL_HANDLE;
    return result;
}

bool own_buffer_init(struct own_buffer *buffer, struct device *device, VkDeviceSize size, VkBufferUsageFlags usage,
                     bool mapped)
{
    *buffer = (struct own_buffer){0};
    if (device->imports_host_memory && size <= PAGES_BYTES) {
        static _Atomic size_t made;

        void *pages = mmap((void *)(PAGES_HINT + PAGES_BYTES * made++), PAGES_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        buffer->pages = pages == MAP_FAILED ? NULL : pages;
    }
    if (create(buffer, device, size, usage) != VK_SUCCESS)
        return false;
    VkMemoryRequirements requirements;
    device->vk.GetBufferMemoryRequirements(device->handle, buffer->handle, &requirements);
    VkImportMemoryHostPointerInfoEXT import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, NULL,
                                               VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT, buffer->pages};
    VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, buffer->pages ? &import : NULL,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    requirements.size = buffer->pages ? PAGES_BYTES : requirements.size;
    VkMemoryPropertyFlags needed =
        mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT : 0;
    VkDeviceMemory memory;
    if (gpu_allocate(&device->gpu, &requirements, needed, mapped ? 0 : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &addressed,
                     &memory) != VK_SUCCESS)
        return false;
    buffer->memory = memory;
    if (device->vk.BindBufferMemory(device->handle, buffer->handle, memory, 0) != VK_SUCCESS)
        return false;
    if (mapped && device->vk.MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &buffer->mapped) != VK_SUCCESS)
        return false;
    if (mapped)
        memset(buffer->mapped, 0, (size_t)size);
    VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer->handle};
    buffer->address = device->vk.GetBufferDeviceAddress(device->handle, &info);
    return true;
}

void own_buffer_finish(struct own_buffer *buffer, struct device *device)
{
    device->vk.DestroyBuffer(device->handle, buffer->handle, NULL);
    device->vk.FreeMemory(device->handle, buffer->memory, NULL);
    if (buffer->pages)
        munmap(buffer->pages, PAGES_BYTES);
}
