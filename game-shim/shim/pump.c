#include "parts.h"

#include "base/clock.h"
#include "base/util.h"

#include <stdatomic.h>
#include <string.h>

/* A game that sleeps until its next event is woken this often to look for the controllers' input. */
#define WAIT_SLICE_MS 8
#define PEEP_GET 2
/* After this many polls, the game is known to poll for itself. */
#define POLLS_TO_BE_SURE 10

static const struct shim_host *host;
static atomic_flag pumping = ATOMIC_FLAG_INIT;
/* The game has emptied the queue, so its next poll begins another frame. */
static atomic_bool drained = true;

static atomic_uint polls;
static atomic_bool visit_pending;

/* What the game has been told. */
static struct game_input told;
static int64_t writer_id;
static uint32_t edges_told;

static void tell_switch(unsigned number, bool down, char text)
{
    if (number >= SWITCH_COUNT || switch_is_down(&told.down, number) == down)
        return;
    switch_set(&told.down, number, down);
    if (number >= SWITCH_PAD && number < SWITCH_MOUSE)
        pad_apply(&told);
    else
        desk_switch(number, down, text);
}

/* Stops before a switch's second change, so that a game which only looks at the state sees every tap. Returns whether
 * the game has caught up. */
static bool tell_edges(const struct ipc_input *input)
{
    struct switches changed = {0};
    for (; edges_told != input->edge_count; edges_told++) {
        const struct ipc_edge *edge = &input->edges[edges_told % IPC_EDGES];
        if (edge->number >= SWITCH_COUNT)
            continue;
        if (switch_is_down(&changed, edge->number))
            return false;
        switch_set(&changed, edge->number, true);
        if (edge->number >= SWITCH_MOUSE && edge->pointer[0] >= 0)
            desk_point(edge->pointer);
        tell_switch(edge->number, edge->down, edge->text);
    }
    return true;
}

static void tell(const struct ipc_input *input)
{
    const struct game_input *now = &input->now;
    /* After a long pause in the game's polling, old presses would only surprise the player. */
    if (input->writer_id != writer_id || input->edge_count - edges_told > IPC_EDGES / 2) {
        writer_id = input->writer_id;
        edges_told = input->edge_count;
        memcpy(told.motion_px, now->motion_px, sizeof told.motion_px);
        told.wheel = now->wheel;
    }
    memcpy(told.axes, now->axes, sizeof told.axes);
    pad_apply(&told);
    bool had_edges = edges_told != input->edge_count;
    if (tell_edges(input)) {
        for (unsigned i = 0; memcmp(&told.down, &now->down, sizeof told.down) != 0 && i < SWITCH_COUNT; i++)
            tell_switch(i, switch_is_down(&now->down, i), '\0');
        /* A game that reads the position once a frame must find it where the click was. */
        if (now->pointing && !had_edges)
            desk_point(now->pointer);
    }
    desk_move((int32_t)(now->motion_px[0] - told.motion_px[0]), (int32_t)(now->motion_px[1] - told.motion_px[1]),
              (int32_t)(now->wheel - told.wheel));
    memcpy(told.motion_px, now->motion_px, sizeof told.motion_px);
    told.wheel = now->wheel;
}

static void exchange(void)
{
    /* The game's event watchers run inside this, and may poll. */
    if (atomic_flag_test_and_set(&pumping))
        return;
    struct ipc_input input;
    host->read(&input);
    if (clock_now_ns() - input.written_ns > IPC_INPUT_STALE_NS)
        input = (struct ipc_input){0};

    struct window window = window_prepare(input.worn);
    desk_prepare(&window);
    pad_prepare(input.has_pad, host);
    tell(&input);

    struct ipc_feedback feedback = {0};
    pad_report(&feedback);
    desk_report(&feedback);
    host->write(&feedback);
    atomic_flag_clear(&pumping);
}

static void pump(void)
{
    if (polls < POLLS_TO_BE_SURE)
        polls++;
    exchange();
}

static bool amend(union sdl_raw_event *raw)
{
    struct event event = event_read(raw);
    return window_amend(&event) && pad_amend(&event, raw);
}

static void pump_events(void)
{
    sdl.pump_events();
    pump();
    drained = false;
}

static int poll_event(union sdl_raw_event *event)
{
    /* SDL's pump comes first, so that the helper hears of a real mouse's move before the frame that shows it. */
    if (atomic_exchange(&drained, false))
        pump_events();
    while (sdl.poll_event(event))
        if (!event || amend(event))
            return 1;
    drained = true;
    return 0;
}

static int wait_event_timeout(union sdl_raw_event *event, int timeout_ms)
{
    if (timeout_ms == 0)
        return poll_event(event);
    int64_t deadline_ns = clock_now_ns() + timeout_ms * INT64_C(1000000);
    for (;;) {
        int64_t left_ms = timeout_ms < 0 ? WAIT_SLICE_MS : (deadline_ns - clock_now_ns() + 999999) / 1000000;
        if (left_ms <= 0)
            return 0;
        pump();
        if (sdl.wait_event_timeout(event, (int)MIN(left_ms, WAIT_SLICE_MS))) {
            if (!event || amend(event))
                return 1;
        } else if (!sdl.was_init(SDL_PART_EVENTS)) {
            return 0;
        }
    }
}

static int wait_event(union sdl_raw_event *event)
{
    return wait_event_timeout(event, -1);
}

static int peep_events(void *events, int count, int action, uint32_t min, uint32_t max)
{
    int found = sdl.peep_events(events, count, action, min, max);
    if (action != PEEP_GET || !events || found <= 0)
        return found;
    size_t size = event_size();
    int kept = 0;
    for (int i = 0; i < found; i++) {
        union sdl_raw_event event;
        memcpy(&event, (char *)events + i * size, size);
        if (amend(&event))
            memcpy((char *)events + kept++ * size, &event, size);
    }
    return kept;
}

/* A game with a window system of its own uses SDL for gamepads alone, and need not poll events. */
static void update_joysticks(void)
{
    sdl.update_joysticks();
    if (!sdl.was_init(SDL_PART_VIDEO))
        pump();
}

/* A watcher cannot drop an event, but can make it one of no type. */
static bool amend_in_place(void *context, union sdl_raw_event *event)
{
    (void)context;
    if (!amend(event))
        event->type = 0;
    return true;
}

static void visit(void *context)
{
    static bool watching;
    watching = watching || sdl.add_event_watch(amend_in_place, context);
    exchange();
    visit_pending = false;
}

/* With SDL 3's main callbacks, SDL polls for the game and not through the table. So a timer asks it to call by. */
static uint32_t ask_for_visit(void *context, uint32_t timer, uint32_t interval_ms)
{
    (void)timer;
    if (polls >= POLLS_TO_BE_SURE)
        return 0;
    if (sdl.was_init(SDL_PART_VIDEO) && !atomic_exchange(&visit_pending, true) &&
        !sdl.run_on_main_thread(visit, context, false))
        visit_pending = false;
    return interval_ms;
}

void pump_override(const struct shim_host *given)
{
    host = given;
    if (sdl.run_on_main_thread)
        sdl.add_timer(WAIT_SLICE_MS / 2, ask_for_visit, NULL);
    SDL_REPLACE(pump_events, pump_events);
    SDL_REPLACE(poll_event, poll_event);
    SDL_REPLACE(wait_event, wait_event);
    SDL_REPLACE(wait_event_timeout, wait_event_timeout);
    SDL_REPLACE(peep_events, peep_events);
    SDL_REPLACE(update_joysticks, update_joysticks);
    SDL_REPLACE(update_gamepads, update_joysticks);
}
