/* What the game's window shows: a mirror of the headset, or with `output = window` both eyes side by side. */
#pragma once

#include "vulkan/wsi/state.h"

/* A head that is level and still, for eyes of the given shape. */
void window_poses(struct ipc_poses *poses, VkExtent2D eye, int64_t now_ns);

/* The size for eyes that are warped from the frame: in stereo, a pixel for each of the window's. */
VkExtent2D window_eye_extent(const struct ipc_frame *frame);

/* Both fill the whole target. Of `draw`, only the commands, target, source and frame are read. */
void window_draw_mirror(struct composer *composer, struct compose_draw draw);
void window_draw_side_by_side(struct composer *composer, struct compose_draw draw);

enum dump_destination {
    DUMP_TO_FOLDER,  /* with `output = window` */
    DUMP_TO_CAPTURE, /* with any output, and small */
};

/* A dump that the game's process makes, on its way through the GPU. */
struct window_dump {
    enum dump_destination destination;
    struct composer *composer;
    struct gpu_image image;
    struct compose_target target;
    struct compose_source source;
    struct dump *dump;
};
/* With the record lock held. */
void window_dump_record(struct window_dump *dump, enum dump_destination destination, struct output *output,
                        VkCommandBuffer commands, const struct frame_images *images, const struct ipc_frame *frame);
/* Delivers it if the commands ran, and leaves the structure zeroed. It accepts a zeroed one. */
void window_dump_finish(struct window_dump *dump, struct output *output, bool ran);
