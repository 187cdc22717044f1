#include "compositor/loop.h"

#include "base/clock.h"
#include "base/options.h"
#include "base/util.h"
#include "compositor/depth.h"
#include "compositor/overlay/controllers.h"
#include "compositor/presenter.h"
#include "compositor/refresh_rate.h"
#include "compositor/views.h"
#include "compositor/visibility_mask.h"
#include "gpu/one_view.h"
#include "ipc/helper.h"
#include "pacing/live/handover.h"
#include "pacing/pacer.h"
#include "pacing/units.h"

#include <string.h>

/* A runtime takes a few refreshes to show a new session. The game's start waits for that, but not for a headset that
 * lies on the desk. */
#define START_PATIENCE_NS MILLISECONDS(1500)
/* A game that sends nothing for this long is loading or paused, and not slow. */
#define STALL_NS MILLISECONDS(500)

const char *const loop_extensions[] = {XR_KHR_CONVERT_TIMESPEC_TIME_EXTENSION_NAME,
                                       XR_FB_DISPLAY_REFRESH_RATE_EXTENSION_NAME,
                                       XR_EXT_USER_PRESENCE_EXTENSION_NAME,
                                       XR_KHR_COMPOSITION_LAYER_DEPTH_EXTENSION_NAME,
                                       XR_KHR_VISIBILITY_MASK_EXTENSION_NAME,
                                       FRAME_CONTROLLER_EXTENSION,
                                       NULL};

struct loop {
    struct session *session;
    int64_t started_ns;
    struct ipc_headset headset;
    struct view views[2];
    bool tracked; /* `views` has been set */
    struct overlay_scene scene;
    struct overlay_timing timing;

    struct handover handover;
    struct pacer pacer;
    struct refresh_rate rate;
    struct depth depth;

    /* When the last few refreshes located their poses, and for when: a frame says only the latter. */
    struct located {
        int64_t at_ns, for_ns;
    } located[32];
    unsigned located_count;

    uint64_t frame_number; /* of the newest frame that was timed */
    int64_t frame_ns;      /* when it came */
    enum refresh_kind pending_kind;
    int64_t pending_located_ns, shown_located_ns;
    uint32_t held; /* refreshes of this second that had all that was due */
};

static struct pacer_plan plan_refresh(struct loop *loop, struct tick *tick)
{
    static const enum pacer_mode modes[] = {
        [PACING_AUTO] = PACER_AUTO, [PACING_INLINE] = PACER_INLINE, [PACING_PIPELINED] = PACER_PIPELINED};
    const struct options *chosen = options();
    if (chosen->half_rate)
        tick->wanted_fps /= 2;
    bool capped = chosen->game_fps && (float)chosen->game_fps < 0.98F * tick->wanted_fps;
    if (capped)
        tick->wanted_fps = (float)chosen->game_fps;
    struct pacer_request request = {modes[chosen->frame_pacing], chosen->half_rate, capped,
                                    tick->phase.side == PHASE_OFF ? 0 : tick->target_ns};
    return pacer_plan(&loop->pacer, &loop->handover.frame_timing, &request);
}

/* One that began with `stereo = false` may go on so for a while after that is changed. */
static bool game_draws_one_view(const struct loop *loop)
{
    const struct ipc_slot *newest = presenter_newest(loop->session->presenter);
    return !options()->stereo || (newest && frame_is_monoscopic(&newest->frame));
}

