/* Keys and mouse. SDL's state does not follow pushed events, so the mouse's getters are replaced, and the keyboard's
 * state, which games hold a pointer to, is written in place. */
#include "parts.h"

#include "base/clock.h"
#include "base/util.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#define DOUBLE_CLICK_NS INT64_C(500000000)
/* SDL's own allowance, which suits an unsteady hand too. */
#define DOUBLE_CLICK_PX 32

static struct window window;
static float real_px[2];
static bool real_known;
static uint32_t real_moves, real_total_px;
static struct {
    unsigned button;
    int count;
    int64_t when_ns;
    float at_px[2];
} last_click;

/* The getters read these on any thread. */
static struct {
    atomic_bool has_mouse; /* the hand moved it last */
    _Atomic float at_px[2];
    atomic_int corner_px[2];     /* of the window, on the desktop */
    _Atomic float motion_px[2];  /* its own and the real mouse's, since the game last asked */
    _Atomic float real_right_px; /* since the last report */
    atomic_uint buttons;
} hand;

static uint32_t mouse_state(union sdl_number *x, union sdl_number *y)
{
    uint32_t buttons = sdl.mouse_state(x, y);
    if (hand.has_mouse) {
        sdl_number_set(x, hand.at_px[0]);
        sdl_number_set(y, hand.at_px[1]);
    }
    return buttons | hand.buttons;
}

static uint32_t mouse_state_global(union sdl_number *x, union sdl_number *y)
{
    uint32_t buttons = sdl.mouse_state_global(x, y);
    if (hand.has_mouse) {
        sdl_number_set(x, hand.at_px[0] + (float)hand.corner_px[0]);
        sdl_number_set(y, hand.at_px[1] + (float)hand.corner_px[1]);
    }
    return buttons | hand.buttons;
}

static void add_motion(_Atomic float *total_px, float px)
{
    float old_px = *total_px;
    while (!atomic_compare_exchange_weak(total_px, &old_px, old_px + px))
        ;
}

/* A captured mouse has no position that would tell of its moves. SDL forgets them once they are read. */
static uint32_t take_real_motion(void)
{
    union sdl_number real[2];
    uint32_t buttons = sdl.mouse_state_motion(&real[0], &real[1]);
    for (int i = 0; i < 2; i++)
        add_motion(&hand.motion_px[i], sdl_number_get(&real[i]));
    add_motion(&hand.real_right_px, sdl_number_get(&real[0]));
    return buttons;
}

static uint32_t mouse_state_motion(union sdl_number *x, union sdl_number *y)
{
    uint32_t buttons = take_real_motion();
    sdl_number_set(x, atomic_exchange(&hand.motion_px[0], 0));
    sdl_number_set(y, atomic_exchange(&hand.motion_px[1], 0));
    return buttons | hand.buttons;
}

void desk_override(void)
{
    SDL_REPLACE(mouse_state, mouse_state);
    SDL_REPLACE(mouse_state_global, mouse_state_global);
    SDL_REPLACE(mouse_state_motion, mouse_state_motion);
}

void desk_prepare(const struct window *current)
{
    window = *current;
    if (!window.handle)
        return;
    union sdl_number now[2];
    sdl.mouse_state(&now[0], &now[1]);
    float x = sdl_number_get(&now[0]);
    float y = sdl_number_get(&now[1]);
    /* The first position that SDL learns is no move. */
    if (real_known && (x != real_px[0] || y != real_px[1])) {
        real_moves++;
        hand.has_mouse = false;
    }
    real_known = x != 0 || y != 0;
    real_px[0] = x;
    real_px[1] = y;
}

static struct event mouse_event(enum event_type type)
{
    union sdl_number at[2];
    uint32_t buttons = mouse_state(&at[0], &at[1]);
    return (struct event){type, window.id, 0, (int)buttons, {sdl_number_get(&at[0]), sdl_number_get(&at[1])}};
}

static void push_motion(int right_px, int down_px)
{
    struct event event = mouse_event(EVENT_MOUSE_MOTION);
    event.motion[0] = (float)right_px;
    event.motion[1] = (float)down_px;
    add_motion(&hand.motion_px[0], event.motion[0]);
    add_motion(&hand.motion_px[1], event.motion[1]);
    event_push(&event);
}

