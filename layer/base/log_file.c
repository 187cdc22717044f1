#include "base/log_file.h"

#include "base/files.h"
#include "base/process.h"
#include "base/units.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

bool log_file_name(char path[PATH_MAX])
{
    char stamp[32], game[64], name[160];
    const time_t now = time(NULL);
    struct tm utc;
    strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", gmtime_r(&now, &utc));
    snprintf(game, sizeof(game), "%s", process_exe_name());
    path_make_plain(game);
    snprintf(name, sizeof(name), "unflat/%s-%s-%d.log", stamp, game, (int)getpid());
    return path_user(path, USER_STATE, name);
}

static int is_run_log(const struct dirent *entry)
{
    return strspn(entry->d_name, "0123456789") == 8 && fnmatch("-[0-9]*-*.log", entry->d_name + 8, 0) == 0;
}

static int newest_first(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*b)->d_name, (*a)->d_name);
}

bool log_file_newest(char path[PATH_MAX])
{
    char folder[PATH_MAX], each[PATH_MAX];
    struct dirent **entries = NULL;
    const int count = path_user(folder, USER_STATE, "unflat") ? scandir(folder, &entries, is_run_log, newest_first) : 0;
    int64_t newest_ns = -1;
    for (int i = 0; i < count; i++) {
        struct stat file;
        if (path_format(each, "%s/%s", folder, entries[i]->d_name) && stat(each, &file) == 0 &&
            timespec_to_ns(file.st_mtim) > newest_ns && path_format(path, "%s", each))
            newest_ns = timespec_to_ns(file.st_mtim);
        free(entries[i]);
    }
    free((void *)entries);
    return newest_ns >= 0;
}

void log_file_prune(const char *path)
{
    const char *own_name = strrchr(path, '/') + 1;
    char folder[PATH_MAX], old[PATH_MAX];
    struct dirent **entries = NULL;
    path_format(folder, "%.*s", (int)(own_name - path), path);
    const int count = scandir(folder, &entries, is_run_log, newest_first);
    for (int i = 0, kept = 1; i < count; i++) {
        if (strcmp(entries[i]->d_name, own_name) != 0 && kept++ >= LOG_RUNS_KEPT) {
            if (path_format(old, "%s%s", folder, entries[i]->d_name))
                unlink(old);
            if (path_format(old, "%s%s.1", folder, entries[i]->d_name))
                unlink(old);
        }
        free(entries[i]);
    }
    free((void *)entries);
}

bool log_file_append(const char *path, const char *text, size_t size)
{
    struct stat file;
    char older[PATH_MAX];
    if (lstat(path, &file) != 0)
        file_make_parent(path);
    else if (S_ISREG(file.st_mode) && file.st_size >= LOG_FILE_LIMIT_BYTES && path_format(older, "%s.1", path))
        rename(path, older);
    /* A descriptor that stayed open could be closed by the game, and its number given to a saved game. */
    const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0600);
    const bool written = fd >= 0 && file_write_all(fd, text, size);
    return fd >= 0 && close(fd) == 0 && written;
}
