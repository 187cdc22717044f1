/* A gamepad that the kernel shows to every program, with an Xbox 360 pad's ids and layout, which all know. */
#pragma once

#include "ipc/input.h"

#include <linux/input.h>

#define UINPUT_EFFECTS 16

struct uinput {
    int fd; /* -1 while there is no device */
    struct ff_effect effects[UINPUT_EFFECTS];
    int playing; /* the effect that `rumble_until_ns` is for */
    int64_t rumble_until_ns;
};

/* On failure errno says why. */
bool uinput_open(struct uinput *uinput);
/* Accepts a closed one. */
void uinput_close(struct uinput *uinput);
/* Never waits. Sets the rumble fields of `feedback`. */
void uinput_exchange(struct uinput *uinput, const struct game_input *input, int64_t now_ns,
                     struct ipc_feedback *feedback);
