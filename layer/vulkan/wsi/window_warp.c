#include "vulkan/wsi/window_warp.h"

#include "base/log.h"
#include "base/options.h"
#include "gpu/one_view.h"
#include "gpu/synthesiser.h"
#include "vulkan/wsi/frame_images.h"
#include "vulkan/wsi/window.h"

#include <stdlib.h>

#define EYES_FORMAT VK_FORMAT_R8G8B8A8_UNORM

struct window_warp {
    bool has_failed;
    struct composer *composer;
    struct synthesiser *synthesiser;
    struct compose_source source;
    struct gpu_image painted; /* the eyes side by side */
    struct compose_target target;
    struct ipc_image eyes; /* the same as layers, as a game would have drawn them */
    struct frame_images shown;
};

static bool compile(struct window_warp *warp, struct output *output)
{
    const struct device *device = output->device;
    if (!synthesiser_is_possible(device->physical, device->instance->vk.GetPhysicalDeviceProperties2,
                                 device->instance->vk.GetPhysicalDeviceFeatures))
        return false;
    warp->composer = output_composer(output, EYES_FORMAT, false);
    if (warp->composer && compose_source_init(&warp->source, warp->composer))
        warp->synthesiser = synthesiser_create(&device->gpu, warp->composer);
    return warp->synthesiser;
}

static void drop_images(struct window_warp *warp, struct output *output)
{
    ipc_image_finish(&warp->eyes, &output->ipc_gpu);
    compose_target_finish(&warp->target, warp->composer);
    gpu_image_finish(&warp->painted, &output->device->gpu);
}

static bool fit_images(struct window_warp *warp, struct output *output, VkExtent2D eye)
{
    if (warp->eyes.info.width == eye.width && warp->eyes.info.height == eye.height)
        return true;
    drop_images(warp, output);
    VkExtent2D both = {2 * eye.width, eye.height};
    struct ipc_image_info info = {.format = EYES_FORMAT, .width = eye.width, .height = eye.height, .layers = 2};
    return gpu_image_init(&warp->painted, &output->device->gpu, EYES_FORMAT, both, 1,
                          VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT) &&
           compose_target_init(&warp->target, warp->composer, warp->painted.handle, both) &&
           ipc_image_init(&warp->eyes, &output->ipc_gpu, &info, false) == VK_SUCCESS;
}

static void copy_to_layers(const struct window_warp *warp, const struct device *device, VkCommandBuffer commands)
{
    VkExtent3D eye = {warp->eyes.info.width, warp->eyes.info.height, 1};
    VkImageCopy regions[2];
    for (uint32_t i = 0; i < 2; i++)
        regions[i] = (VkImageCopy){.srcSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .srcOffset = {(int32_t)(i * eye.width)},
                                   .dstSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, i, 1},
                                   .extent = eye};
    gpu_transition(&device->gpu, commands, warp->painted.handle, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                   VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    gpu_transition(&device->gpu, commands, warp->eyes.handle, VK_IMAGE_LAYOUT_UNDEFINED, IPC_LAYOUT);
    device->vk.CmdCopyImage(commands, warp->painted.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, warp->eyes.handle,
                            IPC_LAYOUT, 2, regions);
    gpu_barrier(&device->gpu, commands);
}

static bool paint_eyes(struct window_warp *warp, struct output *output, VkCommandBuffer commands,
                       const struct frame_images *images, const struct ipc_frame *frame)
{
    struct ipc_slot slot = {*frame};
    for (int plane = 0; plane < IPC_PLANE_COUNT; plane++)
        slot.images[plane] = images->planes[plane];
    /* The HUD's fade is laid over the eyes when they are shown. */
    slot.frame.has_hud = false;
    VkExtent2D eye = window_eye_extent(frame);
    struct synthesis_job job = {&slot, .poses = frame->poses, .phase = 1, .eye_extent = eye};
    struct compose_draw draw = {commands, &warp->target, &warp->source, &slot.frame};
    if (!fit_images(warp, output, eye) || !(draw.painter = synthesiser_record(warp->synthesiser, commands, &job)))
        return false;

    frame_images_show(images, &slot.frame, &warp->source, warp->composer);
    gpu_transition(&output->device->gpu, commands, warp->painted.handle, VK_IMAGE_LAYOUT_UNDEFINED,
                   VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    compose_open(warp->composer, &draw);
    for (unsigned i = 0; i < 2; i++) {
        draw.area = draw.placement = (VkRect2D){{(int32_t)(i * eye.width), 0}, eye};
        compose_eye(warp->composer, &draw, i);
    }
    compose_close(warp->composer, &draw);
    copy_to_layers(warp, output->device, commands);
    return true;
}

const struct frame_images *window_warp_record(struct output *output, VkCommandBuffer commands,
                                              const struct frame_images *images, struct ipc_frame *frame)
{
    if (!output->window_warp)
        output->window_warp = calloc(1, sizeof *output->window_warp);
    struct window_warp *warp = output->window_warp;
    one_view_settle(frame, options(), warp && !warp->has_failed);
    if (!warp || !frame_needs_warp(frame))
        return images;
    if (!(warp->synthesiser || compile(warp, output)) || !paint_eyes(warp, output, commands, images, frame)) {
        log_warn("this GPU lacks the features or the memory for stereo from depth, so the game is shown flat");
        warp->has_failed = true;
        one_view_settle(frame, options(), false);
        return images;
    }
    frame->view_count = 2;
    frame->has_depth = false;
    warp->shown.planes[IPC_PLANE_COLOUR] = warp->eyes;
    warp->shown.planes[IPC_PLANE_HUD] = images->planes[IPC_PLANE_HUD];
    return &warp->shown;
}

void window_warp_finish(struct output *output)
{
    struct window_warp *warp = output->window_warp;
    if (!warp)
        return;
    drop_images(warp, output);
    synthesiser_destroy(warp->synthesiser);
    compose_source_finish(&warp->source, warp->composer);
    free(warp);
}
