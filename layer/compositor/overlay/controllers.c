#include "compositor/overlay/controllers.h"

#include "base/log.h"
#include "base/util.h"
#include "compositor/runtime/runtime.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define BOTH(component) ("left/input/" component), ("right/input/" component)

static const char *const frame_buttons[BUTTON_COUNT] = {
    BOTH("trigger/value"),        BOTH("bumper/click"),         BOTH("squeeze/value"),
    BOTH("thumbstick/click"),     "right/input/a/click",        "right/input/b/click",
    "right/input/x/click",        "right/input/y/click",        "left/input/dpad_up/click",
    "left/input/dpad_down/click", "left/input/dpad_left/click", "left/input/dpad_right/click",
    "right/input/menu/click",     "left/input/view/click",
};
static const char *const touch_buttons[BUTTON_COUNT] = {
    BOTH("trigger/value"),    BOTH("squeeze/value"), BOTH("squeeze/value"),
    BOTH("thumbstick/click"), "right/input/a/click", "right/input/b/click",
    "left/input/x/click",     "left/input/y/click",  [BUTTON_VIEW] = "left/input/menu/click",
};
/* An Index grip's `value` is high whenever the controller is held at all. */
static const char *const index_buttons[BUTTON_COUNT] = {
    BOTH("trigger/value"),       BOTH("squeeze/force"), BOTH("squeeze/force"),
    BOTH("thumbstick/click"),    "right/input/a/click", "right/input/b/click",
    "left/input/a/click",        "left/input/b/click",  [BUTTON_MENU] = "right/input/trackpad/force",
    "left/input/trackpad/force",
};
static const char *const simple_buttons[BUTTON_COUNT] = {
    BOTH("select/click"),
    [BUTTON_MENU] = "right/input/menu/click",
    "left/input/menu/click",
};

static const struct profile {
    const char *path;
    enum controller_layout layout;
    const char *const *buttons;
} profiles[] = {
    {"/interaction_profiles/valve/frame_controller_valve", LAYOUT_FRAME, frame_buttons},
    /* Its name in older builds of SteamVR. */
    {"/interaction_profiles/valve/frame_controller", LAYOUT_FRAME, frame_buttons},
    {"/interaction_profiles/oculus/touch_controller", LAYOUT_TOUCH, touch_buttons},
    {"/interaction_profiles/valve/index_controller", LAYOUT_INDEX, index_buttons},
    {"/interaction_profiles/khr/simple_controller", LAYOUT_SIMPLE, simple_buttons},
};

static const char *const side_names[] = {"left", "right"};

static XrPath path_of(const struct controllers *controllers, const char *prefix, const char *middle, const char *end)
{
    char text[XR_MAX_PATH_LENGTH];
    XrPath path = XR_NULL_PATH;
    (void)snprintf(text, sizeof text, "%s%s%s", prefix, middle, end);
    (void)XR_CALL(xrStringToPath, controllers->instance, text, &path);
    return path;
}

