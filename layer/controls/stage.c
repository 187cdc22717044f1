#include "controls/stage.h"

#include "base/util.h"
#include "controls/cinema.h"
#include "controls/hands.h"

#include <string.h>

/* LOCAL space starts at the seated head, unless the player has never set it. Then the head is further off than this. */
#define LOCAL_REACH_M 0.9F
#define BLACK_NS MILLISECONDS(250)
#define FADE_NS MILLISECONDS(350)
/* Bars that flash by are no cutscene, and a gap between two shots is not its end. */
#define CUTSCENE_ENTER_NS MILLISECONDS(200)
#define CUTSCENE_LEAVE_NS MILLISECONDS(500)
#define LEASH_EASE_S 0.08F
#define TURN_DEAD_ZONE 0.2F
/* The vignette starts to close at a third of these, and is fully closed at them. */
#define FAST_M_S 9.0F
#define FAST_RAD_S RADIANS(90)
#define VIGNETTE_CLOSE_S 0.1F
#define VIGNETTE_OPEN_S 0.4F

static struct pose levelled(const struct pose *head)
{
    return pose_from_angles(head->position, pose_yaw(head), 0);
}

static void bring_ahead(struct stage *stage, const struct pose *head)
{
    stage->screen_seat = levelled(head);
    stage->leash_yaw_rad = pose_yaw(head);
    stage->leash_pitch_rad = 0;
}

void stage_recentre(struct stage *stage, const struct pose *head, bool with_height)
{
    float height_m = stage->seat.position[1];
    stage->seat = levelled(head);
    if (!with_height)
        stage->seat.position[1] = height_m;
    stage->origin = stage->seat;
    stage->seated = true;
    bring_ahead(stage, head);
}

static void seat_first(struct stage *stage, const struct pose *head)
{
    const float *at = head->position;
    stage->seat = POSE_IDENTITY;
    if (hypotf(hypotf(at[0], at[1]), at[2]) > LOCAL_REACH_M)
        memcpy(stage->seat.position, at, sizeof stage->seat.position);
    stage->origin = stage->seat;
    stage->seated = true;
}

void stage_swing(struct stage *stage, const struct pose *head, float right_rad)
{
    if (right_rad == 0)
        return;
    /* For the player to turn right, the world swings left about their head. */
    const float *pivot = head->position;
    struct pose swing = pose_from_angles(pivot, right_rad, 0);
    swing = pose_moved(&swing, -pivot[0], -pivot[1], -pivot[2]);
    stage->origin = pose_compose(&swing, &stage->origin);
}

void stage_turn(struct stage *stage, const struct stage_moment *moment, enum option_turn way, const float stick[2])
{
    const struct options *options = moment->options;
    uint32_t directions = stick_directions(stick, stage->snap_directions);
    uint32_t flicked = directions & ~stage->snap_directions;
    stage->snap_directions = directions;
    stage->turn_rad_s = 0;

    float right_rad = 0;
    if (way == TURN_SNAP) {
        int steps = !!(flicked & BUTTON_BIT(BUTTON_RIGHT)) - !!(flicked & BUTTON_BIT(BUTTON_LEFT));
        right_rad = RADIANS(options->turn_angle) * (float)steps;
    } else if (way == TURN_SMOOTH) {
        float tilt = CLAMP((fabsf(stick[0]) - TURN_DEAD_ZONE) / (1 - TURN_DEAD_ZONE), 0, 1);
        stage->turn_rad_s = RADIANS(options->turn_speed) * tilt;
        right_rad = copysignf(stage->turn_rad_s * moment->step_s, stick[0]);
    }
    stage_swing(stage, &moment->head, right_rad);
}

static struct pose follow_head(struct stage *stage, const struct stage_moment *moment)
{
    float yaw_rad = wrap_angle(pose_yaw(&moment->head) - stage->leash_yaw_rad);
    float pitch_rad = pose_pitch(&moment->head) - stage->leash_pitch_rad;
    float away_rad = hypotf(yaw_rad, pitch_rad);
    float leash_rad = RADIANS(moment->options->hud_leash);
    if (away_rad > leash_rad) {
        float fraction = (1 - leash_rad / away_rad) * ease(moment->step_s, LEASH_EASE_S);
        stage->leash_yaw_rad = wrap_angle(stage->leash_yaw_rad + yaw_rad * fraction);
        stage->leash_pitch_rad += pitch_rad * fraction;
    }
    return pose_from_angles(moment->head.position, stage->leash_yaw_rad, stage->leash_pitch_rad);
}

