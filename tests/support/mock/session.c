/* The session's life cycle, its refresh rate and its visibility mask. */
#include "mock.h"

#include <math.h>

static void enter_state(XrSessionState state)
{
    static const char *const names[] = {"unknown", "idle",     "ready",        "synchronized", "visible",
                                        "focused", "stopping", "loss_pending", "exiting"};
    mock.session.state = state;
    PUSH_EVENT(XrEventDataSessionStateChanged, XR_TYPE_EVENT_DATA_SESSION_STATE_CHANGED, NULL, THE_SESSION, state,
               now_ns() + XR_EPOCH_NS);
    REPORT("state", {"state", json_object_new_string(names[state])});
}

/* One step of the specification's state diagram. */
static XrSessionState next_state(const struct session *session, XrSessionState wanted)
{
    XrSessionState state = session->state;
    bool stop = wanted == XR_SESSION_STATE_IDLE || wanted == XR_SESSION_STATE_EXITING;
    if (wanted == XR_SESSION_STATE_LOSS_PENDING)
        return wanted;
    switch (state) {
    case XR_SESSION_STATE_IDLE:
        return stop ? wanted : XR_SESSION_STATE_READY;
    case XR_SESSION_STATE_READY:
        return session->running && (session->synchronized || stop) ? XR_SESSION_STATE_SYNCHRONIZED : state;
    case XR_SESSION_STATE_SYNCHRONIZED:
    case XR_SESSION_STATE_VISIBLE:
    case XR_SESSION_STATE_FOCUSED:
        if (stop)
            return state == XR_SESSION_STATE_SYNCHRONIZED ? XR_SESSION_STATE_STOPPING : state - 1;
        return state + (wanted > state) - (wanted < state);
    case XR_SESSION_STATE_STOPPING:
        return session->running ? state : XR_SESSION_STATE_IDLE;
    default:
        return state;
    }
}

void session_advance(void)
{
    struct session *session = &mock.session;
    XrSessionState wanted = session->exit_asked ? XR_SESSION_STATE_EXITING : mock.world.wanted_state;
    if (session->blip && wanted == XR_SESSION_STATE_FOCUSED)
        wanted = XR_SESSION_STATE_VISIBLE;
    while (session->live && next_state(session, wanted) != session->state)
        enter_state(next_state(session, wanted));
    session->lost |= session->state == XR_SESSION_STATE_LOSS_PENDING;
}

void session_report_presence(void)
{
    if (mock.session.running && extension_enabled("XR_EXT_user_presence"))
        PUSH_EVENT(XrEventDataUserPresenceChangedEXT, XR_TYPE_EVENT_DATA_USER_PRESENCE_CHANGED_EXT, NULL, THE_SESSION,
                   mock.world.worn);
}

XrResult mock_xrCreateSession(XrInstance instance, const XrSessionCreateInfo *info, XrSession *session)
{
    ENTER_INSTANCE(instance);
    REQUIRE_TYPE(info, XR_TYPE_SESSION_CREATE_INFO);
    TRY(check_system(info->systemId));
    REQUIRE(!mock.session.live, XR_ERROR_LIMIT_REACHED, "limit", "a second session");
    const XrBaseInStructure *binding = info->next;
    while (binding && binding->type != XR_TYPE_GRAPHICS_BINDING_VULKAN_KHR)
        binding = binding->next;
    REQUIRE(binding || mock.world.no_gpu, XR_ERROR_GRAPHICS_DEVICE_INVALID, "graphics", "no Vulkan binding");
    TRY(gpu_bind((const XrGraphicsBindingVulkanKHR *)binding));
    mock.session = (struct session){.live = true};
    frames_reset();
    enter_state(XR_SESSION_STATE_IDLE);
    session_advance();
    *session = THE_SESSION;
    return XR_SUCCESS;
}

void session_destroy(void)
{
    for (size_t i = 0; i < COUNT_OF(mock.swapchains); i++)
        if (mock.swapchains[i].live)
            swapchain_destroy(&mock.swapchains[i]);
    compositor_report();
    spaces_reset();
    input_detach();
    gpu_unbind();
    REPORT("session_destroyed", {"running", json_object_new_boolean(mock.session.running)});
    mock.session = (struct session){0};
    /* A loss or an exit was that session's; the next one starts well. */
    if (mock.world.wanted_state >= XR_SESSION_STATE_LOSS_PENDING)
        mock.world.wanted_state = XR_SESSION_STATE_FOCUSED;
}

XrResult mock_xrDestroySession(XrSession session)
{
    ENTER();
    if (check_session(session) == XR_ERROR_HANDLE_INVALID)
        return XR_ERROR_HANDLE_INVALID;
    session_destroy();
    return XR_SUCCESS;
}

XrResult mock_xrBeginSession(XrSession session, const XrSessionBeginInfo *info)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(info, XR_TYPE_SESSION_BEGIN_INFO);
    TRY(check_view_type(info->primaryViewConfigurationType));
    REQUIRE(!mock.session.running, XR_ERROR_SESSION_RUNNING, "session_state", "the session is already running");
    REQUIRE(mock.session.polled_state == XR_SESSION_STATE_READY, XR_ERROR_SESSION_NOT_READY, "session_state",
            "the app has not been told READY");
    mock.session.running = true;
    session_report_presence();
    session_advance();
    return XR_SUCCESS;
}

