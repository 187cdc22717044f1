/* Preloaded into a C++ game on SDL, so that its clock advances by a sixtieth of a second a frame however slowly the
 * frames are drawn. A frame begins when the game has emptied its event queue. */
#include "base/util.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/time.h>

static _Atomic int64_t now_ns;

EXPORT int SDL_PollEvent(void *event);
EXPORT int64_t steady_clock_now(void) __asm__("_ZNSt6chrono3_V212steady_clock3nowEv");

int SDL_PollEvent(void *event)
{
    int found = ((int (*)(void *))dlsym(RTLD_NEXT, "SDL_PollEvent"))(event);
    if (!found)
        now_ns += 1000000000 / 60;
    return found;
}

EXPORT int gettimeofday(struct timeval *restrict tv, void *restrict tz)
{
    (void)tz;
    int64_t us = steady_clock_now() / 1000;
    *tv = (struct timeval){us / 1000000, us % 1000000};
    return 0;
}

/* It creeps on by itself, for a game that waits for it to move. */
int64_t steady_clock_now(void)
{
    return atomic_fetch_add(&now_ns, 1000);
}
