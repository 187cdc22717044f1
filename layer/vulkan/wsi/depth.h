/* Reads the game's depth buffer, whatever its format, samples and way up, into the link's form. */
#pragma once

#include "controls/sight.h"
#include "ipc/image.h"
#include "vulkan/queue/frame.h"
#include "vulkan/wsi/programs.h"

/* Its pipelines are made as they are needed. This makes those that the game needed in earlier runs. */
void depth_prepare(struct programs *programs, const struct gpu *gpu);

/* What one pending read needs. Made on first use. */
struct depth_reader {
    struct program_set set;
    struct gpu_buffer grid;    /* OUTPUT_DEPTH_SAMPLES floats, which only the GPU sees */
    struct gpu_buffer samples; /* their mapped copy */
    float depth_to_inverse[2]; /* what they mean, as in struct stereo_frame */
    bool on_sight;             /* they are taken along `sight`, not on a grid */
    struct sight sight;
    struct hand_region hand_region; /* the last HAND_REGION_SAMPLES of those lie in this */
};
#define HAND_REGION_SAMPLES 64 /* as in depth.comp */
void depth_reader_finish(struct depth_reader *reader, const struct gpu *gpu);

/* Records a copy of each view into `target`, which is in IPC_LAYOUT, and with `grid` a coarse grid of the left one
 * into the reader's buffer. On failure nothing is recorded. */
bool depth_record(struct programs *programs, struct depth_reader *reader, const struct gpu *gpu,
                  VkCommandBuffer commands, const struct finished_frame *frame, const struct ipc_image *target,
                  bool grid);
