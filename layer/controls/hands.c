#include "controls/hands.h"

#include <stddef.h>

/* The gap between the two keeps a trembling finger from chattering. */
#define PRESS_TRAVEL 0.55F
#define RELEASE_TRAVEL 0.4F

static bool is_down(float travel, bool was_down)
{
    return travel > (was_down ? RELEASE_TRAVEL : PRESS_TRAVEL);
}

uint32_t stick_directions(const float stick[2], uint32_t before)
{
    const float travel[] = {stick[1], -stick[1], -stick[0], stick[0]};
    uint32_t now = 0;
    for (int i = 0; i < 4; i++)
        now |= is_down(travel[i], before & BUTTON_BIT(BUTTON_UP + i)) ? BUTTON_BIT(BUTTON_UP + i) : 0;
    return now;
}

/* Controllers without Menu or a D-pad reach them through View: while it is held, A is Menu and the left stick is the
 * D-pad. */
static uint32_t stand_in(struct steady_hands *steady, uint32_t held, uint32_t newly)
{
    struct hands *hands = &steady->hands;
    bool shifting = hands->layout != LAYOUT_FRAME && (held & BUTTON_BIT(BUTTON_VIEW));
    /* A stays Menu until it is let go, even if View is let go first. */
    bool menu = (held & BUTTON_BIT(BUTTON_A)) &&
                ((steady->shifted & BUTTON_BIT(BUTTON_MENU)) || (shifting && (newly & BUTTON_BIT(BUTTON_A))));
    steady->shifted = shifting ? stick_directions(hands->hand[LEFT].stick, steady->shifted) : 0;
    if (shifting)
        hands->hand[LEFT].stick[0] = hands->hand[LEFT].stick[1] = 0;
    if (menu) {
        steady->shifted |= BUTTON_BIT(BUTTON_MENU);
        held &= ~BUTTON_BIT(BUTTON_A);
    }
    if (newly & BUTTON_BIT(BUTTON_VIEW))
        steady->view_shifts = false;
    steady->view_shifts |= shifting && steady->shifted;
    return held | steady->shifted;
}

void hands_steady(struct steady_hands *steady, const struct hands *reported, int64_t now_ns)
{
    enum controller_layout layout = reported->layout == LAYOUT_NONE ? steady->hands.layout : reported->layout;
    steady->pressed = 0;
    steady->frozen = !reported->focused && steady->hands.focused && now_ns - steady->focused_ns < FOCUS_GRACE_NS;
    if (steady->frozen)
        return;
    steady->hands = reported->focused ? *reported : (struct hands){0};
    steady->hands.layout = layout;
    steady->focused_ns = now_ns;

    uint32_t held = 0;
    for (int i = 0; i < BUTTON_COUNT; i++)
        held |= is_down(steady->hands.travel[i], steady->held & BUTTON_BIT(i)) ? BUTTON_BIT(i) : 0;
    uint32_t down = stand_in(steady, held, held & ~steady->held);
    steady->pressed = down & ~steady->down;
    steady->down = down;
    steady->held = held;
}

const char *layout_name(enum controller_layout layout)
{
    static const char *const names[LAYOUT_COUNT] = {"no", "Steam Frame", "Touch", "Index", "simple"};
    return names[layout];
}

const char *button_name(enum controller_layout layout, enum button button)
{
    // clang-format off
    static const char *const names[LAYOUT_COUNT][BUTTON_COUNT] = {
        [LAYOUT_FRAME] = {"Left trigger", "Right trigger", "Left bumper", "Right bumper", "Left grip", "Right grip",
                          "Left stick click", "Right stick click", "A", "B", "X", "Y",
                          "D-pad up", "D-pad down", "D-pad left", "D-pad right", "Menu", "View"},
        [LAYOUT_TOUCH] = {"Left trigger", "Right trigger", "Left grip", "Right grip", "Left grip", "Right grip",
                          "Left stick click", "Right stick click", "A", "B", "X", "Y",
                          "≡ + stick up", "≡ + stick down", "≡ + stick left", "≡ + stick right", "≡ + A", "≡"},
        [LAYOUT_INDEX] = {"Left trigger", "Right trigger", "Left grip", "Right grip", "Left grip", "Right grip",
                          "Left stick click", "Right stick click", "Right A", "Right B", "Left A", "Left B",
                          "Left pad + up", "Left pad + down", "Left pad + left", "Left pad + right",
                          "Right pad", "Left pad"},
        [LAYOUT_SIMPLE] = {"Left select", "Right select", [BUTTON_MENU] = "Right menu", "Left menu"},
    };
    // clang-format on
    return names[layout == LAYOUT_NONE ? LAYOUT_FRAME : layout][button];
}
