/* A stand-in for libopenvr_api.so, with the two functions that tell the compositor's timing. Any other slot is null. */
#include "openvr_source.h"

#include "pacing/live/openvr_abi.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

EXPORT openvr_init_function VR_InitInternal;
EXPORT openvr_interface_function VR_GetGenericInterface;
EXPORT openvr_shutdown_function VR_ShutdownInternal;

EXPORT openvr_token_function VR_GetInitToken;

static _Atomic bool connected;
static _Atomic uint32_t token;

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static uint32_t get_frame_timings(struct openvr_timing *timings, uint32_t count)
{
    struct source_frame frames[128];
    if (timings[0].size != sizeof *timings)
        return 0;
    count = source_frames(frames, MIN(count, COUNT_OF(frames)));
    double raw_lead_s = seconds_on(CLOCK_MONOTONIC_RAW) - seconds_on(CLOCK_MONOTONIC);
    for (uint32_t i = 0; i < count; i++)
        timings[i] = (struct openvr_timing){sizeof *timings, frames[i].index,
                                            .vsync_s = (double)frames[i].vsync_ns / 1e9 + raw_lead_s,
                                            .update_start_ms = (float)frames[i].update_start_ns / 1e6F,
                                            .update_end_ms = (float)frames[i].update_end_ns / 1e6F};
    return count;
}

static bool get_time_since_last_vsync(float *seconds, uint64_t *frame)
{
    struct source_frame newest;
    /* The real one unloads the library that this function is in. */
    if (!connected)
        abort();
    if (!source_frames(&newest, 1))
        return false;
    *seconds = (float)(seconds_on(CLOCK_MONOTONIC) - (double)newest.vsync_ns / 1e9);
    *frame = newest.index;
    return true;
}

uint32_t VR_InitInternal(int *error, int application_type)
{
    *error = source_connect(application_type);
    connected = !*error;
    return *error ? 0 : ++token;
}

uint32_t VR_GetInitToken(void)
{
    return token;
}

void *VR_GetGenericInterface(const char *name, int *error)
{
    static struct openvr_compositor compositor = {.get_frame_timings = get_frame_timings};
    static struct openvr_system system = {.get_time_since_last_vsync = get_time_since_last_vsync};
    void *table = strcmp(name, "FnTable:IVRCompositor_027") == 0 ? (void *)&compositor
                  : strcmp(name, "FnTable:IVRSystem_022") == 0   ? (void *)&system
                                                                 : NULL;
    /* VRInitError_Init_NotInitialized and VRInitError_Init_InterfaceNotFound */
    *error = !connected ? 109 : !table ? 105 : 0;
    return *error ? NULL : table;
}

void VR_ShutdownInternal(void)
{
    connected = false;
    token++;
}
