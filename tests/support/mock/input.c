/* Actions, bindings and haptics. An action's state changes only in xrSyncActions, and only with focus. */
#include "mock.h"

#include <math.h>

#define EITHER_HAND HANDS

struct action_set {
    bool live, attached;
    char name[XR_MAX_ACTION_SET_NAME_SIZE];
    char label[XR_MAX_LOCALIZED_ACTION_SET_NAME_SIZE];
};

struct action_state {
    XrVector2f value;
    bool active, changed;
    XrTime change_time;
};

struct action {
    bool live;
    struct action_set *set;
    char name[XR_MAX_ACTION_NAME_SIZE];
    char label[XR_MAX_LOCALIZED_ACTION_NAME_SIZE];
    XrActionType type;
    bool subactions[HANDS];
    struct action_state states[HANDS + 1];
};

static struct action_set sets[16];
static struct action actions[256];
static struct binding {
    const struct profile *profile;
    struct action *action;
    XrPath component;
    int hand;
} bindings[2048];
static size_t binding_count;
static XrVector2f values[1025];       /* by XrPath */
static const struct profile *held;    /* the controllers in the player's hands */
static const struct profile *current; /* what the app has been told */
static bool attached;

void input_detach(void)
{
    attached = false;
    current = NULL;
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        sets[i].attached = false;
}

void input_reset(void)
{
    memset(sets, 0, sizeof(sets));
    memset(actions, 0, sizeof(actions));
    memset(values, 0, sizeof(values));
    binding_count = 0;
    held = NULL;
    input_detach();
}

bool input_set_profile(const char *profile)
{
    held = profile_find(profile);
    return held || !strcmp(profile, "none");
}

static XrVector2f *value_of(const char *path, const char *end)
{
    char whole[XR_MAX_PATH_LENGTH + 2];
    snprintf(whole, sizeof(whole), "%s%s", path, end);
    return &values[path_from(whole)];
}

bool input_set(const char *path, float x, const float *y)
{
    if (!held || !profile_has(held, path))
        return false;
    *value_of(path, "") = (XrVector2f){x, y ? *y : 0};
    if (y) {
        value_of(path, "/x")->x = x;
        value_of(path, "/y")->x = *y;
    }
    return true;
}

static XrResult check_names(const char *name, const char *label)
{
    REQUIRE(name[0] && label[0], name[0] ? XR_ERROR_LOCALIZED_NAME_INVALID : XR_ERROR_NAME_INVALID, "name",
            "an empty name");
    REQUIRE(!name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.")], XR_ERROR_PATH_FORMAT_INVALID, "name",
            "%s is not a well-formed name", name);
    return XR_SUCCESS;
}

static XrResult check_distinct(const char *name, const char *label, const char *other_name, const char *other_label)
{
    REQUIRE(strcmp(name, other_name), XR_ERROR_NAME_DUPLICATED, "name", "%s is taken", name);
    REQUIRE(strcmp(label, other_label), XR_ERROR_LOCALIZED_NAME_DUPLICATED, "name", "%s is taken", label);
    return XR_SUCCESS;
}

XrResult mock_xrCreateActionSet(XrInstance instance, const XrActionSetCreateInfo *info, XrActionSet *handle)
{
    ENTER_INSTANCE(instance);
    REQUIRE_TYPE(info, XR_TYPE_ACTION_SET_CREATE_INFO);
    TRY(check_names(info->actionSetName, info->localizedActionSetName));
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (sets[i].live)
            TRY(check_distinct(info->actionSetName, info->localizedActionSetName, sets[i].name, sets[i].label));
    struct action_set *set = ADD(sets);
    REQUIRE(set, XR_ERROR_LIMIT_REACHED, "limit", "action sets are leaking");
    memcpy(set->name, info->actionSetName, sizeof(set->name));
    memcpy(set->label, info->localizedActionSetName, sizeof(set->label));
    *handle = HANDLE(XrActionSet, set);
    return XR_SUCCESS;
}

static void forget_bindings(const struct profile *profile)
{
    size_t kept = 0;
    for (size_t i = 0; i < binding_count; i++)
        if (bindings[i].profile != profile && bindings[i].action->live)
            bindings[kept++] = bindings[i];
    binding_count = kept;
}

