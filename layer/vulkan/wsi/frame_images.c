#include "vulkan/wsi/frame_images.h"

#include "base/log.h"
#include "ipc/host_copy.h"

/* The 8-bit format that has the source's bytes, if they are sRGB-encoded as they are. */
static VkFormat same_bytes(const struct colour_source *source)
{
    if (source->linear && !gpu_format_is_srgb(source->format))
        return VK_FORMAT_UNDEFINED;
    switch (source->format) {
    case VK_FORMAT_R8G8B8A8_UNORM:
    case VK_FORMAT_R8G8B8A8_SRGB:
    case VK_FORMAT_B8G8R8A8_UNORM:
    case VK_FORMAT_B8G8R8A8_SRGB:
        return source->format;
    default:
        return VK_FORMAT_UNDEFINED;
    }
}

/* A blit encodes what it writes to an sRGB image, which is right just where it reads linear light. */
static VkFormat plane_format(const struct output *output, const struct colour_source *source)
{
    if (same_bytes(source) && !output_stores(output->device))
        return source->format;
    return source->linear || gpu_format_is_srgb(source->format) ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_R8G8B8A8_UNORM;
}

static bool plane_fit(struct frame_images *images, struct output *output, enum ipc_plane plane, VkFormat format,
                      VkExtent2D extent, bool shared, unsigned *remade)
{
    struct ipc_image *image = &images->planes[plane];
    if (image->handle && image->info.format == (uint32_t)format && image->info.width == extent.width &&
        image->info.height == extent.height && image->info.host_copied == images->host_copied)
        return true;
    ipc_image_finish(image, &output->ipc_gpu);
    *remade |= 1U << plane;
    struct ipc_image_info info = {.format = format,
                                  .width = extent.width,
                                  .height = extent.height,
                                  .layers = plane == IPC_PLANE_HUD ? 1 : 2,
                                  .host_copied = images->host_copied,
                                  .stored = plane != IPC_PLANE_DEPTH && output_stores(output->device)};
    VkResult result = ipc_image_init(image, &output->ipc_gpu, &info, shared);
    if (result != VK_SUCCESS)
        log_warn_once("the driver refuses a%s %ux%u image of format %d (VkResult %d)", shared ? " shared" : "",
                      extent.width, extent.height, format, result);
    return result == VK_SUCCESS;
}

bool frame_images_fit(struct frame_images *images, struct output *output, const struct colour_source *colour,
                      struct finished_frame *frame, bool shared, unsigned *remade)
{
    if (!plane_fit(images, output, IPC_PLANE_COLOUR, plane_format(output, colour), colour->extent, shared, remade))
        return false;
    if (frame->link.has_depth)
        frame->link.has_depth =
            plane_fit(images, output, IPC_PLANE_DEPTH, IPC_DEPTH_FORMAT, frame->depth.extent, shared, remade);
    return !frame->link.has_hud ||
           plane_fit(images, output, IPC_PLANE_HUD, HUD_FORMAT, frame->hud_extent, shared, remade);
}

void frame_images_finish(struct frame_images *images, struct output *output)
{
    for (int plane = 0; plane < IPC_PLANE_COUNT; plane++) {
        ipc_image_finish(&images->planes[plane], &output->ipc_gpu);
        program_set_finish(&images->sets[plane], &output->device->gpu);
    }
}

struct blit_span {
    int32_t from[2], to[2];
};

/* Along one axis: all that was drawn, or with `is_margin` its first pixel, which is stretched over what was not. */
static struct blit_span span_of(int32_t offset, uint32_t size, int32_t undrawn, bool is_margin, bool is_flipped)
{
    int32_t end = (int32_t)size;
    struct blit_span span = {{offset + undrawn, offset + end}, {undrawn, end}};
    if (is_margin)
        span = (struct blit_span){{offset + undrawn, offset + undrawn + 1}, {0, undrawn}};
    if (is_flipped)
        span = (struct blit_span){{span.from[1], span.from[0]}, {end - span.to[1], end - span.to[0]}};
    return span;
}

