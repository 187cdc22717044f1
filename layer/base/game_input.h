/* A gamepad, a keyboard and a mouse, as the game is to see them. The layout is the same in 32 and 64 bits. */
#pragma once

#include "base/view.h"

#include <stdbool.h>
#include <stdint.h>

/* An Xbox pad's, in SDL's order. */
enum pad_button {
    PAD_A,
    PAD_B,
    PAD_X,
    PAD_Y,
    PAD_BACK,
    PAD_GUIDE,
    PAD_START,
    PAD_LEFT_STICK,
    PAD_RIGHT_STICK,
    PAD_LEFT_BUMPER,
    PAD_RIGHT_BUMPER,
    PAD_UP,
    PAD_DOWN,
    PAD_LEFT,
    PAD_RIGHT,
    PAD_BUTTON_COUNT,
};

/* Sticks span -PAD_AXIS_MAX to PAD_AXIS_MAX, with right and down positive. Triggers rest at 0. */
enum pad_axis {
    PAD_LEFT_X,
    PAD_LEFT_Y,
    PAD_RIGHT_X,
    PAD_RIGHT_Y,
    PAD_LEFT_TRIGGER,
    PAD_RIGHT_TRIGGER,
    PAD_AXIS_COUNT,
};
#define PAD_AXIS_MAX 32767

/* In SDL's order. */
enum mouse_button {
    MOUSE_LEFT,
    MOUSE_MIDDLE,
    MOUSE_RIGHT,
    MOUSE_BACK,
    MOUSE_FORWARD,
    MOUSE_BUTTON_COUNT,
};

/* Everything that is up or down has one number. A key's is its USB usage, which is also its SDL scancode. */
enum {
    SWITCH_PAD = 256,                             /* + enum pad_button */
    SWITCH_MOUSE = SWITCH_PAD + PAD_BUTTON_COUNT, /* + enum mouse_button */
    SWITCH_COUNT = SWITCH_MOUSE + MOUSE_BUTTON_COUNT,
};

enum {
    USAGE_A = 4,
    USAGE_1 = 30,
    USAGE_RETURN = 40,
    USAGE_ESCAPE,
    USAGE_BACKSPACE,
    USAGE_TAB,
    USAGE_SPACE,
    USAGE_F1 = 58,
    USAGE_RIGHT = 79,
    USAGE_LEFT,
    USAGE_DOWN,
    USAGE_UP,
    USAGE_CTRL = 224,
    USAGE_SHIFT,
    USAGE_ALT,
};

struct switches {
    uint32_t words[(SWITCH_COUNT + 31) / 32];
};

static inline bool switch_is_down(const struct switches *switches, unsigned number)
{
    return (switches->words[number / 32] >> (number % 32)) & 1;
}

static inline void switch_set(struct switches *switches, unsigned number, bool down)
{
    uint32_t bit = 1U << (number % 32);
    switches->words[number / 32] = (switches->words[number / 32] & ~bit) | (down ? bit : 0);
}

/* What an unshifted key of a US keyboard types, or 0. */
static inline char usage_character(unsigned usage)
{
    static const char typed[] = "abcdefghijklmnopqrstuvwxyz1234567890\r\033\b\t -=[]\\\0;'`,./";
    return usage >= USAGE_A && usage - USAGE_A < sizeof typed ? typed[usage - USAGE_A] : '\0';
}

/* For the game's hooks. */
struct player_state {
    struct pose hands[2]; /* where the main hand and the off hand point from, in the reference space */
    uint32_t tracked[2];
    uint32_t actions; /* a bit for each `action_` option that is held, from `action_fire` on */
};

struct game_input {
    struct player_state player;
    struct switches down;
    int16_t axes[PAD_AXIS_COUNT];
    uint32_t pointing; /* the hand has the mouse, at `pointer` */
    float pointer[2];  /* 0 to 1 across the window, from its top left */
    /* Running totals, which wrap: a reader takes the difference from what it saw last. */
    uint32_t motion_px[2]; /* for mouse look: right, down */
    uint32_t wheel;        /* notches away from the player */
};
