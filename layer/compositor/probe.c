#include "compositor/probe.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/units.h"
#include "compositor/presenter.h"

#include <math.h>
#include <stdio.h>

/* For the runtime to show the session, and later to end it. */
#define PATIENCE_NS WHOLE_SECONDS(20)

/* Counts the images that were handed over in `shown`. */
static bool run_refresh(struct session *session, unsigned *shown)
{
    XrFrameState state = {XR_TYPE_FRAME_STATE};
    if (!XR_CALL(xrWaitFrame, session->handle, &(XrFrameWaitInfo){XR_TYPE_FRAME_WAIT_INFO}, &state) ||
        !XR_CALL(xrBeginFrame, session->handle, &(XrFrameBeginInfo){XR_TYPE_FRAME_BEGIN_INFO}))
        return false;
    struct overlay_scene scene = {0};
    struct refresh refresh = {clock_now_ns(), WHOLE_SECONDS(1) / 60, .scene = &scene};
    refresh.visible = state.shouldRender && session_locate(session, state.predictedDisplayTime, refresh.views);
    enum refresh_kind kind = presenter_record(session->presenter, &refresh);
    if (kind == REFRESH_FAILED || (kind != REFRESH_KEPT && !graphics_submit(session->graphics)))
        return false;
    if (!graphics_wait(session->graphics, refresh.now_ns + WHOLE_SECONDS(1)))
        return false;
    if (!session->graphics->busy && !presenter_release(session->presenter))
        return false;

    struct layers layers = {0};
    if (refresh.visible)
        presenter_layers(session->presenter, refresh.scene, &layers);
    *shown += layers.count;
    XrFrameEndInfo end = {XR_TYPE_FRAME_END_INFO, .displayTime = state.predictedDisplayTime,
                          .environmentBlendMode = session->runtime->blend_mode, .layerCount = layers.count,
                          .layers = layers.list};
    return XR_CALL(xrEndFrame, session->handle, &end);
}

/* Returns what went wrong, or NULL. */
static const char *show(struct session *session, double seconds)
{
    presenter_probe(session->presenter, seconds > 0 ? seconds : INFINITY);
    unsigned shown = 0;
    int64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
    while (session_poll(session) && clock_now_ns() < deadline_ns) {
        unsigned before = shown;
        if (!session->running)
            clock_sleep_until(clock_now_ns() + MILLISECONDS(10));
        else if (!run_refresh(session, &shown))
            return "the runtime refused a frame";
        if (shown > before)
            deadline_ns = clock_now_ns() + PATIENCE_NS;
        if (!presenter_is_probing(session->presenter) && !session_leave(session))
            break;
    }
    if (!session->leaving && session->state != XR_SESSION_STATE_EXITING)
        return shown ? "the runtime stopped showing the session"
                     : "the runtime never showed the session; is the headset on?";
    printf("%u images were handed to the headset\n", shown);
    return NULL;
}

int probe_run(double seconds)
{
    struct runtime runtime = {0};
    struct graphics graphics = {0};
    struct session session = {0};
    const char *fault = runtime_open(&runtime, "unflat probe", (const char *const[]){NULL});
    if (!fault && !(graphics_init(&graphics, &runtime) && session_init(&session, &runtime, &graphics, NULL)))
        fault = "no session can be started";
    if (!fault) {
        printf(
            "Runtime: %s\nHeadset: %s, %ux%u an eye\nGPU: %s\nThe left eye should be dim red and the right dim blue.\n",
            runtime.name, runtime.properties.systemName, runtime.eye_extent.width, runtime.eye_extent.height,
            graphics.properties.deviceName);
        fflush(stdout);
        fault = show(&session, seconds);
    }
    if (fault)
        fprintf(stderr, "unflat: %s\nThe log is %s\n", fault, log_path());
    session_finish(&session);
    graphics_finish(&graphics);
    runtime_close(&runtime);
    return fault ? 1 : 0;
}
