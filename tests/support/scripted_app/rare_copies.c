/* Rare cases that copy to and from a target of the window's size, and check its pixels. */
#include "scripted_app.h"

#include <stdio.h>

#define COLOUR VK_IMAGE_ASPECT_COLOR_BIT
#define GENERAL VK_IMAGE_LAYOUT_GENERAL
#define COPIED (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

static const VkImageSubresourceLayers whole = {COLOUR, 0, 0, 1};

static struct image begin_image(const struct device *device, VkFormat format, VkExtent2D extent,
                                VkImageUsageFlags usage)
{
    struct image image = image_make(device->handle, gpu_image_info(format, extent, COPIED | usage), COLOUR);
    transition(device->commands, image.handle, COLOUR, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    return image;
}

/* No more than two copies need. */
static void order_copies(VkCommandBuffer commands)
{
    VkMemoryBarrier2 barrier = {
        VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, NULL,
        VK_PIPELINE_STAGE_2_COPY_BIT,       VK_ACCESS_2_TRANSFER_WRITE_BIT,
        VK_PIPELINE_STAGE_2_COPY_BIT,       VK_ACCESS_2_TRANSFER_READ_BIT | VK_ACCESS_2_TRANSFER_WRITE_BIT};
    vkCmdPipelineBarrier2(commands, &(VkDependencyInfo){VK_STRUCTURE_TYPE_DEPENDENCY_INFO, NULL, 0, 1, &barrier});
}

/* Reads a diagonal pixel by pixel, as a game finds what is under the pointer. Each read follows a new clear. */
void copies_pick(struct window *window, int unused)
{
    (void)unused;
    enum {
        PICKS = 8
    };
    VkDevice device = window->device->handle;
    VkExtent2D size = window->chain.extent;
    VkCommandBuffer commands = commands_begin(window->device);
    struct image target = begin_image(window->device, VK_FORMAT_R32_UINT, size, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    struct buffer pixels = buffer_make(
        device, (VkBufferCreateInfo){.size = PICKS * sizeof(uint32_t), .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT});
    for (uint32_t i = 0; i < PICKS; i++) {
        vkCmdClearColorImage(commands, target.handle, GENERAL, &(VkClearColorValue){.uint32 = {i + 1}}, 1,
                             &(VkImageSubresourceRange){COLOUR, 0, 1, 0, 1});
        transition(commands, target.handle, COLOUR, GENERAL, GENERAL);
        VkOffset3D place = {(int32_t)(size.width - 1 - i), (int32_t)i};
        vkCmdCopyImageToBuffer(commands, target.handle, GENERAL, pixels.handle, 1,
                               &(VkBufferImageCopy){i * sizeof(uint32_t), 0, 0, whole, place, {1, 1, 1}});
        transition(commands, target.handle, COLOUR, GENERAL, GENERAL);
    }
    commands_run(window->device);
    for (uint32_t i = 0; i < PICKS; i++)
        if (pixels.words[i] != i + 1)
            die("a single pixel was not read");
    buffer_free(device, pixels);
    image_free(device, target);
}

/* Copies a picture from an image of another size, and perhaps format, into the target, off its corner, and back. Each
 * pixel holds its own place, and may come back from a neighbour's. */
void copies_across(struct window *window, int retyped)
{
    VkDevice device = window->device->handle;
    const VkOffset3D inset = {20, 10};
    const VkExtent3D size = {window->chain.extent.width - inset.x, window->chain.extent.height - inset.y, 1};
    VkCommandBuffer commands = commands_begin(window->device);
    struct image target = begin_image(window->device, VK_FORMAT_R8G8B8A8_UNORM, window->chain.extent,
                                      VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    struct image other = begin_image(window->device, retyped ? VK_FORMAT_R32_UINT : VK_FORMAT_R8G8B8A8_UNORM,
                                     (VkExtent2D){size.width, 2 * size.height}, VK_IMAGE_USAGE_SAMPLED_BIT);
    const VkOffset3D below = {0, (int32_t)size.height};
    struct buffer pixels = buffer_make(
        device, (VkBufferCreateInfo){.size = sizeof(uint32_t) * size.width * size.height,
                                     .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT});
    for (uint32_t i = 0; i < size.width * size.height; i++)
        pixels.words[i] = i / size.width << 16 | i % size.width;

    vkCmdCopyBufferToImage(commands, pixels.handle, other.handle, GENERAL, 1,
                           &(VkBufferImageCopy){0, 0, 0, whole, {0}, size});
    order_copies(commands);
    vkCmdCopyImage(commands, other.handle, GENERAL, target.handle, GENERAL, 1,
                   &(VkImageCopy){whole, {0}, whole, inset, size});
    order_copies(commands);
    vkCmdCopyImage(commands, target.handle, GENERAL, other.handle, GENERAL, 1,
                   &(VkImageCopy){whole, inset, whole, below, size});
    order_copies(commands);
    vkCmdCopyImageToBuffer(commands, other.handle, GENERAL, pixels.handle, 1,
                           &(VkBufferImageCopy){0, 0, 0, whole, below, size});
    commands_run(window->device);
    for (uint32_t i = 0; i < size.width * size.height; i++)
        if ((pixels.words[i] >> 16) - i / size.width + 1 > 2 || (pixels.words[i] & 0xffff) - i % size.width + 1 > 2)
            die("a pixel came back from another place");
    buffer_free(device, pixels);
    image_free(device, other);
    image_free(device, target);
}

/* Clears all layers of a storage array in one pass, and prints a pixel of the last. */
void copies_layered(struct window *window, int unused)
{
    (void)unused;
    VkDevice device = window->device->handle;
    const VkImageSubresourceRange all = {COLOUR, 0, 1, 0, 4};
    VkImageCreateInfo info = gpu_image_info(VK_FORMAT_R32_UINT, window->chain.extent,
                                            COPIED | VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    info.arrayLayers = all.layerCount;
    struct image array = image_make(device, info, COLOUR);
    VkRenderingAttachmentInfo target = {VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, .imageLayout = GENERAL,
                                        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, .clearValue.color.uint32 = {77}};
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = array.handle,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY, .format = info.format,
                                  .subresourceRange = all};
    CHECK(vkCreateImageView(device, &view, NULL, &target.imageView));
    struct buffer pixel =
        buffer_make(device, (VkBufferCreateInfo){.size = 4, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT});

    VkCommandBuffer commands = commands_begin(window->device);
    transition_range(commands, array.handle, all, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL);
    vkCmdBeginRendering(
        commands,
        &(VkRenderingInfo){
            VK_STRUCTURE_TYPE_RENDERING_INFO, NULL, 0, {{0}, window->chain.extent}, all.layerCount, 0, 1, &target});
    vkCmdEndRendering(commands);
    transition_range(commands, array.handle, all, GENERAL, GENERAL);
    vkCmdCopyImageToBuffer(commands, array.handle, GENERAL, pixel.handle, 1,
                           &(VkBufferImageCopy){0, 0, 0, {COLOUR, 0, all.layerCount - 1, 1}, {0}, {1, 1, 1}});
    commands_run(window->device);
    printf("the last layer has %u\n", *pixel.words);
    buffer_free(device, pixel);
    vkDestroyImageView(device, target.imageView, NULL);
    image_free(device, array);
}
