/* The instance and the system: extensions, events, paths, names and time. */
#include "mock.h"

#include <errno.h>
#include <openxr/openxr_reflection.h>
#include <stdlib.h>
#include <unistd.h>

static struct extension {
    const char *name;
    bool withheld, enabled;
} extensions[] = {
    {"XR_KHR_vulkan_enable2"},
    {"XR_KHR_convert_timespec_time"},
    {"XR_KHR_composition_layer_depth"},
    {"XR_KHR_composition_layer_cylinder"},
    {"XR_KHR_visibility_mask"},
    {"XR_FB_display_refresh_rate"},
    {"XR_EXT_user_presence"},
    {"XR_EXT_hp_mixed_reality_controller"},
    {"XR_VALVE_frame_controller_interaction"},
};

static XrEventDataBuffer events[64];
static unsigned events_pushed, events_polled;
static char paths[1024][XR_MAX_PATH_LENGTH];
static size_t path_count;

static struct extension *extension_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (!strcmp(extensions[i].name, name))
            return &extensions[i];
    return NULL;
}

bool extension_offer(const char *name, bool offered)
{
    struct extension *extension = extension_find(name);
    if (extension)
        extension->withheld = !offered;
    return extension;
}

void extensions_reset(void)
{
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        extensions[i].withheld = extensions[i].enabled = false;
    events_pushed = events_polled = 0;
    path_count = 0;
}

bool extension_enabled(const char *name)
{
    const struct extension *extension = extension_find(name);
    return extension && extension->enabled;
}

XrResult mock_xrEnumerateInstanceExtensionProperties(const char *layer, uint32_t capacity, uint32_t *count,
                                                     XrExtensionProperties *properties)
{
    (void)layer;
    ENTER();
    uint32_t offered = 0;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        offered += !extensions[i].withheld;
    TRY(enumerate(capacity, count, properties, offered));
    for (size_t i = 0; capacity && i < COUNT_OF(extensions); i++) {
        if (extensions[i].withheld)
            continue;
        REQUIRE_TYPE(properties, XR_TYPE_EXTENSION_PROPERTIES);
        snprintf(properties->extensionName, sizeof(properties->extensionName), "%s", extensions[i].name);
        properties++->extensionVersion = 1;
    }
    return XR_SUCCESS;
}

XrResult mock_xrCreateInstance(const XrInstanceCreateInfo *info, XrInstance *instance)
{
    ENTER();
    REQUIRE_TYPE(info, XR_TYPE_INSTANCE_CREATE_INFO);
    REQUIRE(!mock.live, XR_ERROR_LIMIT_REACHED, "limit", "a second instance");
    XrVersion version = info->applicationInfo.apiVersion;
    REQUIRE(XR_VERSION_MAJOR(version) == 1 && XR_VERSION_MINOR(version) == 0, XR_ERROR_API_VERSION_UNSUPPORTED,
            "api_version", "only OpenXR 1.0 is offered everywhere");
    REQUIRE(info->applicationInfo.applicationName[0], XR_ERROR_NAME_INVALID, "name", "an empty application name");
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        struct extension *extension = extension_find(info->enabledExtensionNames[i]);
        REQUIRE(extension && !extension->withheld, XR_ERROR_EXTENSION_NOT_PRESENT, "extension", "%s is not offered",
                info->enabledExtensionNames[i]);
        extension->enabled = true;
    }
    json_object *enabled = json_object_new_array();
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        enabled = json_append(enabled, json_object_new_string(info->enabledExtensionNames[i]));
    mock.live = true;
    REPORT("instance", {"pid", json_object_new_int64(getpid())},
           {"program", json_object_new_string(program_invocation_short_name)},
           {"application", json_object_new_string(info->applicationInfo.applicationName)}, {"extensions", enabled});
    *instance = THE_INSTANCE;
    return XR_SUCCESS;
}

XrResult mock_xrDestroyInstance(XrInstance instance)
{
    ENTER();
    REQUIRE(mock.live && instance == THE_INSTANCE, XR_ERROR_HANDLE_INVALID, "handle", "not a live instance");
    if (mock.session.live)
        session_destroy();
    REPORT("instance_destroyed", {"pid", json_object_new_int64(getpid())});
    report_close();
    mock.live = false;
    return XR_SUCCESS;
}

XrResult mock_xrGetInstanceProperties(XrInstance instance, XrInstanceProperties *properties)
{
    ENTER_INSTANCE(instance);
    REQUIRE_TYPE(properties, XR_TYPE_INSTANCE_PROPERTIES);
    properties->runtimeVersion = XR_MAKE_VERSION(1, 0, 0);
    memcpy(properties->runtimeName, mock.world.runtime_name, sizeof(properties->runtimeName));
    return XR_SUCCESS;
}

void event_push(const void *event, size_t size)
{
    if (events_pushed - events_polled == COUNT_OF(events))
        breach(XR_SUCCESS, "events", "the event queue is full: the app does not poll");
    else
        memcpy(&events[events_pushed++ % COUNT_OF(events)], event, size);
}

