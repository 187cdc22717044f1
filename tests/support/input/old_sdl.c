/* old-sdl ENTRIES: starts as a game does that has an SDL from before 2.0.12 linked in, with a table of that length. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define ENTRIES_IN_2_0_8 621

static void *table[1024];

int main(int argc, char **argv)
{
    uint32_t count = (uint32_t)strtoul(argv[argc - 1], NULL, 10);
    const char *chosen = getenv("SDL_DYNAMIC_API");
    void *library = chosen ? dlopen(chosen, RTLD_NOW | RTLD_LOCAL) : NULL;
    int32_t (*entry)(uint32_t, void *, uint32_t) = library ? dlsym(library, "SDL_DYNAPI_entry") : NULL;
    /* Neither kind says anything of a refusal, and only the older one then fills its own table. */
    if (!entry || (entry(1, (void *)table, count * sizeof *table) < 0 && count <= ENTRIES_IN_2_0_8))
        puts("its own SDL");
    else
        puts(table[0] && table[count - 1] ? "another SDL" : "the first call never returns");
    return fileno(stderr) != 2 || !freopen("/dev/null", "w", stderr);
}
