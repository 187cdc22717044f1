#include "vulkan/output/probe.h"

#include "base/log.h"
#include "vulkan/output/picture.h"

#include <stdlib.h>

#define WIDTH 16
#define HEIGHT 8
#define SIZES 2 /* native and doubled */
#define FORMAT VK_FORMAT_B8G8R8A8_UNORM
#define TIMEOUT_NS 2000000000U
#define TOLERANCE 24 /* under a step of green: scaling blurs the pattern, but not by that much */

struct pixel {
    uint8_t blue, green, red, alpha;
};

struct trial {
    struct gpu_image drawn;
    struct compose_target target;
    struct picture copy;
    struct gpu_buffer result;
};

/* After a timeout the GPU may still use all this, so it then lives as long as the device. */
struct probe {
    struct commands commands;
    struct composer *composer;
    struct gpu_buffer upload;
    struct picture pattern;
    struct compose_source source;
    struct trial trials[SIZES];
};

static struct pixel pattern_at(uint32_t x, uint32_t y)
{
    return (struct pixel){.red = x * 255 / (WIDTH - 1), .green = y * 255 / (HEIGHT - 1), .blue = 128, .alpha = 255};
}

static VkBufferImageCopy whole(VkExtent2D extent)
{
    return (VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                               .imageExtent = {extent.width, extent.height, 1}};
}

static bool record_pattern(struct probe *probe, struct output *output)
{
    const struct gpu *gpu = &output->gpu;
    struct colour_source shape = {.format = FORMAT, .extent = {WIDTH, HEIGHT}};
    struct finished_frame flat = {0};
    unsigned remade = 0;
    if (!picture_fit(&probe->pattern, output, &shape, &flat, false, &remade) ||
        !gpu_buffer_init(&probe->upload, gpu, sizeof(struct pixel[HEIGHT][WIDTH]), VK_BUFFER_USAGE_TRANSFER_SRC_BIT) ||
        !compose_source_init(&probe->source, probe->composer))
        return false;
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
        ((struct pixel *)probe->upload.bytes)[i] = pattern_at(i % WIDTH, i / WIDTH);
    VkImage image = probe->pattern.planes[LINK_PLANE_COLOUR].handle;
    VkBufferImageCopy region = whole(shape.extent);
    gpu_transition(gpu, probe->commands.buffer, image, VK_IMAGE_LAYOUT_UNDEFINED, LINK_LAYOUT);
    gpu->CmdCopyBufferToImage(probe->commands.buffer, probe->upload.handle, image, LINK_LAYOUT, 1, &region);
    gpu_barrier(gpu, probe->commands.buffer);
    picture_show(&probe->pattern, &flat.link, &probe->source, probe->composer);
    return true;
}

