#include "link/image.h"

#include <fcntl.h>
#include <unistd.h>

#define HANDLE_TYPE VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT

static bool is_depth(const struct link_image *image)
{
    return image->info.format == VK_FORMAT_R32_SFLOAT;
}

static VkResult create(struct link_image *image, const struct link_gpu *gpu, bool shared)
{
    VkExternalMemoryImageCreateInfo external = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
        .handleTypes = HANDLE_TYPE,
    };
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .pNext = shared ? &external : NULL,
        .flags = is_depth(image) ? 0 : VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = image->info.format,
        .extent = {image->info.width, image->info.height, 1},
        .mipLevels = 1,
        .arrayLayers = image->info.layers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 (is_depth(image) ? VK_IMAGE_USAGE_STORAGE_BIT : 0),
    };
    VkImage handle;
    VkResult result = LINK_CALL(gpu, CreateImage)(gpu->device, &info, NULL, &handle);
    if (result == VK_SUCCESS)
        image->handle = handle;
    return result;
}

/* Always dedicated: some drivers demand it of shared images, and both processes must choose alike. */
static VkResult allocate(struct link_image *image, const struct link_gpu *gpu, const void *next)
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
    VkResult result = LINK_CALL(gpu, AllocateMemory)(gpu->device, &info, NULL, &memory);
    if (result == VK_SUCCESS)
        image->memory = memory;
    return result;
}

static VkResult make_view(struct link_image *image, const struct link_gpu *gpu, VkFormat format, VkImageView *view)
{
    VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image->handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
        .format = format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, image->info.layers},
    };
    VkImageView handle;
    VkResult result = LINK_CALL(gpu, CreateImageView)(gpu->device, &info, NULL, &handle);
    if (result == VK_SUCCESS)
        *view = handle;
    return result;
}

static VkResult bind_and_view(struct link_image *image, const struct link_gpu *gpu)
{
    VkResult result = LINK_CALL(gpu, BindImageMemory)(gpu->device, image->handle, image->memory, 0);
    if (result != VK_SUCCESS)
        return result;
    if (is_depth(image))
        return make_view(image, gpu, VK_FORMAT_R32_SFLOAT, &image->view);
    bool bgra = image->info.format == VK_FORMAT_B8G8R8A8_UNORM || image->info.format == VK_FORMAT_B8G8R8A8_SRGB;
    result = make_view(image, gpu, bgra ? VK_FORMAT_B8G8R8A8_UNORM : VK_FORMAT_R8G8B8A8_UNORM, &image->view);
    if (result != VK_SUCCESS)
        return result;
    return make_view(image, gpu, bgra ? VK_FORMAT_B8G8R8A8_SRGB : VK_FORMAT_R8G8B8A8_SRGB, &image->linear_view);
}

static void choose_memory(struct link_image *image, const struct link_gpu *gpu)
{
    VkMemoryRequirements needs;
    LINK_CALL(gpu, GetImageMemoryRequirements)(gpu->device, image->handle, &needs);
    image->info.memory_size = needs.size;
    image->info.memory_type = __builtin_ctz(needs.memoryTypeBits);
    for (uint32_t type = gpu->memory.memoryTypeCount; type--;) {
        if ((needs.memoryTypeBits >> type & 1) &&
            (gpu->memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
            image->info.memory_type = type;
    }
}

VkResult link_image_init(struct link_image *image, const struct link_gpu *gpu, const struct link_image_info *info,
                         bool shared)
{
    VkExportMemoryAllocateInfo export = {
        .sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
        .handleTypes = HANDLE_TYPE,
    };
    *image = (struct link_image){.info = *info};
    VkResult result = create(image, gpu, shared);
    if (result == VK_SUCCESS) {
        choose_memory(image, gpu);
        result = allocate(image, gpu, shared ? &export : NULL);
    }
    if (result == VK_SUCCESS)
        result = bind_and_view(image, gpu);
    if (result != VK_SUCCESS)
        link_image_finish(image, gpu);
    return result;
}

int link_image_export(const struct link_image *image, const struct link_gpu *gpu)
{
    VkMemoryGetFdInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
        .memory = image->memory,
        .handleType = HANDLE_TYPE,
    };
    int fd;
    if (LINK_CALL(gpu, GetMemoryFdKHR)(gpu->device, &info, &fd) != VK_SUCCESS)
        return -1;
    /* Not every driver sets this, and the game's children must not inherit the memory. */
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    return fd;
}

VkResult link_image_import(struct link_image *image, const struct link_gpu *gpu, const struct link_image_info *info,
                           int fd)
{
    VkImportMemoryFdInfoKHR import = {
        .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR,
        .handleType = HANDLE_TYPE,
        .fd = fd,
    };
    *image = (struct link_image){.info = *info};
    VkResult result = create(image, gpu, true);
    if (result == VK_SUCCESS)
        result = allocate(image, gpu, &import);
    /* The driver owns the descriptor only after an import that succeeds. */
    if (result == VK_SUCCESS)
        result = bind_and_view(image, gpu);
    else
        close(fd);
    if (result != VK_SUCCESS)
        link_image_finish(image, gpu);
    return result;
}

void link_image_finish(struct link_image *image, const struct link_gpu *gpu)
{
    if (image->handle) {
        LINK_CALL(gpu, DestroyImageView)(gpu->device, image->linear_view, NULL);
        LINK_CALL(gpu, DestroyImageView)(gpu->device, image->view, NULL);
        LINK_CALL(gpu, DestroyImage)(gpu->device, image->handle, NULL);
        LINK_CALL(gpu, FreeMemory)(gpu->device, image->memory, NULL);
    }
    *image = (struct link_image){0};
}
