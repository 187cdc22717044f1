#include "present/play/play.h"

#include "base/log.h"
#include "base/settings.h"
#include "base/util.h"
#include "present/play/controllers.h"
#include "present/play/feed.h"
#include "present/play/models.h"
#include "present/play/saver.h"
#include "present/play/sprites.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STATUS_NS MILLISECONDS(500)
#define AIM_PATIENCE_FRAMES 300
#define CLICK_NS MILLISECONDS(15)
#define BUZZ_NS MILLISECONDS(150)
/* Rumble is renewed in short pieces, so that it stops soon after a game or a helper that has died. */
#define RUMBLE_PIECE_NS MILLISECONDS(200)

struct play {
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
    char status[128];
    int64_t status_ns;
    struct {
        float strength;
        int64_t renew_ns, buzz_until_ns;
    } haptics[2];
};

struct play *play_create(struct link *link, const struct runtime *runtime, XrSession session, XrSpace space)
{
    struct play *play = calloc(1, sizeof *play);
    if (!play || !(play->sprites = sprites_create())) {
        free(play);
        return NULL;
    }
    play->space = space;
    controllers_init(&play->controllers, runtime, session);
    feed_init(&play->feed, link);
    saver_init(&play->saver);
    return play;
}

void play_destroy(struct play *play)
{
    feed_finish(&play->feed);
    saver_finish(&play->saver);
    controllers_finish(&play->controllers);
    sprites_destroy(play->sprites);
    free(play);
}

void play_event(struct play *play, const XrEventDataBuffer *event)
{
    if (event->type == XR_TYPE_EVENT_DATA_INTERACTION_PROFILE_CHANGED) {
        play->controllers.layout_stale = true;
    } else if (event->type == XR_TYPE_EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING) {
        const XrEventDataReferenceSpaceChangePending *change = (const XrEventDataReferenceSpaceChangePending *)event;
        if (change->referenceSpaceType == XR_REFERENCE_SPACE_TYPE_LOCAL) {
            play->space_changes = true;
            play->space_change_time = change->changeTime;
        }
    }
}

static void learn_game(struct play *play, const struct link_frame *frame)
{
    struct game_view *game = &play->game;
    if (!frame) {
        *game = (struct game_view){PICTURE_NONE};
        return;
    }
    game->picture = frame->mode == LINK_MODE_STEREO   ? PICTURE_STEREO
                    : frame->mode == LINK_MODE_CINEMA ? PICTURE_CINEMA
                                                      : PICTURE_SCREEN;
    game->aspect = frame->game_size[1] ? (float)frame->game_size[0] / (float)frame->game_size[1] : 1;
    game->world_scale = frame->world_scale;
    memcpy(game->tangents, frame->game_tangents, sizeof game->tangents);
    char states[STATES_TEXT_BYTES] = "";
    memcpy(states, frame->states, sizeof states - 1);
    options_set_states(states);
    play->camera = (struct aim_camera){frame->number,
                                       frame->has_motion,
                                       {frame->camera_yaw_rad, pose_pitch(&frame->poses.origin)},
                                       tanf(frame->game_fov[1] / 2),
                                       frame->poses.origin,
                                       frame->aim_distance_m,
                                       play->camera.frame_s};
    memcpy(play->camera.pose.position, frame->shot_start, sizeof frame->shot_start);
    if (frame->number == play->game_number)
        return;
    /* The motion is one frame's, and some frames may have been skipped. */
    float frame_s = SECONDS(frame->present_ns - play->game_present_ns) / (float)(frame->number - play->game_number);
    play->camera.frame_s = frame_s;
    play->game_number = frame->number;
    play->game_present_ns = frame->present_ns;
    const float *motion = frame->camera_motion;
    bool moves = frame->has_motion && frame_s > 0;
    game->speed_m_s = moves ? hypotf(hypotf(motion[12], motion[13]), motion[14]) / frame_s : 0;
    game->turn_rad_s = moves ? acosf(CLAMP((motion[0] + motion[5] + motion[10] - 1) / 2, -1, 1)) / frame_s : 0;
}

static void write_status(struct play *play, const struct play_moment *moment)
{
    if (!play->controls.panel.open || moment->now_ns - play->status_ns < STATUS_NS)
        return;
    play->status_ns = moment->now_ns;
    const struct play_timing *timing = &moment->timing;
    (void)snprintf(play->status, sizeof play->status,
                   "%.0f Hz · game %.0f fps, %.1f ms · compose %.1f ms · late %.1f%%", timing->refresh_hz,
                   timing->game_fps, timing->game_ms, timing->compose_ms, timing->late_percent);
}

static void report_binding(const struct option_info *option, const char *message)
{
    const struct settings *settings = options_settings();
    const char *origin = settings ? settings->each[option - option_table].origin : NULL;
    log_warn("%s: %s: %s", origin ? origin : "default", option->name, message);
}

