#include "compositor/overlay/overlay.h"

#include "base/log.h"
#include "base/settings.h"
#include "base/util.h"
#include "compositor/overlay/controllers.h"
#include "compositor/overlay/feed.h"
#include "compositor/overlay/models.h"
#include "compositor/overlay/saver.h"
#include "compositor/overlay/sprites.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STATUS_NS MILLISECONDS(500)
#define AIM_PATIENCE_FRAMES 300
#define CLICK_NS MILLISECONDS(15)
#define BUZZ_NS MILLISECONDS(150)
/* Rumble is renewed in short pieces, so that it stops soon after a game or a helper that has died. */
#define RUMBLE_PIECE_NS MILLISECONDS(200)

struct overlay {
    XrSpace space;
    struct controllers controllers;
    struct controls controls;
    struct feed feed;
    struct saver saver;
    struct sprites *sprites;

    bool space_changes;
    XrTime space_change_time;

    struct game_view game;
    struct aim_camera camera;
    uint64_t game_number;
    int64_t game_present_ns;
    uint32_t cursor_moves, real_px;
    bool knows_real_px, player_turns;
    bool real_mouse_leads;
    struct ladder_status ladder;
    char method[LADDER_TEXT_BYTES], notice[LADDER_TEXT_BYTES];
    char status[128];
    int64_t status_ns;
    struct {
        float strength;
        int64_t renew_ns, buzz_until_ns;
    } haptics[2];
};

struct overlay *overlay_create(struct link *link, const struct runtime *runtime, XrSession session, XrSpace space)
{
    struct overlay *overlay = calloc(1, sizeof *overlay);
    if (!overlay || !(overlay->sprites = sprites_create())) {
        free(overlay);
        return NULL;
    }
    overlay->space = space;
    controllers_init(&overlay->controllers, runtime, session);
    feed_init(&overlay->feed, link);
    saver_init(&overlay->saver);
    return overlay;
}

void overlay_destroy(struct overlay *overlay)
{
    feed_finish(&overlay->feed);
    saver_finish(&overlay->saver);
    controllers_finish(&overlay->controllers);
    sprites_destroy(overlay->sprites);
    free(overlay);
}

void overlay_event(struct overlay *overlay, const XrEventDataBuffer *event)
{
    if (event->type == XR_TYPE_EVENT_DATA_INTERACTION_PROFILE_CHANGED) {
        overlay->controllers.layout_stale = true;
    } else if (event->type == XR_TYPE_EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING) {
        const XrEventDataReferenceSpaceChangePending *change = (const XrEventDataReferenceSpaceChangePending *)event;
        if (change->referenceSpaceType == XR_REFERENCE_SPACE_TYPE_LOCAL) {
            overlay->space_changes = true;
            overlay->space_change_time = change->changeTime;
        }
    }
}

static void learn_method(struct overlay *overlay, const struct ipc_frame *frame)
{
    const struct ladder_status *status = &frame->ladder;
    overlay->game.is_from_depth = frame->method == IPC_METHOD_DEPTH;
    overlay->game.is_held_flat = status->rung == RUNG_SCREEN;
    if (*overlay->method && !memcmp(status, &overlay->ladder, sizeof *status))
        return;
    overlay->ladder = *status;
    ladder_describe(status, overlay->method);
    if (status->notices && status->notices != overlay->controls.notice.serial) {
        ladder_notice(status, overlay->notice);
        log_info("the headset shows: %s", overlay->notice);
    }
}