XrResult mock_xrPollEvent(XrInstance instance, XrEventDataBuffer *event)
{
    ENTER();
    XrResult alive = check_instance(instance);
    if (alive == XR_ERROR_HANDLE_INVALID)
        return alive;
    REQUIRE_TYPE(event, XR_TYPE_EVENT_DATA_BUFFER);
    while (events_polled != events_pushed) {
        const XrEventDataBuffer *next = &events[events_polled++ % COUNT_OF(events)];
        if (!mock.session.live && next->type != XR_TYPE_EVENT_DATA_INSTANCE_LOSS_PENDING)
            continue;
        memcpy(event, next, sizeof(*event));
        if (event->type == XR_TYPE_EVENT_DATA_SESSION_STATE_CHANGED)
            memcpy(&mock.session.polled_state, (char *)event + offsetof(XrEventDataSessionStateChanged, state),
                   sizeof(XrSessionState));
        return XR_SUCCESS;
    }
    return alive == XR_SUCCESS ? XR_EVENT_UNAVAILABLE : alive;
}

struct name {
    const char *text;
    int value;
};
#define NAME(text, value) {#text, value},
static const struct name results[] = {XR_LIST_ENUM_XrResult(NAME)};
static const struct name structures[] = {XR_LIST_ENUM_XrStructureType(NAME)};

bool result_from_name(const char *name, XrResult *result)
{
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        if (!strcmp(results[i].text, name)) {
            *result = results[i].value;
            return true;
        }
    }
    return false;
}

static const char *name_of(const struct name *names, size_t count, int value)
{
    for (size_t i = 0; i < count; i++)
        if (names[i].value == value)
            return names[i].text;
    return "XR_UNKNOWN";
}

XrResult mock_xrResultToString(XrInstance instance, XrResult value, char buffer[XR_MAX_RESULT_STRING_SIZE])
{
    ENTER_INSTANCE(instance);
    snprintf(buffer, XR_MAX_RESULT_STRING_SIZE, "%s", name_of(results, COUNT_OF(results), value));
    return XR_SUCCESS;
}

XrResult mock_xrStructureTypeToString(XrInstance instance, XrStructureType value,
                                      char buffer[XR_MAX_STRUCTURE_NAME_SIZE])
{
    ENTER_INSTANCE(instance);
    snprintf(buffer, XR_MAX_STRUCTURE_NAME_SIZE, "%s", name_of(structures, COUNT_OF(structures), value));
    return XR_SUCCESS;
}

const char *path_text(XrPath path)
{
    return path && path <= path_count ? paths[path - 1] : NULL;
}

XrPath path_from(const char *text)
{
    for (size_t i = 0; i < path_count; i++)
        if (!strcmp(paths[i], text))
            return i + 1;
    if (path_count == COUNT_OF(paths))
        return XR_NULL_PATH;
    snprintf(paths[path_count], sizeof(paths[0]), "%s", text);
    return ++path_count;
}

XrResult mock_xrStringToPath(XrInstance instance, const char *text, XrPath *path)
{
    ENTER_INSTANCE(instance);
    size_t length = strlen(text);
    REQUIRE(text[0] == '/' && length < XR_MAX_PATH_LENGTH && text[length - 1] != '/' && !strstr(text, "//") &&
                strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-_./") == length,
            XR_ERROR_PATH_FORMAT_INVALID, "path", "%s is not a well-formed path", text);
    *path = path_from(text);
    return *path ? XR_SUCCESS : XR_ERROR_PATH_COUNT_EXCEEDED;
}

XrResult mock_xrPathToString(XrInstance instance, XrPath path, uint32_t capacity, uint32_t *count, char *buffer)
{
    ENTER_INSTANCE(instance);
    const char *text = path_text(path);
    REQUIRE(text, XR_ERROR_PATH_INVALID, "path", "not a path");
    return enumerate_copy(capacity, count, buffer, text, strlen(text) + 1, 1);
}

XrResult check_system(XrSystemId system)
{
    REQUIRE(system == THE_SYSTEM, XR_ERROR_SYSTEM_INVALID, "handle", "not the system that xrGetSystem gave");
    return XR_SUCCESS;
}

XrResult check_view_type(XrViewConfigurationType type)
{
    REQUIRE(type == XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO, XR_ERROR_VIEW_CONFIGURATION_TYPE_UNSUPPORTED,
            "view_type", "only stereo is offered");
    return XR_SUCCESS;
}

XrResult mock_xrGetSystem(XrInstance instance, const XrSystemGetInfo *info, XrSystemId *system)
{
    ENTER_INSTANCE(instance);
    REQUIRE_TYPE(info, XR_TYPE_SYSTEM_GET_INFO);
    if (info->formFactor != XR_FORM_FACTOR_HEAD_MOUNTED_DISPLAY)
        return XR_ERROR_FORM_FACTOR_UNSUPPORTED;
    *system = THE_SYSTEM;
    return XR_SUCCESS;
}

