#include "ipc/host_copy.h"

#include "base/log.h"
#include "ipc/shared.h"

#include <sys/mman.h>
#include <unistd.h>

void ipc_begin_host_copy(struct link *link, const char *reason)
{
    if (!atomic_exchange(&link->shared->uses_host_copy, true))
        log_warn("%s, so frames go to the headset through main memory, which is slower", reason);
}

bool ipc_uses_host_copy(const struct link *link)
{
    return atomic_load(&link->shared->uses_host_copy);
}

static VkResult make_buffer(struct ipc_image *image, const struct ipc_gpu *gpu)
{
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = ipc_image_bytes(&image->info),
                               .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer buffer;
    VkResult result = IPC_CALL(gpu, CreateBuffer)(gpu->device, &info, NULL, &buffer);
    if (result != VK_SUCCESS)
        return result;
    image->host_copy.buffer = buffer;

    /* Every buffer has a coherent type. One that is not cached is many times slower to read. */
    VkMemoryRequirements needs;
    IPC_CALL(gpu, GetBufferMemoryRequirements)(gpu->device, buffer, &needs);
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
                                       .memoryTypeIndex = ipc_memory_type(gpu, needs.memoryTypeBits,
                                                                          VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                                                          VK_MEMORY_PROPERTY_HOST_CACHED_BIT)};
    VkDeviceMemory memory;
    result = IPC_CALL(gpu, AllocateMemory)(gpu->device, &allocation, NULL, &memory);
    if (result != VK_SUCCESS)
        return result;
    image->host_copy.memory = memory;
    return IPC_CALL(gpu, BindBufferMemory)(gpu->device, buffer, memory, 0);
}

VkResult host_copy_init(struct ipc_image *image, const struct ipc_gpu *gpu, int fd)
{
    image->host_copy = (struct ipc_host_copy){.fd = fd >= 0 ? fd : memfd_create("unflat-frame", MFD_CLOEXEC)};
    return image->host_copy.fd < 0 ? VK_ERROR_TOO_MANY_OBJECTS : make_buffer(image, gpu);
}

void host_copy_finish(struct ipc_image *image, const struct ipc_gpu *gpu)
{
    IPC_CALL(gpu, DestroyBuffer)(gpu->device, image->host_copy.buffer, NULL);
    IPC_CALL(gpu, FreeMemory)(gpu->device, image->host_copy.memory, NULL);
    if (image->host_copy.fd >= 0)
        close(image->host_copy.fd);
}

/* With `fresh`, the image's old contents are dropped. */
static void barrier(const struct ipc_gpu *gpu, VkCommandBuffer commands, VkImage fresh)
{
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    VkImageMemoryBarrier layout = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = IPC_LAYOUT,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = fresh,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS},
    };
    PFN_vkCmdPipelineBarrier record = IPC_CALL(gpu, CmdPipelineBarrier);
    record(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, NULL, fresh ? 1 : 0,
           &layout);
}

void host_copy_record(const struct ipc_image *image, const struct ipc_gpu *gpu, VkCommandBuffer commands,
                      enum host_copy_end end)
{
    VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, image->info.layers},
                             .imageExtent = {image->info.width, image->info.height, 1}};
    barrier(gpu, commands, end == HOST_COPY_TO ? image->handle : VK_NULL_HANDLE);
    if (end == HOST_COPY_TO)
        IPC_CALL(gpu, CmdCopyBufferToImage)(commands, image->host_copy.buffer, image->handle, IPC_LAYOUT, 1, &all);
    else
        IPC_CALL(gpu, CmdCopyImageToBuffer)(commands, image->handle, IPC_LAYOUT, image->host_copy.buffer, 1, &all);
    barrier(gpu, commands, VK_NULL_HANDLE);
}

/* The buffer is mapped for the moment only, and the file never: a 32-bit game has few addresses to spare. */
bool host_copy_carry(const struct ipc_image *image, const struct ipc_gpu *gpu, enum host_copy_end end)
{
    void *bytes;
    if (IPC_CALL(gpu, MapMemory)(gpu->device, image->host_copy.memory, 0, VK_WHOLE_SIZE, 0, &bytes) != VK_SUCCESS)
        return false;
    size_t size = ipc_image_bytes(&image->info);
    ssize_t moved =
        end == HOST_COPY_TO ? pread(image->host_copy.fd, bytes, size, 0) : pwrite(image->host_copy.fd, bytes, size, 0);
    IPC_CALL(gpu, UnmapMemory)(gpu->device, image->host_copy.memory);
    return moved == (ssize_t)size;
}
