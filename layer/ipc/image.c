#include "ipc/image.h"

#include "ipc/host_copy.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define HANDLE_TYPE VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT

struct ipc_gpu_id ipc_gpu_identify(VkPhysicalDevice physical, PFN_vkGetPhysicalDeviceProperties2 get_properties)
{
    VkPhysicalDeviceIDProperties found = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    get_properties(physical, &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &found});
    struct ipc_gpu_id id;
    memcpy(id.device, found.deviceUUID, VK_UUID_SIZE);
    memcpy(id.driver, found.driverUUID, VK_UUID_SIZE);
    return id;
}

uint32_t ipc_memory_type(const struct ipc_gpu *gpu, uint32_t allowed, VkMemoryPropertyFlags needed,
                         VkMemoryPropertyFlags wanted)
{
    const VkMemoryPropertyFlags tries[] = {needed | wanted, needed};
    for (int try = 0; try < 2; try++) {
        for (uint32_t type = 0; type < gpu->memory.memoryTypeCount; type++) {
            if ((allowed >> type & 1) && (gpu->memory.memoryTypes[type].propertyFlags & tries[try]) == tries[try])
                return type;
        }
    }
    return 0;
}

static bool is_depth(const struct ipc_image *image)
{
    return image->info.format == IPC_DEPTH_FORMAT;
}

static VkImageUsageFlags usage_of(const struct ipc_image *image)
{
    return VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
           (is_depth(image) ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) |
           (image->info.stored ? VK_IMAGE_USAGE_STORAGE_BIT : 0);
}

static VkResult create(struct ipc_image *image, const struct ipc_gpu *gpu, bool shared)
{
    VkExternalMemoryImageCreateInfo external = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
        .handleTypes = HANDLE_TYPE,
    };
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .pNext = shared ? &external : NULL,
        .flags = (is_depth(image) ? 0 : VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT) |
                 (image->info.stored ? VK_IMAGE_CREATE_EXTENDED_USAGE_BIT : 0),
        .imageType = VK_IMAGE_TYPE_2D,
        .format = image->info.format,
        .extent = {image->info.width, image->info.height, 1},
        .mipLevels = 1,
        .arrayLayers = image->info.layers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage_of(image),
    };
    VkImage handle;
    VkResult result = IPC_CALL(gpu, CreateImage)(gpu->device, &info, NULL, &handle);
    if (result == VK_SUCCESS)
        image->handle = handle;
    return result;
}

/* Always dedicated: some drivers demand it of shared images, and both processes must choose alike. */
static VkResult allocate(struct ipc_image *image, const struct ipc_gpu *gpu, const void *next)
{
    VkMemoryDedicatedAllocateInfo dedicated = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
        .pNext = next,
        .image = image->handle,
    };
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = &dedicated,
        .allocationSize = image->info.memory_size,
        .memoryTypeIndex = image->info.memory_type,
    };
    VkDeviceMemory memory;
    VkResult result = IPC_CALL(gpu, AllocateMemory)(gpu->device, &info, NULL, &memory);
    if (result == VK_SUCCESS)
        image->memory = memory;
    return result;
}

static VkResult make_view(struct ipc_image *image, const struct ipc_gpu *gpu, VkFormat format, VkImageView *view)
{
    /* sRGB formats are seldom for storage. */
    VkImageViewUsageCreateInfo usage = {VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
                                        .usage = usage_of(image) & ~VK_IMAGE_USAGE_STORAGE_BIT};
    VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .pNext = image->info.stored && view == &image->linear_view ? &usage : NULL,
        .image = image->handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
        .format = format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, image->info.layers},
    };
    VkImageView handle;
    VkResult result = IPC_CALL(gpu, CreateImageView)(gpu->device, &info, NULL, &handle);
    if (result == VK_SUCCESS)
        *view = handle;
    return result;
}

static VkResult bind_and_view(struct ipc_image *image, const struct ipc_gpu *gpu)
{
    VkResult result = IPC_CALL(gpu, BindImageMemory)(gpu->device, image->handle, image->memory, 0);
    if (result != VK_SUCCESS)
        return result;
    if (is_depth(image))
        return make_view(image, gpu, IPC_DEPTH_FORMAT, &image->view);
    bool bgra = image->info.format == VK_FORMAT_B8G8R8A8_UNORM || image->info.format == VK_FORMAT_B8G8R8A8_SRGB;
    result = make_view(image, gpu, bgra ? VK_FORMAT_B8G8R8A8_UNORM : VK_FORMAT_R8G8B8A8_UNORM, &image->view);
    if (result != VK_SUCCESS)
        return result;
    return make_view(image, gpu, bgra ? VK_FORMAT_B8G8R8A8_SRGB : VK_FORMAT_R8G8B8A8_SRGB, &image->linear_view);
}

