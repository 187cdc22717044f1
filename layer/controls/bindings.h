/* What each button presses in the game: button to actions, and action to pad buttons, keys and mouse buttons. */
#pragma once

#include "base/game_input.h"
#include "base/option_table.h"
#include "controls/gestures.h"

struct presses {
    struct switches switches;
    bool trigger[2];  /* the pad's, which follow the button's travel */
    int wheel;        /* notches for each press */
    uint32_t actions; /* as in struct player_state */
};

struct bindings {
    struct presses buttons[BUTTON_COUNT + GESTURE_COUNT]; /* a gesture is one more button */
    const char *text[BUTTON_COUNT];                       /* as written; lives as long as the options */
    enum option_stick_left sticks[2];
};

/* Told of each word that names nothing. The word is left out, and the rest of its line applies. */
typedef void (*bindings_report)(const struct option_info *option, const char *message);

/* The Xbox layout. */
void bindings_for_pad(struct bindings *bindings);
/* The layout that the `button_`, `gesture_`, `action_` and `stick_` options describe. `report` may be NULL. */
void bindings_for_vr(struct bindings *bindings, const struct options *options, bindings_report report);

/* What is left of the controllers for the game. */
struct game_hands {
    uint32_t down; /* BUTTON_BITs, and above them GESTURE_BITs */
    float trigger[2];
    float stick[2][2];
};

/* Zero it to start. */
struct bindings_state {
    uint32_t down;
    uint32_t directions[2];
    float motion_px[2]; /* the fraction that has not been sent yet */
};

/* Sets the switches and axes of `input`, and adds to its totals. `look_px` is what a full tilt moves the mouse by. */
void bindings_apply(const struct bindings *bindings, struct bindings_state *state, const struct game_hands *hands,
                    float look_px, struct game_input *input);