XrResult mock_xrGetSystemProperties(XrInstance instance, XrSystemId system, XrSystemProperties *properties)
{
    ENTER_INSTANCE(instance);
    TRY(check_system(system));
    REQUIRE_TYPE(properties, XR_TYPE_SYSTEM_PROPERTIES);
    properties->systemId = system;
    properties->vendorId = 0;
    memcpy(properties->systemName, mock.world.system_name, sizeof(properties->systemName));
    properties->graphicsProperties =
        (XrSystemGraphicsProperties){mock.world.max_size[1], mock.world.max_size[0], MAX_LAYERS};
    properties->trackingProperties = (XrSystemTrackingProperties){XR_TRUE, XR_TRUE};
    for (XrBaseOutStructure *next = properties->next; next; next = next->next)
        if (next->type == XR_TYPE_SYSTEM_USER_PRESENCE_PROPERTIES_EXT && extension_enabled("XR_EXT_user_presence"))
            ((XrSystemUserPresencePropertiesEXT *)next)->supportsUserPresence = XR_TRUE;
    return XR_SUCCESS;
}

XrResult mock_xrEnumerateEnvironmentBlendModes(XrInstance instance, XrSystemId system, XrViewConfigurationType type,
                                               uint32_t capacity, uint32_t *count, XrEnvironmentBlendMode *modes)
{
    ENTER_INSTANCE(instance);
    TRY(check_system(system));
    TRY(check_view_type(type));
    const XrEnvironmentBlendMode opaque = XR_ENVIRONMENT_BLEND_MODE_OPAQUE;
    return enumerate_copy(capacity, count, modes, &opaque, 1, sizeof(opaque));
}

XrResult mock_xrEnumerateViewConfigurations(XrInstance instance, XrSystemId system, uint32_t capacity, uint32_t *count,
                                            XrViewConfigurationType *types)
{
    ENTER_INSTANCE(instance);
    TRY(check_system(system));
    const XrViewConfigurationType stereo = XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO;
    return enumerate_copy(capacity, count, types, &stereo, 1, sizeof(stereo));
}

XrResult mock_xrGetViewConfigurationProperties(XrInstance instance, XrSystemId system, XrViewConfigurationType type,
                                               XrViewConfigurationProperties *properties)
{
    ENTER_INSTANCE(instance);
    TRY(check_system(system));
    TRY(check_view_type(type));
    REQUIRE_TYPE(properties, XR_TYPE_VIEW_CONFIGURATION_PROPERTIES);
    properties->viewConfigurationType = type;
    properties->fovMutable = XR_TRUE;
    return XR_SUCCESS;
}

XrResult mock_xrEnumerateViewConfigurationViews(XrInstance instance, XrSystemId system, XrViewConfigurationType type,
                                                uint32_t capacity, uint32_t *count, XrViewConfigurationView *views)
{
    ENTER_INSTANCE(instance);
    TRY(check_system(system));
    TRY(check_view_type(type));
    TRY(enumerate(capacity, count, views, 2));
    for (int eye = 0; capacity && eye < 2; eye++) {
        XrViewConfigurationView *view = &views[eye];
        REQUIRE_TYPE(view, XR_TYPE_VIEW_CONFIGURATION_VIEW);
        view->recommendedImageRectWidth = mock.world.eye_size[0];
        view->recommendedImageRectHeight = mock.world.eye_size[1];
        view->maxImageRectWidth = mock.world.max_size[0];
        view->maxImageRectHeight = mock.world.max_size[1];
        view->recommendedSwapchainSampleCount = view->maxSwapchainSampleCount = 1;
    }
    return XR_SUCCESS;
}

XrResult check_time(XrTime time)
{
    /* A runtime that predicts a negative time also takes it back. */
    REQUIRE(time > 0 || mock.world.display_offset_ns < 0, XR_ERROR_TIME_INVALID, "time", "%lld is not a time",
            (long long)time);
    return XR_SUCCESS;
}

XrResult mock_xrConvertTimespecTimeToTimeKHR(XrInstance instance, const struct timespec *from, XrTime *time)
{
    ENTER_INSTANCE(instance);
    *time = from->tv_sec * SECOND + from->tv_nsec + XR_EPOCH_NS;
    return XR_SUCCESS;
}

XrResult mock_xrConvertTimeToTimespecTimeKHR(XrInstance instance, XrTime time, struct timespec *to)
{
    ENTER_INSTANCE(instance);
    if (time <= XR_EPOCH_NS)
        return XR_ERROR_TIME_INVALID;
    *to = (struct timespec){.tv_sec = (time - XR_EPOCH_NS) / SECOND, .tv_nsec = (time - XR_EPOCH_NS) % SECOND};
    return XR_SUCCESS;
}
