/* Copies, blits and resolves. Those with an image that has two eyes cover both, at its real size. Each older form is
 * turned into the newer. */
#include "base/log.h"
#include "vulkan/hooks.h"
#include "vulkan/object/format.h"
#include "vulkan/record/event.h"

#include <stdlib.h>

/* One side of a transfer. */
struct side {
    struct image *image; /* NULL for one of the layer's own */
    VkImage handle;
    VkImageLayout layout;
    VkImageSubresourceLayers layers;
    VkOffset3D corners[2];
};

enum transfer {
    TRANSFER_COPY,
    TRANSFER_RESOLVE,
    TRANSFER_BLIT,
};

static struct side side_of(const struct command *command, VkImage handle, VkImageLayout layout,
                           VkImageSubresourceLayers layers, VkOffset3D first, VkOffset3D second)
{
    return (struct side){OBJECT_GET(command->device, OBJECT_IMAGE, handle), handle, layout, layers, {first, second}};
}

static VkOffset3D far_corner(VkOffset3D offset, VkExtent3D extent)
{
    return (VkOffset3D){offset.x + (int32_t)extent.width, offset.y + (int32_t)extent.height,
                        offset.z + (int32_t)extent.depth};
}

static bool is_scaled(const struct image *image)
{
    return image && image->kind == IMAGE_SCALED;
}

static bool is_missing(const struct side *side)
{
    return side->image && side->layers.mipLevel >= side->image->level_count;
}

static void scale_side(struct command *command, struct side *side)
{
    if (is_missing(side)) {
        /* The last real level is a single pixel, which stands for all that would follow. */
        side->layers.mipLevel = side->image->level_count - 1;
        side->corners[0] = (VkOffset3D){0, 0, 0};
        side->corners[1] = (VkOffset3D){1, 1, 1};
        return;
    }
    for (size_t i = 0; is_scaled(side->image) && i < 2; i++) {
        VkOffset3D *corner = &side->corners[i];
        VkRect2D scaled =
            scale_rect((VkRect2D){{corner->x, corner->y}}, level_extent(side->image->game, side->layers.mipLevel),
                       drawn_extent(level_extent(side->image->real, side->layers.mipLevel), command->share));
        command->uses_share = true;
        *corner = (VkOffset3D){scaled.offset.x, scaled.offset.y, corner->z};
    }
}

static VkExtent3D extent_of(const struct side *side)
{
    return (VkExtent3D){(uint32_t)abs(side->corners[1].x - side->corners[0].x),
                        (uint32_t)abs(side->corners[1].y - side->corners[0].y),
                        (uint32_t)abs(side->corners[1].z - side->corners[0].z)};
}

static bool can_stretch(const struct command *command, const struct image *from, const struct image *to)
{
    const VkFormatFeatureFlags both = VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT;
    const struct image *any = from ? from : to;
    return command->queue_flags & VK_QUEUE_GRAPHICS_BIT && any->samples == VK_SAMPLE_COUNT_1_BIT &&
           (!from || !to || from->format == to->format) &&
           (format_features(command->device, any->format) & both) == both;
}

static VkFilter stretch_filter(const struct command *command, const struct image *image)
{
    bool smooth = image->aspects == VK_IMAGE_ASPECT_COLOR_BIT &&
                  format_features(command->device, image->format) & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    return smooth ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
}

static void issue(const struct command *command, enum transfer kind, const struct side *from, const struct side *to,
                  VkFilter filter)
{
    VkExtent3D a = extent_of(from), b = extent_of(to);
    VkExtent3D extent = {MIN(a.width, b.width), MIN(a.height, b.height), MIN(a.depth, b.depth)};
    if (!extent.width || !extent.height)
        return;
    if (kind == TRANSFER_BLIT) {
        VkImageBlit region = {
            from->layers, {from->corners[0], from->corners[1]}, to->layers, {to->corners[0], to->corners[1]}};
        command->vk->CmdBlitImage(command->handle, from->handle, from->layout, to->handle, to->layout, 1, &region,
                                  filter);
    } else if (kind == TRANSFER_RESOLVE) {
        VkImageResolve region = {from->layers, from->corners[0], to->layers, to->corners[0], extent};
        command->vk->CmdResolveImage(command->handle, from->handle, from->layout, to->handle, to->layout, 1, &region);
    } else {
        VkImageCopy region = {from->layers, from->corners[0], to->layers, to->corners[0], extent};
        command->vk->CmdCopyImage(command->handle, from->handle, from->layout, to->handle, to->layout, 1, &region);
    }
}

