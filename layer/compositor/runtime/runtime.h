/* The OpenXR instance and its headset. Everything in the helper belongs to its main thread unless it says otherwise. */
#pragma once

#include <stdbool.h>
#include <time.h>
#include <vulkan/vulkan_core.h>

#define XR_USE_GRAPHICS_API_VULKAN
#define XR_USE_TIMESPEC
#include <openxr/openxr.h>
#include <openxr/openxr_platform.h>

#define RUNTIME_VIEWS XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO
#define RUNTIME_EXTENSIONS_MAX 32

struct runtime {
    XrInstance instance;
    XrSystemId system;
    char name[XR_MAX_RUNTIME_NAME_SIZE];
    XrSystemProperties properties;
    VkExtent2D eye_extent; /* as recommended */
    XrEnvironmentBlendMode blend_mode;
    const char *extensions[RUNTIME_EXTENSIONS_MAX]; /* those enabled */
    uint32_t extension_count;
};

/* Once, before the process has other threads. */
void runtime_prepare(void);

/* Connects, if a zeroed or half-open `runtime` has not yet, and looks for a headset. Returns NULL once there is one,
 * else what is missing, in words that last until the next call. `wanted`, which NULL ends, are the
 * extensions to enable if the runtime has them. */
const char *runtime_open(struct runtime *runtime, const char *app_name, const char *const *wanted);
void runtime_close(struct runtime *runtime);

bool runtime_has(const struct runtime *runtime, const char *extension);
/* NULL if the runtime lacks it. */
#define RUNTIME_FUNCTION(runtime, name) ((PFN_##name)runtime_function(runtime, #name))
PFN_xrVoidFunction runtime_function(const struct runtime *runtime, const char *name);

/* Logs a failure of `what`. */
bool xr_ok(XrResult result, const char *what);
#define XR_CALL(function, ...) xr_ok(function(__VA_ARGS__), #function)
