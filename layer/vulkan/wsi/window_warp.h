/* With `output = window` there is no helper, so the game's process makes the eyes of a frame that needs the warp. */
#pragma once

#include "vulkan/wsi/state.h"

/* With the record lock held, and no earlier frame of this output's on the GPU. Records the warp and returns the images
 * to show in place of `images`, which last until the next call. `frame` is changed to describe them. If there can be no
 * eyes, that is the flat screen. The first call compiles. */
const struct frame_images *window_warp_record(struct output *output, VkCommandBuffer commands,
                                              const struct frame_images *images, struct ipc_frame *frame);
void window_warp_finish(struct output *output);
