/* Preloaded by `unflat run` where the game's process is not known beforehand, to put SDL_DYNAMIC_API right in each one.
 * Wine hands the variable on to Windows programs, whose own SDL would stop them with a message box: only its device
 * process, which reads gamepads, may have it. And Steam's container shows the host's /usr under another path. */
#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHIM "libunflat-shim.so"

static char shim[PATH_MAX + sizeof SHIM];

static bool find_shim(void)
{
    Dl_info self;
    if (!dladdr(shim, &self) || !realpath(self.dli_fname, shim))
        return false;
    memcpy(strrchr(shim, '/') + 1, SHIM, sizeof SHIM);
    return true;
}

static bool is_wine(void)
{
    static const char *const loaders[] = {"wine", "wine64", "wine-preloader", "wine64-preloader"};
    char path[PATH_MAX] = "";
    const char *slash = readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? strrchr(path, '/') : NULL;
    for (size_t i = 0; slash && i < sizeof loaders / sizeof *loaders; i++)
        if (strcmp(slash + 1, loaders[i]) == 0)
            return true;
    return false;
}

static void correct(const char *variable, bool in_wine, bool in_bus)
{
    const char *value = getenv(variable);
    if (value && !strstr(value, SHIM))
        return;
    if (in_wine && !in_bus) {
        unsetenv(variable);
        return;
    }
    bool needs_path = in_bus || (value && access(value, R_OK) != 0);
    if (needs_path && find_shim())
        setenv(variable, shim, 1);
}

/* The C library passes the program's arguments to a constructor. */
__attribute__((constructor)) static void correct_variables(int count, char **arguments)
{
    bool in_wine = is_wine(), in_bus = in_wine && count > 1 && strcasestr(arguments[1], "winedevice.exe");
    correct("SDL_DYNAMIC_API", in_wine, in_bus);
    correct("SDL3_DYNAMIC_API", in_wine, in_bus);
}