static void step_controls(struct play *play, const struct play_moment *moment)
{
    const struct link_feedback *feedback = &play->feed.feedback;
    struct controls_moment step = {
        options(),
        .head = head_of(moment->views),
        .game = play->game,
        .devices = {feedback->pad_opened, feedback->serves_mouse, feedback->mouse_captured,
                    feedback->serves_mouse && feedback->cursor_moves != play->cursor_moves,
                    play->knows_real_px && feedback->serves_mouse ? (int32_t)(feedback->real_px - play->real_px) : 0,
                    feedback->player_turns},
        .space_changed = play->space_changes && moment->display_time >= play->space_change_time,
        .status = play->status,
        .report = report_binding,
        .now_ns = moment->now_ns,
        .camera = play->camera,
    };
    controllers_read(&play->controllers, play->space, moment->display_time, &step.hands);
    struct controls *controls = &play->controls;
    enum layout layout = controls->hands.hands.layout;
    controls_step(controls, &step);

    if (controls->hands.hands.layout != layout)
        log_info("controls: %s controllers", layout_name(controls->hands.hands.layout));
    if (step.space_changed || controls->buzz == BUZZ_RECENTRE)
        log_info("controls: recentred%s", controls->view_event == VIEW_RECENTRE ? "" : ", with height");
    if (step.options->aim != AIM_GAME && step.game.picture == PICTURE_STEREO &&
        play->game_number > AIM_PATIENCE_FRAMES &&
        !(aims_by_stick(&step) ? feedback->pad_opened : feedback->serves_mouse))
        log_warn_once("aim: the game takes no %s from unflat, so its camera cannot be steered; set aim = game",
                      step.options->aim_with == AIM_WITH_AUTO ? "mouse or gamepad"
                      : aims_by_stick(&step)                  ? "gamepad"
                                                              : "mouse");
    if (feedback->player_turns && !play->player_turns)
        log_debug("controls: a real stick or key turns the player");
    play->player_turns = feedback->player_turns;
    play->real_px = feedback->real_px;
    play->knows_real_px = feedback->serves_mouse;
    play->space_changes &= !step.space_changed;
    if (step.devices.real_mouse_moved)
        play->cursor_moves = feedback->cursor_moves;
    play->real_mouse_leads = (play->real_mouse_leads || step.devices.real_mouse_moved) && !controls->input.pointing;
}

static void vibrate(struct play *play, enum side side, int64_t now_ns)
{
    const struct controls *controls = &play->controls;
    const struct link_feedback *feedback = &play->feed.feedback;
    __auto_type haptic = &play->haptics[side];
    bool recentre = controls->buzz == BUZZ_RECENTRE;
    if (recentre || controls->gestures.ticks[side] ||
        (controls->buzz == BUZZ_CLICK && side == controls->pointer.side)) {
        controllers_vibrate(&play->controllers, side, recentre ? 0.8F : 0.3F, recentre ? BUZZ_NS : CLICK_NS);
        haptic->buzz_until_ns = now_ns + (recentre ? BUZZ_NS : CLICK_NS);
        haptic->strength = 0;
    }
    /* As in a gamepad, the heavy motor is in the left hand. */
    int64_t left_ns = feedback->rumble_until_ns - now_ns;
    float strength = left_ns > 0 ? CLAMP(feedback->rumble[side], 0, 1) * options()->rumble : 0;
    if (now_ns < haptic->buzz_until_ns ||
        (strength == haptic->strength && (strength == 0 || now_ns < haptic->renew_ns)))
        return;
    controllers_vibrate(&play->controllers, side, strength, MIN(left_ns, RUMBLE_PIECE_NS));
    haptic->strength = strength;
    haptic->renew_ns = now_ns + RUMBLE_PIECE_NS / 2;
}

static void draw_sprites(struct play *play, const struct play_moment *moment, struct play_scene *scene)
{
    const struct controls *controls = &play->controls;
    const struct link_feedback *feedback = &play->feed.feedback;
    struct sprites_moment sprites = {controls, moment->views};
    if (play->real_mouse_leads && feedback->cursor_shown && moment->frame && quad_contains(feedback->cursor))
        sprites.cursor = feedback->cursor;
    for (enum side side = LEFT; controls->shows_models && side <= RIGHT; side++)
        sprites.meshes[side] = models_get(controls->hands.hands.layout, side);
    sprites_draw(play->sprites, &sprites, scene);
}

void play_update(struct play *play, const struct play_moment *moment, struct play_scene *scene)
{
    const struct controls *controls = &play->controls;
    const struct hand *hands = controls->hands.hands.hand;
    learn_game(play, moment->frame);
    play->game.has_bars = moment->has_bars;
    write_status(play, moment);
    step_controls(play, moment);
    if (controls->deeds.option)
        saver_add(&play->saver, controls->deeds.option, controls->deeds.value);
    feed_exchange(&play->feed, &(struct feed_moment){&controls->input, controls->deeds.text,
                                                     hands[LEFT].present || hands[RIGHT].present, moment->is_watched,
                                                     moment->now_ns});
    vibrate(play, LEFT, moment->now_ns);
    vibrate(play, RIGHT, moment->now_ns);

    const struct stage *stage = &controls->stage;
    *scene = (struct play_scene){{moment->views[0], moment->views[1]},
                                 stage->origin,
                                 .cinema = stage->wanted == PICTURE_CINEMA,
                                 .flat = stage->wanted == PICTURE_SCREEN,
                                 .quad_pose = stage->quad.pose,
                                 .quad_width_m = stage->quad.size_m[0],
                                 .darkness = stage->darkness,
                                 .vignette = stage->vignette,
                                 .crosshair_size = controls->shows_reticle ? options()->crosshair_size : 0};
    if (controls->scope.shown) {
        bool sharp = options()->scope_sharp && moment->frame->has_depth && moment->frame->view_count > 1;
        scene->scope = sharp ? LINK_SCOPE_SHARP : LINK_SCOPE_ENLARGED;
    }
    if (scene->cinema)
        stage_cinema_views(stage, options(), scene->views);
    draw_sprites(play, moment, scene);
}

void play_rest(struct play *play)
{
    feed_rest(&play->feed);
}
