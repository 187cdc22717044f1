/* SDL's events, in one form for both versions. */
#pragma once

#include "sdl.h"

/* The numbers are SDL's, and the same in both versions but for the window's, which are SDL 3's. */
enum event_type {
    EVENT_MOUSE_ENTER = 0x20c,
    EVENT_MOUSE_LEAVE,
    EVENT_FOCUS_GAINED,
    EVENT_FOCUS_LOST,
    EVENT_KEY_DOWN = 0x300,
    EVENT_KEY_UP,
    EVENT_TEXT = 0x303,
    EVENT_MOUSE_MOTION = 0x400,
    EVENT_MOUSE_DOWN,
    EVENT_MOUSE_UP,
    EVENT_MOUSE_WHEEL,
    EVENT_JOYSTICK_AXIS = 0x600,
    EVENT_JOYSTICK_HAT = 0x602,
    EVENT_JOYSTICK_DOWN,
    EVENT_JOYSTICK_UP,
    EVENT_JOYSTICK_ADDED,
    EVENT_JOYSTICK_REMOVED,
    EVENT_GAMEPAD_AXIS = 0x650,
    EVENT_GAMEPAD_DOWN,
    EVENT_GAMEPAD_UP,
};

struct event {
    uint32_t type;
    uint32_t source; /* the window's or the joystick's id */
    int index;       /* scancode, character, mouse button (from 1), or a joystick's axis, hat or button */
    int value;       /* of an axis or a hat; wheel notches; clicks in a row; the mouse's buttons, for motion */
    float position[2];
    float motion[2];
};

union sdl_raw_event {
    uint32_t type;
    uint8_t bytes[128];
    uint64_t alignment;
};

/* How many of those bytes the game's SDL uses. */
size_t event_size(void);

void event_push(const struct event *event);
/* Gives `type` for every event, and the rest for those of windows, joysticks and gamepads. */
struct event event_read(const union sdl_raw_event *raw);
/* Changes the value in an axis or hat event. */
void event_set_value(union sdl_raw_event *raw, int value);
