/* A presented frame while the GPU works on it. A thread of the device's, the lander, waits for each in turn and then
 * hands it on, so the helper never sees an unfinished image and no semaphore has to cross to it. */
#pragma once

#include "vulkan/output/state.h"
#include "vulkan/output/window.h"

/* It is the presenting thread's until flight_launch, and again once flight_await has returned. */
struct flight {
    struct commands commands;
    struct depth_reader depth;
    struct program_set rim;
    struct picture picture; /* for a frame that does not go to the headset */

    struct link_frame frame;
    int slot; /* claimed on the link, or -1 */
    bool dump;
    struct window_dump window_dump;
    bool gathers_depth;
    uint64_t present_id;
    uint64_t *presented_id; /* raised to `present_id` on landing, under the output's lock */

    bool flying;
    struct flight *next;
};

bool flights_start(struct output *output);
/* Lands every flight first. */
void flights_stop(struct output *output);

/* After its commands have been submitted with its fence. */
void flight_launch(struct flight *flight, struct output *output);
void flight_await(struct flight *flight, struct output *output);
/* Waits for all that have been launched. */
void flights_await(struct output *output);
/* Lets go of the slot and the dump of a frame whose commands were never submitted. */
void flight_cancel(struct flight *flight, struct output *output);
/* When it is not flying. */
void flight_finish(struct flight *flight, struct output *output);
