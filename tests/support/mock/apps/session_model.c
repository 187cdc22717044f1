/* Runs the helper's own frame loop on the virtual clock, against the mock. What lies behind the loop is a model: a game
 * that is paced by the real pace_next_turn, and one GPU that it shares with the composing.
 *
 *   cpu_ms=1.5 gpu_ms=3   the game's frame, each give or take a tenth
 *   spikes=0 spike_ms=0   that share of its frames take up to that much longer on the GPU
 *   hitches=0 hitch_ms=0  the same again, for rarer and longer ones
 *   swing_ms=0 swing_s=5  the GPU's time is that much longer in every second stretch of that length
 *   slice_ms=1000         the longest that composing waits for the game's work; by default it never overtakes
 *   compose_ms=0.6        on the GPU, after 0.25 ms of recording
 *   worn=1                whether the headset is on a head */
#include "client.h"
#include "virtual_clock.h"

#include "base/clock.h"
#include "base/options.h"
#include "base/util.h"
#include "compositor/loop.h"
#include "compositor/presenter.h"
#include "compositor/views.h"
#include "compositor/visibility_mask.h"
#include "ipc/helper.h"
#include "ipc/pace.h"
#include "pacing/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    double cpu_ms, gpu_ms, spikes, spike_ms, hitches, hitch_ms, swing_ms, swing_s, slice_ms, compose_ms;
} load;

static struct client client;
static struct ipc_headset told;

static struct {
    int64_t turn_ns, start_ns, present_ns; /* of the frame that is being recorded */
    struct ipc_frame frames[8];
    uint64_t presented, taken;
} game;
static int64_t gpu_free_ns, composed_ns;

static struct {
    XrSwapchain swapchain;
    struct ipc_slot newest;
    bool waiting;
    struct contents pending, shown;
} atlas;

static struct {
    uint64_t shown, mispredicted;
    int64_t latency_ns;
} score;

static int64_t about(double ms)
{
    return (int64_t)(ms * 1e6 * (0.9 + 0.2 * virtual_random()));
}

static int64_t sometimes(double share, double most_ms)
{
    return virtual_random() < share ? (int64_t)(most_ms * 1e6 * virtual_random()) : 0;
}

static struct ipc_frame *frame_at(uint64_t count)
{
    return &game.frames[count % COUNT_OF(game.frames)];
}

static void present(void)
{
    int64_t now_ns = game.present_ns, earlier_ready_ns = frame_at(game.presented)->ready_ns;
    bool swung = (int64_t)((double)now_ns / 1e9 / load.swing_s) % 2;
    gpu_free_ns = MAX(gpu_free_ns, now_ns) + about(load.gpu_ms + swung * load.swing_ms);
    gpu_free_ns += sometimes(load.spikes, load.spike_ms);
    gpu_free_ns += sometimes(load.hitches, load.hitch_ms);
    game.presented++;
    *frame_at(game.presented) = (struct ipc_frame){.poses = told.poses,
                                                   .number = game.presented,
                                                   .start_ns = game.start_ns,
                                                   .latch_ns = now_ns,
                                                   .present_ns = now_ns,
                                                   .ready_ns = gpu_free_ns,
                                                   .mode = IPC_MODE_STEREO};
    /* It keeps two frames in flight, and waits for the older at the start of the next. */
    game.turn_ns = pace_next_turn(game.turn_ns, &told, options()->game_fps, now_ns);
    game.start_ns = MAX(game.turn_ns + about(0.06), now_ns);
    game.present_ns = MAX(game.start_ns, earlier_ready_ns) + about(load.cpu_ms);
}

/* Lets the game catch up with the clock. */
static int64_t run_game(void)
{
    int64_t now_ns = clock_now_ns();
    while (game.present_ns && game.present_ns <= now_ns)
        present();
    return now_ns;
}

void ipc_helper_publish(struct link *link, const struct ipc_headset *headset)
{
    (void)link;
    int64_t now_ns = run_game();
    told = *headset;
    if (!told.poses.live)
        game.present_ns = 0;
    else if (!game.present_ns)
        game.present_ns = (game.start_ns = now_ns) + about(load.cpu_ms);
}

bool presenter_take(struct presenter *presenter, int64_t deadline_ns)
{
    (void)presenter;
    for (;;) {
        int64_t now_ns = run_game();
        for (; game.taken < game.presented && frame_at(game.taken + 1)->ready_ns <= now_ns; atlas.waiting = true)
            atlas.newest.frame = *frame_at(++game.taken);
        if (atlas.waiting || now_ns >= deadline_ns)
            return atlas.waiting;
        int64_t next_ns = game.taken < game.presented ? frame_at(game.taken + 1)->ready_ns : game.present_ns;
        clock_sleep_until(next_ns ? MIN(next_ns, deadline_ns) : deadline_ns);
    }
}

enum refresh_kind presenter_record(struct presenter *presenter, const struct refresh *refresh)
{
    (void)presenter;
    bool fresh = atlas.waiting;
    if (atlas.pending.swapchain || !refresh->visible ||
        !(fresh || (game.taken && options()->frame_interpolation != INTERPOLATION_OFF)))
        return REFRESH_KEPT;
    client_acquire(atlas.swapchain);
    virtual_clock_spend(about(0.25));
    atlas.waiting = false;
    atlas.pending =
        (struct contents){atlas.swapchain, .has_frame = true, .frame = atlas.newest.frame, .synthesised = !fresh};
    if (!fresh)
        memcpy(atlas.pending.frame.poses.views, refresh->views, sizeof refresh->views);
    return fresh ? REFRESH_RENDERED : REFRESH_INTERPOLATED;
}

