/* Draws the graph, a frame at a time. */
#pragma once

#include <stdint.h>

struct frame_times {
    int64_t record_ns; /* CPU time of all threads */
    int64_t submit_ns; /* the main thread's CPU time in acquire, submit and present */
    int64_t gpu_ns;    /* with timings=on, which waits for each frame */
};

/* Once the graph is built. Returns the CPU time that creating pipelines took. */
int64_t frame_init(void);
/* Draws graph.parts with graph.uniforms. */
struct frame_times frame_draw(void);
