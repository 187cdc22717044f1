/* The shim's parts. Each `override` replaces SDL functions, once. All else is called by the pump, on the thread that
 * polls events. An `amend` sees each event on its way to the game, may change it, and returns whether the game gets it.
 */
#pragma once

#include "event.h"
#include "ipc/shim_host.h"

/* pump.c: takes the input from the host whenever the game polls, and hands it to the parts below. */
void pump_override(const struct shim_host *given);

/* pad.c: the game's first gamepad also moves with the controllers. Where there is none, one is plugged in. */
void pad_override(void);
/* Before and after a poll's calls to pad_apply. */
void pad_prepare(bool wanted, const struct shim_host *host);
void pad_apply(const struct game_input *input);
void pad_report(struct ipc_feedback *feedback);
bool pad_amend(const struct event *event, union sdl_raw_event *raw);

/* window.c: the game's window, and its belief that it has the focus. */
struct window {
    void *handle; /* NULL while there is none */
    uint32_t id;
    int size[2];
};
void window_override(void);
struct window window_prepare(bool worn);
bool window_amend(const struct event *event);

/* desk.c: keys and mouse. */
void desk_override(void);
void desk_prepare(const struct window *current);
void desk_point(const float pointer[2]);
void desk_switch(unsigned number, bool down, char text);
void desk_move(int right_px, int down_px, int wheel_notches);
void desk_report(struct ipc_feedback *feedback);

/* wine.c: if this process is the one in which Wine looks for gamepads, a host that reaches the helper. Else NULL. */
const struct shim_host *wine_bus_host(void);
