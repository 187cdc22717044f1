#include "base/paths.h"

#include "base/process.h"
#include "base/util.h"

#include <dlfcn.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool path_format(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length >= 0 && length < PATH_MAX)
        return true;
    path[0] = '\0';
    return false;
}

bool path_absolute(char path[PATH_MAX], const char *given)
{
    char here[PATH_MAX];
    if (given[0] != '/' && getcwd(here, sizeof(here)))
        return path_format(path, "%s/%s", here, given);
    return path_format(path, "%s", given);
}

bool path_next(char folder[PATH_MAX], const char **list)
{
    while (*list && *(*list += strspn(*list, ":"))) {
        const char *start = *list;
        *list += strcspn(start, ":");
        if (path_format(folder, "%.*s", (int)(*list - start), start))
            return true;
    }
    return false;
}

bool path_user(char path[PATH_MAX], enum user_dir kind, const char *name)
{
    static const char *const folders[][2] = {
        [USER_CONFIG] = {"XDG_CONFIG_HOME", ".config"},
        [USER_DATA] = {"XDG_DATA_HOME", ".local/share"},
        [USER_STATE] = {"XDG_STATE_HOME", ".local/state"},
        [USER_CACHE] = {"XDG_CACHE_HOME", ".cache"},
    };
    /* The XDG specification has relative paths ignored. */
    const char *base = getenv(folders[kind][0]), *home = getenv("HOME");
    path[0] = '\0';
    if (base && base[0] == '/')
        return path_format(path, "%s/%s", base, name);
    return home && home[0] == '/' && path_format(path, "%s/%s/%s", home, folders[kind][1], name);
}

bool path_game_cache(char path[PATH_MAX], const char *folder)
{
    char game[NAME_MAX], name[PATH_MAX];
    (void)snprintf(game, sizeof game, "%s%s", process_exe_name(), process_steam_id());
    path_make_plain(game);
    path[0] = '\0';
    return path_format(name, "unflat/%s/%s", folder, game) && path_user(path, USER_CACHE, name);
}

bool path_config(char path[PATH_MAX])
{
    const char *given = getenv("UNFLAT_CONFIG"), *home = getenv("HOME");
    if (!given || !*given)
        return path_user(path, USER_CONFIG, "unflat/unflat.ini");
    if (home && strncmp(given, "~/", 2) == 0)
        return path_format(path, "%s%s", home, given + 1);
    return path_absolute(path, given);
}

bool path_steam(char path[PATH_MAX], const char *name)
{
    static const char *const roots[] = {".steam/root", ".steam/steam", ".local/share/Steam",
                                        (FLATPAK_STEAM_HOME "/.local/share/Steam"),
                                        "snap/steam/common/.local/share/Steam"};
    const char *home = getenv("HOME");
    for (size_t i = 0; home && i < COUNT_OF(roots); i++)
        if (path_format(path, "%s/%s/%s", home, roots[i], name) && access(path, F_OK) == 0)
            return true;
    return false;
}

enum install_layout {
    INSTALLED,
    BUILD_TREE,
    LAYOUT_COUNT,
};

static char own_root[PATH_MAX];
static enum install_layout own_layout;

/* The root is the nearest folder above this code's own file that has the shape of a prefix or a build tree. */
static void find_own_root(void)
{
    static const char *const marks[LAYOUT_COUNT] = {"lib/unflat", "manifest/vulkan/implicit_layer.d"};
    Dl_info info;
    struct link_map *object = NULL;
    char folder[PATH_MAX], mark[PATH_MAX];
    if (!dladdr1(own_root, &info, (void **)&object, RTLD_DL_LINKMAP) ||
        !realpath(object->l_name[0] ? object->l_name : "/proc/self/exe", folder))
        return;
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        for (own_layout = 0; own_layout < LAYOUT_COUNT; own_layout++) {
            if (path_format(mark, "%s/%s", folder, marks[own_layout]) && access(mark, F_OK) == 0) {
                path_format(own_root, "%s/", folder);
                return;
            }
        }
    }
}

#if __SIZEOF_POINTER__ == 4
#define LIBRARIES "lib/unflat/32/"
#else
#define LIBRARIES "lib/unflat/"
#endif

bool path_own(char path[PATH_MAX], enum own_file file)
{
    static const char *const folders[][LAYOUT_COUNT] = {
        [OWN_LAYER] = {LIBRARIES "libunflat.so", "layer/vulkan/libunflat.so"},
        [OWN_HELPER] = {"lib/unflat/" HELPER_NAME, "layer/compositor/" HELPER_NAME},
        [OWN_SHIM] = {LIBRARIES "libunflat-shim.so", "game-shim/shim/libunflat-shim.so"},
        [OWN_HOOKS] = {LIBRARIES "libunflat-hooks.so", "game-shim/hooks/libunflat-hooks.so"},
        [OWN_PROFILES] = {"share/unflat/profiles", "manifest/profiles"},
        [OWN_DATA] = {"share", "manifest"},
    };
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_own_root);
    path[0] = '\0';
    return own_root[0] && path_format(path, "%s%s", own_root, folders[file][own_layout]) && access(path, F_OK) == 0;
}

const char *path_last_name(const char *path)
{
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            path = at + 1;
    return path;
}

void path_make_plain(char *name)
{
    for (char *at = name; *at; at++) {
        const unsigned char c = (unsigned char)*at;
        const bool letter = c >= 0x80 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c >= '0' && c <= '9');
        if (!letter && (at == name || !strchr("-.+", c)))
            *at = '_';
    }
}