static void learn_game(struct overlay *overlay, const struct ipc_frame *frame)
{
    struct game_view *game = &overlay->game;
    if (!frame) {
        *game = (struct game_view){DISPLAY_NONE};
        return;
    }
    game->display_mode = frame->mode == IPC_MODE_STEREO   ? DISPLAY_STEREO
                         : frame->mode == IPC_MODE_CINEMA ? DISPLAY_CINEMA
                                                          : DISPLAY_SCREEN;
    game->aspect = frame->game_size[1] ? (float)frame->game_size[0] / (float)frame->game_size[1] : 1;
    game->world_scale = frame->world_scale;
    learn_method(overlay, frame);
    memcpy(game->tangents, frame->game_tangents, sizeof game->tangents);
    char states[STATES_TEXT_BYTES] = "";
    memcpy(states, frame->states, sizeof states - 1);
    options_set_states(states);
    overlay->camera = (struct aim_camera){frame->number,
                                          frame->has_motion,
                                          {frame->camera_yaw_rad, pose_pitch(&frame->poses.origin)},
                                          tanf(frame->game_fov[1] / 2),
                                          frame->poses.origin,
                                          frame->aim_distance_m,
                                          overlay->camera.frame_s};
    memcpy(overlay->camera.pose.position, frame->shot_start, sizeof frame->shot_start);
    if (frame->number == overlay->game_number)
        return;
    /* The motion is one frame's, and some frames may have been skipped. */
    float frame_s =
        SECONDS(frame->present_ns - overlay->game_present_ns) / (float)(frame->number - overlay->game_number);
    overlay->camera.frame_s = frame_s;
    overlay->game_number = frame->number;
    overlay->game_present_ns = frame->present_ns;
    const float *motion = frame->camera_motion;
    bool moves = frame->has_motion && frame_s > 0;
    game->speed_m_s = moves ? hypotf(hypotf(motion[12], motion[13]), motion[14]) / frame_s : 0;
    game->turn_rad_s = moves ? acosf(CLAMP((motion[0] + motion[5] + motion[10] - 1) / 2, -1, 1)) / frame_s : 0;
}

static void write_status(struct overlay *overlay, const struct overlay_moment *moment)
{
    if (!overlay->controls.panel.open || moment->now_ns - overlay->status_ns < STATUS_NS)
        return;
    overlay->status_ns = moment->now_ns;
    const struct overlay_timing *timing = &moment->timing;
    (void)snprintf(overlay->status, sizeof overlay->status,
                   "%.0f Hz · game %.0f fps, %.1f ms · compose %.1f ms · late %.1f%%", timing->refresh_hz,
                   timing->game_fps, timing->game_ms, timing->compose_ms, timing->late_percent);
}

static void report_binding(const struct option_info *option, const char *message)
{
    const struct settings *settings = options_settings();
    const char *origin = settings ? settings->each[option - option_table].origin : NULL;
    log_warn("%s: %s: %s", origin ? origin : "default", option->name, message);
}

static void step_controls(struct overlay *overlay, const struct overlay_moment *moment)
{
    const struct ipc_feedback *feedback = &overlay->feed.feedback;
    struct controls_moment step = {
        options(),
        .head = head_of(moment->views),
        .game = overlay->game,
        .devices = {feedback->pad_opened, feedback->serves_mouse, feedback->mouse_captured,
                    feedback->serves_mouse && feedback->cursor_moves != overlay->cursor_moves,
                    overlay->knows_real_px && feedback->serves_mouse ? (int32_t)(feedback->real_px - overlay->real_px)
                                                                     : 0,
                    feedback->player_turns},
        .space_changed = overlay->space_changes && moment->display_time >= overlay->space_change_time,
        .status = overlay->status,
        .report = report_binding,
        .now_ns = moment->now_ns,
        .camera = overlay->camera,
        .method = *overlay->method ? overlay->method : NULL,
        .notice_serial = overlay->ladder.notices,
        .is_watched = moment->is_watched,
    };
    controllers_read(&overlay->controllers, overlay->space, moment->display_time, &step.hands);
    struct controls *controls = &overlay->controls;
    enum controller_layout layout = controls->hands.hands.layout;
    controls_step(controls, &step);

    if (controls->hands.hands.layout != layout)
        log_info("controls: %s controllers", layout_name(controls->hands.hands.layout));
    if (step.space_changed || controls->buzz == BUZZ_RECENTRE)
        log_info("controls: recentred%s", controls->view_event == VIEW_RECENTRE ? "" : ", with height");
    if (step.options->aim != AIM_GAME && step.game.display_mode == DISPLAY_STEREO &&
        overlay->game_number > AIM_PATIENCE_FRAMES &&
        !(aims_by_stick(&step) ? feedback->pad_opened : feedback->serves_mouse))
        log_warn_once("aim: the game takes no %s from unflat, so its camera cannot be steered; set aim = game",
                      step.options->aim_with == AIM_WITH_AUTO ? "mouse or gamepad"
                      : aims_by_stick(&step)                  ? "gamepad"
                                                              : "mouse");
    if (feedback->player_turns && !overlay->player_turns)
        log_debug("controls: a real stick or key turns the player");
    overlay->player_turns = feedback->player_turns;
    overlay->real_px = feedback->real_px;
    overlay->knows_real_px = feedback->serves_mouse;
    overlay->space_changes &= !step.space_changed;
    if (step.devices.real_mouse_moved)
        overlay->cursor_moves = feedback->cursor_moves;
    overlay->real_mouse_leads =
        (overlay->real_mouse_leads || step.devices.real_mouse_moved) && !controls->input.pointing;
}

