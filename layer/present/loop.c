#include "present/loop.h"

#include "base/clock.h"
#include "base/options.h"
#include "base/util.h"
#include "link/helper.h"
#include "present/picture.h"
#include "present/views.h"

#include <string.h>

#define MS_NS INT64_C(1000000)
/* A runtime takes a few refreshes to show a new session. The game's start waits for that, but not for a headset that
 * lies on the desk. */
#define START_PATIENCE_NS (1500 * MS_NS)

const char *const loop_extensions[] = {NULL};

struct loop {
    struct session *session;
    int64_t started_ns;
    struct link_headset headset;
    struct view views[2];
    bool tracked; /* `views` has been set */
    struct play_scene scene;
};

static void publish_poses(struct loop *loop, const XrFrameState *state, const struct refresh *refresh)
{
    struct link_headset *headset = &loop->headset;
    struct link_poses *poses = &headset->poses;
    /* What the game starts now is shown in the next refresh at the earliest. */
    memcpy(poses->views, loop->scene.views, sizeof poses->views);
    if (!loop->scene.cinema)
        session_locate(loop->session, state->predictedDisplayTime + refresh->period_ns, poses->views);
    if (!options()->stereo && !loop->scene.cinema)
        views_merge(poses->views);
    poses->origin = loop->scene.origin;
    poses->display_time_ns = refresh->now_ns + 2 * refresh->period_ns;
    poses->live = refresh->visible;
    headset->frame_start_ns = refresh->now_ns;
    headset->frame_interval_ns = refresh->period_ns;
    if (refresh->visible || refresh->now_ns - loop->started_ns > START_PATIENCE_NS)
        headset->status = LINK_READY;
}

static bool draw(struct loop *loop, const struct refresh *refresh)
{
    struct session *session = loop->session;
    enum picture_kind kind = picture_record(session->picture, refresh);
    if (kind == PICTURE_FAILED || (kind != PICTURE_KEPT && !graphics_submit(session->graphics)) ||
        !graphics_wait(session->graphics, refresh->now_ns + refresh->period_ns * 3 / 4))
        return false;
    return session->graphics->busy || picture_release(session->picture);
}

static bool run_refresh(struct loop *loop)
{
    struct session *session = loop->session;
    XrFrameState state = {XR_TYPE_FRAME_STATE};
    if (!XR_CALL(xrWaitFrame, session->handle, &(XrFrameWaitInfo){XR_TYPE_FRAME_WAIT_INFO}, &state))
        return false;
    struct refresh refresh = {clock_now_ns(), CLAMP(state.predictedDisplayPeriod, MS_NS, 100 * MS_NS),
                              .scene = &loop->scene};
    if (!XR_CALL(xrBeginFrame, session->handle, &(XrFrameBeginInfo){XR_TYPE_FRAME_BEGIN_INFO}))
        return false;

    loop->tracked |= session_locate(session, state.predictedDisplayTime, loop->views);
    struct layers layers = {0};
    if (loop->tracked) {
        refresh.visible = state.shouldRender;
        memcpy(refresh.views, loop->views, sizeof refresh.views);
        picture_take(session->picture, 0);
        const struct link_slot *newest = picture_newest(session->picture);
        struct play_moment moment = {state.predictedDisplayTime,
                                     refresh.now_ns,
                                     {loop->views[0], loop->views[1]},
                                     newest ? &newest->frame : NULL};
        play_update(session->play, &moment, &loop->scene);
        publish_poses(loop, &state, &refresh);
    }
    link_helper_publish(session->link, &loop->headset);
    if (loop->tracked && !draw(loop, &refresh))
        return false;
    if (refresh.visible)
        picture_layers(session->picture, &loop->scene, &layers);

    XrFrameEndInfo end = {XR_TYPE_FRAME_END_INFO, .displayTime = state.predictedDisplayTime,
                          .environmentBlendMode = session->runtime->blend_mode, .layerCount = layers.count,
                          .layers = layers.list};
    return XR_CALL(xrEndFrame, session->handle, &end);
}

void loop_run(struct session *session)
{
    VkExtent2D eye = session->runtime->eye_extent;
    struct loop loop = {session, clock_now_ns(), {.status = LINK_STARTING, .eye_size = {eye.width, eye.height}}};
    while (session_poll(session)) {
        bool overdue = clock_now_ns() - loop.started_ns > START_PATIENCE_NS;
        if (overdue && !(session->running && loop.tracked))
            loop.headset.status = LINK_ABSENT;
        if (!session->running) {
            link_helper_publish(session->link, &loop.headset);
            clock_sleep_until(clock_now_ns() + (overdue && !session->leaving ? 50 : 2) * MS_NS);
        } else if (!run_refresh(&loop)) {
            return;
        }
    }
}
