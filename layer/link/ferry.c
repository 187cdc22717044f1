#include "link/ferry.h"

#include "base/log.h"
#include "link/shared.h"

#include <sys/mman.h>
#include <unistd.h>

void link_begin_ferrying(struct link *link, const char *reason)
{
    if (!atomic_exchange(&link->shared->ferrying, true))
        log_warn("%s, so frames go to the headset through main memory, which is slower", reason);
}

bool link_is_ferrying(const struct link *link)
{
    return atomic_load(&link->shared->ferrying);
}

static VkResult make_buffer(struct link_image *image, const struct link_gpu *gpu)
{
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = link_image_bytes(&image->info),
                               .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer;
    VkResult result = LINK_CALL(gpu, CreateBuffer)(gpu->device, &info, NULL, &buffer);
    if (result != VK_SUCCESS)
        return result;
    image->ferry.buffer = buffer;

    /* Every buffer has a coherent type. One that is not cached is many times slower to read. */
    VkMemoryRequirements needs;
    LINK_CALL(gpu, GetBufferMemoryRequirements)(gpu->device, buffer, &needs);
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
                                       .memoryTypeIndex = link_memory_type(gpu, needs.memoryTypeBits,
                                                                           VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                                                           VK_MEMORY_PROPERTY_HOST_CACHED_BIT)};
    VkDeviceMemory memory;
    result = LINK_CALL(gpu, AllocateMemory)(gpu->device, &allocation, NULL, &memory);
    if (result != VK_SUCCESS)
        return result;
    image->ferry.memory = memory;
    return LINK_CALL(gpu, BindBufferMemory)(gpu->device, buffer, memory, 0);
}

VkResult ferry_init(struct link_image *image, const struct link_gpu *gpu, int fd)
{
    image->ferry = (struct link_ferry){.fd = fd >= 0 ? fd : memfd_create("unflat-frame", MFD_CLOEXEC)};
    return image->ferry.fd < 0 ? VK_ERROR_TOO_MANY_OBJECTS : make_buffer(image, gpu);
}

void ferry_finish(struct link_image *image, const struct link_gpu *gpu)
{
    LINK_CALL(gpu, DestroyBuffer)(gpu->device, image->ferry.buffer, NULL);
    LINK_CALL(gpu, FreeMemory)(gpu->device, image->ferry.memory, NULL);
    if (image->ferry.fd >= 0)
        close(image->ferry.fd);
}

/* With `fresh`, the image's old contents are dropped. */
static void barrier(const struct link_gpu *gpu, VkCommandBuffer commands, VkImage fresh)
{
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    VkImageMemoryBarrier layout = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = LINK_LAYOUT,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = fresh,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS},
    };
    PFN_vkCmdPipelineBarrier record = LINK_CALL(gpu, CmdPipelineBarrier);
    record(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, NULL, fresh ? 1 : 0,
           &layout);
}

void ferry_record(const struct link_image *image, const struct link_gpu *gpu, VkCommandBuffer commands,
                  enum ferry_end end)
{
    VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, image->info.layers},
                             .imageExtent = {image->info.width, image->info.height, 1}};
    barrier(gpu, commands, end == FERRY_TO ? image->handle : VK_NULL_HANDLE);
    if (end == FERRY_TO)
        LINK_CALL(gpu, CmdCopyBufferToImage)(commands, image->ferry.buffer, image->handle, LINK_LAYOUT, 1, &all);
    else
        LINK_CALL(gpu, CmdCopyImageToBuffer)(commands, image->handle, LINK_LAYOUT, image->ferry.buffer, 1, &all);
    barrier(gpu, commands, VK_NULL_HANDLE);
}

/* The buffer is mapped for the moment only, and the file never: a 32-bit game has few addresses to spare. */
bool ferry_carry(const struct link_image *image, const struct link_gpu *gpu, enum ferry_end end)
{
    void *bytes;
    if (LINK_CALL(gpu, MapMemory)(gpu->device, image->ferry.memory, 0, VK_WHOLE_SIZE, 0, &bytes) != VK_SUCCESS)
        return false;
    size_t size = link_image_bytes(&image->info);
    ssize_t moved = end == FERRY_TO ? pread(image->ferry.fd, bytes, size, 0) : pwrite(image->ferry.fd, bytes, size, 0);
    LINK_CALL(gpu, UnmapMemory)(gpu->device, image->ferry.memory);
    return moved == (ssize_t)size;
}
