/* The ray from the hand, as a mouse on a quad. The trigger is the left button, the grip or bumper the right, a click of
 * the stick the middle, and the stick the wheel.
 *
 * It shares the hand with the gamepad and the cursor with a real mouse, so it sleeps while either is in use, and wakes
 * when the hand is turned or its trigger pulled. */
#pragma once

#include "base/game_input.h"
#include "controls/geometry.h"
#include "controls/hands.h"

/* Zero it to start. */
struct pointer {
    bool shown; /* awake and on the quad; the next four fields are set */
    enum side side;
    float at[2];      /* 0 to 1 across the quad, from its top left */
    uint32_t buttons; /* bits of enum mouse_button */
    int wheel;        /* this step's notches */
    uint32_t taken;   /* the BUTTON_BITs that the game is not to get; with any, the hand's stick too */

    bool awake, has_rest, clinging;
    struct pose rest; /* how the hand pointed when it fell asleep */
    int64_t sleep_until_ns;
    float wheel_fraction;
};

struct pointer_moment {
    const struct steady_hands *hands;
    const struct quad *quad; /* NULL: there is nothing to point at */
    enum side dominant;
    bool shares_with_pad;
    bool real_mouse_moved;
    int64_t now_ns;
    float step_s;
};

void pointer_step(struct pointer *pointer, const struct pointer_moment *moment);
