/* libunflat-hooks.so, as the layer sees it. It runs the hooks of the game's profile, and is never unloaded. */
#pragma once

#include "base/rules.h"

/* NaN while it is not known. */
typedef _Atomic double hooks_value;

struct hooks_host {
    /* Each returns the same address for the life of the process, or NULL. A state is made when it is first named. */
    hooks_value *(*value)(const char *name);
    hooks_value *(*state)(const char *name);
    void (*info)(const char *format, ...) __attribute__((format(printf, 1, 2)));
    void (*warn)(const char *format, ...) __attribute__((format(printf, 1, 2)));
};

/* Once. Both arguments must last as long as the process. */
void unflat_hooks_start(const struct hooks_host *given, const struct rules *rules);
/* After each frame, on one thread at a time. */
void unflat_hooks_frame(void);
