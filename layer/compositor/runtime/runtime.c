#include "compositor/runtime/runtime.h"

#include "base/log.h"
#include "base/util.h"
#include "ipc/runtime.h"

#include <openxr/openxr_reflection.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* xrResultToString needs an instance, and the failures that matter most come before there is one. */
static const char *result_name(XrResult result)
{
    switch (result) {
#define X(name, value)                                                                                                 \
    case name:                                                                                                         \
        return #name;
        XR_LIST_ENUM_XrResult(X)
#undef X
    }
    return "an unknown result";
}

bool xr_ok(XrResult result, const char *what)
{
    if (XR_FAILED(result))
        log_warn("%s failed with %s", what, result_name(result));
    return XR_SUCCEEDED(result);
}

static const char *failure(const char *words, XrResult result)
{
    static char text[200];
    (void)snprintf(text, sizeof text, "%s (%s)", words, result_name(result));
    return text;
}

bool runtime_has(const struct runtime *runtime, const char *extension)
{
    for (uint32_t i = 0; i < runtime->extension_count; i++)
        if (strcmp(runtime->extensions[i], extension) == 0)
            return true;
    return false;
}

PFN_xrVoidFunction runtime_function(const struct runtime *runtime, const char *name)
{
    PFN_xrVoidFunction function = NULL;
    return XR_SUCCEEDED(xrGetInstanceProcAddr(runtime->instance, name, &function)) ? function : NULL;
}

static void want(struct runtime *runtime, const char *name, const XrExtensionProperties *listed, uint32_t count)
{
    for (uint32_t i = 0; i < count && runtime->extension_count < RUNTIME_EXTENSIONS_MAX; i++)
        if (strcmp(listed[i].extensionName, name) == 0 && !runtime_has(runtime, name))
            runtime->extensions[runtime->extension_count++] = name;
}

static XrResult choose_extensions(struct runtime *runtime, const char *const *wanted)
{
    uint32_t count = 0;
    XrResult result = xrEnumerateInstanceExtensionProperties(NULL, 0, &count, NULL);
    if (XR_FAILED(result))
        return result;
    XrExtensionProperties *listed = calloc(count + 1, sizeof *listed);
    if (!listed)
        return XR_ERROR_OUT_OF_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        listed[i].type = XR_TYPE_EXTENSION_PROPERTIES;
    result = xrEnumerateInstanceExtensionProperties(NULL, count, &count, listed);
    runtime->extension_count = 0;
    if (XR_SUCCEEDED(result)) {
        want(runtime, XR_KHR_VULKAN_ENABLE2_EXTENSION_NAME, listed, count);
        for (; *wanted; wanted++)
            want(runtime, *wanted, listed, count);
    }
    free(listed);
    return result;
}

/* Runtimes refuse a name that is empty or not UTF-8, so a long one is cut between characters. */
static void copy_name(char to[XR_MAX_APPLICATION_NAME_SIZE], const char *name)
{
    name = *name ? name : "unflat";
    size_t length = strnlen(name, XR_MAX_APPLICATION_NAME_SIZE - 1);
    while (length > 1 && ((unsigned char)name[length] & 0xc0) == 0x80)
        length--;
    memcpy(to, name, length);
    to[length] = 0;
}

#define MANIFEST_VARIABLE "XR_RUNTIME_JSON"
static bool manifest_was_given;

/* The variable is made here so that later only its value changes, which other threads' getenv survives. */
void runtime_prepare(void)
{
    const char *given = getenv(MANIFEST_VARIABLE);
    manifest_was_given = given && *given;
    setenv(MANIFEST_VARIABLE, "", 0);
}

/* Older loaders do not look for a manifest that is named after the architecture. */
static void point_loader_at_runtime(void)
{
    char path[PATH_MAX];
    if (!manifest_was_given && setenv(MANIFEST_VARIABLE, "", 1) == 0 && runtime_manifest(path))
        setenv(MANIFEST_VARIABLE, path, 1);
}