/* With memory of its own. `export` is for the allocation's chain. */
static VkResult make(struct ipc_image *image, const struct ipc_gpu *gpu, const VkExportMemoryAllocateInfo *export)
{
    VkResult result = create(image, gpu, export);
    if (result != VK_SUCCESS)
        return result;
    VkMemoryRequirements needs;
    IPC_CALL(gpu, GetImageMemoryRequirements)(gpu->device, image->handle, &needs);
    image->info.memory_size = needs.size;
    image->info.memory_type = ipc_memory_type(gpu, needs.memoryTypeBits, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    image->info.maker = gpu->id;
    result = allocate(image, gpu, export);
    /* Main memory is slower than the GPU's, but better than no frames. */
    for (uint32_t types = needs.memoryTypeBits & ~(1u << image->info.memory_type);
         types && result == VK_ERROR_OUT_OF_DEVICE_MEMORY; types &= types - 1) {
        image->info.memory_type = (uint32_t)__builtin_ctz(types);
        result = allocate(image, gpu, export);
    }
    return result == VK_SUCCESS ? bind_and_view(image, gpu) : result;
}

static VkResult make_host_copied(struct ipc_image *image, const struct ipc_gpu *gpu, int fd)
{
    VkResult result = host_copy_init(image, gpu, fd);
    return result == VK_SUCCESS ? make(image, gpu, NULL) : result;
}

VkResult ipc_image_init(struct ipc_image *image, const struct ipc_gpu *gpu, const struct ipc_image_info *info,
                        bool shared)
{
    VkExportMemoryAllocateInfo export = {
        .sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
        .handleTypes = HANDLE_TYPE,
    };
    *image = (struct ipc_image){.info = *info};
    VkResult result = info->host_copied ? make_host_copied(image, gpu, -1) : make(image, gpu, shared ? &export : NULL);
    if (result != VK_SUCCESS)
        ipc_image_finish(image, gpu);
    return result;
}

int ipc_image_export(const struct ipc_image *image, const struct ipc_gpu *gpu)
{
    if (image->info.host_copied)
        return fcntl(image->host_copy.fd, F_DUPFD_CLOEXEC, 0);
    VkMemoryGetFdInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
        .memory = image->memory,
        .handleType = HANDLE_TYPE,
    };
    int fd;
    if (IPC_CALL(gpu, GetMemoryFdKHR)(gpu->device, &info, &fd) != VK_SUCCESS)
        return -1;
    /* Not every driver sets this, and the game's children must not inherit the memory. */
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    return fd;
}

static VkResult adopt(struct ipc_image *image, const struct ipc_gpu *gpu, int fd)
{
    VkImportMemoryFdInfoKHR import = {
        .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR,
        .handleType = HANDLE_TYPE,
        .fd = fd,
    };
    /* Another driver may well take the descriptor, and read the pixels in another order. */
    bool is_kin = memcmp(&image->info.maker, &gpu->id, sizeof gpu->id) == 0;
    VkResult result = is_kin ? create(image, gpu, true) : VK_ERROR_INVALID_EXTERNAL_HANDLE;
    if (result == VK_SUCCESS)
        result = allocate(image, gpu, &import);
    /* The driver owns the descriptor only after an import that succeeds. */
    if (result == VK_SUCCESS)
        return bind_and_view(image, gpu);
    close(fd);
    return result;
}

VkResult ipc_image_import(struct ipc_image *image, const struct ipc_gpu *gpu, const struct ipc_image_info *info, int fd)
{
    *image = (struct ipc_image){.info = *info};
    VkResult result = info->host_copied ? make_host_copied(image, gpu, fd) : adopt(image, gpu, fd);
    if (result != VK_SUCCESS)
        ipc_image_finish(image, gpu);
    return result;
}

void ipc_image_finish(struct ipc_image *image, const struct ipc_gpu *gpu)
{
    if (image->info.host_copied)
        host_copy_finish(image, gpu);
    if (image->handle) {
        IPC_CALL(gpu, DestroyImageView)(gpu->device, image->linear_view, NULL);
        IPC_CALL(gpu, DestroyImageView)(gpu->device, image->view, NULL);
        IPC_CALL(gpu, DestroyImage)(gpu->device, image->handle, NULL);
        IPC_CALL(gpu, FreeMemory)(gpu->device, image->memory, NULL);
    }
    *image = (struct ipc_image){0};
}