static void place_quad(struct stage *stage, const struct stage_moment *moment)
{
    const struct options *options = moment->options;
    float width_m;
    const float *edges = stage->tangents;
    if (stage->display_mode == DISPLAY_STEREO && options->hud_fit && edges[1] > edges[0]) {
        float distance_m = options->hud_distance;
        stage->quad.pose = pose_moved(&stage->origin, (edges[0] + edges[1]) / 2 * distance_m,
                                      (edges[2] + edges[3]) / 2 * distance_m, -distance_m);
        width_m = (edges[1] - edges[0]) * distance_m;
    } else if (stage->display_mode == DISPLAY_STEREO) {
        struct pose anchor = options->hud_anchor == HUD_ANCHOR_HEAD ? follow_head(stage, moment) : stage->seat;
        stage->quad.pose = pose_moved(&anchor, 0, options->hud_height, -options->hud_distance);
        width_m = options->hud_width;
    } else {
        bool cinema = stage->display_mode == DISPLAY_CINEMA;
        float distance_m = cinema ? options->cinema_distance : options->screen_distance;
        stage->quad.pose = pose_moved(&stage->screen_seat, 0, options->screen_height, -distance_m);
        width_m = cinema ? options->cinema_width : options->screen_width;
    }
    stage->quad.size_m[0] = width_m;
    stage->quad.size_m[1] = moment->game->aspect > 0 ? width_m / moment->game->aspect : width_m;
}

static void close_vignette(struct stage *stage, const struct stage_moment *moment)
{
    const struct game_view *game = moment->game;
    float pace = fmaxf(game->speed_m_s / FAST_M_S, (game->turn_rad_s + stage->turn_rad_s) / FAST_RAD_S);
    float goal = CLAMP(pace * 1.5F - 0.5F, 0, 1) * moment->options->vignette;
    stage->vignette +=
        (goal - stage->vignette) * ease(moment->step_s, goal > stage->vignette ? VIGNETTE_CLOSE_S : VIGNETTE_OPEN_S);
    if (stage->display_mode != DISPLAY_STEREO || (goal == 0 && stage->vignette < 0.004F))
        stage->vignette = 0;
}

static void choose_display_mode(struct stage *stage, const struct stage_moment *moment)
{
    bool bars = moment->options->cinema_cutscenes && moment->game->has_bars;
    if (bars == stage->in_cutscene)
        stage->cutscene_agreed_ns = moment->now_ns;
    else if (moment->now_ns - stage->cutscene_agreed_ns >= (bars ? CUTSCENE_ENTER_NS : CUTSCENE_LEAVE_NS))
        stage->in_cutscene = bars;
    enum option_mode mode = moment->options->mode;
    bool cinema = mode == MODE_CINEMA || stage->in_cutscene;
    stage->wanted = mode == MODE_SCREEN ? DISPLAY_SCREEN : cinema ? DISPLAY_CINEMA : DISPLAY_STEREO;
}

void stage_step(struct stage *stage, const struct stage_moment *moment)
{
    const struct game_view *game = moment->game;
    if (!stage->seated)
        seat_first(stage, &moment->head);
    bool changes_mode = game->display_mode != stage->display_mode;
    bool changes_method = game->is_from_depth != stage->is_from_depth && game->display_mode != DISPLAY_SCREEN;
    /* The first image follows nothing that it could jar with. */
    if ((changes_mode || changes_method) && stage->display_mode != DISPLAY_NONE && moment->options->fade)
        stage->fade_end_ns = moment->now_ns + BLACK_NS + FADE_NS;
    stage->is_from_depth = game->is_from_depth;
    if (changes_mode || game->display_mode == DISPLAY_NONE) {
        stage->display_mode = game->display_mode;
        bring_ahead(stage, &moment->head);
    }
    if (game->tangents[1] > game->tangents[0] && game->tangents[2] > game->tangents[3])
        memcpy(stage->tangents, game->tangents, sizeof stage->tangents);
    stage->darkness = CLAMP((float)(stage->fade_end_ns - moment->now_ns) / (float)FADE_NS, 0, 1);
    choose_display_mode(stage, moment);
    place_quad(stage, moment);
    close_vignette(stage, moment);
}

void stage_cinema_views(const struct stage *stage, const struct options *options, struct view views[2])
{
    /* Serves for the one frame from which the game's own view is learnt. */
    static const float usual[4] = {-0.8F, 0.8F, 0.45F, -0.45F};
    const float *tangents = stage->tangents[1] > stage->tangents[0] ? stage->tangents : usual;
    cinema_views(&stage->origin, tangents, options->cinema_separation, cinema_convergence_m(options, tangents), views);
}
