/* The presents of windows that have no part in the frame that is being converted. */
#include "vulkan/core/output.h"
#include "vulkan/object/image.h"
#include "vulkan/queue/frame_state.h"

bool backbuffer_has_scene(const struct backbuffer *backbuffer, struct device *device)
{
    const struct image *image = OBJECT_GET(device, OBJECT_IMAGE, backbuffer->handle);
    return image->render_size && image->has_had_scene;
}

void frame_pass_by(struct device *device, VkImage presented, bool scene_pending, struct finished_frame *finished)
{
    struct frame *frame = device->frame;
    frame_lock(device);
    /* What was latched flat was drawn for this window, on targets that might have been the other's. */
    if (!scene_pending && frame->now.latched && !frame->now.poses.live) {
        stereo_end_frame(frame->stereo, &(struct stereo_frame){0});
        struct image *depth;
        solver_end_frame(&frame->solver, device, &(struct present_facts){0}, frame->number, &depth);
        frame->now = (struct frame_progress){0};
        frame->number++;
    }
    struct image *image = OBJECT_GET(device, OBJECT_IMAGE, presented);
    *finished = (struct finished_frame){
        .link = {.mode = IPC_MODE_SCREEN, .view_count = 1, .game_size = {image->game.width, image->game.height}},
        .extent =
            image->render_size ? drawn_extent(image->real, frame->dynamic_resolution.resolution_step) : image->real,
        .colour_view = output_stores(device) ? image_own_view(device, image) : VK_NULL_HANDLE,
    };
    frame_unlock(device);
    struct ipc_headset headset;
    output_latch(device, &headset);
    finished->link.poses = headset.poses;
}
