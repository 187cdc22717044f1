/* Breaks each of the mock's rules in turn, each under an instance that is named "RULE: case". The script must have
 * `no_gpu` and an Index controller. Under "none: case" it breaks no rule, and checks the mock's answers.
 * Its argument is the stand-in OpenVR library. */
#include "client.h"

#include "base/util.h"
#include "pacing/live/openvr_abi.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static struct client app;
static XrSwapchain eyes[2];
static struct client_frame frame;
static XrActionSet set;
static XrAction action;
static bool connected;

/* Ends the last case and starts the next, with a running session and an image released. */
static void start(const char *name)
{
    if (connected)
        client_close(&app);
    connected = name;
    if (!name)
        return;
    client_connect(&app, name);
    client_make_session(&app);
    client_poll(&app);
    eyes[0] = eyes[1] = client_swapchain(&app);
    client_acquire(eyes[0]);
    MUST(xrReleaseSwapchainImage(eyes[0], NULL));
}

static void start_frame(const char *name)
{
    start(name);
    client_begin(&app, eyes, &frame);
}

static void end_frame(void)
{
    xrEndFrame(app.session, &frame.end);
}

static XrPath path(const char *text)
{
    XrPath made = XR_NULL_PATH;
    xrStringToPath(app.instance, text, &made);
    return made;
}

static void break_instance_rules(void)
{
    uint32_t count;
    start("structure: wrong type");
    xrGetInstanceProperties(app.instance, &(XrInstanceProperties){0});
    start("two_call: too little room");
    xrEnumerateSwapchainFormats(app.session, 1, &count, &(int64_t){0});
    start("handle: destroyed space");
    xrDestroySpace(app.space);
    xrDestroySpace(app.space);
    start("path: capital letter");
    path("/user/Hand");
    start("view_type: mono");
    xrEnumerateViewConfigurationViews(app.instance, app.system, XR_VIEW_CONFIGURATION_TYPE_PRIMARY_MONO, 0, &count,
                                      NULL);
    start("space: not listed");
    xrCreateReferenceSpace(app.session,
                           &(XrReferenceSpaceCreateInfo){XR_TYPE_REFERENCE_SPACE_CREATE_INFO, NULL,
                                                         XR_REFERENCE_SPACE_TYPE_UNBOUNDED_MSFT},
                           &(XrSpace){0});
    start("refresh_rate: not listed");
    CLIENT_FUNCTION(&app, xrRequestDisplayRefreshRateFB)(app.session, 91);
    start("session_state: ended unasked");
    xrEndSession(app.session);
    start("session_state: begun twice");
    xrBeginSession(app.session,
                   &(XrSessionBeginInfo){XR_TYPE_SESSION_BEGIN_INFO, NULL, XR_VIEW_CONFIGURATION_TYPE_PRIMARY_STEREO});
    start("events: never polled");
    for (int i = 0; i < 70; i++)
        CLIENT_FUNCTION(&app, xrRequestDisplayRefreshRateFB)(app.session, i % 2 ? 500 : 1000);
    start("graphics: another instance");
    XrVulkanGraphicsDeviceGetInfoKHR get = {XR_TYPE_VULKAN_GRAPHICS_DEVICE_GET_INFO_KHR, NULL, app.system};
    CLIENT_FUNCTION(&app, xrGetVulkanGraphicsDevice2KHR)(app.instance, &get, &(VkPhysicalDevice){0});
    start("vulkan_version: 1.3");
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    XrVulkanInstanceCreateInfoKHR create = {XR_TYPE_VULKAN_INSTANCE_CREATE_INFO_KHR, NULL, app.system,
                                            .vulkanCreateInfo =
                                                &(VkInstanceCreateInfo){.pApplicationInfo = &application}};
    CLIENT_FUNCTION(&app, xrCreateVulkanInstanceKHR)(app.instance, &create, &(VkInstance){0}, &(VkResult){0});
}

