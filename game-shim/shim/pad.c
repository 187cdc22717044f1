/* The controllers are laid over one of SDL's joysticks: the game's first gamepad, or else an idle virtual one. Changes
 * are pushed as joystick events, from which SDL makes gamepad events itself, and the getters return both together. */
#include "mapping.h"
#include "parts.h"

#include "base/clock.h"
#include "base/util.h"

#include <stdatomic.h>
#include <stdlib.h>

#define NO_JOYSTICK UINT32_MAX
#define JOYSTICK_TYPE_GAMEPAD 1
/* Within the dead zone of most games, and beyond the drift of most sticks. */
#define TURN_TILT (PAD_AXIS_MAX / 8)
#define PAD_NAME "unflat VR controllers"

static uint32_t virtual_id = NO_JOYSTICK;
static struct mapping mapping;
static atomic_bool devices_changed = true;
static int64_t next_look_ns;

/* The getters read these on any thread. */
static _Atomic uint32_t target_id = NO_JOYSTICK;
static struct {
    _Atomic int16_t axes[PAD_AXIS_COUNT];
    atomic_bool buttons[PAD_BUTTON_COUNT];
    _Atomic int16_t raw_axes[RAW_AXES];
    _Atomic int16_t raw_rests[RAW_AXES];
    _Atomic uint8_t raw_hats[RAW_HATS];
    atomic_bool raw_buttons[RAW_BUTTONS];
} held;
static struct {
    _Atomic uint16_t heavy, light;
    _Atomic int64_t until_ns;
} rumble;

static int16_t further(int rest, int one, int other)
{
    return (int16_t)(abs(one - rest) >= abs(other - rest) ? one : other);
}

static int16_t merged_axis(int axis, int physical)
{
    return axis >= 0 && axis < PAD_AXIS_COUNT ? further(0, physical, held.axes[axis]) : (int16_t)physical;
}

static int16_t merged_raw_axis(int axis, int physical)
{
    return axis >= 0 && axis < RAW_AXES ? further(held.raw_rests[axis], physical, held.raw_axes[axis])
                                        : (int16_t)physical;
}

static uint8_t held_hat(int hat)
{
    return hat >= 0 && hat < RAW_HATS ? held.raw_hats[hat] : 0;
}

static bool holds_button(int button)
{
    return button >= 0 && button < PAD_BUTTON_COUNT && held.buttons[button];
}

static bool holds_raw_button(int button)
{
    return button >= 0 && button < RAW_BUTTONS && held.raw_buttons[button];
}

static bool is_target(void *joystick)
{
    return joystick && target_id != NO_JOYSTICK && sdl.joystick_id(joystick) == target_id;
}

static bool is_target_gamepad(void *gamepad)
{
    if (!gamepad || target_id == NO_JOYSTICK)
        return false;
    return sdl.version == 2 ? is_target(sdl.gamepad_joystick(gamepad)) : sdl.gamepad_id(gamepad) == target_id;
}

static int joystick_axis(void *joystick, int axis)
{
    int16_t physical = sdl.joystick_axis(joystick, axis);
    return is_target(joystick) ? merged_raw_axis(axis, physical) : physical;
}

static int joystick_hat(void *joystick, int hat)
{
    return sdl.joystick_hat(joystick, hat) | (is_target(joystick) ? held_hat(hat) : 0);
}

static int joystick_button(void *joystick, int button)
{
    return sdl.joystick_button(joystick, button) || (holds_raw_button(button) && is_target(joystick));
}

static int gamepad_axis(void *gamepad, int axis)
{
    int16_t physical = sdl.gamepad_axis(gamepad, axis);
    return is_target_gamepad(gamepad) ? merged_axis(axis, physical) : physical;
}

static int gamepad_button(void *gamepad, int button)
{
    return sdl.gamepad_button(gamepad, button) || (holds_button(button) && is_target_gamepad(gamepad));
}

/* Returns SDL's word for success, since the hands rumble even if the physical pad cannot. */
static int rumble_hands(uint16_t heavy, uint16_t light, uint32_t duration_ms)
{
    /* SDL takes 0 as "until told otherwise", and cuts any other duration to this. */
    const uint32_t longest_ms = 0xffff;
    rumble.heavy = heavy;
    rumble.light = light;
    rumble.until_ns = clock_now_ns() + (duration_ms ? MIN(duration_ms, longest_ms) : longest_ms) * INT64_C(1000000);
    return sdl.version == 3;
}

