#include "ipc/runtime.h"

#include "base/paths.h"
#include "base/util.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

/* The helper is the runtime's client, and it is a 64-bit program also when the game is not. */
#if defined(__aarch64__) || defined(__arm__)
#define HELPER_ABI "aarch64"
#else
#define HELPER_ABI "x86_64"
#endif

static bool find_under(char path[PATH_MAX], const char *directory)
{
    static const char *const names[] = {"active_runtime." HELPER_ABI ".json", "active_runtime.json"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (path_format(path, "%s/openxr/1/%s", directory, names[i]) && access(path, R_OK) == 0)
            return true;
    }
    return false;
}

static bool find_in_list(char path[PATH_MAX], const char *list)
{
    for (char directory[PATH_MAX]; path_next(directory, &list);)
        if (find_under(path, directory))
            return true;
    return false;
}

bool runtime_manifest(char path[PATH_MAX])
{
    const char *chosen = getenv("XR_RUNTIME_JSON");
    if (chosen && *chosen)
        return path_format(path, "%s", chosen) && access(path, R_OK) == 0;
    char home[PATH_MAX];
    if (path_user(home, USER_CONFIG, "unflat") && find_under(path, dirname(home)))
        return true;
    const char *system = getenv("XDG_CONFIG_DIRS");
    return find_in_list(path, system && *system ? system : "/etc/xdg") || find_in_list(path, "/etc");
}
