#include "vulkan/wsi/probe.h"

#include "base/log.h"
#include "base/units.h"
#include "vulkan/wsi/frame_images.h"
#include "vulkan/wsi/window.h"

#include <stdlib.h>

#define WIDTH 16
#define HEIGHT 8
#define SIZES 2                         /* native and doubled */
#define FORMAT VK_FORMAT_R8G8B8A8_UNORM /* the one order that a plane keeps on every route */
#define TIMEOUT_NS WHOLE_SECONDS(2)
#define TOLERANCE 24 /* under a step of green: scaling blurs the pattern, but not by that much */

static const VkExtent2D pattern_extent = {WIDTH, HEIGHT};

struct pixel {
    uint8_t red, green, blue, alpha;
};

/* An image to draw on, and the buffer that it is read back to. */
struct canvas {
    struct gpu_image image;
    struct compose_target target;
    struct gpu_buffer pixels;
};

/* A frame's images and what draws from them. */
struct stage {
    struct frame_images images;
    struct compose_source source;
};

/* The pattern is drawn as a game draws, copied as a frame is copied into a slot, and drawn from there as the eyes are
 * drawn into the atlas. After a timeout the GPU may still use all this, so it then lives as long as the device. */
struct probe {
    struct commands commands;
    struct composer *composer;
    struct finished_frame frame;
    struct stage pattern;
    struct canvas drawn;
    struct stage slot;
    struct canvas eyes[SIZES]; /* the left above the right */
};

static struct pixel pattern_at(uint32_t x, uint32_t y)
{
    return (struct pixel){.red = x * 255 / (WIDTH - 1), .green = y * 255 / (HEIGHT - 1), .blue = 128, .alpha = 255};
}

static VkBufferImageCopy whole(VkExtent2D extent, uint32_t layer)
{
    return (VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, layer, 1},
                               .imageExtent = {extent.width, extent.height, 1}};
}