static const char *connect_to_runtime(struct runtime *runtime, const char *app_name, const char *const *wanted)
{
    point_loader_at_runtime();
    XrResult result = choose_extensions(runtime, wanted);
    if (XR_FAILED(result))
        return failure("no OpenXR runtime is active", result);
    if (!runtime_has(runtime, XR_KHR_VULKAN_ENABLE2_EXTENSION_NAME))
        return "the OpenXR runtime lacks " XR_KHR_VULKAN_ENABLE2_EXTENSION_NAME;

    XrInstanceCreateInfo info = {XR_TYPE_INSTANCE_CREATE_INFO,
                                 .applicationInfo = {.engineName = "unflat", .apiVersion = XR_MAKE_VERSION(1, 0, 0)},
                                 .enabledExtensionCount = runtime->extension_count,
                                 .enabledExtensionNames = runtime->extensions};
    copy_name(info.applicationInfo.applicationName, app_name);
    XrInstance instance;
    result = xrCreateInstance(&info, &instance);
    if (XR_FAILED(result))
        return failure("the OpenXR runtime is not running", result);
    runtime->instance = instance;

    XrInstanceProperties properties = {XR_TYPE_INSTANCE_PROPERTIES};
    if (XR_CALL(xrGetInstanceProperties, instance, &properties))
        memcpy(runtime->name, properties.runtimeName, sizeof runtime->name - 1);
    return NULL;
}

static XrResult describe_headset(struct runtime *runtime)
{
    runtime->properties = (XrSystemProperties){XR_TYPE_SYSTEM_PROPERTIES};
    XrResult result = xrGetSystemProperties(runtime->instance, runtime->system, &runtime->properties);
    if (XR_FAILED(result))
        return result;

    XrViewConfigurationView views[2] = {{XR_TYPE_VIEW_CONFIGURATION_VIEW}, {XR_TYPE_VIEW_CONFIGURATION_VIEW}};
    uint32_t count = 0;
    result = xrEnumerateViewConfigurationViews(runtime->instance, runtime->system, RUNTIME_VIEWS, 2, &count, views);
    if (XR_FAILED(result))
        return result;
    runtime->eye_extent = (VkExtent2D){MAX(views[0].recommendedImageRectWidth, views[1].recommendedImageRectWidth),
                                       MAX(views[0].recommendedImageRectHeight, views[1].recommendedImageRectHeight)};

    XrEnvironmentBlendMode modes[8];
    result = xrEnumerateEnvironmentBlendModes(runtime->instance, runtime->system, RUNTIME_VIEWS, COUNT_OF(modes),
                                              &count, modes);
    runtime->blend_mode = XR_ENVIRONMENT_BLEND_MODE_OPAQUE;
    for (uint32_t i = 0; XR_SUCCEEDED(result) && i < count; i++)
        if (i == 0 || modes[i] == XR_ENVIRONMENT_BLEND_MODE_OPAQUE)
            runtime->blend_mode = modes[i];
    return result;
}

const char *runtime_open(struct runtime *runtime, const char *app_name, const char *const *wanted)
{
    const char *missing = runtime->instance ? NULL : connect_to_runtime(runtime, app_name, wanted);
    if (missing)
        return missing;
    XrSystemGetInfo info = {XR_TYPE_SYSTEM_GET_INFO, .formFactor = XR_FORM_FACTOR_HEAD_MOUNTED_DISPLAY};
    XrResult result = xrGetSystem(runtime->instance, &info, &runtime->system);
    if (result == XR_ERROR_FORM_FACTOR_UNAVAILABLE)
        return "no headset is connected";
    if (XR_SUCCEEDED(result))
        result = describe_headset(runtime);
    if (XR_SUCCEEDED(result))
        return NULL;
    runtime_close(runtime);
    return failure("the OpenXR runtime offers no stereo headset", result);
}

void runtime_close(struct runtime *runtime)
{
    if (runtime->instance)
        XR_CALL(xrDestroyInstance, runtime->instance);
    *runtime = (struct runtime){0};
}
