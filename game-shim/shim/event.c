#include "event.h"

#include <string.h>

/* An event is a header, whose time SDL fills in, and then one of the bodies below. */
#define HEADER_BYTES_2 8
#define HEADER_BYTES_3 16

#define WINDOW_EVENT_2 0x200
/* SDL 2 has one window event, with the kind inside it. */
#define WINDOW_KIND_TO_TYPE (EVENT_MOUSE_ENTER - 10)

struct window_body {
    uint32_t window;
    uint8_t kind_in_2;
};

struct key_body_2 {
    uint32_t window;
    uint8_t down, repeat, padding[2];
    uint32_t scancode, key;
    uint16_t modifiers;
};

struct key_body_3 {
    uint32_t window, keyboard, scancode, key;
    uint16_t modifiers, raw;
    uint8_t down, repeat;
};

struct text_body_2 {
    uint32_t window;
    char text[32];
};

struct text_body_3 {
    uint32_t window;
    const char *text;
};

struct motion_body {
    uint32_t window, mouse, buttons;
    union sdl_number position[2], motion[2];
};

struct click_body {
    uint32_t window, mouse;
    uint8_t button, down, clicks, padding;
    union sdl_number position[2];
};

struct wheel_body_2 {
    uint32_t window, mouse;
    int32_t notches[2];
    uint32_t flipped;
    float amount[2];
    int32_t position[2];
};

struct wheel_body_3 {
    uint32_t window, mouse;
    float amount[2];
    uint32_t flipped;
    float position[2];
    int32_t notches[2];
};

struct joystick_body {
    uint32_t joystick;
    uint8_t index, state, padding[2];
    int16_t axis;
};

size_t event_size(void)
{
    return sdl.version == 2 ? 56 : 128;
}

static size_t header_size(void)
{
    return sdl.version == 2 ? HEADER_BYTES_2 : HEADER_BYTES_3;
}

#define SET_BODY(raw, ...) memcpy((raw)->bytes + header_size(), &(__VA_ARGS__), sizeof(__VA_ARGS__))

static void write_key(union sdl_raw_event *raw, const struct event *event)
{
    uint8_t down = event->type == EVENT_KEY_DOWN;
    uint32_t scancode = (uint32_t)event->index;
    uint32_t key = sdl.key_from_scancode(event->index, 0, true);
    uint16_t modifiers = sdl.modifiers();
    if (sdl.version == 2)
        SET_BODY(raw, (struct key_body_2){event->source, down, 0, {0}, scancode, key, modifiers});
    else
        SET_BODY(raw, (struct key_body_3){event->source, 0, scancode, key, modifiers, 0, down, 0});
}

static void push_text(const struct event *event)
{
    /* SDL 3 keeps only a pointer, for as long as the game likes. */
    static char strings[128][2];
    char *text = strings[event->index & 127];
    text[0] = (char)(event->index & 127);
    union sdl_raw_event raw = {.bytes = {0}};
    raw.type = EVENT_TEXT;
    if (sdl.push_event_in_3) {
        memcpy(raw.bytes + HEADER_BYTES_3, &(struct text_body_3){event->source, text}, sizeof(struct text_body_3));
        sdl.push_event_in_3(&raw);
    } else {
        SET_BODY(&raw, (struct text_body_2){event->source, {text[0]}});
        sdl.push_event(&raw);
    }
}

static void write_mouse(union sdl_raw_event *raw, const struct event *event)
{
    union sdl_number at[2];
    union sdl_number by[2];
    for (int i = 0; i < 2; i++) {
        sdl_number_set(&at[i], event->position[i]);
        sdl_number_set(&by[i], event->motion[i]);
    }
    uint32_t window = event->source;
    int value = event->value;
    if (event->type == EVENT_MOUSE_MOTION)
        SET_BODY(raw, (struct motion_body){window, 0, (uint32_t)value, {at[0], at[1]}, {by[0], by[1]}});
    else if (event->type != EVENT_MOUSE_WHEEL)
        SET_BODY(
            raw,
            (struct click_body){
                window, 0, (uint8_t)event->index, event->type == EVENT_MOUSE_DOWN, (uint8_t)value, 0, {at[0], at[1]}});
    else if (sdl.version == 2)
        SET_BODY(raw, (struct wheel_body_2){window, 0, {0, value}, 0, {0, (float)value}, {at[0].whole, at[1].whole}});
    else
        SET_BODY(raw, (struct wheel_body_3){window, 0, {0, (float)value}, 0, {at[0].real, at[1].real}, {0, value}});
}

void event_push(const struct event *event)
{
    if (event->type == EVENT_TEXT) {
        push_text(event);
        return;
    }
    union sdl_raw_event raw = {.bytes = {0}};
    raw.type = event->type;
    if (event->type < EVENT_KEY_DOWN) {
        struct window_body body = {.window = event->source};
        if (sdl.version == 2) {
            raw.type = WINDOW_EVENT_2;
            body.kind_in_2 = (uint8_t)(event->type - WINDOW_KIND_TO_TYPE);
        }
        SET_BODY(&raw, body);
    } else if (event->type < EVENT_MOUSE_MOTION) {
        write_key(&raw, event);
    } else if (event->type < EVENT_JOYSTICK_AXIS) {
        write_mouse(&raw, event);
    } else {
        SET_BODY(&raw,
                 (struct joystick_body){event->source, (uint8_t)event->index, event->type == EVENT_JOYSTICK_DOWN});
        if (event->type <= EVENT_JOYSTICK_HAT)
            event_set_value(&raw, event->value);
    }
    sdl.push_event(&raw);
}

struct event event_read(const union sdl_raw_event *raw)
{
    struct joystick_body body;
    memcpy(&body, raw->bytes + header_size(), sizeof body);
    struct event event = {raw->type, body.joystick, body.index,
                          raw->type == EVENT_JOYSTICK_HAT ? body.state : body.axis};
    /* A window's id and kind lie where a joystick's id and index do. */
    if (sdl.version == 2 && raw->type == WINDOW_EVENT_2)
        event.type = WINDOW_KIND_TO_TYPE + body.index;
    return event;
}

void event_set_value(union sdl_raw_event *raw, int value)
{
    struct joystick_body body;
    memcpy(&body, raw->bytes + header_size(), sizeof body);
    if (raw->type == EVENT_JOYSTICK_HAT)
        body.state = (uint8_t)value;
    else
        body.axis = (int16_t)value;
    SET_BODY(raw, body);
}
