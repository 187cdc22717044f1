/* Copies, blits and resolves. Those with an image that has two eyes cover both, at its real size. */
#include "vulkan/cmd/blit_emulation.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/facts.h"
#include "vulkan/cmd/kept_depth.h"
#include "vulkan/cmd/viewport.h"
#include "vulkan/core/give_up.h"
#include "vulkan/object/format.h"

enum transfer {
    TRANSFER_COPY,
    TRANSFER_RESOLVE,
    TRANSFER_BLIT,
    TRANSFER_EMULATED_BLIT, /* a copy between sides of different sizes */
};

static struct side side_of(const struct command_buffer *cmd, VkImage handle, VkImageLayout layout,
                           VkImageSubresourceLayers layers, VkOffset3D first, VkOffset3D second)
{
    return (struct side){OBJECT_GET(cmd->device, OBJECT_IMAGE, handle), handle, layout, layers, {first, second}};
}

static VkOffset3D far_corner(VkOffset3D offset, VkExtent3D extent)
{
    return (VkOffset3D){offset.x + (int32_t)extent.width, offset.y + (int32_t)extent.height,
                        offset.z + (int32_t)extent.depth};
}

static bool is_missing(const struct side *side)
{
    return side->image && side->layers.mipLevel >= side->image->level_count;
}

static void scale_side(struct command_buffer *cmd, struct side *side)
{
    if (!side->image)
        return;
    if (is_missing(side)) {
        /* The last real level is a single pixel, which stands for all that would follow. */
        side->layers.mipLevel = side->image->level_count - 1;
        side->corners[0] = (VkOffset3D){0, 0, 0};
        side->corners[1] = (VkOffset3D){1, 1, 1};
        return;
    }
    for (size_t i = 0; image_is_scaled(side->image) && i < 2; i++) {
        VkOffset3D *corner = &side->corners[i];
        VkRect2D scaled =
            scale_rect((VkRect2D){{corner->x, corner->y}}, level_extent(side->image->game, side->layers.mipLevel),
                       drawn_extent(level_extent(side->image->real, side->layers.mipLevel), cmd->resolution_step));
        cmd->uses_resolution_step = true;
        *corner = (VkOffset3D){scaled.offset.x, scaled.offset.y, corner->z};
    }
}

/* Where the image is smaller than the game believes, one of the game's pixels may lie between two edges that meet. */
static void keep_a_pixel(int32_t *first, int32_t *second)
{
    if (*first == *second && *first > 0)
        --*first;
    else if (*first == *second)
        ++*second;
}

static bool can_blit(const struct command_buffer *cmd, const struct image *from, const struct image *to)
{
    const VkFormatFeatureFlags both = VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT;
    const struct image *any = from ? from : to;
    return cmd->queue_flags & VK_QUEUE_GRAPHICS_BIT && any->samples == VK_SAMPLE_COUNT_1_BIT &&
           (!from || !to || from->format == to->format) && (format_features(cmd->device, any->format) & both) == both;
}

/* A smooth filter reaches past the edges of a part, to pixels that the game does not copy. */
static VkFilter stretch_filter(const struct command_buffer *cmd, const struct side *from, const struct side *to)
{
    const struct image *image = from->image ? from->image : to->image;
    VkExtent2D whole = from->image ? level_extent(image->real, from->layers.mipLevel) : image->game;
    VkExtent3D part = side_extent(from);
    bool smooth = part.width == whole.width && part.height == whole.height &&
                  image->aspects == VK_IMAGE_ASPECT_COLOR_BIT &&
                  format_features(cmd->device, image->format) & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    return smooth ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
}

static void note_cut(const struct command_buffer *cmd, const struct image *target)
{
    if (target && target->pass_through)
        cmd->device->modes.clashes++;
    else
        give_up(NO_SHADER, "a copy between a screen target and another image cannot be scaled, and is cut instead");
}

