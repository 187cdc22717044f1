#include "controls/aim.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

/* More than any game's, so that the first moves fall short. One that went too far could look like a cut. */
#define GAIN_MAX_RAD RADIANS(0.5F)
#define GAIN_MIN_RAD RADIANS(0.002F)
/* Well within what counts as a turn and not as a cut. */
#define LEAD_MAX_RAD RADIANS(15)
/* Games stop their cameras short of the poles. */
#define PITCH_MAX_RAD RADIANS(80)
/* A smaller move would be lost in the bobbing and recoil of the camera. */
#define LESSON_MIN_RAD RADIANS(3)
#define LESSON_DOUBT 0.05F
/* Above a half, so that the camera does not tremble between two pixels. */
#define DEAD_ZONE_PX 0.7F

static void begin_count(struct aim_axis *axis, int doubt_px)
{
    axis->turned_rad = 0;
    axis->moved_px = 0;
    axis->doubt_px = doubt_px;
    axis->floor_rad = fabsf(axis->gain_rad) / 2;
}

/* The pixels that may not have shown yet, now or when the count began, leave the gain between two bounds. */
static void learn(struct aim_axis *axis, float turn_rad, int doubt_px)
{
    bool still = fabsf(turn_rad) < GAIN_MIN_RAD;
    axis->turned_rad += turn_rad;
    if (!still)
        axis->still_frames = 0;
    else if (doubt_px > 0)
        axis->still_frames++;
    /* A camera that is stuck, or turns by itself, says nothing about the mouse. */
    if (axis->still_frames > AIM_DELAY_FRAMES || (!still && doubt_px == 0)) {
        begin_count(axis, doubt_px);
        return;
    }
    float moved_px = (float)abs(axis->moved_px), doubtful_px = (float)(doubt_px + axis->doubt_px);
    float turned_rad = fabsf(axis->turned_rad), gain_rad = fabsf(axis->gain_rad);
    if (moved_px * gain_rad < LESSON_MIN_RAD || moved_px <= 2 * doubtful_px || turned_rad < GAIN_MIN_RAD * moved_px) {
        if (doubt_px < axis->doubt_px / 2)
            begin_count(axis, doubt_px);
        return;
    }
    gain_rad = CLAMP(gain_rad, turned_rad / (moved_px + doubtful_px), turned_rad / (moved_px - doubtful_px));
    /* One that was held up for a moment seems slower than it is, so one count can only halve the gain. */
    axis->gain_rad =
        copysignf(CLAMP(gain_rad, axis->floor_rad, 2 * GAIN_MAX_RAD), axis->turned_rad * (float)axis->moved_px);
    axis->learnt |= gain_rad > axis->floor_rad;
    if (gain_rad <= axis->floor_rad || doubt_px == 0 || doubtful_px < LESSON_DOUBT * moved_px)
        begin_count(axis, doubt_px);
}

/* While the player is `turning`, it returns their part of the camera's turn. */
static float watch(struct aim_axis *axis, float angle_rad, bool follows_on, bool turning)
{
    float turn_rad = wrap_angle(angle_rad - axis->seen_rad);
    axis->seen_rad = angle_rad;
    float players_rad = turning ? turn_rad - CLAMP(turn_rad, fminf(axis->ahead_rad, 0), fmaxf(axis->ahead_rad, 0)) : 0;
    axis->ahead_rad -= turn_rad - players_rad;

    /* What the game has yet to show is the pixels of some number of the last frames. Only an angle that no such number
     * explains is corrected, so a delay does not make the camera swing. */
    int least_px = 0, most_px = 0;
    for (int i = 0, sum_px = 0; i < AIM_DELAY_FRAMES; i++) {
        sum_px += axis->sent_px[i];
        least_px = MIN(least_px, sum_px);
        most_px = MAX(most_px, sum_px);
    }
    if (follows_on)
        learn(axis, turn_rad, most_px - least_px);
    else
        begin_count(axis, most_px - least_px);
    float one_rad = axis->gain_rad * (float)least_px, other_rad = axis->gain_rad * (float)most_px;
    axis->ahead_rad = CLAMP(axis->ahead_rad, fminf(one_rad, other_rad), fmaxf(one_rad, other_rad));
    memmove(axis->sent_px + 1, axis->sent_px, sizeof axis->sent_px - sizeof *axis->sent_px);
    axis->sent_px[0] = 0;
    return players_rad;
}

static void count_sent(struct aim_axis *axis, int px)
{
    axis->ahead_rad += axis->gain_rad * (float)px;
    axis->sent_px[0] += px;
    axis->moved_px += px;
}

