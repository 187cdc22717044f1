/* Steers the game's camera with the mouse or the stick until it points where the head or the hand does. Nothing is
 * known of the game's sensitivity, its inversion of the mouse or its delay: all are learnt from how the camera answers.
 * Angles are yaw and pitch, from the level origin. */
#pragma once

#include "base/options.h"
#include "controls/aim_stick.h"
#include "controls/geometry.h"

/* Whether each frame's origin is turned with the game's camera, so that the world is not. */
static inline bool origin_follows_camera(const struct options *options)
{
    return options->horizon_lock || options->aim != AIM_GAME;
}

/* The camera of the frame that is being shown. */
struct aim_camera {
    uint64_t frame;
    bool follows_on; /* there was no cut before it */
    float angles_rad[2];
    float view_tangent; /* of half its field of view */
    struct pose pose;   /* in the room, moved to where shots start */
    float distance_m;   /* to what it points at; 0 if that is not known */
    float frame_s;      /* since the one before */
};

/* Zero it to start. */
struct aim {
    struct aim_axis {
        float gain_rad;                /* for each pixel right or down */
        float seen_rad;                /* the camera's last angle */
        float ahead_rad;               /* how much further the pixels that have been sent should take it */
        int sent_px[AIM_DELAY_FRAMES]; /* during each of the last frames, the newest first */
        /* The count that the gain is learnt from. `doubt_px` may not have shown when it began. */
        float turned_rad, floor_rad;
        int moved_px, doubt_px, still_frames;
        bool learnt;
    } axes[2];
    struct aim_stick sticks[2];
    int turning_frames; /* in which the player's own turn may still show */
    uint64_t frame;
    float view_tangent;
};

struct aim_moment {
    const struct aim_camera *camera;
    const float *wanted_rad; /* NULL: it only watches */
    bool by_stick;
    int real_px; /* how far a real mouse has gone right */
    bool mouse_captured;
    bool player_turns; /* with a real stick or keys */
};

/* Adds to `motion_px`, the mouse's totals, or sets `sticks`. Returns how far the player has turned the camera left,
 * which is for the caller to add to their heading. */
float aim_step(struct aim *aim, const struct aim_moment *moment, uint32_t motion_px[2]);

/* The stick that moves a player, whose game walks the way that its camera faces, as if it faced `left_rad` further
 * left. */
void aim_turn_stick(float stick[2], float left_rad);
