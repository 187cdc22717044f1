#include "vulkan/cmd/blit_emulation.h"

#include "vulkan/object/format.h"

#include <stdlib.h>

#define REGIONS_AT_ONCE 64

VkExtent3D side_extent(const struct side *side)
{
    return (VkExtent3D){(uint32_t)abs(side->corners[1].x - side->corners[0].x),
                        (uint32_t)abs(side->corners[1].y - side->corners[0].y),
                        (uint32_t)abs(side->corners[1].z - side->corners[0].z)};
}

static uint32_t nearest(uint32_t position, uint32_t from_size, uint32_t to_size)
{
    return (2 * position + 1) * from_size / (2 * to_size);
}

/* The sides differ only in width, or only in height. Neighbours that stay neighbours share a region. */
static void copy_strips(const struct command_buffer *cmd, const struct side *from, const struct side *to, bool columns)
{
    VkExtent3D a = side_extent(from), b = side_extent(to);
    uint32_t from_size = columns ? a.width : a.height, to_size = columns ? b.width : b.height, count = 0;
    VkImageCopy regions[REGIONS_AT_ONCE];
    for (uint32_t start = 0, end; start < to_size; start = end) {
        uint32_t source = nearest(start, from_size, to_size);
        end = start + 1;
        while (end < to_size && nearest(end, from_size, to_size) == source + end - start)
            end++;
        VkImageCopy *region = &regions[count++];
        *region = (VkImageCopy){from->layers, from->corners[0], to->layers, to->corners[0], b};
        *(columns ? &region->srcOffset.x : &region->srcOffset.y) += (int32_t)source;
        *(columns ? &region->dstOffset.x : &region->dstOffset.y) += (int32_t)start;
        *(columns ? &region->extent.width : &region->extent.height) = end - start;
        if (count == REGIONS_AT_ONCE || end == to_size) {
            cmd->vk->CmdCopyImage(cmd->handle, from->handle, from->layout, to->handle, to->layout, count, regions);
            count = 0;
        }
    }
}

static bool has_plain_pixels(const struct image *image)
{
    return !image || (format_is_plain(image->format) && image->samples == VK_SAMPLE_COUNT_1_BIT);
}

bool blit_emulate(const struct command_buffer *cmd, const struct side *from, const struct side *to)
{
    const struct side *scaled = image_is_scaled(from->image) ? from : to;
    VkExtent2D needed = {side_extent(from).width, side_extent(to).height};
    VkExtent2D room = image_proxy_extent(scaled->image, PROXY_HALFWAY);
    if (!has_plain_pixels(from->image) || !has_plain_pixels(to->image) || needed.width > room.width ||
        needed.height > room.height)
        return false;
    struct side halfway = {NULL,
                           image_proxy(cmd->device, scaled->image, PROXY_HALFWAY),
                           VK_IMAGE_LAYOUT_GENERAL,
                           {scaled->layers.aspectMask, 0, 0, 1},
                           {{0}, {(int32_t)needed.width, (int32_t)needed.height, 1}}};
    if (!halfway.handle)
        return false;
    gpu_transition_aspects(&cmd->device->gpu, cmd->handle, halfway.handle, scaled->image->aspects,
                           VK_IMAGE_LAYOUT_UNDEFINED, halfway.layout);
    copy_strips(cmd, from, &halfway, false);
    gpu_full_barrier(&cmd->device->gpu, cmd->handle);
    copy_strips(cmd, &halfway, to, true);
    return true;
}