XrResult mock_xrEndSession(XrSession session)
{
    ENTER_SESSION(session);
    REQUIRE(mock.session.running, XR_ERROR_SESSION_NOT_RUNNING, "session_state", "the session is not running");
    REQUIRE(mock.session.state == XR_SESSION_STATE_STOPPING, XR_ERROR_SESSION_NOT_STOPPING, "session_state",
            "the session is not STOPPING");
    mock.session.running = mock.session.synchronized = mock.session.in_frame = false;
    mock.session.begins = mock.session.waits;
    session_advance();
    return XR_SUCCESS;
}

XrResult mock_xrRequestExitSession(XrSession session)
{
    ENTER_SESSION(session);
    REQUIRE(mock.session.running, XR_ERROR_SESSION_NOT_RUNNING, "session_state", "the session is not running");
    mock.session.exit_asked = true;
    session_advance();
    return XR_SUCCESS;
}

void session_set_rate(float hz)
{
    if (mock.session.live && hz != mock.world.rate_hz && extension_enabled("XR_FB_display_refresh_rate"))
        PUSH_EVENT(XrEventDataDisplayRefreshRateChangedFB, XR_TYPE_EVENT_DATA_DISPLAY_REFRESH_RATE_CHANGED_FB, NULL,
                   mock.world.rate_hz, hz);
    mock.world.rate_hz = hz;
}

static uint32_t listed_rates(const float **rates)
{
    *rates = mock.world.rate_count ? mock.world.rates_hz : &mock.world.rate_hz;
    return MAX(mock.world.rate_count, 1);
}

XrResult mock_xrEnumerateDisplayRefreshRatesFB(XrSession session, uint32_t capacity, uint32_t *count, float *rates)
{
    ENTER_SESSION(session);
    const float *listed;
    uint32_t listed_count = listed_rates(&listed);
    return enumerate_copy(capacity, count, rates, listed, listed_count, sizeof(*listed));
}

XrResult mock_xrGetDisplayRefreshRateFB(XrSession session, float *rate)
{
    ENTER_SESSION(session);
    *rate = mock.world.rate_hz;
    return XR_SUCCESS;
}

XrResult mock_xrRequestDisplayRefreshRateFB(XrSession session, float rate)
{
    ENTER_SESSION(session);
    const float *listed;
    bool known = rate == 0;
    for (uint32_t i = listed_rates(&listed); i--;)
        known |= listed[i] == rate;
    REQUIRE(known, XR_ERROR_DISPLAY_REFRESH_RATE_UNSUPPORTED_FB, "refresh_rate", "%g Hz is not listed", rate);
    REPORT("refresh_rate", {"hz", json_number(rate)});
    if (rate != 0)
        session_set_rate(rate);
    return XR_SUCCESS;
}

/* The lenses show an octagon: the field of view less a triangle at each corner. */
XrResult mock_xrGetVisibilityMaskKHR(XrSession session, XrViewConfigurationType view_type, uint32_t eye,
                                     XrVisibilityMaskTypeKHR type, XrVisibilityMaskKHR *mask)
{
    static const uint32_t hidden[] = {8, 0, 7, 9, 2, 1, 10, 4, 3, 11, 6, 5};
    static const uint32_t visible[] = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5, 0, 5, 6, 0, 6, 7};
    static const uint32_t outline[] = {0, 1, 2, 3, 4, 5, 6, 7};
    ENTER_SESSION(session);
    TRY(check_view_type(view_type));
    REQUIRE_TYPE(mask, XR_TYPE_VISIBILITY_MASK_KHR);
    REQUIRE(eye < 2, XR_ERROR_INDEX_OUT_OF_RANGE, "view_type", "there is no view %u", eye);
    const XrFovf *fov = &mock.world.left_fov;
    float left = eye ? -tanf(fov->angleRight) : tanf(fov->angleLeft), up = tanf(fov->angleUp);
    float right = eye ? -tanf(fov->angleLeft) : tanf(fov->angleRight), down = tanf(fov->angleDown);
    float x = (right - left) * mock.world.mask_corner, y = (up - down) * mock.world.mask_corner;
    const XrVector2f vertices[] = {{left + x, down}, {right - x, down}, {right, down + y}, {right, up - y},
                                   {right - x, up},  {left + x, up},    {left, up - y},    {left, down + y},
                                   {left, down},     {right, down},     {right, up},       {left, up}};
    const uint32_t *indices = outline;
    uint32_t vertex_count = 8, index_count = COUNT_OF(outline);
    if (type == XR_VISIBILITY_MASK_TYPE_HIDDEN_TRIANGLE_MESH_KHR) {
        indices = hidden;
        index_count = COUNT_OF(hidden);
        vertex_count = COUNT_OF(vertices);
    } else if (type == XR_VISIBILITY_MASK_TYPE_VISIBLE_TRIANGLE_MESH_KHR) {
        indices = visible;
        index_count = COUNT_OF(visible);
    }
    if (mock.world.mask_corner <= 0)
        vertex_count = index_count = 0;
    /* If either capacity is 0, both count as 0. */
    bool fill = mask->vertexCapacityInput && mask->indexCapacityInput;
    TRY(enumerate_copy(fill ? mask->vertexCapacityInput : 0, &mask->vertexCountOutput, mask->vertices, vertices,
                       vertex_count, sizeof(*vertices)));
    return enumerate_copy(fill ? mask->indexCapacityInput : 0, &mask->indexCountOutput, mask->indices, indices,
                          index_count, sizeof(*indices));
}
