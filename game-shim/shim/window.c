#include "parts.h"

#include <stdatomic.h>

#define WINDOW_HIDDEN 0x8
#define WINDOW_HAS_KEYBOARD 0x200
#define WINDOW_HAS_MOUSE 0x400
/* SDL 2 cannot list its windows, but numbers them from 1. */
#define WINDOW_IDS_IN_2 64

/* The window that is to seem focused, or 0. The getters read it on any thread. */
static _Atomic uint32_t focused_id;
static uint32_t newest_id;

static void *focused_window(void)
{
    return focused_id ? sdl.window_from_id(focused_id) : NULL;
}

static void *keyboard_focus(void)
{
    void *real = sdl.keyboard_focus();
    return real ? real : focused_window();
}

static void *mouse_focus(void)
{
    void *real = sdl.mouse_focus();
    return real ? real : focused_window();
}

static uint64_t window_flags(void *window)
{
    return sdl.window_flags(window) |
           (window && window == focused_window() ? WINDOW_HAS_KEYBOARD | WINDOW_HAS_MOUSE : 0);
}

void window_override(void)
{
    SDL_REPLACE(keyboard_focus, keyboard_focus);
    SDL_REPLACE(mouse_focus, mouse_focus);
    SDL_REPLACE(window_flags, window_flags);
}

static void consider(void *handle, struct window *largest)
{
    if (!handle || (sdl.window_flags(handle) & WINDOW_HIDDEN))
        return;
    struct window window = {handle, sdl.window_id(handle)};
    sdl.window_size(handle, &window.size[0], &window.size[1]);
    if ((int64_t)window.size[0] * window.size[1] > (int64_t)largest->size[0] * largest->size[1])
        *largest = window;
}

static struct window largest_window(void)
{
    struct window largest = {0};
    if (!sdl.was_init(SDL_PART_VIDEO))
        return largest;
    if (sdl.version == 2) {
        uint32_t first = newest_id > WINDOW_IDS_IN_2 / 2 ? newest_id - WINDOW_IDS_IN_2 / 2 : 1;
        for (uint32_t id = first; id < first + WINDOW_IDS_IN_2; id++)
            consider(sdl.window_from_id(id), &largest);
    } else {
        int count = 0;
        void **windows = sdl.windows(&count);
        for (int i = 0; i < count; i++)
            consider(windows[i], &largest);
        sdl.free((void *)windows);
    }
    newest_id = largest.id ? largest.id : newest_id;
    return largest;
}

/* Tells of the difference between the truth and the pretence, as the pretence begins or ends. */
static void announce(uint32_t id, bool begins)
{
    void *window = id ? sdl.window_from_id(id) : NULL;
    if (!window)
        return;
    uint64_t flags = sdl.window_flags(window);
    if (!(flags & WINDOW_HAS_MOUSE))
        event_push(&(struct event){begins ? EVENT_MOUSE_ENTER : EVENT_MOUSE_LEAVE, id});
    if (!(flags & WINDOW_HAS_KEYBOARD))
        event_push(&(struct event){begins ? EVENT_FOCUS_GAINED : EVENT_FOCUS_LOST, id});
}

struct window window_prepare(bool worn)
{
    struct window window = largest_window();
    uint32_t id = worn ? window.id : 0;
    uint32_t before = atomic_exchange(&focused_id, id);
    if (id == before)
        return window;
    if (window.handle)
        announce(before, false);
    announce(id, true);
    if (id) {
        /* SDL acts on the true focus by itself. */
        sdl.set_hint("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1");
        sdl.set_hint("SDL_VIDEO_MINIMIZE_ON_FOCUS_LOSS", "0");
    }
    return window;
}

bool window_amend(const struct event *event)
{
    bool loss = event->type == EVENT_FOCUS_LOST || event->type == EVENT_MOUSE_LEAVE;
    return !loss || event->source != focused_id;
}