static void note_transfer(struct command *command, const struct side *from, const struct side *to)
{
    bool shrinks = !is_scaled(to->image) || extent_of(to).width < extent_of(from).width;
    if (from->image)
        event_use(command, from->image, shrinks ? USE_READ_WIDELY : USE_READ);
    event_use(command, to->image, USE_WRITE);
    if (!to->image)
        return;
    bool scene = image_has_eyes(from->image) && (from->image->content == CONTENT_SCENE ||
                                                 (is_scaled(from->image) && from->image->content != CONTENT_FLAT));
    image_note_content(to->image, scene ? CONTENT_SCENE : CONTENT_FLAT);
    if (scene && (image_has_eyes(to->image) || to->image->demoted))
        image_note_use(command->device, to->image, USE_PER_EYE);
    if (is_scaled(from->image) && format_picture(to->image->format) == PICTURE_ENCODED && to->image->is_swapchain)
        from->image->holds_encoded = from->image->format == VK_FORMAT_R16G16B16A16_SFLOAT;
    if (to->image == command->cleared)
        command->cleared = NULL;
    bool turned = (from->corners[0].y > from->corners[1].y) != (to->corners[0].y > to->corners[1].y);
    if (is_scaled(from->image) && is_scaled(to->image) && from->image != to->image)
        event_add(command, (struct event){.kind = EVENT_FLOW, .flow = {from->handle, to->handle, turned}});
}

static void transfer(struct command *command, enum transfer kind, struct side from, struct side to, VkFilter filter)
{
    if (is_missing(&to))
        return;
    note_transfer(command, &from, &to);
    scale_side(command, &from);
    scale_side(command, &to);
    VkExtent3D a = extent_of(&from), b = extent_of(&to);
    bool rounding =
        is_scaled(from.image) && is_scaled(to.image) && a.width - b.width + 1 <= 2 && a.height - b.height + 1 <= 2;
    if (kind != TRANSFER_BLIT && !rounding && (a.width != b.width || a.height != b.height)) {
        if (kind == TRANSFER_COPY && can_stretch(command, from.image, to.image)) {
            kind = TRANSFER_BLIT;
            filter = stretch_filter(command, from.image ? from.image : to.image);
        } else if (to.image && to.image->aside) {
            command->device->objects->clashes++;
        } else {
            log_warn_once("a copy between a screen target and another image cannot be scaled, and is cut instead");
        }
    }
    /* Layer by layer: with maintenance8, a blit's depth must match its count of layers. */
    from.layers.layerCount = to.layers.layerCount = 1;
    issue(command, kind, &from, &to, filter);
    if (image_has_eyes(to.image)) {
        from.layers.baseArrayLayer += image_has_eyes(from.image);
        to.layers.baseArrayLayer = 1;
        issue(command, kind, &from, &to, filter);
    }
}

static bool concerns_eyes(const struct command *command, VkImage a, VkImage b)
{
    return image_has_eyes(OBJECT_GET(command->device, OBJECT_IMAGE, a)) ||
           image_has_eyes(OBJECT_GET(command->device, OBJECT_IMAGE, b));
}

/* The regions of copies and resolves, in both forms, name their members alike; so do those of blits. */
#define TRANSFER_BOX(command, kind, source, source_layout, target, target_layout, region)                              \
    transfer(command, kind,                                                                                            \
             side_of(command, source, source_layout, (region).srcSubresource, (region).srcOffset,                      \
                     far_corner((region).srcOffset, (region).extent)),                                                 \
             side_of(command, target, target_layout, (region).dstSubresource, (region).dstOffset,                      \
                     far_corner((region).dstOffset, (region).extent)),                                                 \
             VK_FILTER_NEAREST)
#define TRANSFER_STRETCH(command, source, source_layout, target, target_layout, region, filter)                        \
    transfer(command, TRANSFER_BLIT,                                                                                   \
             side_of(command, source, source_layout, (region).srcSubresource, (region).srcOffsets[0],                  \
                     (region).srcOffsets[1]),                                                                          \
             side_of(command, target, target_layout, (region).dstSubresource, (region).dstOffsets[0],                  \
                     (region).dstOffsets[1]),                                                                          \
             filter)

