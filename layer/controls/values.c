#include "controls/values.h"

#include "base/text.h"
#include "base/util.h"
#include "controls/geometry.h"

#include <string.h>

/* What a quick head covers before the game has drawn with the new value. */
#define FOV_MARGIN_RAD RADIANS(10)
/* A flat projection cannot reach half a turn. */
#define HALF_FOV_MAX_RAD RADIANS(85)
#define DEGREES(radians) ((radians)*180 / M_PI)

int value_named(const char *name)
{
    static const char *const plain[] = {"live", "aim_head", "aim_hand", "needed_fov_x", "needed_fov_y", "world_scale"};
    static const char *const poses[] = {"head_", "hand_", "off_hand_", "weapon_", "shot_"};
    static const char *const parts[] = {"right", "up", "ahead", "yaw", "pitch", "roll"};
    for (int i = 0; i < VALUE_HEAD; i++)
        if (text_same(name, plain[i]))
            return i;
    for (int i = 0; i < VALUE_ACTION - VALUE_HEAD; i++) {
        const char *part = text_after(name, poses[i / COUNT_OF(parts)]);
        if (part && text_same(part, parts[i % COUNT_OF(parts)]))
            return VALUE_HEAD + i;
    }
    for (int i = 0; i < VALUE_COUNT - VALUE_ACTION; i++)
        if (text_same(name, option_table[OPTION_ID_action_fire + i].name))
            return VALUE_ACTION + i;
    return -1;
}

struct pose weapon_pose(const struct pose *hand, const struct options *options)
{
    return pose_moved(hand, options->left_handed ? -options->weapon_offset_right : options->weapon_offset_right,
                      options->weapon_offset_up, -options->weapon_offset_ahead);
}

static void describe_pose(const struct pose *pose, float world_scale, double values[6])
{
    float right[3], up[3];
    pose_rotate(pose, (float[]){1, 0, 0}, right);
    pose_rotate(pose, (float[]){0, 1, 0}, up);
    values[0] = pose->position[0] * world_scale;
    values[1] = pose->position[1] * world_scale;
    values[2] = -pose->position[2] * world_scale;
    values[3] = DEGREES(pose_yaw(pose));
    values[4] = DEGREES(pose_pitch(pose));
    values[5] = DEGREES(atan2f(right[1], up[1]));
}

/* The centred view of the game's camera that holds every corner of both eyes' views. */
static void find_needed_fov(const struct values_moment *moment, const struct pose *to_camera, double fov[2])
{
    float half_rad[2] = {0};
    for (int corner = 0; corner < 8; corner++) {
        const struct view *view = &moment->views[corner / 4];
        struct pose eye = pose_compose(to_camera, &view->pose);
        float ray[3];
        pose_rotate(&eye, (float[]){tanf(view->fov[corner % 2]), tanf(view->fov[2 + corner / 2 % 2]), -1}, ray);
        for (int axis = 0; axis < 2; axis++)
            half_rad[axis] = fmaxf(half_rad[axis], atan2f(fabsf(ray[axis]), -ray[2]));
    }
    for (int axis = 0; axis < 2; axis++)
        fov[axis] = DEGREES(2 * fminf(half_rad[axis] + FOV_MARGIN_RAD, HALF_FOV_MAX_RAD));
}

void values_compute(const struct values_moment *moment, double values[VALUE_COUNT])
{
    const struct options *options = moment->options;
    for (int i = 0; i < VALUE_COUNT; i++)
        values[i] = i < VALUE_ACTION ? NAN : (double)(moment->player.actions >> (i - VALUE_ACTION) & 1);
    values[VALUE_LIVE] = moment->live;
    values[VALUE_AIM_HEAD] = moment->live && options->aim == AIM_HEAD;
    values[VALUE_AIM_HAND] = moment->live && options->aim == AIM_HAND;
    if (!moment->live)
        return;
    struct pose to_camera = pose_inverse(&moment->camera), head = head_of(moment->views);
    values[VALUE_WORLD_SCALE] = moment->world_scale;
    find_needed_fov(moment, &to_camera, &values[VALUE_NEEDED_FOV_X]);
    head = pose_compose(&to_camera, &head);
    describe_pose(&head, moment->world_scale, &values[VALUE_HEAD]);
    struct pose shot = moment->camera;
    memcpy(shot.position, moment->shot_start, sizeof shot.position);
    shot = pose_compose(&to_camera, &shot);
    describe_pose(&shot, moment->world_scale, &values[VALUE_SHOT]);
    const struct pose *hands = moment->player.hands;
    const struct pose held[] = {hands[0], hands[1], weapon_pose(&hands[0], options)};
    for (size_t i = 0; i < COUNT_OF(held); i++) {
        struct pose pose = pose_compose(&to_camera, &held[i]);
        if (moment->player.tracked[i % 2])
            describe_pose(&pose, moment->world_scale, &values[VALUE_HAND + 6 * i]);
    }
}