XrResult mock_xrDestroyActionSet(XrActionSet handle)
{
    ENTER();
    struct action_set *set = FIND(sets, handle);
    REQUIRE(set, XR_ERROR_HANDLE_INVALID, "handle", "not a live action set");
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        actions[i].live &= actions[i].set != set;
    set->live = false;
    forget_bindings(NULL);
    return XR_SUCCESS;
}

/* The hand that `path` names exactly, or -1. */
static int whole_hand(XrPath path)
{
    const char *text = path_text(path);
    return text && path_hand(text) >= 0 && !strchr(text + strlen("/user/hand/"), '/') ? path_hand(text) : -1;
}

XrResult mock_xrCreateAction(XrActionSet set_handle, const XrActionCreateInfo *info, XrAction *handle)
{
    ENTER_INSTANCE(THE_INSTANCE);
    struct action wanted = {.live = true, .set = FIND(sets, set_handle)};
    REQUIRE(wanted.set, XR_ERROR_HANDLE_INVALID, "handle", "not a live action set");
    REQUIRE_TYPE(info, XR_TYPE_ACTION_CREATE_INFO);
    REQUIRE(!wanted.set->attached, XR_ERROR_ACTIONSETS_ALREADY_ATTACHED, "attach", "the set is already attached");
    TRY(check_names(info->actionName, info->localizedActionName));
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (actions[i].live && actions[i].set == wanted.set)
            TRY(check_distinct(info->actionName, info->localizedActionName, actions[i].name, actions[i].label));
    for (uint32_t i = 0; i < info->countSubactionPaths; i++) {
        int hand = whole_hand(info->subactionPaths[i]);
        REQUIRE(hand >= 0 && !wanted.subactions[hand], XR_ERROR_PATH_UNSUPPORTED, "subaction",
                "a subaction path is repeated, or is not a hand");
        wanted.subactions[hand] = true;
    }
    wanted.type = info->actionType;
    memcpy(wanted.name, info->actionName, sizeof(wanted.name));
    memcpy(wanted.label, info->localizedActionName, sizeof(wanted.label));
    struct action *action = ADD(actions);
    REQUIRE(action, XR_ERROR_LIMIT_REACHED, "limit", "actions are leaking");
    *action = wanted;
    *handle = HANDLE(XrAction, action);
    return XR_SUCCESS;
}

XrResult mock_xrDestroyAction(XrAction handle)
{
    ENTER();
    struct action *action = FIND(actions, handle);
    REQUIRE(action, XR_ERROR_HANDLE_INVALID, "handle", "not a live action");
    action->live = false;
    forget_bindings(NULL);
    return XR_SUCCESS;
}

static XrResult resolve_binding(const struct profile *profile, const XrActionSuggestedBinding *from,
                                struct binding *binding)
{
    struct action *action = FIND(actions, from->action);
    const char *path = path_text(from->binding);
    char component[XR_MAX_PATH_LENGTH];
    REQUIRE(action, XR_ERROR_HANDLE_INVALID, "handle", "not a live action");
    REQUIRE(path, XR_ERROR_PATH_INVALID, "path", "not a path");
    REQUIRE(!action->set->attached, XR_ERROR_ACTIONSETS_ALREADY_ATTACHED, "attach", "the set is already attached");
    REQUIRE(profile_resolve(profile, path, action->type, component), XR_ERROR_PATH_UNSUPPORTED, "binding",
            "%s has no %s that suits the action %s", profile->path, path, action->name);
    *binding = (struct binding){profile, action, path_from(component), path_hand(path)};
    return XR_SUCCESS;
}

