/* A native app's session and frames: the end phase and the timing log. */
#include "openxr/layer.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/options.h"
#include "pacing/live/handover.h"

#include <pthread.h>
#include <stdatomic.h>

static _Atomic(XrSession) served;
static _Atomic int64_t located_ns;

/* An engine may wait for one frame on one thread while it ends another on a second. Never held over a wait. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct handover handover;
/* Of the latest wake. A frame that is ended a refresh after its own wake is held to the phase of this one. */
static struct tick tick;

static void start(XrInstance instance, const XrSessionCreateInfo *info)
{
    XrInstanceProperties runtime = {XR_TYPE_INSTANCE_PROPERTIES};
    PFN_xrVoidFunction get_properties = NULL;
    if (xr_below.GetInstanceProcAddr(instance, "xrGetInstanceProperties", &get_properties) == XR_SUCCESS)
        ((PFN_xrGetInstanceProperties)get_properties)(instance, &runtime);
    log_start();
    options_watch();
    log_info("this is a native OpenXR app, on %s: unflat only times its frames", runtime.runtimeName);

    const XrBaseInStructure *binding = info->next;
    while (binding && binding->type != XR_TYPE_GRAPHICS_BINDING_VULKAN_KHR)
        binding = binding->next;
    xr_releases_start((const XrGraphicsBindingVulkanKHR *)binding);
    pthread_mutex_lock(&lock);
    handover_init(&handover, instance, xr_below.convert_time, runtime.runtimeName);
    tick = (struct tick){0};
    pthread_mutex_unlock(&lock);
}

XrResult XRAPI_CALL xr_layer_CreateSession(XrInstance instance, const XrSessionCreateInfo *info, XrSession *session)
{
    XrResult result = xr_below.CreateSession(instance, info, session);
    if (XR_SUCCEEDED(result) && atomic_compare_exchange_strong(&served, &(XrSession){XR_NULL_HANDLE}, *session))
        start(instance, info);
    return result;
}

void xr_frames_finish(void)
{
    if (atomic_exchange(&served, XR_NULL_HANDLE))
        xr_releases_finish();
    handover_finish(&handover);
}

XrResult XRAPI_CALL xr_layer_DestroySession(XrSession session)
{
    if (session && atomic_compare_exchange_strong(&served, &(XrSession){session}, XR_NULL_HANDLE))
        xr_releases_finish();
    return xr_below.DestroySession(session);
}

XrResult XRAPI_CALL xr_layer_EndSession(XrSession session)
{
    pthread_mutex_lock(&lock);
    if (session == served)
        handover_pause(&handover);
    pthread_mutex_unlock(&lock);
    return xr_below.EndSession(session);
}

XrResult XRAPI_CALL xr_layer_WaitFrame(XrSession session, const XrFrameWaitInfo *info, XrFrameState *state)
{
    int64_t asked_ns = clock_now_ns();
    XrResult result = xr_below.WaitFrame(session, info, state);
    if (XR_FAILED(result) || session != served)
        return result;
    pthread_mutex_lock(&lock);
    uint32_t uncounted = tick.missed;
    tick = handover_wake(&handover, asked_ns, state);
    tick.missed += uncounted;
    tick.native = true;
    tick.mode = state->shouldRender ? "native" : "hidden";
    xr_releases_hold(tick.phase.side != PHASE_OFF);
    pthread_mutex_unlock(&lock);
    return result;
}

XrResult XRAPI_CALL xr_layer_LocateViews(XrSession session, const XrViewLocateInfo *info, XrViewState *state,
                                         uint32_t capacity, uint32_t *count, XrView *views)
{
    atomic_store_explicit(&located_ns, clock_now_ns(), memory_order_relaxed);
    return xr_below.LocateViews(session, info, state, capacity, count, views);
}

XrResult XRAPI_CALL xr_layer_EndFrame(XrSession session, const XrFrameEndInfo *info)
{
    if (session != served)
        return xr_below.EndFrame(session, info);
    pthread_mutex_lock(&lock);
    struct tick ending = tick;
    tick.missed = 0;
    pthread_mutex_unlock(&lock);
    ending.submit_ns = clock_now_ns();
    ending.located_ns = atomic_load_explicit(&located_ns, memory_order_relaxed);

    xr_releases_await();
    handover_hold(&ending);
    ending.kind = xr_releases_flush() ? IMAGE_RENDERED : IMAGE_REPEAT;
    XrResult result = xr_below.EndFrame(session, info);
    if (XR_FAILED(result) || !ending.wake_ns)
        return result;

    ending.game_cpu_ns = ending.submit_ns - ending.wake_ns;
    ending.game_gpu_ns = ending.ready_ns - ending.submit_ns;
    struct statistics_second second;
    pthread_mutex_lock(&lock);
    handover_done(&handover, &ending, &second);
    pthread_mutex_unlock(&lock);
    return result;
}