static void issue(const struct command_buffer *cmd, enum transfer kind, const struct side *from, const struct side *to,
                  VkFilter filter)
{
    VkExtent3D a = side_extent(from), b = side_extent(to);
    VkExtent3D extent = {MIN(a.width, b.width), MIN(a.height, b.height), MIN(a.depth, b.depth)};
    if (!extent.width || !extent.height || (kind == TRANSFER_EMULATED_BLIT && blit_emulate(cmd, from, to)))
        return;
    if (kind == TRANSFER_EMULATED_BLIT)
        note_cut(cmd, to->image);
    if (kind == TRANSFER_BLIT) {
        VkImageBlit region = {
            from->layers, {from->corners[0], from->corners[1]}, to->layers, {to->corners[0], to->corners[1]}};
        cmd->vk->CmdBlitImage(cmd->handle, from->handle, from->layout, to->handle, to->layout, 1, &region, filter);
    } else if (kind == TRANSFER_RESOLVE) {
        VkImageResolve region = {from->layers, from->corners[0], to->layers, to->corners[0], extent};
        cmd->vk->CmdResolveImage(cmd->handle, from->handle, from->layout, to->handle, to->layout, 1, &region);
    } else {
        VkImageCopy region = {from->layers, from->corners[0], to->layers, to->corners[0], extent};
        cmd->vk->CmdCopyImage(cmd->handle, from->handle, from->layout, to->handle, to->layout, 1, &region);
    }
}

static bool is_whole(const struct side *side)
{
    VkExtent3D extent = side_extent(side);
    return !side->layers.mipLevel && side->image->layer_count == 1 && extent.width >= side->image->game.width &&
           extent.height >= side->image->game.height;
}

/* As classify.c's adds_bars, for a blit. */
static bool adds_bars(const struct model *model, const struct side *from, const struct side *to)
{
    if (!image_is_scaled(from->image) || !image_is_scaled(to->image) || model->state.modes.view_has_bars)
        return false;
    if (extent_equal(from->image->game, to->image->game) || to->layers.mipLevel)
        return false;
    VkExtent3D extent = side_extent(to);
    VkRect2D rect = {{MIN(to->corners[0].x, to->corners[1].x), MIN(to->corners[0].y, to->corners[1].y)},
                     {extent.width, extent.height}};
    struct image_facts source = image_facts_of(from->image);
    return (rect.offset.x || rect.offset.y) && rect_is_boxed(rect, to->image->game) &&
           may_hold_scene(&source, believed_content(model_image(model, KEY_IMAGE, &source)));
}

static void note_box(struct command_buffer *cmd, const struct side *to)
{
    const VkExtent3D extent = side_extent(to);
    const VkViewport filled = {(float)MIN(to->corners[0].x, to->corners[1].x),
                               (float)MIN(to->corners[0].y, to->corners[1].y), (float)extent.width,
                               (float)extent.height};
    event_add(cmd, (struct event){.kind = EVENT_BOX, .box = viewport_part(&filled, to->image->game)});
}

static void widen_axis(int32_t *first, int32_t *second, uint32_t size)
{
    bool rises = *first < *second;
    *first = rises ? 0 : (int32_t)size;
    *second = rises ? (int32_t)size : 0;
}

/* Returns whether there are bars, and they are kept. */
static bool widen_over_bars(struct command_buffer *cmd, const struct side *from, struct side *to)
{
    const struct model *model = facts_model(cmd);
    if (!adds_bars(model, from, to))
        return false;
    if (!model->state.modes.showing_stereo)
        return true;
    widen_axis(&to->corners[0].x, &to->corners[1].x, to->image->game.width);
    widen_axis(&to->corners[0].y, &to->corners[1].y, to->image->game.height);
    return false;
}

static void note_transfer(struct command_buffer *cmd, const struct side *from, const struct side *to, bool keeps_bars)
{
    bool shrinks = !image_is_scaled(to->image) || side_extent(to).width < side_extent(from).width;
    if (from->image)
        event_use(cmd, from->image, shrinks ? USE_READ_WIDELY : USE_READ);
    event_use(cmd, to->image, USE_WRITE);
    if (!to->image)
        return;
    bool is_encoded_window = to->image->is_swapchain && format_picture(to->image->format) == PICTURE_ENCODED;
    facts_transfer(cmd, from->image, to->image,
                   (struct transfer_facts){
                       .source = from->image ? SOURCE_IMAGE : SOURCE_UPLOAD,
                       .whole = is_whole(to),
                       .keeps_bars = keeps_bars,
                       .turned = (from->corners[0].y > from->corners[1].y) != (to->corners[0].y > to->corners[1].y),
                       .encoded = is_encoded_window && image_is_scaled(from->image) &&
                                  from->image->format == VK_FORMAT_R16G16B16A16_SFLOAT,
                   });
}

/* A side with eyes decides, and every transfer here has one. */
static uint32_t layers_in(const struct side *side)
{
    if (!side->image || side->image->kind == IMAGE_SINGLE)
        return UINT32_MAX;
    return MIN(side->layers.layerCount, side->image->layer_count - side->layers.baseArrayLayer);
}