XrResult mock_xrSuggestInteractionProfileBindings(XrInstance instance, const XrInteractionProfileSuggestedBinding *info)
{
    ENTER_INSTANCE(instance);
    REQUIRE_TYPE(info, XR_TYPE_INTERACTION_PROFILE_SUGGESTED_BINDING);
    const char *path = path_text(info->interactionProfile);
    uint32_t count = info->countSuggestedBindings;
    REQUIRE(path, XR_ERROR_PATH_INVALID, "path", "not a path");
    REQUIRE(count && binding_count + count <= COUNT_OF(bindings), XR_ERROR_VALIDATION_FAILURE, "binding", "%u bindings",
            count);
    const struct profile *profile = profile_find(path);
    /* Each build of SteamVR knows one of the Frame's two names, and no call lists profiles: asking is no breach. */
    bool old_build = held && held == profile_find("valve/frame_controller");
    if (!profile || profile == profile_find(old_build ? "valve/frame_controller_valve" : "valve/frame_controller")) {
        REPORT("suggest", {"profile", json_object_new_string(path)}, {"bindings", json_object_new_int64(0)});
        return XR_ERROR_PATH_UNSUPPORTED;
    }
    REQUIRE(!profile->extension || extension_enabled(profile->extension), XR_ERROR_PATH_UNSUPPORTED, "extension",
            "%s needs %s", path, profile->extension);
    struct binding unused;
    for (uint32_t i = 0; i < count; i++)
        TRY(resolve_binding(profile, &info->suggestedBindings[i], &unused));
    forget_bindings(profile);
    for (uint32_t i = 0; i < count; i++)
        resolve_binding(profile, &info->suggestedBindings[i], &bindings[binding_count++]);
    REPORT("suggest", {"profile", json_object_new_string(path)}, {"bindings", json_object_new_int64(count)});
    return XR_SUCCESS;
}

XrResult mock_xrAttachSessionActionSets(XrSession session, const XrSessionActionSetsAttachInfo *info)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(info, XR_TYPE_SESSION_ACTION_SETS_ATTACH_INFO);
    REQUIRE(!attached, XR_ERROR_ACTIONSETS_ALREADY_ATTACHED, "attach", "a session's sets are attached once");
    for (uint32_t i = 0; i < info->countActionSets; i++) {
        struct action_set *set = FIND(sets, info->actionSets[i]);
        REQUIRE(set, XR_ERROR_HANDLE_INVALID, "handle", "not a live action set");
        set->attached = true;
    }
    attached = true;
    return XR_SUCCESS;
}

XrResult mock_xrGetCurrentInteractionProfile(XrSession session, XrPath user, XrInteractionProfileState *state)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(state, XR_TYPE_INTERACTION_PROFILE_STATE);
    REQUIRE(attached, XR_ERROR_ACTIONSET_NOT_ATTACHED, "attach", "no set is attached");
    REQUIRE(whole_hand(user) >= 0, XR_ERROR_PATH_UNSUPPORTED, "subaction", "not a hand");
    state->interactionProfile = current ? path_from(current->path) : XR_NULL_PATH;
    return XR_SUCCESS;
}

static void update_profile(void)
{
    const struct profile *bound = NULL;
    for (size_t i = 0; i < binding_count; i++)
        if (bindings[i].profile == held)
            bound = held;
    if (bound != current)
        PUSH_EVENT(XrEventDataInteractionProfileChanged, XR_TYPE_EVENT_DATA_INTERACTION_PROFILE_CHANGED, NULL,
                   THE_SESSION);
    current = bound;
}

static bool set_is_active(const XrActionsSyncInfo *info, const struct action_set *set, int hand)
{
    for (uint32_t i = 0; i < info->countActiveActionSets; i++) {
        const XrActiveActionSet *active = &info->activeActionSets[i];
        if (FIND(sets, active->actionSet) == set &&
            (!active->subactionPath || whole_hand(active->subactionPath) == hand))
            return true;
    }
    return false;
}

/* Of several sources, the one furthest from rest wins. */
static void merge(struct action_state *state, XrVector2f value)
{
    if (hypotf(value.x, value.y) > hypotf(state->value.x, state->value.y))
        state->value = value;
    state->active = true;
}

static void sync_action(struct action *action, const XrActionsSyncInfo *info, bool focused)
{
    struct action_state next[HANDS + 1] = {0};
    for (size_t i = 0; focused && i < binding_count; i++) {
        const struct binding *binding = &bindings[i];
        if (binding->action != action || binding->profile != current || !mock.world.hand_on[binding->hand] ||
            !set_is_active(info, action->set, binding->hand))
            continue;
        XrVector2f value = values[binding->component];
        if (action->type == XR_ACTION_TYPE_BOOLEAN_INPUT)
            value.x = value.x > 0.5f ? 1 : 0;
        merge(&next[binding->hand], value);
        merge(&next[EITHER_HAND], value);
    }
    for (int hand = 0; hand <= EITHER_HAND; hand++) {
        const struct action_state *last = &action->states[hand];
        struct action_state *state = &next[hand];
        state->changed =
            state->active && last->active && (state->value.x != last->value.x || state->value.y != last->value.y);
        if (state->active)
            state->change_time = state->changed || !last->active ? now_ns() + XR_EPOCH_NS : last->change_time;
    }
    memcpy(action->states, next, sizeof(next));
}