void desk_point(const float pointer[2])
{
    if (!window.handle)
        return;
    struct event before = mouse_event(EVENT_MOUSE_MOTION);
    int corner_px[2];
    int motion_px[2];
    sdl.window_position(window.handle, &corner_px[0], &corner_px[1]);
    for (int i = 0; i < 2; i++) {
        float size = (float)window.size[i];
        hand.at_px[i] = fminf(fmaxf(floorf(pointer[i] * size), 0), size - 1);
        hand.corner_px[i] = corner_px[i];
        motion_px[i] = (int)(hand.at_px[i] - floorf(before.position[i]));
    }
    hand.has_mouse = true;
    if (motion_px[0] || motion_px[1])
        push_motion(motion_px[0], motion_px[1]);
}

static void click(unsigned button, bool down)
{
    hand.buttons = (hand.buttons & ~(1U << button)) | (unsigned)down << button;
    struct event event = mouse_event(down ? EVENT_MOUSE_DOWN : EVENT_MOUSE_UP);
    if (down) {
        int64_t now_ns = clock_now_ns();
        bool again =
            button == last_click.button && now_ns - last_click.when_ns < DOUBLE_CLICK_NS &&
            hypotf(event.position[0] - last_click.at_px[0], event.position[1] - last_click.at_px[1]) < DOUBLE_CLICK_PX;
        last_click = (__typeof__(last_click)){
            button, again ? MIN(last_click.count + 1, UINT8_MAX) : 1, now_ns, {event.position[0], event.position[1]}};
    }
    event.index = (int)button + 1;
    event.value = last_click.count;
    if (window.handle)
        event_push(&event);
}

static void key(unsigned usage, bool down, char text)
{
    if (!window.handle)
        return;
    sdl.keyboard_state(NULL)[usage] = down;
    unsigned modifier = usage == USAGE_SHIFT ? 0x1 : usage == USAGE_CTRL ? 0x40 : usage == USAGE_ALT ? 0x100 : 0;
    if (modifier)
        sdl.set_modifiers(down ? sdl.modifiers() | modifier : sdl.modifiers() & ~modifier);
    event_push(&(struct event){down ? EVENT_KEY_DOWN : EVENT_KEY_UP, window.id, (int)usage});
    if (down && text && sdl.text_input_active(window.handle))
        event_push(&(struct event){EVENT_TEXT, window.id, text});
}

void desk_switch(unsigned number, bool down, char text)
{
    if (number >= SWITCH_MOUSE)
        click(number - SWITCH_MOUSE, down);
    else
        key(number, down, text);
}

void desk_move(int right_px, int down_px, int wheel_notches)
{
    if (!window.handle)
        return;
    if (right_px || down_px)
        push_motion(right_px, down_px);
    /* Many games take an event as one notch, whatever it says. */
    for (int i = 0; i < MIN(abs(wheel_notches), 16); i++) {
        struct event event = mouse_event(EVENT_MOUSE_WHEEL);
        event.value = wheel_notches > 0 ? 1 : -1;
        event_push(&event);
    }
}

void desk_report(struct ipc_feedback *feedback)
{
    if (!window.handle)
        return;
    feedback->serves_mouse = true;
    feedback->mouse_captured = sdl.mouse_captured(window.handle);
    feedback->cursor_shown = !feedback->mouse_captured && sdl.cursor_shown(-1);
    feedback->cursor_moves = real_moves;
    take_real_motion();
    float whole_px = truncf(hand.real_right_px);
    add_motion(&hand.real_right_px, -whole_px);
    feedback->real_px = real_total_px += (uint32_t)(int32_t)whole_px;
    const uint8_t *keys = sdl.keyboard_state(NULL);
    feedback->player_turns |= keys[USAGE_LEFT] || keys[USAGE_RIGHT];
    for (int i = 0; i < 2; i++)
        feedback->cursor[i] = real_px[i] / (float)window.size[i];
}
