/* The two ways in. The layer starts the shim. Before that, under `unflat run`, SDL_DYNAMIC_API makes SDL offer its
 * table, which is the only way to find the table of an SDL that is linked into the game. */
#include "parts.h"

#include "base/util.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How SDL 2 takes a refusal to fill its table depends on its version, which the table's length tells. Up to 2.0.8 it
 * fills the table itself. From 2.0.12 it complains first. In between it does not fill it, and its first call never
 * returns. */
#define ENTRIES_IN_2_0_8 621
#define ENTRIES_IN_2_0_12 695

EXPORT int32_t SDL_DYNAPI_entry(uint32_t api, void *table, uint32_t size_bytes);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sdl_table offered;
static bool started;
static FILE *true_stderr;
static char **game_arguments;

static bool start(const struct sdl_table *table, const struct shim_host *host)
{
    if (!sdl_adopt(table))
        return false;
    pad_override();
    window_override();
    desk_override();
    pump_override(host);
    return true;
}

EXPORT bool unflat_shim_start(const struct shim_host *host)
{
    pthread_mutex_lock(&lock);
    if (!started) {
        struct sdl_table table = offered;
        started = (table.entries || sdl_table_of_library(&table)) && start(&table, host);
    }
    bool result = started;
    pthread_mutex_unlock(&lock);
    return result;
}

static ssize_t swallow_complaint(void *cookie, const char *text, size_t size)
{
    (void)cookie;
    static const char complaint[] = "SDL Dynamic API Failure";
    stderr = true_stderr;
    if (memmem(text, size, complaint, sizeof complaint - 1))
        return (ssize_t)size;
    return (ssize_t)fwrite(text, 1, size, true_stderr);
}

/* SDL's next act is to tell the player, falsely, to remove SDL_DYNAMIC_API. This takes the next message to standard
 * error, and passes it on if it is any other. */
static void expect_complaint(void)
{
    FILE *once = fopencookie(NULL, "w", (cookie_io_functions_t){.write = swallow_complaint});
    if (!once)
        return;
    /* The stream is never closed, since another thread may have read `stderr` meanwhile. */
    (void)setvbuf(once, NULL, _IONBF, 0);
    true_stderr = stderr;
    stderr = once;
}

/* The entry point of the SDL library that holds `table`, or NULL if SDL is linked into something else. */
static sdl_entry own_entry(void *table)
{
    Dl_info holder;
    Dl_info definer;
    /* The handle is kept, so that the table is never unmapped. */
    void *library = dladdr(table, &holder) ? dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *entry = library ? dlsym(library, "SDL_DYNAPI_entry") : NULL;
    return entry && dladdr(entry, &definer) && definer.dli_fbase == holder.dli_fbase ? (sdl_entry)entry : NULL;
}

/* The C library passes the program's arguments to a constructor. */
__attribute__((constructor)) static void keep_arguments(int count, char **arguments)
{
    (void)count;
    game_arguments = arguments;
}

/* For an SDL that must not be refused: the system's takes its place, which is what the table is for. Without one, the
 * game has to start again and not ask. */
static int32_t fill_from_system(void *table, uint32_t size_bytes)
{
    void *library = dlopen(SDL2_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    sdl_entry entry = library ? (sdl_entry)dlsym(library, "SDL_DYNAPI_entry") : NULL;
    if (entry && entry(1, table, size_bytes) == 0)
        return 0;
    unsetenv("SDL_DYNAMIC_API");
    return execv("/proc/self/exe", game_arguments);
}

/* Called by SDL at the game's first call to it, to have the table filled by another SDL. */
int32_t SDL_DYNAPI_entry(uint32_t api, void *table, uint32_t size_bytes)
{
    struct sdl_table given = {(void **)table, size_bytes / sizeof(void *), (int)api + 1};
    sdl_entry entry = own_entry(table);
    int32_t result = entry ? entry(api, table, size_bytes) : -1;
    bool is_linked_in = result < 0, complains = api != 1 || given.count >= ENTRIES_IN_2_0_12;
    if (is_linked_in && !complains && given.count > ENTRIES_IN_2_0_8)
        result = fill_from_system(table, size_bytes);

    pthread_mutex_lock(&lock);
    if (is_linked_in) {
        if (api == 1 || api == 2)
            offered = given;
        if (complains)
            expect_complaint();
    } else if (api == 1 && !started) {
        const struct shim_host *bus = wine_bus_host();
        started = bus && start(&given, bus);
    }
    pthread_mutex_unlock(&lock);
    return result;
}
