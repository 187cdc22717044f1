#include "engine/gpu.h"

#include <string.h>

static VkDeviceMemory allocate(const VkMemoryRequirements *needs, bool mapped, bool addressed)
{
    VkMemoryPropertyFlags wanted = mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                                          : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    if (chosen("mapped", "video"))
        wanted |= VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    VkPhysicalDeviceMemoryProperties types;
    vkGetPhysicalDeviceMemoryProperties(gpu.physical, &types);
    for (uint32_t i = 0; i < types.memoryTypeCount; i++) {
        if (!(needs->memoryTypeBits >> i & 1) || (types.memoryTypes[i].propertyFlags & wanted) != wanted)
            continue;
        VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
        VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = addressed ? &flags : NULL,
                                     .allocationSize = needs->size, .memoryTypeIndex = i};
        VkDeviceMemory memory;
        CHECK(vkAllocateMemory(gpu.device, &info, NULL, &memory));
        OWN(vkFreeMemory, memory);
        return memory;
    }
    die("no memory type fits");
}

struct buffer buffer_create(VkDeviceSize size, VkBufferUsageFlags usage, bool mapped)
{
    struct buffer buffer = {0};
    bool addressed = usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = size, .usage = usage};
    CREATE(Buffer, &info, &buffer.handle);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu.device, buffer.handle, &needs);
    buffer.memory = allocate(&needs, mapped, addressed);
    CHECK(vkBindBufferMemory(gpu.device, buffer.handle, buffer.memory, 0));
    if (mapped)
        CHECK(vkMapMemory(gpu.device, buffer.memory, 0, VK_WHOLE_SIZE, 0, (void **)&buffer.bytes));
    if (addressed)
        buffer.address = vkGetBufferDeviceAddress(
            gpu.device, &(VkBufferDeviceAddressInfo){TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer.handle});
    return buffer;
}

static VkBuffer stage(const void *bytes, VkDeviceSize size)
{
    struct buffer staging = buffer_create(size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, true);
    memcpy(staging.bytes, bytes, size);
    return staging.handle;
}

struct buffer buffer_upload(const void *bytes, VkDeviceSize size, VkBufferUsageFlags usage)
{
    struct buffer buffer = buffer_create(size, usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT, false);
    VkCommandBuffer commands = gpu_once_begin();
    vkCmdCopyBuffer(commands, stage(bytes, size), buffer.handle, 1, &(VkBufferCopy){.size = size});
    memory_barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
    gpu_once_end(commands);
    return buffer;
}