static void vibrate(struct overlay *overlay, enum side side, int64_t now_ns)
{
    const struct controls *controls = &overlay->controls;
    const struct ipc_feedback *feedback = &overlay->feed.feedback;
    __auto_type haptic = &overlay->haptics[side];
    bool recentre = controls->buzz == BUZZ_RECENTRE;
    bool clicks = controls->buzz == BUZZ_CLICK && side == controls->pointer.side;
    if (recentre || clicks || controls->gestures.ticks[side]) {
        controllers_vibrate(&overlay->controllers, side, recentre ? 0.8F : 0.3F, recentre ? BUZZ_NS : CLICK_NS);
        haptic->buzz_until_ns = now_ns + (recentre ? BUZZ_NS : CLICK_NS);
        haptic->strength = 0;
    }
    /* As in a gamepad, the heavy motor is in the left hand. */
    int64_t left_ns = feedback->rumble_until_ns - now_ns;
    float strength = left_ns > 0 ? CLAMP(feedback->rumble[side], 0, 1) * options()->rumble : 0;
    bool is_up_to_date = strength == haptic->strength && (strength == 0 || now_ns < haptic->renew_ns);
    if (is_up_to_date || now_ns < haptic->buzz_until_ns)
        return;
    controllers_vibrate(&overlay->controllers, side, strength, MIN(left_ns, RUMBLE_PIECE_NS));
    haptic->strength = strength;
    haptic->renew_ns = now_ns + RUMBLE_PIECE_NS / 2;
}

static void draw_sprites(struct overlay *overlay, const struct overlay_moment *moment, struct overlay_scene *scene)
{
    const struct controls *controls = &overlay->controls;
    const struct ipc_feedback *feedback = &overlay->feed.feedback;
    struct sprites_moment sprites = {controls, moment->views, .notice = overlay->notice};
    if (overlay->real_mouse_leads && feedback->cursor_shown && moment->frame && quad_contains(feedback->cursor))
        sprites.cursor = feedback->cursor;
    for (enum side side = LEFT; controls->shows_models && side <= RIGHT; side++)
        sprites.meshes[side] = models_get(controls->hands.hands.layout, side);
    sprites_draw(overlay->sprites, &sprites, scene);
}

void overlay_update(struct overlay *overlay, const struct overlay_moment *moment, struct overlay_scene *scene)
{
    const struct controls *controls = &overlay->controls;
    const struct hand *hands = controls->hands.hands.hand;
    learn_game(overlay, moment->frame);
    overlay->game.has_bars = moment->has_bars;
    write_status(overlay, moment);
    step_controls(overlay, moment);
    if (controls->deeds.option)
        saver_add(&overlay->saver, controls->deeds.option, controls->deeds.value);
    feed_exchange(&overlay->feed, &(struct feed_moment){&controls->input, controls->deeds.text,
                                                        hands[LEFT].present || hands[RIGHT].present, moment->is_watched,
                                                        moment->now_ns});
    vibrate(overlay, LEFT, moment->now_ns);
    vibrate(overlay, RIGHT, moment->now_ns);

    const struct stage *stage = &controls->stage;
    *scene = (struct overlay_scene){{moment->views[0], moment->views[1]},
                                    stage->origin,
                                    .cinema = stage->wanted == DISPLAY_CINEMA,
                                    .flat = stage->wanted == DISPLAY_SCREEN,
                                    .quad_pose = stage->quad.pose,
                                    .quad_width_m = stage->quad.size_m[0],
                                    .darkness = stage->darkness,
                                    .vignette = stage->vignette,
                                    .crosshair_size = controls->shows_reticle ? options()->crosshair_size : 0};
    if (controls->scope.shown) {
        bool sharp = options()->scope_sharp && moment->frame->has_depth && moment->frame->view_count > 1;
        scene->scope = sharp ? IPC_SCOPE_SHARP : IPC_SCOPE_ENLARGED;
    }
    if (scene->cinema)
        stage_cinema_views(stage, options(), scene->views);
    draw_sprites(overlay, moment, scene);
}

void overlay_rest(struct overlay *overlay)
{
    feed_rest(&overlay->feed);
}