bool graphics_submit(struct graphics *graphics)
{
    int64_t now_ns = graphics->submit_ns = run_game();
    int64_t begin_ns = CLAMP(gpu_free_ns, now_ns, now_ns + (int64_t)(load.slice_ms * 1e6));
    graphics->gpu_ns = about(load.compose_ms);
    composed_ns = begin_ns + graphics->gpu_ns;
    gpu_free_ns = MAX(gpu_free_ns, begin_ns) + graphics->gpu_ns;
    for (uint64_t i = game.taken + 1; i <= game.presented; i++)
        frame_at(i)->ready_ns += frame_at(i)->ready_ns > begin_ns ? graphics->gpu_ns : 0;
    return graphics->busy = true;
}

bool graphics_wait(struct graphics *graphics, int64_t deadline_ns)
{
    clock_sleep_until(MIN(composed_ns, deadline_ns));
    graphics->busy = composed_ns > deadline_ns;
    graphics->wall_ns = clock_now_ns() - graphics->submit_ns;
    return true;
}

bool presenter_release(struct presenter *presenter)
{
    (void)presenter;
    if (!atlas.pending.swapchain)
        return true;
    MUST(xrReleaseSwapchainImage(atlas.swapchain, NULL));
    atlas.shown = atlas.pending;
    atlas.pending.swapchain = XR_NULL_HANDLE;
    if (!atlas.shown.synthesised) {
        /* The mock displays an image three refreshes and 2.6 ms after the vsync of the refresh that ended it. */
        int64_t now_ns = clock_now_ns(), until_display_ns = atlas.shown.frame.poses.display_time_ns - now_ns;
        score.shown++;
        score.latency_ns += now_ns - atlas.shown.frame.start_ns;
        score.mispredicted += divide_down(until_display_ns - MICROSECONDS(2600),
                                          told.frame_interval_ns / (1 + options()->half_rate)) != 2;
    }
    return true;
}

const struct ipc_slot *presenter_newest(const struct presenter *presenter)
{
    (void)presenter;
    return game.taken ? &atlas.newest : NULL;
}

const struct contents *presenter_pending(const struct presenter *presenter)
{
    (void)presenter;
    return atlas.pending.swapchain ? &atlas.pending : NULL;
}

const struct synthesiser *presenter_synthesiser(const struct presenter *presenter)
{
    (void)presenter;
    return NULL;
}

const struct contents *presenter_shown(const struct presenter *presenter)
{
    (void)presenter;
    return &atlas.shown;
}

bool presenter_has_bars(const struct presenter *presenter)
{
    (void)presenter;
    return false;
}

void presenter_tell_finding(const struct presenter *presenter, struct ipc_headset *headset)
{
    (void)presenter;
    headset->finding = IPC_FINDING_NONE;
}

void presenter_layers(const struct presenter *presenter, const struct overlay_scene *scene, struct layers *layers)
{
    (void)presenter;
    for (int eye = 0; eye < 2; eye++)
        atlas.shown.layout.eyes[eye] = (VkRect2D){{eye * CLIENT_EYE, 0}, {CLIENT_EYE, CLIENT_EYE}};
    layers_build(layers, &atlas.shown, scene, client.space);
}

void overlay_rest(struct overlay *overlay)
{
    (void)overlay;
}

void overlay_update(struct overlay *overlay, const struct overlay_moment *moment, struct overlay_scene *scene)
{
    (void)overlay;
    memcpy(scene->views, moment->views, sizeof scene->views);
}

void visibility_mask_follow(struct session *session, const struct view views[2])
{
    (void)session;
    (void)views;
}

bool session_poll(struct session *session)
{
    bool going = client_poll(&client);
    session->state = client.state;
    session->running = client.running;
    return going;
}

bool session_locate(const struct session *session, XrTime time, struct view views[2])
{
    (void)session;
    XrView located[2];
    client_locate(&client, time, located);
    return views_update(views, located, ~(XrViewStateFlags)0);
}

int main(int count, char **arguments)
{
    (void)count;
#define READ(name, usual) load.name = client_argument(arguments, #name, usual)
    READ(cpu_ms, 1.5);
    READ(gpu_ms, 3);
    READ(spikes, 0);
    READ(spike_ms, 0);
    READ(hitches, 0);
    READ(hitch_ms, 0);
    READ(swing_ms, 0);
    READ(swing_s, 5);
    READ(slice_ms, 1000);
    READ(compose_ms, 0.6);
    runtime_prepare();
    options_load(NULL);
    virtual_clock_start();

    struct runtime runtime = {0};
    MUST(runtime_open(&runtime, "model", loop_extensions) ? -1 : 0);
    client = (struct client){runtime.instance, runtime.system};
    client_make_session(&client);
    atlas.swapchain = client_swapchain(&client);
    struct graphics graphics = {0};
    struct session session = {.runtime = &runtime,
                              .graphics = &graphics,
                              .handle = client.session,
                              .space = client.space,
                              .worn = client_argument(arguments, "worn", 1) != 0};
    loop_run(&session);
    client_close(&client);
    printf("drawn=%llu shown=%llu mispredicted=%llu latency_ms=%.3f\n", (unsigned long long)game.presented,
           (unsigned long long)score.shown, (unsigned long long)score.mispredicted,
           to_ms(score.latency_ns) / (double)MAX(score.shown, 1));
    return 0;
}