void memory_barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkAccessFlags written, VkPipelineStageFlags to,
                    VkAccessFlags read)
{
    VkMemoryBarrier barrier = {TYPE(MEMORY_BARRIER), .srcAccessMask = written, .dstAccessMask = read};
    vkCmdPipelineBarrier(commands, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

VkImageAspectFlags image_aspects(const struct image *image)
{
    if (image->format == VK_FORMAT_D32_SFLOAT_S8_UINT)
        return VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
    return image->format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

/* No wider than engines make them, so that a layer's missing barrier is not hidden. */
struct use {
    VkPipelineStageFlags stages;
    VkAccessFlags access;
};

static struct use use_of(VkImageLayout layout)
{
    switch (layout) {
    case VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL:
        return (struct use){VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                            VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    case VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL:
        return (struct use){VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT,
                            VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT};
    case VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL:
        return (struct use){VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT};
    case VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL:
        return (struct use){VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
    case VK_IMAGE_LAYOUT_GENERAL:
        return (struct use){VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT};
    case VK_IMAGE_LAYOUT_PRESENT_SRC_KHR:
        return (struct use){VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, 0};
    default:
        return (struct use){VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                            VK_ACCESS_SHADER_READ_BIT};
    }
}

static void levels_barrier(VkCommandBuffer commands, const struct image *image, uint32_t level, uint32_t count,
                           VkImageLayout from, VkImageLayout to)
{
    struct use before = use_of(from == VK_IMAGE_LAYOUT_UNDEFINED ? image->rest : from), after = use_of(to);
    VkImageSubresourceRange range = {image_aspects(image), level, count, 0, image->layers};
    if (gpu.synchronization2) {
        VkImageMemoryBarrier2 barrier = {TYPE(IMAGE_MEMORY_BARRIER_2),
                                         .srcStageMask = before.stages,
                                         .srcAccessMask = before.access,
                                         .dstStageMask = after.stages,
                                         .dstAccessMask = after.access,
                                         .oldLayout = from,
                                         .newLayout = to,
                                         .image = image->handle,
                                         .subresourceRange = range};
        vkCmdPipelineBarrier2(commands, &(VkDependencyInfo){TYPE(DEPENDENCY_INFO), .imageMemoryBarrierCount = 1,
                                                            .pImageMemoryBarriers = &barrier});
        return;
    }
    VkImageMemoryBarrier barrier = {TYPE(IMAGE_MEMORY_BARRIER),
                                    .srcAccessMask = before.access,
                                    .dstAccessMask = after.access,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                    .image = image->handle,
                                    .subresourceRange = range};
    vkCmdPipelineBarrier(commands, before.stages, after.stages, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void image_barrier(VkCommandBuffer commands, const struct image *image, VkImageLayout from, VkImageLayout to)
{
    levels_barrier(commands, image, 0, image->levels, from, to);
}

void image_make_levels(VkCommandBuffer commands, const struct image *image)
{
    const VkImageLayout source = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, target = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    int32_t width = (int32_t)image->extent.width, height = (int32_t)image->extent.height;
    levels_barrier(commands, image, 0, 1, image->rest, source);
    for (uint32_t level = 1; level < image->levels; level++, width = MAX(width / 2, 1), height = MAX(height / 2, 1)) {
        VkImageBlit blit = {{VK_IMAGE_ASPECT_COLOR_BIT, level - 1, 0, image->layers},
                            {{0}, {width, height, 1}},
                            {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, image->layers},
                            {{0}, {MAX(width / 2, 1), MAX(height / 2, 1), 1}}};
        levels_barrier(commands, image, level, 1, VK_IMAGE_LAYOUT_UNDEFINED, target);
        vkCmdBlitImage(commands, image->handle, source, image->handle, target, 1, &blit, VK_FILTER_LINEAR);
        levels_barrier(commands, image, level, 1, target, source);
    }
    image_barrier(commands, image, source, image->rest);
}

VkImageViewCreateInfo image_view_info(const struct image *image)
{
    VkImageViewCreateInfo info = {
        TYPE(IMAGE_VIEW_CREATE_INFO), .image = image->handle, .format = image->format,
        .viewType = image->layers > 1 || image->is_array ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
        .subresourceRange = {image_aspects(image) & ~VK_IMAGE_ASPECT_STENCIL_BIT, 0, image->levels, 0, image->layers}};
    if (image->cube)
        info.viewType = VK_IMAGE_VIEW_TYPE_CUBE;
    return info;
}

void image_make_views(struct image *image)
{
    VkImageViewCreateInfo info = image_view_info(image);
    if (image->usage & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT))
        CREATE(ImageView, &info, &image->view);
    if (!(image->usage & (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)))
        return;
    info.viewType = image->eyes ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
    for (uint32_t i = 0; i < (image->eyes ? 1 : image->layers); i++) {
        info.subresourceRange = (VkImageSubresourceRange){image_aspects(image), 0, 1, i, image->eyes ? 2 : 1};
        CREATE(ImageView, &info, &image->targets[i]);
    }
}

static VkBufferImageCopy first_level(const struct image *image)
{
    return (VkBufferImageCopy){.imageSubresource = {image_aspects(image) & ~VK_IMAGE_ASPECT_STENCIL_BIT, 0, 0, 1},
                               .imageExtent = {image->extent.width, image->extent.height, 1}};
}

static VkDeviceSize rgba_size(const struct image *image)
{
    return (VkDeviceSize)image->extent.width * image->extent.height * 4;
}

static VkImageUsageFlags translated_usage(const struct image *image)
{
    bool is_color = image_aspects(image) == VK_IMAGE_ASPECT_COLOR_BIT;
    return VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
           (is_color ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
}

void image_init(struct image *image)
{
    const VkImageLayout target = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    if (image->pixels || image->levels > 1 || chosen("usage", "copied"))
        image->usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (chosen("usage", "translated"))
        image->usage |= translated_usage(image);
    if (image->usage & VK_IMAGE_USAGE_SAMPLED_BIT)
        image->rest = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    else if (image->usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)
        image->rest = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
    else if (image->usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)
        image->rest = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    else if (image->usage == VK_IMAGE_USAGE_STORAGE_BIT)
        image->rest = VK_IMAGE_LAYOUT_GENERAL;
    else
        image->rest = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;

    VkImageCreateInfo info = {TYPE(IMAGE_CREATE_INFO),
                              .flags = image->cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = image->format,
                              .extent = {image->extent.width, image->extent.height, 1},
                              .mipLevels = image->levels,
                              .arrayLayers = image->layers,
                              .samples = image->samples,
                              .usage = image->usage};
    CREATE(Image, &info, &image->handle);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu.device, image->handle, &needs);
    image->memory = image->alias ? image->alias->memory : allocate(&needs, false, false);
    CHECK(vkBindImageMemory(gpu.device, image->handle, image->memory, 0));
    image_make_views(image);

    VkCommandBuffer commands = gpu_once_begin();
    image_barrier(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, image->pixels ? target : image->rest);
    if (image->pixels) {
        VkBufferImageCopy copy = first_level(image);
        vkCmdCopyBufferToImage(commands, stage(image->pixels, rgba_size(image)), image->handle, target, 1, &copy);
        image_barrier(commands, image, target, image->rest);
        image_make_levels(commands, image);
    }
    gpu_once_end(commands);
}

void *image_read(const struct image *image)
{
    static struct buffer pixels;
    if (!pixels.bytes)
        pixels = buffer_create(rgba_size(image), VK_BUFFER_USAGE_TRANSFER_DST_BIT, true);
    VkCommandBuffer commands = gpu_once_begin();
    VkBufferImageCopy copy = first_level(image);
    image_barrier(commands, image, image->rest, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    vkCmdCopyImageToBuffer(commands, image->handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, pixels.handle, 1, &copy);
    image_barrier(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, image->rest);
    memory_barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                   VK_ACCESS_HOST_READ_BIT);
    gpu_once_end(commands);
    return pixels.bytes;
}
