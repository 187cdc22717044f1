/* The game's own SDL, version 2 or 3, shared or static. Every public SDL function jumps through one table (SDL's
 * dynamic API), in an order that never changes; the shim calls and replaces functions through it, and links to no SDL.
 *
 * Where SDL 2 returns an int of 0 or 1 and SDL 3 a bool, the function is declared to return bool and its replacement
 * to return int: each is right for both versions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SDL2_LIBRARY "libSDL2-2.0.so.0"
#define SDL3_LIBRARY "libSDL3.so.0"

union sdl_raw_event;

/* X(name here, index in SDL 2's table, in SDL 3's, result, parameters); -1 where a version lacks it. */
// clang-format off
#define SDL_FUNCTIONS(X) \
    X(was_init,            16,  982, uint32_t,  (uint32_t parts)) \
    X(free,               336, 1036, void,      (void *memory)) \
    X(set_hint,           149,  819, bool,      (const char *name, const char *value)) \
    X(pump_events,         75,  681, void,      (void)) \
    X(peep_events,         76,  675, int,       (void *events, int count, int action, uint32_t min, uint32_t max)) \
    X(poll_event,          81,  677, bool,      (union sdl_raw_event *event)) \
    X(wait_event,          82,  972, bool,      (union sdl_raw_event *event)) \
    X(wait_event_timeout,  83,  973, bool,      (union sdl_raw_event *event, int timeout_ms)) \
    X(push_event,          84,  682, bool,      (union sdl_raw_event *event)) \
    X(add_event_watch,     -1,   19, bool,      (bool (*watch)(void *, union sdl_raw_event *), void *context)) \
    X(add_timer,           -1,   25, uint32_t,  (uint32_t ms, uint32_t (*ring)(void *, uint32_t, uint32_t), void *)) \
    X(run_on_main_thread,  -1, 1200, bool,      (void (*run)(void *), void *context, bool wait)) \
    X(lock_joysticks,     589,  626, void,      (void)) \
    X(unlock_joysticks,   590,  942, void,      (void)) \
    X(update_joysticks,   168,  954, void,      (void)) \
    X(update_gamepads,    104,  952, void,      (void)) \
    X(joystick_count,     154,   -1, int,       (void)) \
    X(joystick_id_at,     577,   -1, uint32_t,  (int index)) \
    X(is_gamepad_at,       97,   -1, bool,      (int index)) \
    X(gamepads,            -1,  349, uint32_t *, (int *count)) \
    X(gamepad_mapping,    621,  322, char *,    (uint32_t index_or_id)) \
    X(attach_virtual,     811,   28, uint32_t,  (const void *description)) \
    X(detach_virtual,     696,  151, void,      (uint32_t index_or_id)) \
    X(joystick_from_id,   546,  371, void *,    (uint32_t id)) \
    X(joystick_id,        163,  377, uint32_t,  (void *joystick)) \
    X(joystick_axis,      170,  365, int16_t,   (void *joystick, int axis)) \
    X(joystick_hat,       171,  376, uint8_t,   (void *joystick, int hat)) \
    X(joystick_button,    173,  368, bool,      (void *joystick, int button)) \
    X(rumble_joystick,    628,  766, int,       (void *joystick, uint16_t heavy, uint16_t light, uint32_t ms)) \
    X(gamepad_joystick,   102,   -1, void *,    (void *gamepad)) \
    X(gamepad_id,          -1,  318, uint32_t,  (void *gamepad)) \
    X(gamepad_axis,       108,  306, int16_t,   (void *gamepad, int axis)) \
    X(gamepad_button,     112,  309, bool,      (void *gamepad, int button)) \
    X(rumble_gamepad,     627,  764, int,       (void *gamepad, uint16_t heavy, uint16_t light, uint32_t ms)) \
    X(keyboard_focus,     175,  399, void *,    (void)) \
    X(keyboard_state,     176,  401, uint8_t *, (int *count)) \
    X(modifiers,          177,  410, uint16_t,  (void)) \
    X(set_modifiers,      178,  838, void,      (unsigned modifiers)) \
    X(key_from_scancode,  179,  397, uint32_t,  (int scancode, unsigned modifiers_in_3, bool for_event_in_3)) \
    X(text_input_active,  186,  928, bool,      (void *window_in_3)) \
    X(mouse_focus,        204,  411, void *,    (void)) \
    X(mouse_state,        205,  413, uint32_t,  (union sdl_number *x, union sdl_number *y)) \
    X(mouse_state_global, 537,  350, uint32_t,  (union sdl_number *x, union sdl_number *y)) \
    X(mouse_state_motion, 206,  460, uint32_t,  (union sdl_number *x, union sdl_number *y)) \
    X(mouse_captured,     209,  556, bool,      (void *window_in_3)) \
    X(cursor_shown,       217,  129, bool,      (int query_in_2)) \
    X(windows,             -1,  563, void **,   (int *count)) \
    X(window_id,          472,  544, uint32_t,  (void *window)) \
    X(window_from_id,     473,  541, void *,    (uint32_t id)) \
    X(window_flags,       474,  539, uint64_t,  (void *window)) \
    X(window_position,    481,  554, void,      (void *window, int *x, int *y)) \
    X(window_size,        483,  558, void,      (void *window, int *width, int *height))
// clang-format on

/* A mouse coordinate: whole in SDL 2. */
union sdl_number {
    int32_t whole;
    float real;
};

/* The functions as they were before any was replaced; NULL where the game's SDL is too old to have one. */
struct sdl {
    int version;
    /* SDL 3's own, also where it lies under sdl2-compat, which crashes when it is pushed a text event. */
    bool (*push_event_in_3)(union sdl_raw_event *event);
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define X(name, in_2, in_3, result, parameters) result(*name) parameters;
    SDL_FUNCTIONS(X)
#undef X
};
extern struct sdl sdl;

enum {
    SDL_PART_VIDEO = 0x20,
    SDL_PART_JOYSTICK = 0x200,
    SDL_PART_EVENTS = 0x4000,
};

/* SDL_DYNAPI_entry. `api` is SDL's version less one. */
typedef int32_t (*sdl_entry)(uint32_t api, void *table, uint32_t size_bytes);

struct sdl_table {
    void **entries;
    size_t count;
    int version;
};

/* The table of the SDL that is loaded as a library. */
bool sdl_table_of_library(struct sdl_table *table);

/* Fills `sdl`. False if the table is too short for the functions that the shim cannot do without. */
bool sdl_adopt(const struct sdl_table *table);
/* The game's calls to `sdl.name` go to `replacement` from now on. */
#define SDL_REPLACE(name, replacement) sdl_replace(offsetof(struct sdl, name), (void *)(replacement))
void sdl_replace(size_t offset, void *replacement);

float sdl_number_get(const union sdl_number *number);
/* Accepts NULL, as SDL does. */
void sdl_number_set(union sdl_number *number, float value);