XrResult mock_xrSyncActions(XrSession session, const XrActionsSyncInfo *info)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(info, XR_TYPE_ACTIONS_SYNC_INFO);
    for (uint32_t i = 0; i < info->countActiveActionSets; i++) {
        const struct action_set *set = FIND(sets, info->activeActionSets[i].actionSet);
        REQUIRE(set, XR_ERROR_HANDLE_INVALID, "handle", "not a live action set");
        REQUIRE(set->attached, XR_ERROR_ACTIONSET_NOT_ATTACHED, "attach", "the set is not attached");
    }
    bool focused = mock.session.state == XR_SESSION_STATE_FOCUSED;
    if (focused)
        update_profile();
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (actions[i].live)
            sync_action(&actions[i], info, focused);
    return focused ? XR_SUCCESS : XR_SESSION_NOT_FOCUSED;
}

static XrResult check_action(XrAction handle, XrPath subaction, XrActionType type)
{
    const struct action *action = FIND(actions, handle);
    int hand = whole_hand(subaction);
    REQUIRE(action, XR_ERROR_HANDLE_INVALID, "handle", "not a live action");
    REQUIRE(action->type == type, XR_ERROR_ACTION_TYPE_MISMATCH, "action_type", "%s has another type", action->name);
    REQUIRE(!subaction || (hand >= 0 && action->subactions[hand]), XR_ERROR_PATH_UNSUPPORTED, "subaction",
            "%s was not created with that subaction path", action->name);
    return XR_SUCCESS;
}

XrResult input_check_pose_action(XrAction action, XrPath subaction)
{
    return check_action(action, subaction, XR_ACTION_TYPE_POSE_INPUT);
}

int input_pose_hand(XrAction handle, XrPath subaction)
{
    const struct action *action = FIND(actions, handle);
    for (int hand = 0; action && hand < HANDS; hand++)
        if (action->states[hand].active && mock.world.hand_on[hand] && (!subaction || whole_hand(subaction) == hand))
            return hand;
    return -1;
}

static XrResult check_attached(XrAction handle, XrPath subaction, XrActionType type)
{
    TRY(check_action(handle, subaction, type));
    const struct action *action = FIND(actions, handle);
    REQUIRE(action->set->attached, XR_ERROR_ACTIONSET_NOT_ATTACHED, "attach", "the set is not attached");
    return XR_SUCCESS;
}

static XrResult read_state(const XrActionStateGetInfo *info, XrActionType type, struct action_state *state)
{
    REQUIRE_TYPE(info, XR_TYPE_ACTION_STATE_GET_INFO);
    TRY(check_attached(info->action, info->subactionPath, type));
    const struct action *action = FIND(actions, info->action);
    int hand = whole_hand(info->subactionPath);
    *state = action->states[hand < 0 ? EITHER_HAND : hand];
    return XR_SUCCESS;
}

XrResult mock_xrGetActionStateBoolean(XrSession session, const XrActionStateGetInfo *info, XrActionStateBoolean *out)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(out, XR_TYPE_ACTION_STATE_BOOLEAN);
    struct action_state state = {0};
    TRY(read_state(info, XR_ACTION_TYPE_BOOLEAN_INPUT, &state));
    *out = (XrActionStateBoolean){out->type,     out->next,         state.value.x != 0,
                                  state.changed, state.change_time, state.active};
    return XR_SUCCESS;
}

XrResult mock_xrGetActionStateFloat(XrSession session, const XrActionStateGetInfo *info, XrActionStateFloat *out)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(out, XR_TYPE_ACTION_STATE_FLOAT);
    struct action_state state = {0};
    TRY(read_state(info, XR_ACTION_TYPE_FLOAT_INPUT, &state));
    *out = (XrActionStateFloat){out->type, out->next, state.value.x, state.changed, state.change_time, state.active};
    return XR_SUCCESS;
}

