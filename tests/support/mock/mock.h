/* The mock OpenXR runtime's state. One instance and one session at a time, all behind one lock that each entry point
 * takes with ENTER. docs/mock-runtime.md describes the script and the report. */
#pragma once

#define XR_USE_GRAPHICS_API_VULKAN
#define XR_USE_TIMESPEC
#define VK_NO_PROTOTYPES
#include <time.h>
#include <vulkan/vulkan.h>

#include <openxr/openxr.h>
#include <openxr/openxr_platform.h>

#include "base/json_build.h"
#include "base/util.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define MS 1000000LL
#define SECOND 1000000000LL
/* XrTime is CLOCK_MONOTONIC plus this, so that an app that confuses the two is an hour out. */
#define XR_EPOCH_NS (3600 * SECOND)

enum {
    MAX_SWAPCHAINS = 16,
    IMAGES = 3,
    MAX_LAYERS = 16,
    HANDS = 2,
    MAX_LIST = 16,
};

/* What the script has set. */
struct world {
    char runtime_name[XR_MAX_RUNTIME_NAME_SIZE];
    char system_name[XR_MAX_SYSTEM_NAME_SIZE];
    uint32_t eye_size[2];
    uint32_t max_size[2];
    float rate_hz;
    float rates_hz[MAX_LIST]; /* none: only the current rate is listed */
    uint32_t rate_count;
    int64_t formats[MAX_LIST];
    uint32_t format_count;
    XrSwapchainUsageFlags refused_usage;
    XrFovf left_fov;
    float ipd_m;
    float cant_deg;
    float mask_corner;
    XrPosef head;
    int64_t head_ns; /* when the head was at `head` */
    float turn_deg_per_s;
    XrVector3f move_m_per_s;
    bool tracked;
    bool worn;
    XrPosef local; /* the LOCAL space's origin */
    XrPosef hands[HANDS];
    bool hand_on[HANDS];
    XrSessionState wanted_state;
    int64_t display_offset_ns;
    bool report_frames;
    bool no_gpu;
    unsigned seed;
    int64_t jitter_ns;
    float early_per_minute, blips_per_minute;
    enum {
        OPENVR_ON,
        OPENVR_FAIL,
        OPENVR_HANG,
        OPENVR_FROZEN,
    } openvr;
    char capture_prefix[512];
};

struct image {
    VkImage image;
    VkDeviceMemory memory;
    const uint8_t *bytes; /* NULL where the driver keeps images out of the host's sight */
    size_t size;
    VkCommandBuffer first_use, read;
    bool used, watched;
    uint64_t hash_at_release;
};

struct swapchain {
    bool live;
    XrSwapchainCreateInfo info;
    bool depth;
    struct image images[IMAGES];
    uint32_t image_count;
    uint64_t acquired, waited, released; /* counts; images go round in order */
    uint64_t release_frame;              /* the frame that the last release was for */
};

struct space {
    bool live;
    XrReferenceSpaceType type; /* 0: an action space */
    XrAction action;
    XrPath subaction;
    XrPosef offset;
};

struct session {
    bool live, running, lost, exit_asked, synchronized, blip;
    XrSessionState state;
    XrSessionState polled_state;
    uint64_t waits, begins;
    bool in_frame;
};

struct mock {
    bool live, lost;
    pthread_mutex_t lock;
    struct world world;
    struct session session;
    struct swapchain swapchains[4 * MAX_SWAPCHAINS];
    struct space spaces[256];
    uint64_t frame; /* xrEndFrame calls that succeeded */
};

extern struct mock mock;

#define THE_INSTANCE ((XrInstance)(uintptr_t)&mock)
#define THE_SESSION ((XrSession)(uintptr_t)&mock.session)
#define THE_SYSTEM 7

/* ---- report.c ---- */

void report_open(void);
void report_close(void);
/* Adds a line to the report. Takes the members, each a key and a json-c value. */
#define REPORT(event, ...) report(event, (const struct json_member[]){__VA_ARGS__, {0}})
void report(const char *event, const struct json_member *members);
void report_allow(const char *rule);
/* Records that the app broke `rule`, and returns `result`. */
XrResult breach(XrResult result, const char *rule, const char *format, ...) __attribute__((format(printf, 3, 4)));

#define REQUIRE(condition, result, rule, ...)                                                                          \
    do {                                                                                                               \
        if (!(condition))                                                                                              \
            return breach(result, rule, __VA_ARGS__);                                                                  \
    } while (0)
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        XrResult tried = (call);                                                                                       \
        if (tried != XR_SUCCESS)                                                                                       \
            return tried;                                                                                              \
    } while (0)
