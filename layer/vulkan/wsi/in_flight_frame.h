/* A presented frame while the GPU works on it. The device's fence thread waits for each in turn and then
 * hands it on, so the helper never sees an unfinished image and no semaphore has to cross to it. */
#pragma once

#include "vulkan/wsi/state.h"
#include "vulkan/wsi/window.h"

/* It is the presenting thread's until in_flight_frame_submit, and again once in_flight_frame_await has returned. */
struct in_flight_frame {
    struct commands commands;
    struct depth_reader depth;
    struct program_set hidden_area_fill;
    struct frame_images images; /* for a frame that does not go to the headset */

    struct ipc_frame frame;
    int slot; /* claimed on the link, or -1 */
    bool dump;
    struct window_dump window_dump, capture_dump;
    bool gathers_depth;
    bool is_checked;
    uint64_t present_id;
    uint64_t *presented_id; /* raised to `present_id` when it retires, under the output's lock */

    bool is_pending;
    struct in_flight_frame *next;
};

bool fence_thread_start(struct output *output);
/* Retires every frame first. */
void fence_thread_stop(struct output *output);

/* After its commands have been submitted with its fence. */
void in_flight_frame_submit(struct in_flight_frame *in_flight, struct output *output);
void in_flight_frame_await(struct in_flight_frame *in_flight, struct output *output);
/* Waits for all that have been submitted. */
void in_flight_frames_await(struct output *output);
/* The same, and for those that a present is still recording. As output_drain. */
void in_flight_frames_drain(struct device *device);
/* Lets go of the slot and the dump of a frame whose commands were never submitted. */
void in_flight_frame_cancel(struct in_flight_frame *in_flight, struct output *output);
/* When it is not pending. */
void in_flight_frame_finish(struct in_flight_frame *in_flight, struct output *output);