/* `title` is what a runtime's own binding editor shows. */
static bool create_action(struct controllers *controllers, XrActionType type, const char *title, const char *more,
                          XrAction *action)
{
    XrActionCreateInfo info = {XR_TYPE_ACTION_CREATE_INFO, .actionType = type};
    (void)snprintf(info.actionName, sizeof info.actionName, "%s%s", title, more);
    memcpy(info.localizedActionName, info.actionName, sizeof info.actionName);
    for (char *at = info.actionName; *at; at++)
        *at = (char)(*at == ' ' ? '_' : *at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    return XR_CALL(xrCreateAction, controllers->set, &info, action);
}

static bool create_space(struct controllers *controllers, XrAction action, XrSpace *space)
{
    XrActionSpaceCreateInfo info = {XR_TYPE_ACTION_SPACE_CREATE_INFO, .action = action,
                                    .poseInActionSpace.orientation.w = 1};
    return XR_CALL(xrCreateActionSpace, controllers->session, &info, space);
}

static bool create_actions(struct controllers *controllers)
{
    XrActionSetCreateInfo info = {XR_TYPE_ACTION_SET_CREATE_INFO, NULL, "play", "Play"};
    bool ok = XR_CALL(xrCreateActionSet, controllers->instance, &info, &controllers->set);
    for (int i = 0; ok && i < BUTTON_COUNT; i++)
        ok = create_action(controllers, XR_ACTION_TYPE_FLOAT_INPUT, button_name(LAYOUT_FRAME, i), "",
                           &controllers->buttons[i]);
    for (int i = 0; ok && i < 2; i++) {
        struct controller *side = &controllers->sides[i];
        const char *name = i == LEFT ? "Left" : "Right";
        ok = create_action(controllers, XR_ACTION_TYPE_VECTOR2F_INPUT, name, " stick", &side->stick) &&
             create_action(controllers, XR_ACTION_TYPE_POSE_INPUT, name, " hand", &side->grip) &&
             create_action(controllers, XR_ACTION_TYPE_POSE_INPUT, name, " aim", &side->aim) &&
             create_action(controllers, XR_ACTION_TYPE_VIBRATION_OUTPUT, name, " rumble", &side->haptic) &&
             create_space(controllers, side->grip, &side->grip_space) &&
             create_space(controllers, side->aim, &side->aim_space);
    }
    return ok;
}

static void suggest(struct controllers *controllers, const struct profile *profile)
{
    XrActionSuggestedBinding bindings[BUTTON_COUNT + 8];
    uint32_t count = 0;
    for (int i = 0; i < BUTTON_COUNT; i++)
        if (profile->buttons[i])
            bindings[count++] = (XrActionSuggestedBinding){
                controllers->buttons[i], path_of(controllers, "/user/hand/", profile->buttons[i], "")};
    for (int i = 0; i < 2; i++) {
        const struct controller *side = &controllers->sides[i];
        const XrAction actions[] = {side->grip, side->aim, side->haptic, side->stick};
        static const char *const components[] = {"/input/grip/pose", "/input/aim/pose", "/output/haptic",
                                                 "/input/thumbstick"};
        for (int j = 0; j < (profile->layout == LAYOUT_SIMPLE ? 3 : 4); j++)
            bindings[count++] = (XrActionSuggestedBinding){
                actions[j], path_of(controllers, "/user/hand/", side_names[i], components[j])};
    }
    XrInteractionProfileSuggestedBinding suggestion = {XR_TYPE_INTERACTION_PROFILE_SUGGESTED_BINDING, NULL,
                                                       path_of(controllers, profile->path, "", ""), count, bindings};
    XrResult result = xrSuggestInteractionProfileBindings(controllers->instance, &suggestion);
    /* A runtime knows the Frame's profile by one of its names at most. */
    if (profile->layout != LAYOUT_FRAME || result != XR_ERROR_PATH_UNSUPPORTED)
        (void)xr_ok(result, profile->path);
}

void controllers_init(struct controllers *controllers, const struct runtime *runtime, XrSession session)
{
    *controllers = (struct controllers){runtime->instance, session, .layout_stale = true};
    bool ok = create_actions(controllers);
    for (size_t i = 0; ok && i < COUNT_OF(profiles); i++)
        if (runtime_has(runtime, FRAME_CONTROLLER_EXTENSION) || profiles[i].layout != LAYOUT_FRAME)
            suggest(controllers, &profiles[i]);
    XrSessionActionSetsAttachInfo attach = {XR_TYPE_SESSION_ACTION_SETS_ATTACH_INFO, NULL, 1, &controllers->set};
    if (!ok || !XR_CALL(xrAttachSessionActionSets, session, &attach)) {
        log_warn("the controllers cannot be used in this session");
        controllers_finish(controllers);
    }
}

void controllers_finish(struct controllers *controllers)
{
    for (int i = 0; i < 2; i++) {
        if (controllers->sides[i].grip_space)
            (void)xrDestroySpace(controllers->sides[i].grip_space);
        if (controllers->sides[i].aim_space)
            (void)xrDestroySpace(controllers->sides[i].aim_space);
    }
    if (controllers->set)
        (void)xrDestroyActionSet(controllers->set);
    *controllers = (struct controllers){0};
}

static enum controller_layout current_layout(const struct controllers *controllers)
{
    for (int side = RIGHT; side >= LEFT; side--) {
        XrInteractionProfileState state = {XR_TYPE_INTERACTION_PROFILE_STATE};
        XrPath hand = path_of(controllers, "/user/hand/", side_names[side], "");
        if (!XR_CALL(xrGetCurrentInteractionProfile, controllers->session, hand, &state))
            continue;
        for (size_t i = 0; state.interactionProfile && i < COUNT_OF(profiles); i++)
            if (state.interactionProfile == path_of(controllers, profiles[i].path, "", ""))
                return profiles[i].layout;
    }
    return LAYOUT_NONE;
}

static bool locate(XrSpace space, XrSpace base, XrTime time, struct pose *pose)
{
    const XrSpaceLocationFlags valid = XR_SPACE_LOCATION_ORIENTATION_VALID_BIT | XR_SPACE_LOCATION_POSITION_VALID_BIT;
    XrSpaceLocation location = {XR_TYPE_SPACE_LOCATION};
    if (xrLocateSpace(space, base, time, &location) != XR_SUCCESS || (location.locationFlags & valid) != valid)
        return false;
    const XrVector3f *at = &location.pose.position;
    const XrQuaternionf *turn = &location.pose.orientation;
    float length = sqrtf(turn->x * turn->x + turn->y * turn->y + turn->z * turn->z + turn->w * turn->w);
    *pose = (struct pose){{at->x, at->y, at->z}, {turn->x, turn->y, turn->z, turn->w}};
    return fabsf(length - 1) < 0.1F && isfinite(at->x + at->y + at->z);
}

static float bounded(float value)
{
    return isnan(value) ? 0 : CLAMP(value, -1, 1);
}

static void read_hand(const struct controllers *controllers, const struct controller *side, XrSpace space, XrTime time,
                      struct hand *hand)
{
    XrActionStateGetInfo info = {XR_TYPE_ACTION_STATE_GET_INFO, .action = side->stick};
    XrActionStateVector2f stick = {XR_TYPE_ACTION_STATE_VECTOR2F};
    if (xrGetActionStateVector2f(controllers->session, &info, &stick) == XR_SUCCESS && stick.isActive) {
        hand->stick[0] = bounded(stick.currentState.x);
        hand->stick[1] = bounded(stick.currentState.y);
    }
    hand->tracked = hand->present && locate(side->grip_space, space, time, &hand->grip) &&
                    locate(side->aim_space, space, time, &hand->aim);
}

void controllers_read(struct controllers *controllers, XrSpace space, XrTime time, struct hands *hands)
{
    *hands = (struct hands){0};
    XrActiveActionSet active = {controllers->set};
    XrActionsSyncInfo sync = {XR_TYPE_ACTIONS_SYNC_INFO, NULL, 1, &active};
    if (!controllers->set || xrSyncActions(controllers->session, &sync) != XR_SUCCESS)
        return;
    hands->focused = true;
    for (int i = 0; i < BUTTON_COUNT; i++) {
        XrActionStateGetInfo info = {XR_TYPE_ACTION_STATE_GET_INFO, .action = controllers->buttons[i]};
        XrActionStateFloat state = {XR_TYPE_ACTION_STATE_FLOAT};
        bool known = xrGetActionStateFloat(controllers->session, &info, &state) == XR_SUCCESS && state.isActive;
        hands->travel[i] = known ? bounded(state.currentState) : 0;
        /* Every make has a trigger. */
        if (i < BUTTON_BUMPER)
            hands->hand[i].present = known;
    }
    for (int i = 0; i < 2; i++)
        read_hand(controllers, &controllers->sides[i], space, time, &hands->hand[i]);

    bool any = hands->hand[LEFT].present || hands->hand[RIGHT].present;
    if (controllers->layout_stale || (any && controllers->layout == LAYOUT_NONE))
        controllers->layout = current_layout(controllers);
    controllers->layout_stale = false;
    hands->layout = controllers->layout;
}

void controllers_vibrate(struct controllers *controllers, enum side side, float strength, int64_t duration_ns)
{
    if (!controllers->set)
        return;
    XrHapticActionInfo info = {XR_TYPE_HAPTIC_ACTION_INFO, .action = controllers->sides[side].haptic};
    XrHapticVibration vibration = {XR_TYPE_HAPTIC_VIBRATION, NULL, duration_ns, XR_FREQUENCY_UNSPECIFIED, strength};
    /* A hand that does not buzz is not worth a line in the log for each try. */
    if (strength > 0)
        (void)xrApplyHapticFeedback(controllers->session, &info, (const XrHapticBaseHeader *)&vibration);
    else
        (void)xrStopHapticFeedback(controllers->session, &info);
}