#define REQUIRE_TYPE(pointer, wanted)                                                                                  \
    REQUIRE((pointer) && (pointer)->type == (wanted), XR_ERROR_VALIDATION_FAILURE, "structure", "expected " #wanted)

/* ---- calls.c ---- */

extern _Thread_local const char *current_call;

/* Takes the lock, runs the script as far as it can go, and returns any fault scripted for `call`. */
XrResult call_enter(const char *call);
void call_leave(const XrResult *unused);
XrResult check_instance(XrInstance instance);
XrResult check_session(XrSession session);
bool call_exists(const char *call);
void call_fail(const char *call, XrResult result, int times);
void call_hang(const char *call, int64_t duration_ns);
void call_crash(const char *call);
void call_heal(const char *call);
void calls_reset(void);
int64_t now_ns(void);
/* Sleeps with the lock released. */
void sleep_until(int64_t when_ns);
/* The second half of a two-call enumeration: sets `*count`, and says whether `needed` items fit. */
XrResult enumerate(uint32_t capacity, uint32_t *count, const void *items, uint32_t needed);
XrResult enumerate_copy(uint32_t capacity, uint32_t *count, void *items, const void *from, uint32_t needed,
                        size_t item_size);
/* A look-up in a table of structures that start with `bool live`. NULL for a handle that is not alive. */
void *table_find(void *table, size_t count, size_t size, uint64_t handle);
void *table_add(void *table, size_t count, size_t size);

#define FIND(table, handle) table_find(table, COUNT_OF(table), sizeof(*(table)), (uint64_t)(handle))
#define ADD(table) table_add(table, COUNT_OF(table), sizeof(*(table)))
#define HANDLE(type, pointer) ((type)(uintptr_t)(pointer))

/* Entry points are named mock_xrFoo. */
#define ENTER()                                                                                                        \
    __attribute__((cleanup(call_leave))) const XrResult entered = call_enter(__func__ + strlen("mock_"));              \
    TRY(entered)
#define ENTER_INSTANCE(instance)                                                                                       \
    ENTER();                                                                                                           \
    TRY(check_instance(instance))
#define ENTER_SESSION(session)                                                                                         \
    ENTER();                                                                                                           \
    TRY(check_session(session))

/* ---- script.c ---- */

/* Sets the world to its defaults and starts the script from its first line. */
void script_start(void);
void script_run(void);

/* ---- instance.c ---- */

bool extension_offer(const char *name, bool offered);
void extensions_reset(void);
bool extension_enabled(const char *name);
bool result_from_name(const char *name, XrResult *result);
XrResult check_system(XrSystemId system);
XrResult check_time(XrTime time);
XrResult check_view_type(XrViewConfigurationType type);
void event_push(const void *event, size_t size);
/* NULL for a path that was never made. */
const char *path_text(XrPath path);
XrPath path_from(const char *text);

#define PUSH_EVENT(structure, ...) event_push(&(structure){__VA_ARGS__}, sizeof(structure))

/* ---- session.c ---- */

/* Moves the session towards the state that the script wants. */
void session_advance(void);
void session_destroy(void);
void session_set_rate(float hz);
void session_report_presence(void);

/* ---- space.c ---- */

XrPosef pose_from_degrees(float yaw, float pitch, float roll, XrVector3f position);
XrPosef head_at(int64_t when_ns);
XrResult check_pose(const XrPosef *pose);
void space_recentre(void);
/* Whether one xrLocateViews call gave both poses, or both are the point between the eyes that one call gave. */
bool views_were_located(XrSpace space, const XrPosef *left, const XrPosef *right, XrTime *time);
void spaces_reset(void);

/* ---- vulkan.c ---- */

XrResult gpu_bind(const XrGraphicsBindingVulkanKHR *binding);
void gpu_unbind(void);
void gpu_reset(void);
bool gpu_image_create(const struct swapchain *swapchain, struct image *image);
void gpu_image_destroy(struct image *image);
/* Submits on the app's queue, as SteamVR's client does. `commands` may be null. */
void gpu_submit(VkCommandBuffer commands);
void gpu_wait_idle(void);
bool gpu_image_save(const struct swapchain *swapchain, const XrSwapchainSubImage *part, const char *path);

/* ---- swapchain.c, frame.c, layers.c ---- */

void swapchain_destroy(struct swapchain *swapchain);
void frames_reset(void);
XrResult layers_check(const XrFrameEndInfo *info);
void layers_report(const XrFrameEndInfo *info);
void layers_reset(void);

/* ---- compositor.c ---- */

int64_t period_ns(void);
void compositor_reset(void);
/* Does the pick-ups whose time has come. */
void compositor_advance(void);
/* When xrWaitFrame is to return, and the vsync of that refresh. */
int64_t compositor_next_wake(int64_t *vsync_ns);
/* The eyes' swapchains are null in a frame with no projection layer. */
void compositor_frame_ended(const struct swapchain *left, const struct swapchain *right);
void compositor_report(void);

/* ---- input.c, profiles.c ---- */

void input_reset(void);
void input_detach(void);
bool input_set_profile(const char *profile);
bool input_set(const char *path, float x, const float *y);
/* The hand that a pose action follows now, or -1. */
int input_pose_hand(XrAction handle, XrPath subaction);
XrResult input_check_pose_action(XrAction action, XrPath subaction);

struct profile {
    const char *path;
    const char *extension;
    const char *both, *left, *right; /* components, with a space after each */
};

const struct profile *profile_find(const char *path);
/* Whether `path` is exactly one of the profile's components. */
bool profile_has(const struct profile *profile, const char *path);
/* The component that an action of `type` reads when bound to `binding`. False: there is none. */
bool profile_resolve(const struct profile *profile, const char *binding, XrActionType type,
                     char component[XR_MAX_PATH_LENGTH]);
/* 0 or 1 for a path under a hand, else -1. */
int path_hand(const char *path);

#include "functions.h"