static void publish_poses(struct loop *loop, const XrFrameState *state, const struct pacer_plan *plan)
{
    const struct frame_timing *frame_timing = &loop->handover.frame_timing;
    struct ipc_headset *headset = &loop->headset;
    struct ipc_poses *poses = &headset->poses;
    int64_t ahead_ns = plan->ahead * frame_timing->period_ns;
    memcpy(poses->views, loop->scene.views, sizeof poses->views);
    if (!loop->scene.cinema && ahead_ns)
        session_locate(loop->session, (XrTime)((uint64_t)state->predictedDisplayTime + (uint64_t)ahead_ns),
                       poses->views);
    if (game_draws_one_view(loop) && !loop->scene.cinema)
        views_merge(poses->views);
    else if (loop->scene.scope == IPC_SCOPE_SHARP)
        views_align(poses->views);
    poses->scope = loop->scene.scope;
    poses->origin = loop->scene.origin;
    poses->display_time_ns = frame_timing->display_ns + ahead_ns;
    poses->live = state->shouldRender && !loop->scene.flat;
    poses->cinema = loop->scene.cinema;
    loop->located[loop->located_count++ % COUNT_OF(loop->located)] =
        (struct located){clock_now_ns(), poses->display_time_ns};

    headset->frame_start_ns = plan->start_ns;
    headset->frame_interval_ns = plan->interval_ns;
    if (state->shouldRender || frame_timing->wake_ns - loop->started_ns > START_PATIENCE_NS)
        headset->status = IPC_READY;
}

/* Tells the game where to draw from, and when. */
static void direct_game(struct loop *loop, const XrFrameState *state, const struct pacer_plan *plan)
{
    struct session *session = loop->session;
    loop->tracked |= session_locate(session, state->predictedDisplayTime, loop->views);
    if (loop->tracked) {
        visibility_mask_follow(session, loop->views);
        presenter_take(session->presenter, 0);
        const struct ipc_slot *newest = presenter_newest(session->presenter);
        struct overlay_moment moment = {.display_time = state->predictedDisplayTime,
                                        .now_ns = loop->handover.frame_timing.wake_ns,
                                        .views = {loop->views[0], loop->views[1]},
                                        .frame = newest ? &newest->frame : NULL,
                                        .has_bars = presenter_has_bars(session->presenter),
                                        .is_watched = session->worn && (session->state == XR_SESSION_STATE_VISIBLE ||
                                                                        session->state == XR_SESSION_STATE_FOCUSED),
                                        .timing = loop->timing};
        overlay_update(session->overlay, &moment, &loop->scene);
        publish_poses(loop, state, plan);
    }
    presenter_tell_finding(session->presenter, &loop->headset);
    ipc_helper_publish(session->link, &loop->headset);
}

static bool game_is_drawing(const struct loop *loop, const struct tick *tick)
{
    return loop->frame_number && tick->wake_ns - loop->frame_ns < STALL_NS;
}

static void time_newest_frame(struct loop *loop, struct tick *tick)
{
    const struct ipc_slot *newest = presenter_newest(loop->session->presenter);
    if (!newest || newest->frame.number == loop->frame_number)
        return;
    const struct ipc_frame *frame = &newest->frame;
    loop->frame_number = frame->number;
    loop->frame_ns = tick->wake_ns;
    pacer_game_frame(&loop->pacer, frame->start_ns, frame->latch_ns, frame->ready_ns);
    tick->game_cpu_ns = frame->start_ns ? frame->present_ns - frame->start_ns : 0;
    tick->game_gpu_ns = frame->ready_ns - frame->present_ns;
}

/* Inline: waits for the frame that the game starts in this refresh. */
static void await_frame(struct loop *loop, struct tick *tick, const struct pacer_plan *plan)
{
    struct presenter *presenter = loop->session->presenter;
    /* With a straggler from the last refresh in hand, presenter_take would not wait, and we would stay a frame behind.
     */
    if (presenter_take(presenter, 0) && presenter_newest(presenter)->frame.start_ns < tick->wake_ns) {
        time_newest_frame(loop, tick);
        clock_sleep_until(plan->take_ns);
    }
    if (!presenter_take(presenter, plan->take_ns))
        pacer_missed(&loop->pacer, tick->wake_ns);
}

