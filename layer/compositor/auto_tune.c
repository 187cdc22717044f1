#include "compositor/auto_tune.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/util.h"
#include "gpu/compose.h"

#define SIDE 1024
#define ROUNDS 3 /* the game's work may interrupt one */
#define PATIENCE_NS INT64_C(2000000000)
/* Stores move twice the bytes, and so does the runtime after them: they must win by far. */
#define LEAST_GAIN 3

/* The least GPU time in which a composer enlarges `source_image` to fill `image`; 0 on failure. */
static int64_t time_composer(struct graphics *graphics, struct composer *composer, const struct gpu_image *source_image,
                             const struct gpu_image *image)
{
    const struct gpu *gpu = &graphics->gpu;
    struct compose_source source = {0};
    struct compose_target target = {0};
    const struct ipc_frame frame = {0};
    VkRect2D all = {.extent = image->extent};
    struct compose_draw draw = {graphics->commands, &target, &source, &frame, all, all};
    bool ok = composer && compose_source_init(&source, composer) &&
              compose_target_init(&target, composer, image->handle, image->extent);
    if (ok)
        compose_source_set(&source, composer, (struct ipc_image[IPC_PLANE_COUNT]){{.view = source_image->view}});
    int64_t least_ns = INT64_MAX;
    for (int round = 0; round < ROUNDS && (ok = ok && graphics_begin(graphics)); round++) {
        if (round == 0) {
            gpu_transition(gpu, draw.commands, source_image->handle, VK_IMAGE_LAYOUT_UNDEFINED, IPC_LAYOUT);
            gpu_transition(gpu, draw.commands, image->handle, VK_IMAGE_LAYOUT_UNDEFINED,
                           VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
        }
        compose_open(composer, &draw);
        compose_screen(composer, &draw);
        compose_close(composer, &draw);
        ok = graphics_submit(graphics) && graphics_wait(graphics, clock_now_ns() + PATIENCE_NS) && !graphics->busy;
        least_ns = MIN(least_ns, graphics->gpu_ns);
    }
    if (graphics->busy)
        vkDeviceWaitIdle(gpu->device);
    graphics->busy = false;
    compose_target_finish(&target, composer);
    compose_source_finish(&source, composer);
    composer_destroy(composer);
    return ok ? least_ns : 0;
}

bool auto_tune_drawing_is_slow(struct graphics *graphics)
{
    if (!graphics->timestamps)
        return false;
    const struct gpu *gpu = &graphics->gpu;
    struct gpu_image source_image;
    struct gpu_image image = {0};
    int64_t drawn_ns = 0;
    int64_t stored_ns = 0;
    if (gpu_image_init(&source_image, gpu, VK_FORMAT_R8G8B8A8_UNORM, (VkExtent2D){16, 16}, 1,
                       VK_IMAGE_USAGE_SAMPLED_BIT) &&
        gpu_image_init(&image, gpu, COMPOSE_STORED_FORMAT, (VkExtent2D){SIDE, SIDE}, 1,
                       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_STORAGE_BIT)) {
        drawn_ns = time_composer(graphics, composer_create(gpu, image.format, true), &source_image, &image);
        stored_ns = time_composer(graphics, composer_create_storing(gpu), &source_image, &image);
    }
    gpu_image_finish(&image, gpu);
    gpu_image_finish(&source_image, gpu);
    log_debug("a megapixel is drawn in %.3f ms and stored in %.3f ms", (double)drawn_ns / 1e6, (double)stored_ns / 1e6);
    return stored_ns && drawn_ns > LEAST_GAIN * stored_ns;
}
