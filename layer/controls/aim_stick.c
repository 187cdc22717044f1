#include "controls/aim_stick.h"

#include "base/util.h"
#include "controls/geometry.h"

#include <stdlib.h>
#include <string.h>

/* More than most games', so that the first moves fall short. */
#define TOP_SPEED_RAD_S RADIANS(720)
#define STILL_RAD_S RADIANS(0.2F)
/* No dead zone is this wide, so a camera that ignores such a tilt is stuck. */
#define STUCK_TILT (STICK_TILTS * 6 / 10)
/* Any quicker, and a game with the longest delay would swing. */
#define CLOSING_FRAMES 10
/* Well within what counts as a turn and not as a cut. */
#define STEP_MAX_RAD RADIANS(15)

static void raise_to_line(struct aim_stick *stick, int tilt, float speed_rad_s)
{
    for (int i = 1; i <= STICK_TILTS; i++)
        stick->speeds_rad_s[i] = fmaxf(stick->speeds_rad_s[i], speed_rad_s * (float)MIN(i, tilt) / (float)tilt);
}

/* The camera answers one of the last frames' tilts, so its speed bounds that of the least and of the greatest. */
void aim_stick_learn(struct aim_stick *stick, float speed_rad_s)
{
    int way = stick->tilts[0] < 0 ? -1 : 1, least = STICK_TILTS, most = 0;
    for (size_t i = 0; i < COUNT_OF(stick->tilts); i++) {
        least = MIN(least, way * stick->tilts[i]);
        most = MAX(most, abs(stick->tilts[i]));
    }
    bool still = fabsf(speed_rad_s) < STILL_RAD_S;
    /* The game has changed, as it does at the end of a zoom. */
    if (!still && most > 0 && fabsf(speed_rad_s) > 1.25F * stick->speeds_rad_s[most])
        raise_to_line(stick, most, fabsf(speed_rad_s));
    if (least <= 0)
        return;
    speed_rad_s = still ? 0 : speed_rad_s * (float)way;
    if (still && least > STUCK_TILT) {
        raise_to_line(stick, STICK_TILTS, TOP_SPEED_RAD_S);
        return;
    }
    if (speed_rad_s < 0) {
        stick->inverted = !stick->inverted;
        for (size_t i = 0; i < COUNT_OF(stick->tilts); i++)
            stick->tilts[i] = -stick->tilts[i];
        return;
    }
    for (int i = 1; i <= STICK_TILTS; i++) {
        float rise_rad_s = TOP_SPEED_RAD_S * (float)MAX(i - least, 0) / STICK_TILTS;
        stick->speeds_rad_s[i] = fminf(stick->speeds_rad_s[i], speed_rad_s + rise_rad_s);
    }
    for (int i = most; i <= STICK_TILTS; i++)
        stick->speeds_rad_s[i] = fmaxf(stick->speeds_rad_s[i], speed_rad_s);
}

/* The least tilt that gives the speed. It leans towards tilts that have not been tried, or they never would be. */
static int tilt_for(const struct aim_stick *stick, float speed_rad_s)
{
    int tilt = 1;
    while (tilt < STICK_TILTS && stick->speeds_rad_s[tilt] < speed_rad_s)
        tilt++;
    /* At rest is nearer than the slowest that the camera can go. */
    bool is_slowest = stick->speeds_rad_s[tilt - 1] == 0;
    float slowest_rad_s = fminf(stick->speeds_rad_s[tilt], TOP_SPEED_RAD_S / STICK_TILTS);
    return is_slowest && 4 * speed_rad_s < slowest_rad_s ? 0 : tilt;
}

void aim_stick_steer(struct aim_stick *stick, float seen_rad, float wanted_rad, float frame_s)
{
    if (stick->speeds_rad_s[STICK_TILTS] == 0)
        raise_to_line(stick, STICK_TILTS, TOP_SPEED_RAD_S);
    memmove(stick->tilts + 1, stick->tilts, sizeof stick->tilts - sizeof *stick->tilts);
    stick->tilts[0] = 0;
    if (isnan(wanted_rad) || !(frame_s > 0))
        return;
    /* A sweep is followed at its own speed. A single jump is no sweep. */
    float step_rad = wrap_angle(wanted_rad - stick->wanted_rad);
    float sweep_rad = CLAMP(step_rad, fminf(stick->wanted_step_rad, 0), fmaxf(stick->wanted_step_rad, 0));
    stick->wanted_rad = wanted_rad;
    stick->wanted_step_rad = step_rad;
    float turn_rad = sweep_rad + wrap_angle(wanted_rad - seen_rad) / CLOSING_FRAMES;
    int tilt = tilt_for(stick, fminf(fabsf(turn_rad), STEP_MAX_RAD) / frame_s);
    stick->tilts[0] = turn_rad < 0 ? -tilt : tilt;
}

float aim_stick_tilt(const struct aim_stick *stick)
{
    return (float)(stick->inverted ? -stick->tilts[0] : stick->tilts[0]) / STICK_TILTS;
}