/* When the image's poses were located; 0 if it has none, or they are very old. */
static int64_t when_located(const struct loop *loop, const struct contents *image)
{
    if (!image->has_frame || image->frame.mode != IPC_MODE_STEREO)
        return 0;
    if (image->synthesised || frame_needs_warp(&image->frame))
        return loop->located[(loop->located_count - 1) % COUNT_OF(loop->located)].at_ns;
    int64_t at_ns = 0;
    for (const struct located *each = loop->located; each < loop->located + COUNT_OF(loop->located); each++)
        if (each->for_ns == image->frame.poses.display_time_ns && each->at_ns <= image->frame.latch_ns)
            at_ns = MAX(at_ns, each->at_ns);
    return at_ns;
}

/* Draws the next image, or goes on waiting for the last, until the deadline. */
static bool compose(struct loop *loop, const struct refresh *refresh, struct tick *tick)
{
    struct graphics *graphics = loop->session->graphics;
    int64_t begun_ns = clock_now_ns();
    enum refresh_kind kind = presenter_record(loop->session->presenter, refresh);
    if (kind == REFRESH_FAILED)
        return false;
    tick->submit_ns = clock_now_ns();
    if (kind == REFRESH_SPARE) {
        tick->kind = IMAGE_INTERPOLATED;
    } else if (kind != REFRESH_KEPT) {
        depth_record(&loop->depth, loop->session);
        if (!graphics_submit(graphics))
            return false;
        tick->submit_ns = clock_now_ns();
        loop->pending_kind = kind;
        loop->pending_located_ns = when_located(loop, presenter_pending(loop->session->presenter));
        tick->encode_ns = tick->submit_ns - begun_ns;
    }
    if (!graphics->busy)
        return true;
    if (!graphics_wait(graphics, phase_deadline(tick->wake_ns, tick->period_ns)))
        return false;
    tick->unfinished = graphics->busy;
    if (tick->unfinished) {
        pacer_missed(&loop->pacer, tick->wake_ns);
        return true;
    }
    loop->shown_located_ns = loop->pending_located_ns;
    tick->gpu_ns = graphics->gpu_ns;
    tick->kind = loop->pending_kind == REFRESH_RENDERED       ? IMAGE_RENDERED
                 : loop->pending_kind == REFRESH_INTERPOLATED ? IMAGE_INTERPOLATED
                                                              : IMAGE_REPEAT;
    pacer_composed(&loop->pacer, tick->encode_ns + graphics->wall_ns);
    return true;
}

static void count(struct loop *loop, struct tick *tick)
{
    const struct session *session = loop->session;
    const struct contents *shown = presenter_shown(session->presenter);
    bool in_play = shown->has_frame && shown->frame.mode == IPC_MODE_STEREO && game_is_drawing(loop, tick);
    bool repeats_by_choice = tick->wanted_fps * (float)tick->period_ns < 0.98e9F;
    loop->held += tick_cause(tick) == CAUSE_NONE && (tick->kind != IMAGE_REPEAT || repeats_by_choice || !in_play);
    tick->located_ns = loop->shown_located_ns;

    struct statistics_second second;
    if (!handover_done(&loop->handover, tick, &second))
        return;
    float hz = 1e9F / (float)tick->period_ns;
    loop->timing = (struct overlay_timing){hz, hz * (float)second.kinds[IMAGE_RENDERED] / (float)second.ticks,
                                           (float)(mean_ms(second.game_cpu) + mean_ms(second.game_gpu)),
                                           (float)(mean_ms(second.encode) + mean_ms(second.gpu)),
                                           100.0F * (float)(second.late + second.missed) / (float)second.ticks};
    refresh_rate_second(&loop->rate, session, loop->held, second.ticks,
                        in_play && session->worn && session->state == XR_SESSION_STATE_FOCUSED);
    loop->held = 0;
}