#define BOX_HOOKS(Name, Region, kind)                                                                                  \
    static VKAPI_ATTR void VKAPI_CALL hook_Cmd##Name(                                                                  \
        VkCommandBuffer handle, VkImage source, VkImageLayout source_layout, VkImage target,                           \
        VkImageLayout target_layout, uint32_t count, const Region *regions)                                            \
    {                                                                                                                  \
        struct command *command = command_of(handle);                                                                  \
        if (!concerns_eyes(command, source, target))                                                                   \
            command->vk->Cmd##Name(handle, source, source_layout, target, target_layout, count, regions);              \
        else                                                                                                           \
            for (uint32_t i = 0; i < count; i++)                                                                       \
                TRANSFER_BOX(command, kind, source, source_layout, target, target_layout, regions[i]);                 \
    }                                                                                                                  \
    static VKAPI_ATTR void VKAPI_CALL hook_Cmd##Name##2(VkCommandBuffer handle, const Vk##Name##Info2 *info)           \
    {                                                                                                                  \
        struct command *command = command_of(handle);                                                                  \
        if (!concerns_eyes(command, info->srcImage, info->dstImage))                                                   \
            command->vk->Cmd##Name##2(handle, info);                                                                   \
        else                                                                                                           \
            for (uint32_t i = 0; i < info->regionCount; i++)                                                           \
                TRANSFER_BOX(command, kind, info->srcImage, info->srcImageLayout, info->dstImage,                      \
                             info->dstImageLayout, info->pRegions[i]);                                                 \
    }
BOX_HOOKS(CopyImage, VkImageCopy, TRANSFER_COPY)
BOX_HOOKS(ResolveImage, VkImageResolve, TRANSFER_RESOLVE)