static bool canvas_init(struct canvas *canvas, struct probe *probe, const struct gpu *gpu, VkExtent2D extent,
                        uint32_t layers)
{
    if (!gpu_image_init(&canvas->image, gpu, FORMAT, extent, layers,
                        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                            VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT) ||
        !compose_target_init(&canvas->target, probe->composer, canvas->image.handle, extent) ||
        !gpu_buffer_init(&canvas->pixels, gpu, sizeof(struct pixel) * extent.width * extent.height,
                         VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT))
        return false;
    gpu_transition(gpu, probe->commands.buffer, canvas->image.handle, VK_IMAGE_LAYOUT_UNDEFINED,
                   VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    return true;
}

static void canvas_read(const struct canvas *canvas, const struct gpu *gpu, VkCommandBuffer commands)
{
    VkBufferImageCopy region = whole(canvas->image.extent, 0);
    gpu_transition(gpu, commands, canvas->image.handle, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                   BACKBUFFER_PRESENT_LAYOUT);
    gpu->CmdCopyImageToBuffer(commands, canvas->image.handle, BACKBUFFER_PRESENT_LAYOUT, canvas->pixels.handle, 1,
                              &region);
    gpu_barrier(gpu, commands);
}

static void canvas_finish(struct canvas *canvas, struct probe *probe, const struct gpu *gpu)
{
    gpu_buffer_finish(&canvas->pixels, gpu);
    compose_target_finish(&canvas->target, probe->composer);
    gpu_image_finish(&canvas->image, gpu);
}

static bool stage_init(struct stage *stage, struct probe *probe, struct output *output)
{
    unsigned remade = 0;
    if (!frame_images_fit(&stage->images, output, &(struct colour_source){.format = FORMAT, .extent = pattern_extent},
                          &probe->frame, false, &remade) ||
        !compose_source_init(&stage->source, probe->composer))
        return false;
    frame_images_show(&stage->images, &probe->frame.link, &stage->source, probe->composer);
    return true;
}

static void stage_finish(struct stage *stage, struct probe *probe, struct output *output)
{
    compose_source_finish(&stage->source, probe->composer);
    frame_images_finish(&stage->images, output);
}

/* Leaves the pattern in both layers of `drawn`. */
static bool draw_pattern(struct probe *probe, struct output *output)
{
    const struct gpu *gpu = &output->device->gpu;
    VkCommandBuffer commands = probe->commands.buffer;
    struct canvas *drawn = &probe->drawn;
    if (!stage_init(&probe->pattern, probe, output) || !canvas_init(drawn, probe, gpu, pattern_extent, 2))
        return false;
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
        ((struct pixel *)drawn->pixels.bytes)[i] = pattern_at(i % WIDTH, i / WIDTH);
    VkImage texture = probe->pattern.images.planes[IPC_PLANE_COLOUR].handle;
    VkBufferImageCopy first = whole(pattern_extent, 0), second = whole(pattern_extent, 1);
    gpu_transition(gpu, commands, texture, VK_IMAGE_LAYOUT_UNDEFINED, IPC_LAYOUT);
    gpu->CmdCopyBufferToImage(commands, drawn->pixels.handle, texture, IPC_LAYOUT, 1, &first);
    gpu_barrier(gpu, commands);

    VkRect2D all = {{0}, pattern_extent};
    compose_screen(probe->composer, &(struct compose_draw){commands, &drawn->target, &probe->pattern.source,
                                                           &probe->frame.link, .area = all, .placement = all});
    canvas_read(drawn, gpu, commands);
    gpu->CmdCopyBufferToImage(commands, drawn->pixels.handle, drawn->image.handle, BACKBUFFER_PRESENT_LAYOUT, 1,
                              &second);
    return true;
}

static bool draw_eyes(struct probe *probe, const struct gpu *gpu, uint32_t scale)
{
    struct canvas *canvas = &probe->eyes[scale - 1];
    VkExtent2D extent = {WIDTH * scale, HEIGHT * scale};
    if (!canvas_init(canvas, probe, gpu, (VkExtent2D){extent.width, 2 * extent.height}, 1))
        return false;
    for (unsigned eye = 0; eye < 2; eye++) {
        VkRect2D placement = {{0, (int32_t)(eye * extent.height)}, extent};
        struct compose_draw draw = {probe->commands.buffer, &canvas->target,   &probe->slot.source,
                                    &probe->frame.link,     .area = placement, .placement = placement};
        compose_eye(probe->composer, &draw, eye);
    }
    canvas_read(canvas, gpu, probe->commands.buffer);
    return true;
}

static bool record(struct probe *probe, struct output *output)
{
    probe->frame.link = (struct ipc_frame){.mode = IPC_MODE_STEREO, .view_count = 2};
    window_poses(&probe->frame.link.poses, pattern_extent, 0);
    probe->composer = output_composer(output, FORMAT, false);
    if (!probe->composer || !commands_begin(&probe->commands, output->device, output->graphics_queue->family) ||
        !draw_pattern(probe, output) || !stage_init(&probe->slot, probe, output))
        return false;
    struct colour_source drawn = {probe->drawn.image.handle, FORMAT, false, pattern_extent, probe->drawn.image.view};
    frame_images_fill(&probe->slot.images, output, probe->commands.buffer, &drawn, &probe->frame, NULL, false);
    for (uint32_t scale = 1; scale <= SIZES; scale++) {
        if (!draw_eyes(probe, &output->device->gpu, scale))
            return false;
    }
    return gpu_ok(output->device->vk.EndCommandBuffer(probe->commands.buffer), "vkEndCommandBuffer");
}

/* Both eyes, at both sizes. */
static bool restores(const struct probe *probe, unsigned flip)
{
    for (uint32_t scale = 1; scale <= SIZES; scale++) {
        const struct pixel *seen = probe->eyes[scale - 1].pixels.bytes;
        for (uint32_t i = 0; i < 2 * WIDTH * HEIGHT * scale * scale; i++) {
            uint32_t x = i % (WIDTH * scale) / scale, y = i / (WIDTH * scale) / scale % HEIGHT;
            struct pixel meant = pattern_at(flip & FLIP_X ? WIDTH - 1 - x : x, flip & FLIP_Y ? HEIGHT - 1 - y : y);
            if (abs(seen[i].red - meant.red) > TOLERANCE || abs(seen[i].green - meant.green) > TOLERANCE ||
                abs(seen[i].blue - meant.blue) > TOLERANCE)
                return false;
        }
    }
    return true;
}

static const char *find_fault(const struct probe *probe, struct output *output)
{
    static const char *const game_cache[] = {"upright", "mirrored left to right, corrected", "upside down, corrected",
                                             "turned by 180 degrees, corrected"};
    for (unsigned flip = 0; flip < COUNT_OF(game_cache); flip++) {
        if (restores(probe, flip)) {
            output->flip = flip;
            return game_cache[flip];
        }
    }
    return "unknown pattern, nothing changed";
}

static void release(struct probe *probe, struct output *output)
{
    commands_finish(&probe->commands, output->device);
    if (!probe->composer)
        return;
    for (int i = 0; i < SIZES; i++)
        canvas_finish(&probe->eyes[i], probe, &output->device->gpu);
    stage_finish(&probe->slot, probe, output);
    canvas_finish(&probe->drawn, probe, &output->device->gpu);
    stage_finish(&probe->pattern, probe, output);
    probe->composer = NULL;
}

void probe_run(struct output *output)
{
    struct probe *probe = output->probe = calloc(1, sizeof *probe);
    pthread_mutex_lock(&output->record_lock);
    bool recorded = probe && record(probe, output);
    pthread_mutex_unlock(&output->record_lock);
    if (!probe)
        return;

    struct device *device = output->device;
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                          .pCommandBuffers = &probe->commands.buffer};
    const char *cached = "could not be drawn, nothing changed";
    if (recorded && queue_submit_one(output->graphics_queue, &batch, probe->commands.fence) == VK_SUCCESS) {
        if (device->vk.WaitForFences(device->handle, 1, &probe->commands.fence, VK_TRUE, TIMEOUT_NS) != VK_SUCCESS) {
            log_info("VR GPU orientation probe: no answer in time, nothing changed");
            return;
        }
        cached = find_fault(probe, output);
    }
    log_info("VR GPU orientation probe: %s", cached);
    release(probe, output);
}

void probe_finish(struct output *output)
{
    struct probe *probe = output->probe;
    if (!probe)
        return;
    if (probe->commands.fence)
        output->device->vk.WaitForFences(output->device->handle, 1, &probe->commands.fence, VK_TRUE, TIMEOUT_NS);
    release(probe, output);
    free(probe);
}
