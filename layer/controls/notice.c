#include "controls/notice.h"

#define SHOWN_S 8.0F
#define DISTANCE_M 1.1F
#define WIDTH_M 0.8F
#define PITCH_RAD RADIANS(-12)
/* It stays put while it is read, and follows a head that turns further. */
#define LEASH_RAD RADIANS(20)
#define LEASH_EASE_S 0.2F

void notice_step(struct notice *notice, const struct notice_moment *moment)
{
    if (moment->serial && moment->serial != notice->serial) {
        notice->serial = moment->serial;
        notice->left_s = SHOWN_S;
    }
    if (!notice->shown)
        notice->yaw_rad = pose_yaw(&moment->head);
    notice->shown = notice->left_s > 0 && moment->can_be_read;
    if (!notice->shown)
        return;
    notice->left_s -= moment->step_s;
    float away_rad = wrap_angle(pose_yaw(&moment->head) - notice->yaw_rad);
    if (fabsf(away_rad) > LEASH_RAD)
        notice->yaw_rad += (away_rad - copysignf(LEASH_RAD, away_rad)) * ease(moment->step_s, LEASH_EASE_S);
    struct pose towards = pose_from_angles(moment->head.position, notice->yaw_rad, PITCH_RAD);
    notice->quad =
        (struct quad){pose_moved(&towards, 0, 0, -DISTANCE_M), {WIDTH_M, WIDTH_M * NOTICE_HEIGHT_PX / NOTICE_WIDTH_PX}};
}
