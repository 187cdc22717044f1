/* The live values that hooks and ports are given. Poses are relative to the game's camera, in the game's units and in
 * degrees. What is not known is NaN. */
#pragma once

#include "base/game_input.h"
#include "base/option_table.h"
#include "base/view.h"

enum {
    VALUE_LIVE,
    VALUE_AIM_HEAD,
    VALUE_AIM_HAND,
    VALUE_NEEDED_FOV_X,
    VALUE_NEEDED_FOV_Y,
    VALUE_WORLD_SCALE,
    VALUE_HEAD, /* each pose is right, up, ahead, yaw, pitch, roll */
    VALUE_HAND = VALUE_HEAD + 6,
    VALUE_OFF_HAND = VALUE_HAND + 6,
    VALUE_WEAPON = VALUE_OFF_HAND + 6,
    VALUE_SHOT = VALUE_WEAPON + 6,
    VALUE_ACTION = VALUE_SHOT + 6, /* in the order of the `action_` options */
    VALUE_COUNT = VALUE_ACTION + OPTION_ID_action_back - OPTION_ID_action_fire + 1,
};

/* Where the game's camera would stand for its weapon to lie in this hand. */
struct pose weapon_pose(const struct pose *hand, const struct options *options);

/* -1 if there is none of that name. */
int value_named(const char *name);

struct values_moment {
    bool live; /* the game is being shown around the player */
    struct view views[2];
    struct pose camera;
    float world_scale;
    struct player_state player;
    const struct options *options;
    float shot_start[3];
};

void values_compute(const struct values_moment *moment, double values[VALUE_COUNT]);
