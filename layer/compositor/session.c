#include "compositor/session.h"

#include "base/log.h"
#include "base/options.h"
#include "compositor/overlay/overlay.h"
#include "compositor/presenter.h"
#include "compositor/views.h"
#include "ipc/helper.h"

#include <string.h>

bool session_init(struct session *session, const struct runtime *runtime, struct graphics *graphics, struct link *link)
{
    *session = (struct session){runtime, graphics, link, .worn = true};
    XrGraphicsBindingVulkan2KHR binding = {XR_TYPE_GRAPHICS_BINDING_VULKAN2_KHR, .instance = graphics->instance,
                                           .physicalDevice = graphics->physical, .device = graphics->gpu.device,
                                           .queueFamilyIndex = graphics->family};
    XrSessionCreateInfo info = {XR_TYPE_SESSION_CREATE_INFO, &binding, .systemId = runtime->system};
    XrSession handle;
    if (!XR_CALL(xrCreateSession, runtime->instance, &info, &handle))
        return false;
    session->handle = handle;

    XrReferenceSpaceCreateInfo space = {XR_TYPE_REFERENCE_SPACE_CREATE_INFO,
                                        .referenceSpaceType = XR_REFERENCE_SPACE_TYPE_LOCAL,
                                        .poseInReferenceSpace.orientation.w = 1};
    if (!XR_CALL(xrCreateReferenceSpace, handle, &space, &session->space))
        return false;
    session->presenter = presenter_create(session);
    if (!session->presenter || !link)
        return session->presenter;
    presenter_probe(session->presenter, options()->probe_seconds);
    session->overlay = overlay_create(link, runtime, handle, session->space);
    return session->overlay;
}

void session_finish(struct session *session)
{
    if (session->overlay)
        overlay_destroy(session->overlay);
    presenter_destroy(session->presenter);
    /* Its spaces go with it. */
    if (session->handle)
        XR_CALL(xrDestroySession, session->handle);
    *session = (struct session){0};
}

static bool enter_state(struct session *session, XrSessionState state)
{
    session->state = state;
    log_debug("OpenXR session state %d", state);
    switch (state) {
    case XR_SESSION_STATE_READY: {
        XrSessionBeginInfo info = {XR_TYPE_SESSION_BEGIN_INFO, .primaryViewConfigurationType = RUNTIME_VIEWS};
        session->running = XR_CALL(xrBeginSession, session->handle, &info);
        return session->running;
    }
    case XR_SESSION_STATE_STOPPING:
        session->running = false;
        if (!session->leaving)
            log_info("the runtime has stopped the session; the game plays flat until it resumes");
        return presenter_stop(session->presenter) && XR_CALL(xrEndSession, session->handle);
    case XR_SESSION_STATE_LOSS_PENDING:
        log_warn("the runtime has lost the headset");
        return false;
    default:
        return state != XR_SESSION_STATE_EXITING;
    }
}

bool session_poll(struct session *session)
{
    /* A runtime that never runs out of events must not hold the frame up. */
    for (int i = 0; i < 64; i++) {
        XrEventDataBuffer event = {XR_TYPE_EVENT_DATA_BUFFER};
        XrResult result = xrPollEvent(session->runtime->instance, &event);
        if (result == XR_EVENT_UNAVAILABLE)
            break;
        if (!xr_ok(result, "xrPollEvent"))
            return false;
        if (session->overlay)
            overlay_event(session->overlay, &event);
        if (event.type == XR_TYPE_EVENT_DATA_USER_PRESENCE_CHANGED_EXT)
            session->worn = ((const XrEventDataUserPresenceChangedEXT *)&event)->isUserPresent;
        if (event.type == XR_TYPE_EVENT_DATA_VISIBILITY_MASK_CHANGED_KHR)
            memset(session->lens_fov, 0, sizeof session->lens_fov);
        if (event.type == XR_TYPE_EVENT_DATA_INSTANCE_LOSS_PENDING) {
            log_warn("the OpenXR runtime is going away");
            return false;
        }
        if (event.type == XR_TYPE_EVENT_DATA_SESSION_STATE_CHANGED &&
            !enter_state(session, ((const XrEventDataSessionStateChanged *)&event)->state))
            return false;
    }
    return !session->link || !ipc_helper_closed(session->link) || session_leave(session);
}

bool session_leave(struct session *session)
{
    if (session->leaving)
        return true;
    session->leaving = true;
    return session->running && XR_CALL(xrRequestExitSession, session->handle);
}

bool session_locate(const struct session *session, XrTime time, struct view views[2])
{
    XrViewLocateInfo info = {XR_TYPE_VIEW_LOCATE_INFO, .viewConfigurationType = RUNTIME_VIEWS, .displayTime = time,
                             .space = session->space};
    XrViewState state = {XR_TYPE_VIEW_STATE};
    XrView located[2] = {{XR_TYPE_VIEW}, {XR_TYPE_VIEW}};
    uint32_t count = 0;
    XrResult result = xrLocateViews(session->handle, &info, &state, 2, &count, located);
    if (XR_FAILED(result))
        log_warn_once("xrLocateViews failed with OpenXR result %d; the last poses are kept", result);
    return XR_SUCCEEDED(result) && count == 2 && views_update(views, located, state.viewStateFlags);
}