/* One eye of one of the layers of a side. Those of a volume are its slices. */
static struct side layer_of(struct side side, uint32_t layer, uint32_t eye)
{
    if (side_extent(&side).depth > 1 && side.layers.layerCount == 1) {
        side.corners[0].z += (int32_t)layer;
        side.corners[1].z = side.corners[0].z + 1;
    } else {
        side.layers.baseArrayLayer += layer;
    }
    if (side.image && side.image->kind != IMAGE_SINGLE)
        side.layers.baseArrayLayer = side.layers.baseArrayLayer * side.image->kind + eye;
    side.layers.layerCount = 1;
    return side;
}

static void transfer(struct command_buffer *cmd, enum transfer kind, struct side from, struct side to, VkFilter filter)
{
    if (is_missing(&to))
        return;
    if (to.layers.aspectMask & VK_IMAGE_ASPECT_DEPTH_BIT)
        kept_depth_before_loss(cmd, to.image);
    if (cmd->device->untouched) {
        if (kind == TRANSFER_BLIT && adds_bars(facts_model(cmd), &from, &to))
            note_box(cmd, &to);
        note_transfer(cmd, &from, &to, false);
        issue(cmd, kind, &from, &to, filter);
        return;
    }
    bool keeps_bars = kind == TRANSFER_BLIT && widen_over_bars(cmd, &from, &to);
    note_transfer(cmd, &from, &to, keeps_bars);
    scale_side(cmd, &from);
    keep_a_pixel(&from.corners[0].x, &from.corners[1].x);
    keep_a_pixel(&from.corners[0].y, &from.corners[1].y);
    scale_side(cmd, &to);
    VkExtent3D a = side_extent(&from), b = side_extent(&to);
    bool rounding = image_is_scaled(from.image) && image_is_scaled(to.image) && a.width - b.width + 1 <= 2 &&
                    a.height - b.height + 1 <= 2;
    bool stretches = kind != TRANSFER_BLIT && !rounding && (a.width != b.width || a.height != b.height);
    if (stretches && kind == TRANSFER_RESOLVE)
        note_cut(cmd, to.image);
    else if (stretches)
        kind = can_blit(cmd, from.image, to.image) ? TRANSFER_BLIT : TRANSFER_EMULATED_BLIT;
    /* The game's barriers may name only the stage of copies. */
    bool changes_stage = stretches && kind == TRANSFER_BLIT;
    if (changes_stage) {
        filter = stretch_filter(cmd, &from, &to);
        gpu_full_barrier(&cmd->device->gpu, cmd->handle);
    }
    /* Layer by layer: with maintenance8, a blit's depth must match its count of layers. */
    for (uint32_t layer = 0; layer < MIN(layers_in(&from), layers_in(&to)); layer++) {
        for (uint32_t eye = 0; eye < (image_has_eyes(to.image) ? 2 : 1); eye++) {
            struct side sides[] = {layer_of(from, layer, eye), layer_of(to, layer, eye)};
            issue(cmd, kind, &sides[0], &sides[1], filter);
        }
    }
    if (changes_stage)
        gpu_full_barrier(&cmd->device->gpu, cmd->handle);
}

static bool concerns_eyes(const struct command_buffer *cmd, VkImage a, VkImage b)
{
    return image_has_eyes(OBJECT_GET(cmd->device, OBJECT_IMAGE, a)) ||
           image_has_eyes(OBJECT_GET(cmd->device, OBJECT_IMAGE, b));
}

/* The regions of copies and resolves, in both forms, name their members alike; so do those of blits. */
#define TRANSFER_BOX(cmd, kind, source, source_layout, target, target_layout, region)                                  \
    transfer(cmd, kind,                                                                                                \
             side_of(cmd, source, source_layout, (region).srcSubresource, (region).srcOffset,                          \
                     far_corner((region).srcOffset, (region).extent)),                                                 \
             side_of(cmd, target, target_layout, (region).dstSubresource, (region).dstOffset,                          \
                     far_corner((region).dstOffset, (region).extent)),                                                 \
             VK_FILTER_NEAREST)
#define TRANSFER_STRETCH(cmd, source, source_layout, target, target_layout, region, filter)                            \
    transfer(                                                                                                          \
        cmd, TRANSFER_BLIT,                                                                                            \
        side_of(cmd, source, source_layout, (region).srcSubresource, (region).srcOffsets[0], (region).srcOffsets[1]),  \
        side_of(cmd, target, target_layout, (region).dstSubresource, (region).dstOffsets[0], (region).dstOffsets[1]),  \
        filter)

