/* Moves of the hands and the body that act as buttons. */
#pragma once

#include "base/options.h"
#include "controls/geometry.h"
#include "controls/hands.h"

/* In the order of the `gesture_` options. */
enum gesture {
    GESTURE_SWING,
    GESTURE_HEAD,
    GESTURE_DUCK,
    GESTURE_SHOULDER, /* + enum side */
    GESTURE_TWO_HANDS = GESTURE_SHOULDER + 2,
    GESTURE_COUNT,
};
#define GESTURE_BIT(gesture) (1U << (gesture))

struct gesture_moment {
    const struct options *options;
    const struct steady_hands *hands;
    struct pose head;
    float standing_height_m; /* of the head, in the reference space */
    int64_t now_ns;
};

/* Zero it to start. The fields of the first group are the results of a step. */
struct gestures {
    uint32_t held;  /* GESTURE_BITs */
    uint32_t taken; /* the grips that serve a gesture, as BUTTON_BITs */
    bool ticks[2];  /* that hand has just reached a shoulder */
    bool change_hands;

    struct gesture_hand {
        float position[3];
        bool tracked;
        uint32_t at_shoulder; /* the GESTURE_BIT of the one that it is at */
        uint32_t drawing;     /* and of the one at which its grip went down */
        int fast_steps;
        int64_t fast_since_ns, trusted_from_ns, swings_from_ns;
    } hands[2];
    float head_position[3];
    /* Each of these begins with coming from elsewhere, so that a controller left lying there does nothing. */
    bool has_been_away, has_stood;
    int64_t near_head_since_ns, low_since_ns, in_line_since_ns;
    int64_t head_trusted_from_ns, swing_until_ns, last_ns;
};

void gestures_step(struct gestures *gestures, const struct gesture_moment *moment);

/* Where the weapon points from: the main hand, towards the other one in a two-handed hold. */
struct pose gestures_weapon_pose(const struct gestures *gestures, const struct hands *hands, enum side main_side);