static VKAPI_ATTR void VKAPI_CALL hook_CmdBlitImage(VkCommandBuffer handle, VkImage source, VkImageLayout source_layout,
                                                    VkImage target, VkImageLayout target_layout, uint32_t count,
                                                    const VkImageBlit *regions, VkFilter filter)
{
    struct command *command = command_of(handle);
    if (!concerns_eyes(command, source, target))
        command->vk->CmdBlitImage(handle, source, source_layout, target, target_layout, count, regions, filter);
    else
        for (uint32_t i = 0; i < count; i++)
            TRANSFER_STRETCH(command, source, source_layout, target, target_layout, regions[i], filter);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdBlitImage2(VkCommandBuffer handle, const VkBlitImageInfo2 *info)
{
    struct command *command = command_of(handle);
    if (!concerns_eyes(command, info->srcImage, info->dstImage))
        command->vk->CmdBlitImage2(handle, info);
    else
        for (uint32_t i = 0; i < info->regionCount; i++)
            TRANSFER_STRETCH(command, info->srcImage, info->srcImageLayout, info->dstImage, info->dstImageLayout,
                             info->pRegions[i], info->filter);
}

/* A buffer holds a scaled image at the game's size, so its contents pass through an image of that size. Without one,
 * `region` is cut to the real image and the result has no handle. */
static struct side begin_proxy(struct command *command, const struct side *real, VkBufferImageCopy *region)
{
    struct side proxy = *real;
    proxy.image = NULL;
    proxy.layout = VK_IMAGE_LAYOUT_GENERAL;
    proxy.layers.mipLevel = 0;
    proxy.handle = can_stretch(command, real->image, NULL) ? image_proxy(command->device, real->image) : VK_NULL_HANDLE;
    if (proxy.handle) {
        gpu_transition_aspects(&command->device->gpu, command->handle, proxy.handle, real->image->aspects,
                               VK_IMAGE_LAYOUT_UNDEFINED, proxy.layout);
        region->imageSubresource = proxy.layers;
        return proxy;
    }
    log_warn_once("a copy between a screen target and a buffer cannot be scaled, and is cut instead");
    region->imageSubresource.mipLevel = MIN(real->layers.mipLevel, real->image->level_count - 1);
    VkExtent2D limit = level_extent(real->image->real, real->layers.mipLevel);
    region->bufferRowLength = region->bufferRowLength ? region->bufferRowLength : region->imageExtent.width;
    region->imageOffset.x = MIN(region->imageOffset.x, (int32_t)limit.width - 1);
    region->imageOffset.y = MIN(region->imageOffset.y, (int32_t)limit.height - 1);
    region->imageExtent.width = MIN(region->imageExtent.width, limit.width - (uint32_t)region->imageOffset.x);
    region->imageExtent.height = MIN(region->imageExtent.height, limit.height - (uint32_t)region->imageOffset.y);
    return proxy;
}

static struct side side_of_region(const struct command *command, VkImage image, VkImageLayout layout,
                                  VkBufferImageCopy *region)
{
    region->imageSubresource.layerCount = 1;
    return side_of(command, image, layout, region->imageSubresource, region->imageOffset,
                   far_corner(region->imageOffset, region->imageExtent));
}

static void upload_to_eyes(struct command *command, VkBuffer buffer, VkImage image, VkImageLayout layout,
                           VkBufferImageCopy region)
{
    struct side target = side_of_region(command, image, layout, &region);
    struct side proxy = is_scaled(target.image) ? begin_proxy(command, &target, &region) : (struct side){0};
    image_note_content(target.image, CONTENT_FLAT);
    image_note_use(command->device, target.image, USE_SAME_IN_BOTH_EYES);
    if (proxy.handle) {
        command->vk->CmdCopyBufferToImage(command->handle, buffer, proxy.handle, proxy.layout, 1, &region);
        gpu_order(&command->device->gpu, command->handle);
        transfer(command, TRANSFER_COPY, proxy, target, VK_FILTER_NEAREST);
        return;
    }
    for (region.imageSubresource.baseArrayLayer = 0; region.imageSubresource.baseArrayLayer < 2;
         region.imageSubresource.baseArrayLayer++)
        command->vk->CmdCopyBufferToImage(command->handle, buffer, image, layout, 1, &region);
}

static void download_from_eyes(struct command *command, VkImage image, VkImageLayout layout, VkBuffer buffer,
                               VkBufferImageCopy region)
{
    struct side source = side_of_region(command, image, layout, &region);
    struct side proxy = is_scaled(source.image) ? begin_proxy(command, &source, &region) : (struct side){0};
    if (proxy.handle) {
        transfer(command, TRANSFER_COPY, source, proxy, VK_FILTER_NEAREST);
        gpu_order(&command->device->gpu, command->handle);
        source = proxy;
    }
    command->vk->CmdCopyImageToBuffer(command->handle, source.handle, source.layout, buffer, 1, &region);
}

static VkBufferImageCopy plain_region(const VkBufferImageCopy2 *region)
{
    return (VkBufferImageCopy){region->bufferOffset,     region->bufferRowLength, region->bufferImageHeight,
                               region->imageSubresource, region->imageOffset,     region->imageExtent};
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdCopyBufferToImage(VkCommandBuffer handle, VkBuffer buffer, VkImage image,
                                                            VkImageLayout layout, uint32_t count,
                                                            const VkBufferImageCopy *regions)
{
    struct command *command = command_of(handle);
    if (!concerns_eyes(command, image, VK_NULL_HANDLE))
        command->vk->CmdCopyBufferToImage(handle, buffer, image, layout, count, regions);
    else
        for (uint32_t i = 0; i < count; i++)
            upload_to_eyes(command, buffer, image, layout, regions[i]);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdCopyBufferToImage2(VkCommandBuffer handle,
                                                             const VkCopyBufferToImageInfo2 *info)
{
    struct command *command = command_of(handle);
    if (!concerns_eyes(command, info->dstImage, VK_NULL_HANDLE))
        command->vk->CmdCopyBufferToImage2(handle, info);
    else
        for (uint32_t i = 0; i < info->regionCount; i++)
            upload_to_eyes(command, info->srcBuffer, info->dstImage, info->dstImageLayout,
                           plain_region(&info->pRegions[i]));
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdCopyImageToBuffer(VkCommandBuffer handle, VkImage image, VkImageLayout layout,
                                                            VkBuffer buffer, uint32_t count,
                                                            const VkBufferImageCopy *regions)
{
    struct command *command = command_of(handle);
    if (!concerns_eyes(command, image, VK_NULL_HANDLE))
        command->vk->CmdCopyImageToBuffer(handle, image, layout, buffer, count, regions);
    else
        for (uint32_t i = 0; i < count; i++)
            download_from_eyes(command, image, layout, buffer, regions[i]);
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdCopyImageToBuffer2(VkCommandBuffer handle,
                                                             const VkCopyImageToBufferInfo2 *info)
{
    struct command *command = command_of(handle);
    if (!concerns_eyes(command, info->srcImage, VK_NULL_HANDLE))
        command->vk->CmdCopyImageToBuffer2(handle, info);
    else
        for (uint32_t i = 0; i < info->regionCount; i++)
            download_from_eyes(command, info->srcImage, info->srcImageLayout, info->dstBuffer,
                               plain_region(&info->pRegions[i]));
}

const struct hook transfer_hooks[] = {HOOK(CmdCopyImage),
                                      HOOK(CmdCopyImage2),
                                      HOOK(CmdResolveImage),
                                      HOOK(CmdResolveImage2),
                                      HOOK(CmdBlitImage),
                                      HOOK(CmdBlitImage2),
                                      HOOK(CmdCopyBufferToImage),
                                      HOOK(CmdCopyBufferToImage2),
                                      HOOK(CmdCopyImageToBuffer),
                                      HOOK(CmdCopyImageToBuffer2),
                                      {0}};
