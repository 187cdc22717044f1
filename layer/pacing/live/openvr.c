#include "pacing/live/openvr.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/util.h"
#include "pacing/live/openvr_abi.h"
#include "pacing/units.h"

#include <dlfcn.h>
#include <link.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define LIBRARY "libopenvr_api.so"
#define WITHOUT "; the end phase is held to 4 ms after each wake"

/* The connecting thread alone writes the rest while the state is CONNECTING. */
static _Atomic enum {
    CLOSED,
    CONNECTING,
    OPEN,
    FAILED
} state;
static const struct openvr_compositor *compositor;
static const struct openvr_system *system_table;
static openvr_shutdown_function *shut_down; /* NULL unless the connection is ours */
static openvr_token_function *get_token;
static uint32_t token;

static bool find_interfaces(openvr_interface_function *find, int *error)
{
    compositor = find(OPENVR_COMPOSITOR, error);
    system_table = compositor ? find(OPENVR_SYSTEM, error) : NULL;
    return system_table;
}

/* SteamVR's OpenXR runtime is vrclient.so, which is loaded by now, and its OpenVR library lies beside it. */
static int find_beside_runtime(struct dl_phdr_info *loaded, size_t size, void *path)
{
    (void)size;
    const char *name = path_last_name(loaded->dlpi_name);
    return strcmp(name, "vrclient.so") == 0 &&
           path_format(path, "%.*s" LIBRARY, (int)(name - loaded->dlpi_name), loaded->dlpi_name) &&
           access(path, R_OK) == 0;
}

static bool connect_to_steamvr(void)
{
    /* A native app may have loaded a copy, and may have connected through it. The library is never unloaded. */
    char path[PATH_MAX];
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_NOLOAD);
    if (!library)
        library = dlopen(dl_iterate_phdr(find_beside_runtime, path) ? path : LIBRARY, RTLD_NOW);
    if (!library) {
        log_warn("OpenVR cannot be loaded (%s)" WITHOUT, dlerror());
        return false;
    }
    openvr_init_function *init = (openvr_init_function *)dlsym(library, "VR_InitInternal");
    openvr_interface_function *find = (openvr_interface_function *)dlsym(library, "VR_GetGenericInterface");
    get_token = (openvr_token_function *)dlsym(library, "VR_GetInitToken");
    int error = -1;
    if (init && find && get_token && !find_interfaces(find, &error)) {
        init(&error, OPENVR_BACKGROUND);
        if (!error) {
            shut_down = (openvr_shutdown_function *)dlsym(library, "VR_ShutdownInternal");
            find_interfaces(find, &error);
        }
    }
    token = get_token ? get_token() : 0;
    if (error || !system_table)
        log_warn("OpenVR gives no timing (error %d)" WITHOUT, error);
    else
        log_info("the compositor's timing comes from OpenVR");
    return !error && system_table;
}

static void *run_connect(void *unused)
{
    state = connect_to_steamvr() ? OPEN : FAILED;
    return unused;
}

static bool is_plausible(const struct openvr_timing *timing, int64_t raw_now_ns)
{
    double age_s = (double)raw_now_ns / 1e9 - timing->vsync_s;
    return age_s > -0.1 && age_s < 10 && fabsf(timing->update_start_ms) < 1000 && fabsf(timing->update_end_ms) < 1000;
}

static void read_frames(struct grid *grid)
{
    struct openvr_timing timings[RECENT_SIZE];
    struct timespec raw;
    clock_gettime(CLOCK_MONOTONIC_RAW, &raw);
    int64_t now_ns = clock_now_ns(), raw_now_ns = timespec_to_ns(raw);
    uint32_t wanted = now_ns - grid->newest.vsync_ns > MILLISECONDS(50) ? COUNT_OF(timings) : 8;
    timings[0].size = sizeof timings[0];
    uint32_t count = compositor->get_frame_timings(timings, wanted);
    for (const struct openvr_timing *timing = timings; timing < timings + MIN(count, wanted); timing++) {
        if (is_plausible(timing, raw_now_ns))
            grid_add(grid, (struct compositor_frame){
                               timing->index, (int64_t)(timing->vsync_s * 1e9) - raw_now_ns + now_ns,
                               (int64_t)(timing->update_start_ms * 1e6), (int64_t)(timing->update_end_ms * 1e6)});
    }
}

/* A native app shares the library, and may end the connection or begin its own at any time. */
static void forget_if_stale(void)
{
    if (state != OPEN || get_token() == token)
        return;
    shut_down = NULL;
    state = CLOSED;
}

void openvr_update(struct grid *grid)
{
    pthread_t thread;
    forget_if_stale();
    if (state == CLOSED) {
        state = CONNECTING;
        if (thread_start(&thread, "unflat-openvr", run_connect, NULL))
            pthread_detach(thread);
        else
            state = FAILED;
    }
    if (state != OPEN)
        return;
    float since_s;
    uint64_t frame;
    if (system_table->get_time_since_last_vsync(&since_s, &frame) && fabsf(since_s) < 10)
        grid->vsync_ns = clock_now_ns() - (int64_t)(since_s * 1e9);
    read_frames(grid);
}

void openvr_close(void)
{
    forget_if_stale();
    if (state == CONNECTING)
        return;
    if (shut_down)
        shut_down();
    shut_down = NULL;
    system_table = NULL;
    state = CLOSED;
}
