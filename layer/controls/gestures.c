#include "controls/gestures.h"

#include <cglm/cglm.h>
#include <string.h>

/* Faster than any hand or head: the tracking has jumped, and is not believed for a while. */
#define GLITCH_M_S 15.0F
#define SETTLE_NS MILLISECONDS(200)
/* A hand that only passes by does nothing. */
#define DWELL_NS MILLISECONDS(150)
#define SLACK_M 0.05F
/* A jump there and back takes two steps. */
#define SWING_STEPS 3
#define SWING_NS MILLISECONDS(25)
#define SWING_PRESS_NS MILLISECONDS(100)
#define SWING_REST_NS MILLISECONDS(300)
#define SHOULDER_RADIUS_M 0.2F
#define HOLD_REACH_M 0.8F
#define PALMS_M 0.13F

static float distance_m(const float a[3], const float b[3])
{
    return glm_vec3_distance((float *)a, (float *)b);
}

/* Of the angle between `direction` and the way from one position to another. */
static float cosine_towards(vec3 direction, const float from[3], const float to[3])
{
    vec3 way;
    glm_vec3_sub((float *)to, (float *)from, way);
    return glm_vec3_dot(direction, way) / fmaxf(glm_vec3_norm(direction) * glm_vec3_norm(way), 1e-9F);
}

static bool has_dwelt(int64_t *since_ns, bool there, int64_t now_ns)
{
    *since_ns = !there ? 0 : *since_ns ? *since_ns : now_ns;
    return there && now_ns - *since_ns >= DWELL_NS;
}

static bool is_trusted(const struct gestures *gestures, enum side side, int64_t now_ns)
{
    return now_ns >= gestures->hands[side].trusted_from_ns && now_ns >= gestures->head_trusted_from_ns;
}

static void watch_swing(struct gestures *gestures, const struct gesture_moment *moment, enum side side, vec3 velocity)
{
    struct gesture_hand *hand = &gestures->hands[side];
    int64_t now_ns = moment->now_ns;
    /* A quick reach for the head or a shoulder is no blow. */
    bool fast = glm_vec3_norm(velocity) > moment->options->melee_speed && is_trusted(gestures, side, now_ns) &&
                cosine_towards(velocity, hand->position, moment->head.position) < 0.5F;
    bool busy = hand->at_shoulder || hand->drawing || (gestures->held & GESTURE_BIT(GESTURE_TWO_HANDS)) ||
                distance_m(hand->position, moment->head.position) < moment->options->flashlight_distance + SLACK_M;
    if (!fast || !hand->fast_steps)
        hand->fast_since_ns = gestures->last_ns;
    hand->fast_steps = fast ? hand->fast_steps + 1 : 0;
    bool swings = hand->fast_steps >= SWING_STEPS && now_ns - hand->fast_since_ns >= SWING_NS;
    if (swings && !busy && now_ns >= hand->swings_from_ns)
        gestures->swing_until_ns = now_ns + SWING_PRESS_NS;
    if (swings || busy)
        hand->swings_from_ns = now_ns + SWING_REST_NS;
}

static void follow(struct gestures *gestures, const struct gesture_moment *moment)
{
    float step_s = fmaxf(SECONDS(moment->now_ns - gestures->last_ns), 1e-3F);
    if (!gestures->last_ns || distance_m(gestures->head_position, moment->head.position) > GLITCH_M_S * step_s)
        gestures->head_trusted_from_ns = moment->now_ns + SETTLE_NS;
    memcpy(gestures->head_position, moment->head.position, sizeof gestures->head_position);
    for (enum side side = LEFT; side <= RIGHT; side++) {
        const struct hand *now = &moment->hands->hands.hand[side];
        struct gesture_hand *hand = &gestures->hands[side];
        vec3 velocity;
        glm_vec3_sub((float *)now->grip.position, hand->position, velocity);
        glm_vec3_divs(velocity, step_s, velocity);
        if (!now->tracked || !hand->tracked || glm_vec3_norm(velocity) > GLITCH_M_S)
            hand->trusted_from_ns = moment->now_ns + SETTLE_NS;
        hand->tracked = now->tracked;
        memcpy(hand->position, now->grip.position, sizeof hand->position);
        watch_swing(gestures, moment, side, velocity);
    }
}

static uint32_t shoulder_at(const struct gesture_hand *hand, const struct pose *head)
{
    struct pose body = pose_from_angles(head->position, pose_yaw(head), 0);
    for (enum side side = LEFT; side <= RIGHT; side++) {
        struct pose shoulder = pose_moved(&body, side == LEFT ? -0.22F : 0.22F, -0.15F, 0.15F);
        uint32_t bit = GESTURE_BIT(GESTURE_SHOULDER + side);
        if (distance_m(hand->position, shoulder.position) <
            SHOULDER_RADIUS_M + (hand->at_shoulder == bit ? SLACK_M : 0))
            return bit;
    }
    return 0;
}

static uint32_t watch_shoulders(struct gestures *gestures, const struct gesture_moment *moment)
{
    for (enum side side = LEFT; side <= RIGHT; side++) {
        struct gesture_hand *hand = &gestures->hands[side];
        uint32_t grip = BUTTON_BIT(BUTTON_GRIP + side), before = hand->at_shoulder;
        /* Headsets often lose sight of a hand at the shoulder, so it stays where it was last believed to be. */
        if (is_trusted(gestures, side, moment->now_ns))
            hand->at_shoulder = moment->options->holsters ? shoulder_at(hand, &moment->head) : 0;
        gestures->ticks[side] = hand->at_shoulder && hand->at_shoulder != before;
        if (moment->hands->pressed & grip)
            hand->drawing = hand->at_shoulder;
        else if (!(moment->hands->down & grip))
            hand->drawing = 0;
        gestures->taken |= hand->drawing ? grip : 0;
    }
    return gestures->hands[LEFT].drawing | gestures->hands[RIGHT].drawing;
}

