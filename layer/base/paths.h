/* Where unflat's files are. Each function fills `path`, and returns false if there is no such place or its name is too
 * long. Any thread may call. */
#pragma once

#include <limits.h>
#include <stdbool.h>

bool path_format(char path[PATH_MAX], const char *format, ...) __attribute__((format(printf, 2, 3)));
/* `given`, made independent of the working directory, which a game may change. */
bool path_absolute(char path[PATH_MAX], const char *given);

/* Takes the next folder off a list with colons, such as PATH, which may be NULL. False at its end. */
bool path_next(char folder[PATH_MAX], const char **list);

enum user_dir {
    USER_CONFIG,
    USER_DATA,
    USER_STATE,
    USER_CACHE,
};

/* `name` under the user's XDG folder of that kind, such as "unflat/verdicts". Nothing is created. */
bool path_user(char path[PATH_MAX], enum user_dir kind, const char *name);
/* This game's file in one of the folders of unflat's cache. */
bool path_game_cache(char path[PATH_MAX], const char *folder);
/* The user's options file, which need not exist. */
bool path_config(char path[PATH_MAX]);

/* Where Flatpak keeps what its Steam sees as the home folder, relative to the real one. */
#define FLATPAK_STEAM_HOME ".var/app/com.valvesoftware.Steam"
/* `name` under the user's Steam folder, if it exists there. */
bool path_steam(char path[PATH_MAX], const char *name);

enum own_file {
    OWN_LAYER,    /* libunflat.so */
    OWN_HELPER,   /* the helper program */
    OWN_SHIM,     /* libunflat-shim.so, for this process's architecture */
    OWN_HOOKS,    /* libunflat-hooks.so */
    OWN_PROFILES, /* the folder of shipped profiles */
    OWN_DATA,     /* the folder for XDG_DATA_DIRS that holds the layer manifests */
};

/* An existing part of the same copy of unflat as the calling code, whether that is installed or in a build tree. */
bool path_own(char path[PATH_MAX], enum own_file file);

/* What follows the last slash, or the last backslash of a Windows program's path. */
const char *path_last_name(const char *path);

/* Turns any text, such as a game's name, into one harmless file name, in place. */
void path_make_plain(char *name);
