/* `resolution_scale = auto`. Images keep their size, and the game draws into a corner of each scaled one: the part that
 * drawn_extent() gives. A command buffer has the step that was current when it was recorded, and an image that of its
 * last writer, so a frame may meet two. Such a frame is not shown. Under the frame's lock. */
#pragma once

#include "pacing/resolution.h"
#include "vulkan/queue/frame.h"
#include "vulkan/queue/gpu_timer.h"

/* A frame's time is read this many presents later. */
#define TIMING_LAG_FRAMES 4

struct dynamic_resolution {
    struct gpu_timer timer;
    struct resolution resolution;
    uint8_t past_steps[TIMING_LAG_FRAMES]; /* by frame; 0 for one that says nothing of the game's load */
    unsigned resolution_step;              /* of the latest commands submitted */
    bool has_commands;                     /* in this frame */
    unsigned stray_step;                   /* another that this frame has met, or 0 */
    unsigned mixed_frames;                 /* in a row */
    unsigned pinned_step;                  /* or 0 */
    unsigned changes;
};

void dynamic_resolution_init(struct dynamic_resolution *dynamic, struct device *device);
void dynamic_resolution_note_commands(struct dynamic_resolution *dynamic, unsigned step);
/* An image is read that was written with that step, or 0 if that is not known. */
void dynamic_resolution_note_read(struct dynamic_resolution *dynamic, unsigned step);
/* Chooses the step for the next recordings, and may withhold the frame. */
void dynamic_resolution_end(struct dynamic_resolution *dynamic, struct device *device, uint64_t frame,
                            struct finished_frame *finished);