static int steer(struct aim_axis *axis, float wanted_rad)
{
    float lead_rad = CLAMP(wrap_angle(wanted_rad - axis->seen_rad), -LEAD_MAX_RAD, LEAD_MAX_RAD);
    float needed_px = (lead_rad - axis->ahead_rad) / axis->gain_rad;
    int px = fabsf(needed_px) > DEAD_ZONE_PX ? (int)lroundf(needed_px) : 0;
    count_sent(axis, px);
    return px;
}

/* Each returns what watch does. */
static float step_mouse(struct aim *aim, const struct aim_camera *camera, int i, bool turning)
{
    struct aim_axis *axis = &aim->axes[i];
    /* Many games slow the mouse while they zoom, so it may be that much faster when they stop. */
    float widening = aim->view_tangent > 0 ? camera->view_tangent / aim->view_tangent : 1;
    if (widening > 1.001F)
        axis->gain_rad = copysignf(fminf(fabsf(axis->gain_rad) * widening, GAIN_MAX_RAD), axis->gain_rad);
    return watch(axis, camera->angles_rad[i], camera->follows_on && !turning && fabsf(widening - 1) < 0.001F,
                 turning && i == 0);
}

static float step_stick(struct aim *aim, const struct aim_camera *camera, int i, bool turning)
{
    float turn_rad = wrap_angle(camera->angles_rad[i] - aim->axes[i].seen_rad);
    aim->axes[i].seen_rad = camera->angles_rad[i];
    if (camera->follows_on && !turning && camera->frame_s > 0)
        aim_stick_learn(&aim->sticks[i], turn_rad / (camera->frame_s * (float)(camera->frame - aim->frame)));
    return turning && i == 0 ? turn_rad : 0;
}

/* Whether the pixels of a real mouse can be counted like the steering's own. */
static bool can_count_mouse(const struct aim *aim, const struct aim_moment *moment)
{
    bool mouse_turns_camera = aim->axes[0].learnt && aim->axes[0].still_frames <= AIM_DELAY_FRAMES;
    return mouse_turns_camera && !moment->by_stick && moment->mouse_captured && !aim->turning_frames;
}

/* Whether the player is turning in a way that can only be told from the steering by stopping that. */
static bool track_turning(struct aim *aim, const struct aim_moment *moment, bool is_new_frame)
{
    if (moment->player_turns || (moment->real_px && !can_count_mouse(aim, moment)))
        aim->turning_frames = AIM_DELAY_FRAMES + 1;
    else if (is_new_frame && aim->turning_frames > 0)
        aim->turning_frames--;
    return aim->turning_frames > 0;
}

/* Where to steer yaw (0) or pitch (1), or NaN to leave it alone. */
static float wanted_angle(const struct aim_moment *moment, int i, bool turning, float turned_rad)
{
    if (!moment->wanted_rad)
        return NAN;
    if (i == 1)
        return CLAMP(moment->wanted_rad[i], -PITCH_MAX_RAD, PITCH_MAX_RAD);
    return turning ? NAN : moment->wanted_rad[i] + turned_rad;
}

float aim_step(struct aim *aim, const struct aim_moment *moment, uint32_t motion_px[2])
{
    const struct aim_camera *camera = moment->camera;
    bool is_new = camera->frame != aim->frame;
    bool turning = track_turning(aim, moment, is_new);
    float turned_rad = 0;
    if (!turning) {
        count_sent(&aim->axes[0], moment->real_px);
        turned_rad = aim->axes[0].gain_rad * (float)moment->real_px;
    }
    for (int i = 0; i < 2; i++) {
        struct aim_axis *axis = &aim->axes[i];
        if (axis->gain_rad == 0)
            *axis = (struct aim_axis){-GAIN_MAX_RAD, camera->angles_rad[i], .floor_rad = GAIN_MAX_RAD / 2};
        if (is_new)
            turned_rad += moment->by_stick ? step_stick(aim, camera, i, turning) : step_mouse(aim, camera, i, turning);
        float wanted_rad = wanted_angle(moment, i, turning, turned_rad);
        if (!moment->by_stick && !isnan(wanted_rad))
            motion_px[i] += (uint32_t)steer(axis, wanted_rad);
        if (is_new || isnan(wanted_rad))
            aim_stick_steer(&aim->sticks[i], axis->seen_rad, moment->by_stick ? wanted_rad : NAN, camera->frame_s);
    }
    aim->frame = camera->frame;
    aim->view_tangent = camera->view_tangent;
    return turned_rad;
}

void aim_turn_stick(float stick[2], float left_rad)
{
    float right = stick[0], ahead = stick[1];
    stick[0] = right * cosf(left_rad) - ahead * sinf(left_rad);
    stick[1] = right * sinf(left_rad) + ahead * cosf(left_rad);
}
