/* The little of OpenVR's C interface that gives the compositor's timing. No distribution that unflat is built on
 * packages its header; tests/support/mock/openvr_layout.c holds these declarations against it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define OPENVR_COMPOSITOR "FnTable:IVRCompositor_027"
#define OPENVR_SYSTEM "FnTable:IVRSystem_022"
/* An application that neither starts SteamVR nor keeps it running. */
#define OPENVR_BACKGROUND 3

/* Compositor_FrameTiming */
struct openvr_timing {
    uint32_t size;
    uint32_t index;
    uint32_t counts[4];
    double vsync_s; /* CLOCK_MONOTONIC_RAW */
    float other_ms[13];
    float update_start_ms, update_end_ms;
    uint32_t rest[23];
};

struct openvr_compositor {
    void (*other[9])(void);
    /* The newest frames, oldest first. The first entry's `size` must be set. */
    uint32_t (*get_frame_timings)(struct openvr_timing *timings, uint32_t count);
};

struct openvr_system {
    void (*other[5])(void);
    bool (*get_time_since_last_vsync)(float *seconds, uint64_t *frame);
};

/* VR_InitInternal, VR_GetGenericInterface and VR_ShutdownInternal. An error of 0 is none. */
typedef uint32_t openvr_init_function(int *error, int application_type);
typedef void *openvr_interface_function(const char *name, int *error);
typedef void openvr_shutdown_function(void);
/* VR_GetInitToken: it changes with each connection and each shutdown, which end the interfaces given before. */
typedef uint32_t openvr_token_function(void);