/* Returns whether the copier did it. */
static bool copy(struct output *output, VkCommandBuffer commands, const struct colour_source *source,
                 struct frame_images *images, enum ipc_plane plane, uint32_t layers, bool upside_down)
{
    const struct ipc_image *target = &images->planes[plane];
    const struct device_table *vk = &output->device->vk;
    VkImageSubresourceLayers all = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, layers};
    unsigned flip = output->flip ^ (upside_down ? FLIP_Y : 0);
    struct copier_job job = {
        source->view,       target, layers, flip, .is_hud = plane == IPC_PLANE_HUD, source->offset, source->undrawn,
        source->without_hud};
    if (copier_record(&output->copier, &images->sets[plane], &output->device->gpu, commands, &job))
        return true;
    if ((uint32_t)same_bytes(source) == target->info.format && !flip && !source->undrawn.x && !source->undrawn.y) {
        VkImageCopy region = {
            all, {source->offset.x, source->offset.y}, all, {0}, {source->extent.width, source->extent.height, 1}};
        vk->CmdCopyImage(commands, source->image, VK_IMAGE_LAYOUT_GENERAL, target->handle, IPC_LAYOUT, 1, &region);
        return false;
    }
    VkImageBlit regions[4];
    uint32_t count = 0;
    for (unsigned part = 0; part < COUNT_OF(regions); part++) {
        struct blit_span x =
            span_of(source->offset.x, source->extent.width, source->undrawn.x, part & 1, flip & FLIP_X);
        struct blit_span y =
            span_of(source->offset.y, source->extent.height, source->undrawn.y, part & 2, flip & FLIP_Y);
        if (x.to[0] != x.to[1] && y.to[0] != y.to[1])
            regions[count++] = (VkImageBlit){all,
                                             {{x.from[0], y.from[0], 0}, {x.from[1], y.from[1], 1}},
                                             all,
                                             {{x.to[0], y.to[0], 0}, {x.to[1], y.to[1], 1}}};
    }
    vk->CmdBlitImage(commands, source->image, VK_IMAGE_LAYOUT_GENERAL, target->handle, IPC_LAYOUT, count, regions,
                     VK_FILTER_NEAREST);
    return false;
}

/* A barrier like `model` for each plane that the frame has, and one for all other memory. */
static void barrier_planes(const struct frame_images *images, struct output *output, VkCommandBuffer commands,
                           const struct ipc_frame *frame, VkImageMemoryBarrier model)
{
    VkImageMemoryBarrier barriers[IPC_PLANE_COUNT];
    uint32_t count = 0;
    model.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER;
    model.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT;
    model.newLayout = IPC_LAYOUT;
    model.subresourceRange = (VkImageSubresourceRange){VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS};
    for (int plane = 0; plane < IPC_PLANE_COUNT; plane++) {
        model.image = images->planes[plane].handle;
        if (ipc_frame_has(frame, plane))
            barriers[count++] = model;
    }
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    output->device->gpu.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0, NULL, count, barriers);
}

bool frame_images_fill(struct frame_images *images, struct output *output, VkCommandBuffer commands,
                       const struct colour_source *colour, struct finished_frame *frame, struct depth_reader *reader,
                       bool gather)
{
    /* The old contents are dropped, so they need not be acquired back from the helper. */
    barrier_planes(images, output, commands, &frame->link,
                   (VkImageMemoryBarrier){.dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                          .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
                                          .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                          .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED});
    bool two = frame->link.mode != IPC_MODE_SCREEN && frame->link.view_count > 1;
    struct colour_source picture = *colour;
    picture.without_hud = frame->link.has_hud && frame->hud_is_in_picture ? frame : NULL;
    copy(output, commands, &picture, images, IPC_PLANE_COLOUR, two ? 2 : 1, false);
    if (picture.without_hud)
        gpu_full_barrier(&output->device->gpu, commands);
    struct colour_source hud = {frame->hud, HUD_FORMAT, false, frame->hud_extent, frame->hud_view};
    bool wiped = frame->link.has_hud && copy(output, commands, &hud, images, IPC_PLANE_HUD, 1, frame->hud_upside_down);
    if (frame->link.has_depth)
        frame->link.has_depth = depth_record(&output->depth, reader, &output->device->gpu, commands, frame,
                                             &images->planes[IPC_PLANE_DEPTH], gather);
    gpu_barrier(&output->device->gpu, commands);
    return wiped;
}

void frame_images_hand_over(const struct frame_images *images, struct output *output, VkCommandBuffer commands,
                            const struct ipc_frame *frame, uint32_t family)
{
    if (!images->host_copied)
        barrier_planes(images, output, commands, frame,
                       (VkImageMemoryBarrier){.oldLayout = IPC_LAYOUT,
                                              .srcQueueFamilyIndex = family,
                                              .dstQueueFamilyIndex = VK_QUEUE_FAMILY_EXTERNAL});
    for (int plane = 0; images->host_copied && plane < IPC_PLANE_COUNT; plane++) {
        if (ipc_frame_has(frame, plane))
            host_copy_record(&images->planes[plane], &output->ipc_gpu, commands, HOST_COPY_FROM);
    }
}

bool frame_images_send(const struct frame_images *images, const struct output *output, const struct ipc_frame *frame)
{
    for (int plane = 0; images->host_copied && plane < IPC_PLANE_COUNT; plane++) {
        if (ipc_frame_has(frame, plane) && !host_copy_carry(&images->planes[plane], &output->ipc_gpu, HOST_COPY_FROM))
            return false;
    }
    return true;
}

void frame_images_show(const struct frame_images *images, const struct ipc_frame *frame, struct compose_source *source,
                       struct composer *composer)
{
    struct ipc_image planes[IPC_PLANE_COUNT] = {0};
    for (int plane = 0; plane < IPC_PLANE_COUNT; plane++) {
        if (ipc_frame_has(frame, plane))
            planes[plane] = images->planes[plane];
    }
    compose_source_set(source, composer, planes);
}