XrResult mock_xrGetActionStateVector2f(XrSession session, const XrActionStateGetInfo *info, XrActionStateVector2f *out)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(out, XR_TYPE_ACTION_STATE_VECTOR2F);
    struct action_state state = {0};
    TRY(read_state(info, XR_ACTION_TYPE_VECTOR2F_INPUT, &state));
    *out = (XrActionStateVector2f){out->type, out->next, state.value, state.changed, state.change_time, state.active};
    return XR_SUCCESS;
}

XrResult mock_xrGetActionStatePose(XrSession session, const XrActionStateGetInfo *info, XrActionStatePose *out)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(out, XR_TYPE_ACTION_STATE_POSE);
    struct action_state state = {0};
    TRY(read_state(info, XR_ACTION_TYPE_POSE_INPUT, &state));
    out->isActive = state.active;
    return XR_SUCCESS;
}

XrResult mock_xrEnumerateBoundSourcesForAction(XrSession session, const XrBoundSourcesForActionEnumerateInfo *info,
                                               uint32_t capacity, uint32_t *count, XrPath *sources)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(info, XR_TYPE_BOUND_SOURCES_FOR_ACTION_ENUMERATE_INFO);
    const struct action *action = FIND(actions, info->action);
    REQUIRE(action, XR_ERROR_HANDLE_INVALID, "handle", "not a live action");
    TRY(check_attached(info->action, XR_NULL_PATH, action->type));
    XrPath bound[MAX_LIST];
    uint32_t bound_count = 0;
    for (size_t i = 0; i < binding_count && bound_count < COUNT_OF(bound); i++)
        if (bindings[i].action == action && bindings[i].profile == current)
            bound[bound_count++] = bindings[i].component;
    return enumerate_copy(capacity, count, sources, bound, bound_count, sizeof(*bound));
}

XrResult mock_xrGetInputSourceLocalizedName(XrSession session, const XrInputSourceLocalizedNameGetInfo *info,
                                            uint32_t capacity, uint32_t *count, char *buffer)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(info, XR_TYPE_INPUT_SOURCE_LOCALIZED_NAME_GET_INFO);
    const char *text = path_text(info->sourcePath);
    REQUIRE(text, XR_ERROR_PATH_INVALID, "path", "not a path");
    return enumerate_copy(capacity, count, buffer, text, strlen(text) + 1, 1);
}

static XrResult vibrate(const XrHapticActionInfo *info, const XrHapticVibration *vibration)
{
    REQUIRE_TYPE(info, XR_TYPE_HAPTIC_ACTION_INFO);
    REQUIRE_TYPE(vibration, XR_TYPE_HAPTIC_VIBRATION);
    TRY(check_attached(info->action, info->subactionPath, XR_ACTION_TYPE_VIBRATION_OUTPUT));
    REQUIRE(vibration->amplitude >= 0 && vibration->amplitude <= 1 && vibration->frequency >= 0 &&
                vibration->duration >= XR_MIN_HAPTIC_DURATION,
            XR_ERROR_VALIDATION_FAILURE, "haptic", "amplitude %g at %g Hz", vibration->amplitude, vibration->frequency);
    if (mock.session.state != XR_SESSION_STATE_FOCUSED)
        return XR_SESSION_NOT_FOCUSED;
    const struct action *action = FIND(actions, info->action);
    for (int hand = 0; hand < HANDS; hand++)
        if (action->states[hand].active && (!info->subactionPath || whole_hand(info->subactionPath) == hand))
            REPORT("haptic", {"hand", json_object_new_string(hand ? "right" : "left")},
                   {"amplitude", json_number(vibration->amplitude)},
                   {"duration_ns", json_object_new_int64(vibration->duration)},
                   {"frequency", json_number(vibration->frequency)});
    return XR_SUCCESS;
}

XrResult mock_xrApplyHapticFeedback(XrSession session, const XrHapticActionInfo *info, const XrHapticBaseHeader *haptic)
{
    ENTER_SESSION(session);
    return vibrate(info, (const XrHapticVibration *)haptic);
}

XrResult mock_xrStopHapticFeedback(XrSession session, const XrHapticActionInfo *info)
{
    ENTER_SESSION(session);
    return vibrate(info, &(XrHapticVibration){XR_TYPE_HAPTIC_VIBRATION});
}
