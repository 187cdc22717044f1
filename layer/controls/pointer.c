#include "controls/pointer.h"

#include "base/util.h"

#define WAKE_RAD RADIANS(4)
#define SLEEP_NS MILLISECONDS(1000)
/* Pulling a trigger jerks the hand. Until it has moved this fraction of the quad's width, a press is not a drag. */
#define CLING 0.012F
#define WHEEL_DEAD_ZONE 0.3F
#define WHEEL_NOTCHES_S 10.0F

static uint32_t own_buttons(enum side side)
{
    return BUTTON_BIT(BUTTON_TRIGGER + side) | BUTTON_BIT(BUTTON_BUMPER + side) | BUTTON_BIT(BUTTON_GRIP + side) |
           BUTTON_BIT(BUTTON_STICK + side);
}

static bool uses_pad(const struct steady_hands *hands, enum side side)
{
    return (hands->down & ~own_buttons(side) & ~BUTTON_BIT(BUTTON_VIEW)) ||
           stick_directions(hands->hands.hand[!side].stick, 0);
}

static void sleep_or_wake(struct pointer *pointer, const struct pointer_moment *moment)
{
    const struct pose *aim = &moment->hands->hands.hand[pointer->side].aim;
    bool pad_in_use = moment->shares_with_pad && uses_pad(moment->hands, pointer->side);
    if (!pointer->buttons && (moment->real_mouse_moved || pad_in_use)) {
        pointer->awake = false;
        pointer->sleep_until_ns = moment->now_ns + SLEEP_NS;
    }
    if (!pointer->has_rest || moment->now_ns < pointer->sleep_until_ns) {
        pointer->rest = *aim;
        pointer->has_rest = true;
    } else if (pose_angle_between(aim, &pointer->rest) > WAKE_RAD ||
               (moment->hands->pressed & BUTTON_BIT(BUTTON_TRIGGER + pointer->side))) {
        pointer->awake = true;
    }
}

/* A button counts only if it went down on the quad. */
static uint32_t mouse_buttons(const struct pointer *pointer, const struct steady_hands *hands)
{
    const uint32_t sources[] = {
        [MOUSE_LEFT] = BUTTON_BIT(BUTTON_TRIGGER + pointer->side),
        [MOUSE_MIDDLE] = BUTTON_BIT(BUTTON_STICK + pointer->side),
        [MOUSE_RIGHT] = BUTTON_BIT(BUTTON_GRIP + pointer->side) | BUTTON_BIT(BUTTON_BUMPER + pointer->side),
    };
    uint32_t buttons = 0;
    for (unsigned i = 0; i < COUNT_OF(sources); i++)
        if (sources[i] & (pointer->buttons & 1U << i ? hands->down : hands->pressed))
            buttons |= 1U << i;
    return buttons;
}

static void scroll(struct pointer *pointer, float tilt, float step_s)
{
    float speed = (fabsf(tilt) - WHEEL_DEAD_ZONE) / (1 - WHEEL_DEAD_ZONE);
    if (speed <= 0) {
        pointer->wheel_fraction = 0;
        return;
    }
    /* The fraction counts down to the next notch, so that a flick gives one at once. */
    if (pointer->wheel_fraction <= 0) {
        pointer->wheel = tilt > 0 ? 1 : -1;
        pointer->wheel_fraction += 1;
    }
    pointer->wheel_fraction -= fminf(speed * WHEEL_NOTCHES_S * step_s, 1);
}

void pointer_step(struct pointer *pointer, const struct pointer_moment *moment)
{
    const struct hand *hands = moment->hands->hands.hand;
    if (!pointer->buttons)
        pointer->side =
            hands[moment->dominant].tracked || !hands[!moment->dominant].tracked ? moment->dominant : !moment->dominant;
    const struct hand *hand = &hands[pointer->side];
    if (hand->tracked)
        sleep_or_wake(pointer, moment);

    float at[2];
    pointer->wheel = 0;
    /* A drag goes on beyond the edge. */
    pointer->shown = moment->quad && hand->tracked && pointer->awake && quad_hit(moment->quad, &hand->aim, at) &&
                     (pointer->buttons || quad_contains(at));
    if (!pointer->shown) {
        pointer->buttons = pointer->taken = 0;
        return;
    }

    uint32_t buttons = mouse_buttons(pointer, moment->hands);
    float tallness = moment->quad->size_m[1] / moment->quad->size_m[0];
    pointer->clinging &=
        pointer->buttons && hypotf(at[0] - pointer->at[0], (at[1] - pointer->at[1]) * tallness) < CLING;
    for (int i = 0; i < 2 && !pointer->clinging; i++)
        pointer->at[i] = CLAMP(at[i], 0, 1);
    pointer->clinging |= buttons && !pointer->buttons;
    pointer->buttons = buttons;
    pointer->taken = own_buttons(pointer->side);
    scroll(pointer, hand->stick[1], moment->step_s);
}