static void break_swapchain_rules(void)
{
    XrSwapchainCreateInfo infos[] = {client_swapchain_info(), client_swapchain_info(), client_swapchain_info()};
    const char *const names[] = {"format: UNORM", "mip_levels: two", "swapchain_size: too wide"};
    infos[0].format = VK_FORMAT_R8G8B8A8_UNORM;
    infos[1].mipCount = 2;
    infos[2].width = 8193;
    for (size_t i = 0; i < COUNT_OF(infos); i++) {
        start(names[i]);
        xrCreateSwapchain(app.session, &infos[i], &(XrSwapchain){0});
    }
    start("limit: 17 swapchains");
    infos[0] = client_swapchain_info();
    for (int i = 0; i < 16; i++)
        xrCreateSwapchain(app.session, &infos[0], &(XrSwapchain){0});
    start("image_order: released twice");
    xrReleaseSwapchainImage(eyes[0], NULL);
    start("image_order: two waited");
    client_acquire(eyes[0]);
    xrAcquireSwapchainImage(eyes[0], NULL, &(uint32_t){0});
    xrWaitSwapchainImage(eyes[0], &(XrSwapchainImageWaitInfo){XR_TYPE_SWAPCHAIN_IMAGE_WAIT_INFO});
    start("image_order: four acquired");
    for (int i = 0; i < 4; i++)
        xrAcquireSwapchainImage(eyes[0], NULL, &(uint32_t){0});
}

/* A frame that is right but for one statement. */
#define FRAME_WITH(name, mistake)                                                                                      \
    do {                                                                                                               \
        start_frame(name);                                                                                             \
        mistake;                                                                                                       \
        end_frame();                                                                                                   \
    } while (0)

static void break_frame_rules(void)
{
    XrCompositionLayerDepthInfoKHR depth = {XR_TYPE_COMPOSITION_LAYER_DEPTH_INFO_KHR, .maxDepth = 1, 2, 2};
    XrCompositionLayerCylinderKHR cylinder = {XR_TYPE_COMPOSITION_LAYER_CYLINDER_KHR};
    XrView later[2];
    FRAME_WITH("none: a frame", (void)0);
    FRAME_WITH("frame_order: ended twice", end_frame());
    FRAME_WITH("frame_order: begun twice", xrBeginFrame(app.session, NULL));
    FRAME_WITH("time: made up", frame.end.displayTime++);
    FRAME_WITH("blend_mode: additive", frame.end.environmentBlendMode = XR_ENVIRONMENT_BLEND_MODE_ADDITIVE);
    FRAME_WITH("pose: not unit", frame.views[1].pose.orientation.w *= 1.001F);
    FRAME_WITH("pose: not a number", frame.views[0].pose.position.x = NAN);
    FRAME_WITH("rectangle: a pixel out", frame.views[1].subImage.imageRect.offset.x++);
    FRAME_WITH("fov: upside down", frame.views[0].fov.angleUp = -1.2F);
    FRAME_WITH("depth: no range", frame.views[0].next = &depth);
    FRAME_WITH("layer: never released", frame.views[0].subImage.swapchain = client_swapchain(&app));
    FRAME_WITH("layer: extension not enabled", (cylinder.space = app.space, frame.layers[0] = (const void *)&cylinder));
    FRAME_WITH("located_poses: made up", frame.views[1].pose.position.y += 0.001F);
    FRAME_WITH("located_poses: two locates",
               (client_locate(&app, frame.end.displayTime + 20000000, later), frame.views[1].pose = later[1].pose));
    FRAME_WITH("repeat_poses: located again", (end_frame(), client_begin(&app, eyes, &frame)));
    start("one_swapchain: two");
    client_acquire(eyes[1] = client_swapchain(&app));
    MUST(xrReleaseSwapchainImage(eyes[1], NULL));
    client_begin(&app, eyes, &frame);
    end_frame();
}

static void start_action(const char *name, XrActionType type)
{
    start(name);
    MUST(xrCreateActionSet(app.instance, &(XrActionSetCreateInfo){XR_TYPE_ACTION_SET_CREATE_INFO, NULL, "set", "Set"},
                           &set));
    MUST(xrCreateAction(set, &(XrActionCreateInfo){XR_TYPE_ACTION_CREATE_INFO, NULL, "act", type, 0, NULL, "Act"},
                        &action));
}