static bool record_trial(struct probe *probe, struct output *output, struct trial *trial, uint32_t scale)
{
    const struct gpu *gpu = &output->gpu;
    VkCommandBuffer commands = probe->commands.buffer;
    VkExtent2D extent = {WIDTH * scale, HEIGHT * scale};
    if (!gpu_image_init(&trial->drawn, gpu, FORMAT, extent, 1,
                        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT))
        return false;
    struct colour_source drawn = {trial->drawn.handle, FORMAT, false, extent};
    struct finished_frame flat = {0};
    unsigned remade = 0;
    if (!compose_target_init(&trial->target, probe->composer, drawn.image, extent) ||
        !picture_fit(&trial->copy, output, &drawn, &flat, false, &remade) ||
        !gpu_buffer_init(&trial->result, gpu, sizeof(struct pixel) * extent.width * extent.height,
                         VK_BUFFER_USAGE_TRANSFER_DST_BIT))
        return false;

    struct compose_draw draw = {commands, &trial->target, &probe->source, &flat.link, {{0}, extent}, {{0}, extent}};
    VkBufferImageCopy region = whole(extent);
    gpu_transition(gpu, commands, drawn.image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    compose_screen(probe->composer, &draw);
    gpu_transition(gpu, commands, drawn.image, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, SCREEN_PRESENT_LAYOUT);
    picture_fill(&trial->copy, output, commands, &drawn, &flat, NULL, false);
    gpu->CmdCopyImageToBuffer(commands, trial->copy.planes[LINK_PLANE_COLOUR].handle, LINK_LAYOUT, trial->result.handle,
                              1, &region);
    gpu_barrier(gpu, commands);
    return true;
}

static bool record(struct probe *probe, struct output *output)
{
    probe->composer = output_composer(output, FORMAT, false);
    if (!probe->composer || !commands_begin(&probe->commands, output->device, output->graphics_queue->family) ||
        !record_pattern(probe, output))
        return false;
    for (uint32_t i = 0; i < SIZES; i++) {
        if (!record_trial(probe, output, &probe->trials[i], i + 1))
            return false;
    }
    return gpu_ok(output->device->vk.EndCommandBuffer(probe->commands.buffer), "vkEndCommandBuffer");
}

static bool restores(const struct probe *probe, unsigned flip)
{
    for (uint32_t scale = 1; scale <= SIZES; scale++) {
        const struct pixel *seen = probe->trials[scale - 1].result.bytes;
        for (uint32_t i = 0; i < WIDTH * HEIGHT * scale * scale; i++) {
            uint32_t x = i % (WIDTH * scale) / scale, y = i / (WIDTH * scale) / scale;
            struct pixel meant = pattern_at(flip & FLIP_X ? WIDTH - 1 - x : x, flip & FLIP_Y ? HEIGHT - 1 - y : y);
            if (abs(seen[i].red - meant.red) > TOLERANCE || abs(seen[i].green - meant.green) > TOLERANCE ||
                abs(seen[i].blue - meant.blue) > TOLERANCE)
                return false;
        }
    }
    return true;
}

static const char *judge(const struct probe *probe, struct output *output)
{
    static const char *const verdicts[] = {"upright", "mirrored left to right, corrected", "upside down, corrected",
                                           "turned by 180 degrees, corrected"};
    for (unsigned flip = 0; flip < COUNT_OF(verdicts); flip++) {
        if (restores(probe, flip)) {
            output->flip = flip;
            return verdicts[flip];
        }
    }
    return "unknown pattern, nothing changed";
}

static void release(struct probe *probe, struct output *output)
{
    commands_finish(&probe->commands, output->device);
    if (!probe->composer)
        return;
    for (int i = 0; i < SIZES; i++) {
        struct trial *trial = &probe->trials[i];
        gpu_buffer_finish(&trial->result, &output->gpu);
        picture_finish(&trial->copy, output);
        compose_target_finish(&trial->target, probe->composer);
        gpu_image_finish(&trial->drawn, &output->gpu);
    }
    compose_source_finish(&probe->source, probe->composer);
    picture_finish(&probe->pattern, output);
    gpu_buffer_finish(&probe->upload, &output->gpu);
    probe->composer = NULL;
}

void probe_run(struct output *output)
{
    pthread_mutex_lock(&output->record_lock);
    struct probe *probe = output->probe ? NULL : calloc(1, sizeof *probe);
    if (probe)
        output->probe = probe;
    bool recorded = probe && record(probe, output);
    pthread_mutex_unlock(&output->record_lock);
    if (!probe)
        return;

    struct device *device = output->device;
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                          .pCommandBuffers = &probe->commands.buffer};
    const char *verdict = "could not be drawn, nothing changed";
    if (recorded && queue_submit_one(output->graphics_queue, &batch, probe->commands.fence) == VK_SUCCESS) {
        if (device->vk.WaitForFences(device->handle, 1, &probe->commands.fence, VK_TRUE, TIMEOUT_NS) != VK_SUCCESS) {
            log_info("VR GPU orientation probe: no answer in time, nothing changed");
            return;
        }
        verdict = judge(probe, output);
    }
    log_info("VR GPU orientation probe: %s", verdict);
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
