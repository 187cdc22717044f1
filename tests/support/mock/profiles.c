/* The interaction profiles that the mock knows, and their components, from the OpenXR registry. */
#include "mock.h"

#define POSES "input/grip/pose input/aim/pose output/haptic "
#define STICK(name) "input/" name " input/" name "/x input/" name "/y "
#define BUTTON(name) "input/" name "/click input/" name "/touch "
#define FRAME_BOTH                                                                                                     \
    POSES STICK("thumbstick") BUTTON("thumbstick") BUTTON("system") BUTTON("bumper") BUTTON("trigger")                 \
        BUTTON("squeeze") "input/trigger/value input/squeeze/value "
#define FRAME_LEFT BUTTON("dpad_up") BUTTON("dpad_down") BUTTON("dpad_left") BUTTON("dpad_right") BUTTON("view")
#define FRAME_RIGHT BUTTON("a") BUTTON("b") BUTTON("x") BUTTON("y") BUTTON("menu")
#define PREFIX "/interaction_profiles/"

static const struct profile profiles[] = {
    {PREFIX "khr/simple_controller", NULL, POSES "input/select/click input/menu/click ", "", ""},
    {PREFIX "valve/frame_controller_valve", "XR_VALVE_frame_controller_interaction", FRAME_BOTH, FRAME_LEFT,
     FRAME_RIGHT},
    {PREFIX "valve/frame_controller", "XR_VALVE_frame_controller_interaction", FRAME_BOTH, FRAME_LEFT, FRAME_RIGHT},
    {PREFIX "valve/index_controller", NULL,
     POSES BUTTON("system") BUTTON("a") BUTTON("b") BUTTON("trigger") STICK("thumbstick") BUTTON("thumbstick")
         STICK("trackpad") "input/trackpad/force input/trackpad/touch input/squeeze/value input/squeeze/force "
                           "input/trigger/value ",
     "", ""},
    {PREFIX "oculus/touch_controller", NULL,
     POSES STICK("thumbstick") BUTTON("thumbstick") "input/squeeze/value input/trigger/value input/trigger/touch "
                                                    "input/thumbrest/touch ",
     BUTTON("x") BUTTON("y") "input/menu/click ", BUTTON("a") BUTTON("b") "input/system/click "},
    {PREFIX "htc/vive_controller", NULL,
     POSES STICK("trackpad") BUTTON("trackpad") "input/system/click input/squeeze/click input/menu/click "
                                                "input/trigger/click input/trigger/value ",
     "", ""},
    {PREFIX "microsoft/motion_controller", NULL,
     POSES STICK("trackpad") BUTTON("trackpad") STICK("thumbstick") "input/thumbstick/click input/menu/click "
                                                                    "input/squeeze/click input/trigger/value ",
     "", ""},
    {PREFIX "hp/mixed_reality_controller", "XR_EXT_hp_mixed_reality_controller",
     POSES STICK("thumbstick") "input/thumbstick/click input/menu/click input/squeeze/value input/trigger/value ",
     "input/x/click input/y/click ", "input/a/click input/b/click "},
};

const struct profile *profile_find(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(profiles); i++)
        if (!strcmp(profiles[i].path, path) || !strcmp(profiles[i].path + strlen(PREFIX), path))
            return &profiles[i];
    return NULL;
}

static const char *const hand_paths[HANDS] = {"/user/hand/left", "/user/hand/right"};

int path_hand(const char *path)
{
    for (int hand = 0; hand < HANDS; hand++) {
        size_t length = strlen(hand_paths[hand]);
        if (!strncmp(path, hand_paths[hand], length) && (!path[length] || path[length] == '/'))
            return hand;
    }
    return -1;
}

static bool listed(const char *list, const char *component)
{
    size_t length = strlen(component);
    for (; *list; list = strchr(list, ' ') + 1)
        if (!strncmp(list, component, length) && list[length] == ' ')
            return true;
    return false;
}

bool profile_has(const struct profile *profile, const char *path)
{
    int hand = path_hand(path);
    if (hand < 0 || !path[strlen(hand_paths[hand])])
        return false;
    const char *component = path + strlen(hand_paths[hand]) + 1;
    return listed(profile->both, component) || listed(hand ? profile->right : profile->left, component);
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

static bool suits(const char *component, XrActionType type)
{
    if (ends_with(component, "/pose"))
        return type == XR_ACTION_TYPE_POSE_INPUT;
    if (ends_with(component, "/haptic"))
        return type == XR_ACTION_TYPE_VIBRATION_OUTPUT;
    if (ends_with(component, "/thumbstick") || ends_with(component, "/trackpad"))
        return type == XR_ACTION_TYPE_VECTOR2F_INPUT;
    return type == XR_ACTION_TYPE_BOOLEAN_INPUT || type == XR_ACTION_TYPE_FLOAT_INPUT;
}

bool profile_resolve(const struct profile *profile, const char *binding, XrActionType type,
                     char component[XR_MAX_PATH_LENGTH])
{
    /* A binding may stop short of the last part, which the action's type then chooses. */
    const char *const ends[] = {"", type == XR_ACTION_TYPE_FLOAT_INPUT ? "/value" : "/click", "/click", "/value",
                                "/pose"};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        snprintf(component, XR_MAX_PATH_LENGTH, "%s%s", binding, ends[i]);
        if (profile_has(profile, component) && suits(component, type))
            return true;
    }
    return false;
}