static int rumble_joystick(void *joystick, uint16_t heavy, uint16_t light, uint32_t duration_ms)
{
    int result = sdl.rumble_joystick(joystick, heavy, light, duration_ms);
    return is_target(joystick) ? rumble_hands(heavy, light, duration_ms) : result;
}

static int rumble_gamepad(void *gamepad, uint16_t heavy, uint16_t light, uint32_t duration_ms)
{
    int result = sdl.rumble_gamepad(gamepad, heavy, light, duration_ms);
    return is_target_gamepad(gamepad) ? rumble_hands(heavy, light, duration_ms) : result;
}

void pad_override(void)
{
    SDL_REPLACE(joystick_axis, joystick_axis);
    SDL_REPLACE(joystick_hat, joystick_hat);
    SDL_REPLACE(joystick_button, joystick_button);
    SDL_REPLACE(gamepad_axis, gamepad_axis);
    SDL_REPLACE(gamepad_button, gamepad_button);
    SDL_REPLACE(rumble_joystick, rumble_joystick);
    SDL_REPLACE(rumble_gamepad, rumble_gamepad);
}

/* Only there so that SDL says that the pad can rumble. */
static int accept_rumble(void *context, uint16_t heavy, uint16_t light)
{
    (void)context, (void)heavy, (void)light;
    return sdl.version == 3;
}

static void plug_in(void)
{
    struct description_2 {
        uint16_t version, type, axes, buttons, hats, vendor, product, padding;
        uint32_t button_mask, axis_mask;
        const char *name;
        void *context, *update, *set_player, *rumble, *others[3];
    } in_2 = {
        1, JOYSTICK_TYPE_GAMEPAD, PAD_AXIS_COUNT, PAD_BUTTON_COUNT, .name = PAD_NAME, .rumble = (void *)accept_rumble};
    struct description_3 {
        uint32_t size;
        uint16_t type, padding, vendor, product, axes, buttons, absent[6];
        uint32_t button_mask, axis_mask;
        const char *name;
        void *touchpads, *sensors, *context, *update, *set_player, *rumble, *others[5];
    } in_3 = {sizeof in_3,      JOYSTICK_TYPE_GAMEPAD,          .axes = PAD_AXIS_COUNT, .buttons = PAD_BUTTON_COUNT,
              .name = PAD_NAME, .rumble = (void *)accept_rumble};
    if (sdl.version == 2) {
        virtual_id = sdl.joystick_id_at((int)sdl.attach_virtual(&in_2));
    } else {
        uint32_t id = sdl.attach_virtual(&in_3);
        virtual_id = id ? id : NO_JOYSTICK;
    }
}

struct device {
    uint32_t id;
    uint32_t key; /* what SDL's functions want for it: an index in SDL 2, the id in SDL 3 */
};

/* The first gamepad that is, or is not, the virtual one. */
static struct device find_gamepad(bool virtual)
{
    struct device found = {NO_JOYSTICK, 0};
    int count = 0;
    uint32_t *ids = NULL;
    if (sdl.version == 2)
        count = sdl.joystick_count();
    else
        ids = sdl.gamepads(&count);
    for (int i = 0; i < count && found.id == NO_JOYSTICK; i++) {
        struct device device =
            ids ? (struct device){ids[i], ids[i]} : (struct device){sdl.joystick_id_at(i), (uint32_t)i};
        if ((device.id == virtual_id) == virtual && (ids || sdl.is_gamepad_at(i)))
            found = device;
    }
    sdl.free(ids);
    return found;
}

static void choose_target(const struct shim_host *host)
{
    struct device own = find_gamepad(true);
    struct device target = find_gamepad(false);
    if (target.id != NO_JOYSTICK && own.id != NO_JOYSTICK) {
        sdl.detach_virtual(own.key);
        target = find_gamepad(false);
    } else if (target.id == NO_JOYSTICK) {
        if (own.id == NO_JOYSTICK)
            plug_in();
        target = find_gamepad(true);
    }
    if (target.id == target_id)
        return;

    pad_apply(&(struct game_input){0});
    char *text = target.id == NO_JOYSTICK ? NULL : sdl.gamepad_mapping(target.key);
    mapping_parse(&mapping, text ? text : "");
    sdl.free(text);
    /* Where the new pad's axes rest is no change to tell of. */
    target_id = NO_JOYSTICK;
    pad_apply(&(struct game_input){0});
    target_id = target.id;
    host->log("controls: SDL %d has the controllers as %s", sdl.version,
              target.id == NO_JOYSTICK  ? "no gamepad"
              : target.id == virtual_id ? "a gamepad"
                                        : "part of its first gamepad");
}