#define BOX_ENTRY_POINTS(Name, Region, kind)                                                                           \
    static VKAPI_ATTR void VKAPI_CALL layer_Cmd##Name(                                                                 \
        VkCommandBuffer handle, VkImage source, VkImageLayout source_layout, VkImage target,                           \
        VkImageLayout target_layout, uint32_t count, const Region *regions)                                            \
    {                                                                                                                  \
        struct command_buffer *cmd = command_buffer_of(handle);                                                        \
        if (!concerns_eyes(cmd, source, target))                                                                       \
            cmd->vk->Cmd##Name(handle, source, source_layout, target, target_layout, count, regions);                  \
        else                                                                                                           \
            for (uint32_t i = 0; i < count; i++)                                                                       \
                TRANSFER_BOX(cmd, kind, source, source_layout, target, target_layout, regions[i]);                     \
    }                                                                                                                  \
    static VKAPI_ATTR void VKAPI_CALL layer_Cmd##Name##2(VkCommandBuffer handle, const Vk##Name##Info2 *info)          \
    {                                                                                                                  \
        struct command_buffer *cmd = command_buffer_of(handle);                                                        \
        if (!concerns_eyes(cmd, info->srcImage, info->dstImage))                                                       \
            cmd->vk->Cmd##Name##2(handle, info);                                                                       \
        else                                                                                                           \
            for (uint32_t i = 0; i < info->regionCount; i++)                                                           \
                TRANSFER_BOX(cmd, kind, info->srcImage, info->srcImageLayout, info->dstImage, info->dstImageLayout,    \
                             info->pRegions[i]);                                                                       \
    }
BOX_ENTRY_POINTS(CopyImage, VkImageCopy, TRANSFER_COPY)
BOX_ENTRY_POINTS(ResolveImage, VkImageResolve, TRANSFER_RESOLVE)

static VKAPI_ATTR void VKAPI_CALL layer_CmdBlitImage(VkCommandBuffer handle, VkImage source,
                                                     VkImageLayout source_layout, VkImage target,
                                                     VkImageLayout target_layout, uint32_t count,
                                                     const VkImageBlit *regions, VkFilter filter)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (!concerns_eyes(cmd, source, target))
        cmd->vk->CmdBlitImage(handle, source, source_layout, target, target_layout, count, regions, filter);
    else
        for (uint32_t i = 0; i < count; i++)
            TRANSFER_STRETCH(cmd, source, source_layout, target, target_layout, regions[i], filter);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdBlitImage2(VkCommandBuffer handle, const VkBlitImageInfo2 *info)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (!concerns_eyes(cmd, info->srcImage, info->dstImage))
        cmd->vk->CmdBlitImage2(handle, info);
    else
        for (uint32_t i = 0; i < info->regionCount; i++)
            TRANSFER_STRETCH(cmd, info->srcImage, info->srcImageLayout, info->dstImage, info->dstImageLayout,
                             info->pRegions[i], info->filter);
}

static void issue_with_buffer(const struct command_buffer *cmd, bool upload, VkBuffer buffer, const struct side *side,
                              VkBufferImageCopy region)
{
    region.imageSubresource = side->layers;
    if (upload)
        cmd->vk->CmdCopyBufferToImage(cmd->handle, buffer, side->handle, side->layout, 1, &region);
    else
        cmd->vk->CmdCopyImageToBuffer(cmd->handle, side->handle, side->layout, buffer, 1, &region);
}

/* A buffer holds an image at the game's size and with the game's layers, so its contents pass through such a one. */
static void copy_through_proxy(struct command_buffer *cmd, bool upload, VkBuffer buffer, struct side real,
                               VkBufferImageCopy region)
{
    struct device *device = cmd->device;
    struct side proxy = real;
    proxy.image = NULL;
    proxy.layout = VK_IMAGE_LAYOUT_GENERAL;
    proxy.layers.mipLevel = 0;
    if (!(proxy.handle = image_proxy(device, real.image, PROXY_OF_GAME))) {
        give_up(NO_SHADER, "no memory for a copy between a screen target and a buffer, which is left out");
        return;
    }
    gpu_transition_aspects(&device->gpu, cmd->handle, proxy.handle, real.image->aspects, VK_IMAGE_LAYOUT_UNDEFINED,
                           proxy.layout);
    if (upload) {
        issue_with_buffer(cmd, upload, buffer, &proxy, region);
        gpu_full_barrier(&device->gpu, cmd->handle);
        transfer(cmd, TRANSFER_COPY, proxy, real, VK_FILTER_NEAREST);
    } else {
        transfer(cmd, TRANSFER_COPY, real, proxy, VK_FILTER_NEAREST);
        gpu_full_barrier(&device->gpu, cmd->handle);
        issue_with_buffer(cmd, upload, buffer, &proxy, region);
    }
}

