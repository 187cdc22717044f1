/* Fills the hidden area with the colour at its edge, as reprojection does beyond the image's edge. */
#pragma once

#include "ipc/image.h"
#include "vulkan/queue/frame.h"
#include "vulkan/wsi/programs.h"

/* Its pipelines are made as they are needed. This makes those that the game needed in earlier runs. */
void hidden_area_fill_prepare(struct programs *programs, const struct gpu *gpu);

/* Records the fill of `target` from frame->colour_view, once that has been copied there. False if it cannot. */
bool hidden_area_fill_record(struct programs *programs, struct program_set *filler, const struct gpu *gpu,
                             VkCommandBuffer commands, const struct finished_frame *frame,
                             const struct ipc_image *target);