static bool can_serve(void)
{
    /* Virtual gamepads came with SDL 2.24. */
    return sdl.attach_virtual && sdl.was_init(SDL_PART_JOYSTICK);
}

void pad_prepare(bool wanted, const struct shim_host *host)
{
    if (!can_serve()) {
        target_id = virtual_id = NO_JOYSTICK;
        return;
    }
    /* The game may have turned device events off, or have restarted SDL between two polls. */
    int64_t now_ns = clock_now_ns();
    if (!wanted || (!atomic_exchange(&devices_changed, false) && now_ns < next_look_ns))
        return;
    next_look_ns = now_ns + INT64_C(1000000000);
    sdl.lock_joysticks();
    choose_target(host);
    sdl.unlock_joysticks();
}

/* SDL sends events only for a joystick that the game has opened. */
static void *opened_target(void)
{
    return target_id == NO_JOYSTICK ? NULL : sdl.joystick_from_id(target_id);
}

static void change_raw(const struct raw_pad *raw, void *joystick)
{
    for (int i = 0; i < RAW_AXES; i++) {
        held.raw_rests[i] = raw->rests[i];
        if (atomic_exchange(&held.raw_axes[i], raw->axes[i]) != raw->axes[i] && joystick)
            event_push(&(struct event){EVENT_JOYSTICK_AXIS, target_id, i, joystick_axis(joystick, i)});
    }
    for (int i = 0; i < RAW_HATS; i++)
        if (atomic_exchange(&held.raw_hats[i], raw->hats[i]) != raw->hats[i] && joystick)
            event_push(&(struct event){EVENT_JOYSTICK_HAT, target_id, i, joystick_hat(joystick, i)});
    for (int i = 0; i < RAW_BUTTONS; i++)
        if (held.raw_buttons[i] != raw->buttons[i]) {
            held.raw_buttons[i] = raw->buttons[i];
            if (joystick && !sdl.joystick_button(joystick, i))
                event_push(&(struct event){raw->buttons[i] ? EVENT_JOYSTICK_DOWN : EVENT_JOYSTICK_UP, target_id, i});
        }
}

void pad_apply(const struct game_input *input)
{
    if (!can_serve())
        return;
    for (int i = 0; i < PAD_AXIS_COUNT; i++)
        held.axes[i] = input->axes[i];
    for (int i = 0; i < PAD_BUTTON_COUNT; i++)
        held.buttons[i] = switch_is_down(&input->down, SWITCH_PAD + i);
    struct raw_pad raw;
    mapping_apply(&mapping, input, &raw);
    /* SDL's own handling of these events expects the lock. */
    sdl.lock_joysticks();
    change_raw(&raw, opened_target());
    sdl.unlock_joysticks();
}

static bool real_stick_turns(void)
{
    void *joystick = opened_target();
    struct raw_pad raw;
    mapping_apply(&mapping, &(struct game_input){.axes[PAD_RIGHT_X] = PAD_AXIS_MAX}, &raw);
    for (int i = 0; joystick && i < RAW_AXES; i++)
        if (raw.axes[i] != raw.rests[i])
            return abs(sdl.joystick_axis(joystick, i) - raw.rests[i]) > TURN_TILT;
    return false;
}

void pad_report(struct ipc_feedback *feedback)
{
    feedback->player_turns |= real_stick_turns();
    feedback->serves_pad = can_serve();
    feedback->pad_opened = opened_target() != NULL;
    feedback->rumble[0] = (float)rumble.heavy / UINT16_MAX;
    feedback->rumble[1] = (float)rumble.light / UINT16_MAX;
    feedback->rumble_until_ns = rumble.until_ns;
}

bool pad_amend(const struct event *event, union sdl_raw_event *raw)
{
    if (event->type == EVENT_JOYSTICK_ADDED || event->type == EVENT_JOYSTICK_REMOVED)
        devices_changed = true;
    if (event->source != target_id)
        return true;
    switch (event->type) {
    case EVENT_JOYSTICK_AXIS:
        event_set_value(raw, merged_raw_axis(event->index, event->value));
        return true;
    case EVENT_GAMEPAD_AXIS:
        event_set_value(raw, merged_axis(event->index, event->value));
        return true;
    case EVENT_JOYSTICK_HAT:
        event_set_value(raw, event->value | held_hat(event->index));
        return true;
    case EVENT_JOYSTICK_UP:
        return !holds_raw_button(event->index);
    case EVENT_GAMEPAD_UP:
        return !holds_button(event->index);
    default:
        return true;
    }
}
