/* libunflat-shim.so, as the layer sees it. It gives a game that uses SDL 2 or 3 the headset's controllers as a gamepad,
 * keys and a mouse. Once started it stays for the life of the process, and works only inside the game's calls to SDL.
 */
#pragma once

#include "ipc/input.h"

/* Called on whichever thread polls SDL's events, one at a time. */
struct shim_host {
    void (*read)(struct ipc_input *input); /* zeroes it when there is none */
    void (*write)(const struct ipc_feedback *feedback);
    void (*log)(const char *format, ...) __attribute__((format(printf, 1, 2)));
};

/* `host` must outlive the process's use of SDL. False if there is no SDL within reach; a later call may find one. */
bool unflat_shim_start(const struct shim_host *host);
