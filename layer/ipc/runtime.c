#include "ipc/runtime.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/util.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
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

bool runtime_is_down(void)
{
    /* Their clients reach the service through a socket, and do not start it. SteamVR's client does. */
    static const struct {
        const char *library, *socket;
    } services[] = {{"libopenxr_monado.so", "monado_comp_ipc"}, {"libopenxr_wivrn.so", "wivrn/comp_ipc"}};
    const size_t most_manifest_bytes = 65536;
    const char *folder = getenv("XDG_RUNTIME_DIR");
    char path[PATH_MAX];
    char *manifest = folder && *folder && runtime_manifest(path) ? file_read(path, most_manifest_bytes, NULL) : NULL;
    bool is_down = false;
    for (size_t i = 0; manifest && i < COUNT_OF(services); i++)
        if (strstr(manifest, services[i].library) && path_format(path, "%s/%s", folder, services[i].socket))
            is_down = access(path, F_OK) != 0;
    free(manifest);
    return is_down;
}