static bool run_refresh(struct loop *loop)
{
    struct session *session = loop->session;
    XrFrameState state = {XR_TYPE_FRAME_STATE};
    int64_t asked_ns = clock_now_ns();
    if (!XR_CALL(xrWaitFrame, session->handle, &(XrFrameWaitInfo){XR_TYPE_FRAME_WAIT_INFO}, &state))
        return false;
    struct tick tick = handover_wake(&loop->handover, asked_ns, &state);
    if (!XR_CALL(xrBeginFrame, session->handle, &(XrFrameBeginInfo){XR_TYPE_FRAME_BEGIN_INFO}))
        return false;

    struct pacer_plan plan = plan_refresh(loop, &tick);
    bool awaited = plan.is_inline && state.shouldRender && game_is_drawing(loop, &tick);
    if (awaited)
        clock_sleep_until(plan.locate_ns);
    direct_game(loop, &state, &plan);
    if (awaited && !presenter_pending(session->presenter))
        await_frame(loop, &tick, &plan);
    time_newest_frame(loop, &tick);

    struct refresh refresh = {tick.wake_ns,
                              tick.period_ns,
                              state.predictedDisplayTime,
                              state.shouldRender && loop->tracked,
                              .views = {loop->views[0], loop->views[1]},
                              .scene = &loop->scene};
    tick.mode = !refresh.visible ? "hidden" : plan.is_inline ? "inline" : "pipelined";
    tick.submit_ns = clock_now_ns();
    if (loop->tracked && !compose(loop, &refresh, &tick))
        return false;
    handover_hold(&tick);
    if (!session->graphics->busy) {
        depth_release(&loop->depth);
        if (!presenter_release(session->presenter))
            return false;
    }

    struct layers layers = {0};
    if (refresh.visible)
        presenter_layers(session->presenter, &loop->scene, &layers);
    depth_attach(&loop->depth, &layers);
    XrFrameEndInfo end = {XR_TYPE_FRAME_END_INFO, .displayTime = state.predictedDisplayTime,
                          .environmentBlendMode = session->runtime->blend_mode, .layerCount = layers.count,
                          .layers = layers.list};
    if (!XR_CALL(xrEndFrame, session->handle, &end))
        return false;
    count(loop, &tick);
    /* A game that latches late in the refresh gets poses that are newer by the length of the hold. */
    if (plan.ahead && loop->tracked && tick.hand_ns - tick.wake_ns > MILLISECONDS(1)) {
        publish_poses(loop, &state, &plan);
        ipc_helper_publish(session->link, &loop->headset);
    }
    refresh_rate_follow(&loop->rate, session);
    return true;
}

void loop_run(struct session *session)
{
    const struct runtime *runtime = session->runtime;
    VkExtent2D eye = runtime->eye_extent;
    struct loop loop = {session, clock_now_ns(), {.status = IPC_STARTING, .eye_size = {eye.width, eye.height}}};
    bool converts = runtime_has(runtime, XR_KHR_CONVERT_TIMESPEC_TIME_EXTENSION_NAME);
    handover_init(&loop.handover, runtime->instance,
                  converts ? runtime_function(runtime, "xrConvertTimeToTimespecTimeKHR") : NULL, runtime->name);
    while (session_poll(session)) {
        bool overdue = clock_now_ns() - loop.started_ns > START_PATIENCE_NS;
        if (overdue && !(session->running && loop.tracked))
            loop.headset.status = IPC_ABSENT;
        if (!session->running) {
            handover_pause(&loop.handover);
            overlay_rest(session->overlay);
            ipc_helper_publish(session->link, &loop.headset);
            clock_sleep_until(clock_now_ns() + MILLISECONDS(overdue && !session->leaving ? 10 : 2));
        } else if (!run_refresh(&loop)) {
            break;
        }
    }
    /* First, because OpenVR may hang as it closes. */
    ipc_helper_publish(session->link, &(struct ipc_headset){.status = IPC_ABSENT});
    depth_finish(&loop.depth, session);
    handover_finish(&loop.handover);
}
