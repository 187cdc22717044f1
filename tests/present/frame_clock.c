/* Preloaded into a C++ game on SDL, so that its clock advances by a sixtieth of a second a frame however slowly the
 * frames are drawn. A frame begins when the game has emptied its event queue. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

static _Atomic int64_t now_ns;

EXPORTED int SDL_PollEvent(void *event);
EXPORTED int64_t steady_clock_now(void) __asm__("_ZNSt6chrono3_V212steady_clock3nowEv");

int SDL_PollEvent(void *event)
{
    int found = ((int (*)(void *))dlsym(RTLD_NEXT, "SDL_PollEvent"))(event);
    if (!found)
        now_ns += 1000000000 / 60;
    return found;
}

/* It creeps on by itself, for a game that waits for it to move. */
int64_t steady_clock_now(void)
{
    return now_ns += 1000;
}
