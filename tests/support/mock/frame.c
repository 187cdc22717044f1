/* The frame loop's three calls. */
#include "mock.h"

static XrTime predicted[64];

void frames_reset(void)
{
    compositor_reset();
    memset(predicted, 0, sizeof(predicted));
    layers_reset();
}

static XrResult check_running(void)
{
    REQUIRE(mock.session.running, XR_ERROR_SESSION_NOT_RUNNING, "session_state", "the session is not running");
    return XR_SUCCESS;
}

XrResult mock_xrWaitFrame(XrSession session, const XrFrameWaitInfo *info, XrFrameState *state)
{
    ENTER_SESSION(session);
    if (info)
        REQUIRE_TYPE(info, XR_TYPE_FRAME_WAIT_INFO);
    REQUIRE_TYPE(state, XR_TYPE_FRAME_STATE);
    TRY(check_running());
    /* A real runtime blocks here until another thread begins the last frame, for ever if none does. */
    for (int64_t start_ns = now_ns(); mock.session.begins < mock.session.waits; sleep_until(now_ns() + MS))
        REQUIRE(now_ns() - start_ns < SECOND, XR_ERROR_CALL_ORDER_INVALID, "frame_order",
                "the last waited frame was never begun");
    int64_t period = period_ns(), vsync_ns;
    sleep_until(compositor_next_wake(&vsync_ns));
    compositor_advance();
    TRY(check_session(session));
    state->predictedDisplayPeriod = period;
    state->predictedDisplayTime = vsync_ns + 3 * period + 2600 * 1000LL + XR_EPOCH_NS + mock.world.display_offset_ns;
    state->shouldRender =
        mock.session.state == XR_SESSION_STATE_VISIBLE || mock.session.state == XR_SESSION_STATE_FOCUSED;
    predicted[mock.session.waits++ % COUNT_OF(predicted)] = state->predictedDisplayTime;
    return XR_SUCCESS;
}

XrResult mock_xrBeginFrame(XrSession session, const XrFrameBeginInfo *info)
{
    ENTER_SESSION(session);
    if (info)
        REQUIRE_TYPE(info, XR_TYPE_FRAME_BEGIN_INFO);
    TRY(check_running());
    REQUIRE(mock.session.begins < mock.session.waits, XR_ERROR_CALL_ORDER_INVALID, "frame_order",
            "no xrWaitFrame came first");
    bool discarded = mock.session.in_frame;
    mock.session.begins++;
    mock.session.in_frame = true;
    gpu_submit(NULL);
    return discarded ? XR_FRAME_DISCARDED : XR_SUCCESS;
}

XrResult mock_xrEndFrame(XrSession session, const XrFrameEndInfo *info)
{
    ENTER_SESSION(session);
    REQUIRE_TYPE(info, XR_TYPE_FRAME_END_INFO);
    TRY(check_running());
    REQUIRE(mock.session.in_frame, XR_ERROR_CALL_ORDER_INVALID, "frame_order", "no xrBeginFrame came first");
    bool known_time = false;
    for (size_t i = 0; i < COUNT_OF(predicted); i++)
        known_time |= predicted[i] && predicted[i] == info->displayTime;
    REQUIRE(known_time, XR_ERROR_TIME_INVALID, "time", "the display time is not one that xrWaitFrame gave");
    REQUIRE(info->environmentBlendMode == XR_ENVIRONMENT_BLEND_MODE_OPAQUE, XR_ERROR_ENVIRONMENT_BLEND_MODE_UNSUPPORTED,
            "blend_mode", "only opaque is listed");
    TRY(layers_check(info));
    gpu_submit(NULL);
    mock.frame++;
    layers_report(info);
    mock.session.in_frame = false;
    mock.session.synchronized = true;
    session_advance();
    return XR_SUCCESS;
}