/* An upload reaches both eyes, and the left one is read back. */
static void copy_with_buffer(struct command_buffer *cmd, bool upload, VkBuffer buffer, VkImage image,
                             VkImageLayout layout, VkBufferImageCopy region)
{
    struct side side = side_of(cmd, image, layout, region.imageSubresource, region.imageOffset,
                               far_corner(region.imageOffset, region.imageExtent));
    side.layers.layerCount = layers_in(&side);
    if (upload) {
        facts_transfer(cmd, NULL, side.image,
                       (struct transfer_facts){.source = SOURCE_UPLOAD, .whole = is_whole(&side)});
        image_note_use(cmd->device, side.image, USE_SAME_IN_BOTH_EYES);
    }
    if (cmd->device->untouched)
        issue_with_buffer(cmd, upload, buffer, &side, region);
    else if (image_is_scaled(side.image) || side.image->layer_count > 1)
        copy_through_proxy(cmd, upload, buffer, side, region);
    else
        for (; side.layers.baseArrayLayer < (upload ? 2 : 1); side.layers.baseArrayLayer++)
            issue_with_buffer(cmd, upload, buffer, &side, region);
}

static VkBufferImageCopy plain_region(const VkBufferImageCopy2 *region)
{
    return (VkBufferImageCopy){region->bufferOffset,     region->bufferRowLength, region->bufferImageHeight,
                               region->imageSubresource, region->imageOffset,     region->imageExtent};
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdCopyBufferToImage(VkCommandBuffer handle, VkBuffer buffer, VkImage image,
                                                             VkImageLayout layout, uint32_t count,
                                                             const VkBufferImageCopy *regions)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (!concerns_eyes(cmd, image, VK_NULL_HANDLE))
        cmd->vk->CmdCopyBufferToImage(handle, buffer, image, layout, count, regions);
    else
        for (uint32_t i = 0; i < count; i++)
            copy_with_buffer(cmd, true, buffer, image, layout, regions[i]);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdCopyBufferToImage2(VkCommandBuffer handle,
                                                              const VkCopyBufferToImageInfo2 *info)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (!concerns_eyes(cmd, info->dstImage, VK_NULL_HANDLE))
        cmd->vk->CmdCopyBufferToImage2(handle, info);
    else
        for (uint32_t i = 0; i < info->regionCount; i++)
            copy_with_buffer(cmd, true, info->srcBuffer, info->dstImage, info->dstImageLayout,
                             plain_region(&info->pRegions[i]));
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdCopyImageToBuffer(VkCommandBuffer handle, VkImage image,
                                                             VkImageLayout layout, VkBuffer buffer, uint32_t count,
                                                             const VkBufferImageCopy *regions)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (!concerns_eyes(cmd, image, VK_NULL_HANDLE))
        cmd->vk->CmdCopyImageToBuffer(handle, image, layout, buffer, count, regions);
    else
        for (uint32_t i = 0; i < count; i++)
            copy_with_buffer(cmd, false, buffer, image, layout, regions[i]);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdCopyImageToBuffer2(VkCommandBuffer handle,
                                                              const VkCopyImageToBufferInfo2 *info)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (!concerns_eyes(cmd, info->srcImage, VK_NULL_HANDLE))
        cmd->vk->CmdCopyImageToBuffer2(handle, info);
    else
        for (uint32_t i = 0; i < info->regionCount; i++)
            copy_with_buffer(cmd, false, info->dstBuffer, info->srcImage, info->srcImageLayout,
                             plain_region(&info->pRegions[i]));
}

const struct entry_point transfer_entry_points[] = {ENTRY_POINT(CmdCopyImage),
                                                    ENTRY_POINT(CmdCopyImage2),
                                                    ENTRY_POINT(CmdResolveImage),
                                                    ENTRY_POINT(CmdResolveImage2),
                                                    ENTRY_POINT(CmdBlitImage),
                                                    ENTRY_POINT(CmdBlitImage2),
                                                    ENTRY_POINT(CmdCopyBufferToImage),
                                                    ENTRY_POINT(CmdCopyBufferToImage2),
                                                    ENTRY_POINT(CmdCopyImageToBuffer),
                                                    ENTRY_POINT(CmdCopyImageToBuffer2),
                                                    {0}};