static bool watch_head(struct gestures *gestures, const struct gesture_moment *moment, enum side off_side)
{
    const struct gesture_hand *hand = &gestures->hands[off_side];
    bool held = gestures->held & GESTURE_BIT(GESTURE_HEAD), trusted = is_trusted(gestures, off_side, moment->now_ns);
    float beyond_m = distance_m(hand->position, moment->head.position) - moment->options->flashlight_distance;
    if (held)
        return hand->tracked && (!trusted || beyond_m < SLACK_M);
    bool busy = hand->at_shoulder || hand->drawing || (gestures->held & GESTURE_BIT(GESTURE_TWO_HANDS));
    gestures->has_been_away = trusted && !busy && (gestures->has_been_away || beyond_m > 0);
    bool begins = has_dwelt(&gestures->near_head_since_ns, gestures->has_been_away && beyond_m < 0, moment->now_ns);
    gestures->has_been_away &= !begins;
    return begins;
}

static bool watch_duck(struct gestures *gestures, const struct gesture_moment *moment)
{
    bool held = gestures->held & GESTURE_BIT(GESTURE_DUCK), trusted = moment->now_ns >= gestures->head_trusted_from_ns;
    float drop_m = moment->standing_height_m - moment->head.position[1];
    if (held)
        return !trusted || drop_m > SLACK_M;
    gestures->has_stood = trusted && (gestures->has_stood || drop_m <= SLACK_M);
    return has_dwelt(&gestures->low_since_ns, gestures->has_stood && drop_m > moment->options->crouch_height,
                     moment->now_ns);
}

/* A grip's +x points out of the left palm and into the right one. */
static bool palms_meet(const struct hand hands[2])
{
    for (enum side side = LEFT; side <= RIGHT; side++) {
        vec3 across;
        pose_rotate(&hands[side].grip, GLM_XUP, across);
        if (cosine_towards(across, hands[LEFT].grip.position, hands[RIGHT].grip.position) < 0.7F)
            return false;
    }
    return distance_m(hands[LEFT].grip.position, hands[RIGHT].grip.position) < PALMS_M;
}

static bool watch_both_hands(struct gestures *gestures, const struct gesture_moment *moment, enum side main_side)
{
    const struct hand *hands = moment->hands->hands.hand;
    enum side off_side = main_side == LEFT ? RIGHT : LEFT;
    const float *main_at = hands[main_side].grip.position, *off_at = hands[off_side].grip.position;
    uint32_t grip = BUTTON_BIT(BUTTON_GRIP + off_side);
    bool free = is_trusted(gestures, LEFT, moment->now_ns) && is_trusted(gestures, RIGHT, moment->now_ns) &&
                !(gestures->taken & grip) && !(gestures->held & GESTURE_BIT(GESTURE_HEAD));
    bool gripped = free && (moment->hands->pressed & grip), held = gestures->held & GESTURE_BIT(GESTURE_TWO_HANDS);
    gestures->change_hands = gripped && palms_meet(hands);

    vec3 ahead;
    pose_rotate(&hands[main_side].aim, (vec3){0, 0, -1}, ahead);
    float apart_m = distance_m(main_at, off_at), cosine = cosine_towards(ahead, main_at, off_at);
    bool in_reach = free && apart_m > PALMS_M && apart_m < HOLD_REACH_M + (held ? SLACK_M : 0);
    bool in_line = has_dwelt(&gestures->in_line_since_ns, in_reach && cosine > cosf(RADIANS(20)), moment->now_ns);
    enum option_two_handed way = moment->options->two_handed;
    if (way == TWO_HANDED_AUTO)
        held = held ? in_reach && cosine > cosf(RADIANS(40)) : in_line;
    else
        held = way == TWO_HANDED_GRIP && in_reach &&
               (held ? moment->hands->down & grip : gripped && cosine > cosf(RADIANS(60)));
    gestures->taken |= gestures->change_hands || (held && way == TWO_HANDED_GRIP) ? grip : 0;
    return held;
}

void gestures_step(struct gestures *gestures, const struct gesture_moment *moment)
{
    enum side main_side = moment->options->left_handed ? LEFT : RIGHT;
    gestures->taken = 0;
    follow(gestures, moment);
    uint32_t held = watch_shoulders(gestures, moment);
    held |= watch_both_hands(gestures, moment, main_side) ? GESTURE_BIT(GESTURE_TWO_HANDS) : 0;
    held |= watch_head(gestures, moment, main_side == LEFT ? RIGHT : LEFT) ? GESTURE_BIT(GESTURE_HEAD) : 0;
    held |= watch_duck(gestures, moment) ? GESTURE_BIT(GESTURE_DUCK) : 0;
    held |= moment->now_ns < gestures->swing_until_ns ? GESTURE_BIT(GESTURE_SWING) : 0;
    gestures->held = held;
    gestures->last_ns = moment->now_ns;
}

struct pose gestures_weapon_pose(const struct gestures *gestures, const struct hands *hands, enum side main_side)
{
    const struct hand *hand = &hands->hand[main_side];
    if (!(gestures->held & GESTURE_BIT(GESTURE_TWO_HANDS)))
        return hand->aim;
    vec3 up, behind;
    pose_rotate(&hand->aim, GLM_YUP, up);
    glm_vec3_sub((float *)hand->grip.position, (float *)hands->hand[!main_side].grip.position, behind);
    glm_vec3_add(behind, (float *)hand->aim.position, behind);
    return pose_facing(hand->aim.position, behind, up);
}
