#include "engine/engine.h"

#define SOURCE VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
#define TARGET VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL

static VkImageSubresourceLayers layers_of(const struct image *image)
{
    return (VkImageSubresourceLayers){image_aspects(image), 0, 0, image->layers};
}

static VkOffset3D corner_of(const struct image *image)
{
    return (VkOffset3D){(int32_t)image->extent.width, (int32_t)image->extent.height, 1};
}

static void blit(VkCommandBuffer commands, const struct pass *pass)
{
    const struct image *from = pass->source, *to = pass->color[0];
    VkImageBlit region = {layers_of(from), {{0}, corner_of(from)}, layers_of(to), {{0}, corner_of(to)}};
    if (pass->region.width > 0) {
        region.dstOffsets[0].x = (int32_t)lroundf(pass->region.x * (float)to->extent.width);
        region.dstOffsets[1].x -= region.dstOffsets[0].x;
    }
    if (pass->flipped) {
        region.dstOffsets[0].y = region.dstOffsets[1].y;
        region.dstOffsets[1].y = 0;
    }
    VkImageBlit2 region2 = {TYPE(IMAGE_BLIT_2), .srcSubresource = region.srcSubresource,
                            .srcOffsets[1] = region.srcOffsets[1], .dstSubresource = region.dstSubresource,
                            .dstOffsets = {region.dstOffsets[0], region.dstOffsets[1]}};
    if (gpu.synchronization2)
        vkCmdBlitImage2(commands, &(VkBlitImageInfo2){TYPE(BLIT_IMAGE_INFO_2), .srcImage = from->handle, SOURCE,
                                                      to->handle, TARGET, 1, &region2, VK_FILTER_LINEAR});
    else
        vkCmdBlitImage(commands, from->handle, SOURCE, to->handle, TARGET, 1, &region, VK_FILTER_LINEAR);
}

static void copy(VkCommandBuffer commands, const struct image *from, const struct image *to)
{
    VkExtent3D extent = {to->extent.width, to->extent.height, 1};
    VkImageCopy2 region = {TYPE(IMAGE_COPY_2), .srcSubresource = layers_of(from), .dstSubresource = layers_of(to),
                           .extent = extent};
    if (gpu.synchronization2)
        vkCmdCopyImage2(commands, &(VkCopyImageInfo2){TYPE(COPY_IMAGE_INFO_2), .srcImage = from->handle, SOURCE,
                                                      to->handle, TARGET, 1, &region});
    else
        vkCmdCopyImage(commands, from->handle, SOURCE, to->handle, TARGET, 1,
                       &(VkImageCopy){layers_of(from), {0}, layers_of(to), {0}, extent});
}

void record_transfer(VkCommandBuffer commands, const struct pass *pass)
{
    const struct image *from = pass->source, *to = pass->color[0];
    if (pass->kind == PASS_LEVELS) {
        image_make_levels(commands, to);
        return;
    }
    image_barrier(commands, to, VK_IMAGE_LAYOUT_UNDEFINED, TARGET);
    if (pass->kind == PASS_CLEAR) {
        vkCmdClearColorImage(commands, to->handle, TARGET, &pass->clear, 1,
                             &(VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, to->layers});
    } else {
        image_barrier(commands, from, from->rest, SOURCE);
        if (pass->kind == PASS_BLIT)
            blit(commands, pass);
        else if (pass->kind == PASS_COPY)
            copy(commands, from, to);
        else
            vkCmdResolveImage(
                commands, from->handle, SOURCE, to->handle, TARGET, 1,
                &(VkImageResolve){layers_of(from), {0}, layers_of(to), {0}, {to->extent.width, to->extent.height, 1}});
        image_barrier(commands, from, SOURCE, from->rest);
    }
    image_barrier(commands, to, TARGET, to->rest);
}