static void suggest(const char *profile, const char *binding)
{
    XrInteractionProfileSuggestedBinding info = {XR_TYPE_INTERACTION_PROFILE_SUGGESTED_BINDING, NULL, path(profile), 1,
                                                 &(XrActionSuggestedBinding){action, path(binding)}};
    xrSuggestInteractionProfileBindings(app.instance, &info);
}

static void attach(void)
{
    MUST(xrAttachSessionActionSets(
        app.session, &(XrSessionActionSetsAttachInfo){XR_TYPE_SESSION_ACTION_SETS_ATTACH_INFO, NULL, 1, &set}));
}

static float read_float(XrPath subaction)
{
    XrActionStateFloat state = {XR_TYPE_ACTION_STATE_FLOAT};
    xrGetActionStateFloat(app.session, &(XrActionStateGetInfo){XR_TYPE_ACTION_STATE_GET_INFO, NULL, action, subaction},
                          &state);
    return state.isActive ? state.currentState : -1;
}

static void break_action_rules(void)
{
    const char *const index = "/interaction_profiles/valve/index_controller";
    start_action("name: taken", XR_ACTION_TYPE_FLOAT_INPUT);
    xrCreateActionSet(app.instance, &(XrActionSetCreateInfo){XR_TYPE_ACTION_SET_CREATE_INFO, NULL, "set", "Other"},
                      &set);
    start_action("binding: no such button", XR_ACTION_TYPE_BOOLEAN_INPUT);
    suggest(index, "/user/hand/left/input/x/click");
    start_action("extension: not enabled", XR_ACTION_TYPE_BOOLEAN_INPUT);
    suggest("/interaction_profiles/valve/frame_controller_valve", "/user/hand/right/input/a/click");
    start_action("attach: read before", XR_ACTION_TYPE_FLOAT_INPUT);
    read_float(XR_NULL_PATH);
    start_action("action_type: float of a button", XR_ACTION_TYPE_BOOLEAN_INPUT);
    attach();
    read_float(XR_NULL_PATH);
    start_action("subaction: not declared", XR_ACTION_TYPE_FLOAT_INPUT);
    attach();
    read_float(path("/user/hand/left"));
    start_action("haptic: too strong", XR_ACTION_TYPE_VIBRATION_OUTPUT);
    attach();
    xrApplyHapticFeedback(app.session, &(XrHapticActionInfo){XR_TYPE_HAPTIC_ACTION_INFO, NULL, action},
                          (const void *)&(XrHapticVibration){XR_TYPE_HAPTIC_VIBRATION, .amplitude = 2});

    start_action("none: a trigger", XR_ACTION_TYPE_FLOAT_INPUT);
    suggest(index, "/user/hand/right/input/trigger");
    attach();
    XrActionsSyncInfo sync = {XR_TYPE_ACTIONS_SYNC_INFO, NULL, 1, &(XrActiveActionSet){set}};
    MUST(xrSyncActions(app.session, &sync));
    float unfocused = read_float(XR_NULL_PATH);
    client_begin(&app, eyes, &frame);
    end_frame();
    float unsynced = read_float(XR_NULL_PATH);
    MUST(xrSyncActions(app.session, &sync));
    printf("trigger %g %g %g\n", unfocused, unsynced, read_float(XR_NULL_PATH));
}

static void break_openvr_rule(const char *library)
{
    start("openvr: a second scene application");
    openvr_init_function *init = (openvr_init_function *)dlsym(dlopen(library, RTLD_NOW), "VR_InitInternal");
    MUST(init ? (int)init(&(int){0}, 1) : -1);
}

int main(int count, char **arguments)
{
    MUST(count - 2);
    break_openvr_rule(arguments[1]);
    break_instance_rules();
    break_swapchain_rules();
    break_frame_rules();
    break_action_rules();
    start(NULL);
    XrInstanceCreateInfo newer = {XR_TYPE_INSTANCE_CREATE_INFO,
                                  .applicationInfo = {"1.1", .apiVersion = XR_MAKE_VERSION(1, 1, 0)}};
    return XR_SUCCEEDED(xrCreateInstance(&newer, &(XrInstance){0}));
}
