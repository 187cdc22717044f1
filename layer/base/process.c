#include "base/process.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char exe_name[NAME_MAX + 1];

static bool variable_is_on(const char *name, bool if_unclear)
{
    const char *value = getenv(name);
    if (!value || !*value)
        return false;
    const int on = text_to_bool(value);
    return on < 0 ? if_unclear : on;
}

bool process_wants_unflat(void)
{
    return variable_is_on("UNFLAT", false) && !variable_is_on("DISABLE_UNFLAT", true);
}

static void set_exe_name(const char *path)
{
    snprintf(exe_name, sizeof(exe_name), "%.*s", NAME_MAX, path_last_name(path));
}

static bool is_windows_program(const char *path)
{
    return text_ends_with(path, ".exe");
}

static bool is_fex(const char *name)
{
    return !strcmp(name, "FEX") || !strcmp(name, "FEXInterpreter") || !strcmp(name, "FEXLoader");
}

static bool is_emulated_program(const char *path)
{
    return path[0] != '-' && !is_fex(path_last_name(path));
}

/* Under Wine or an emulator the kernel knows only the loader; the program's own path is on the command line. */
static void find_name_in_arguments(bool (*is_program)(const char *path))
{
    size_t size = 0;
    char *arguments = file_read("/proc/self/cmdline", 1 << 22, &size);
    for (size_t at = 0; arguments && at < size; at += strlen(arguments + at) + 1) {
        if (is_program(arguments + at)) {
            set_exe_name(arguments + at);
            break;
        }
    }
    free(arguments);
}

static void find_exe_name(void)
{
    char path[PATH_MAX] = {0};
    set_exe_name(readlink("/proc/self/exe", path, sizeof(path) - 1) > 0 ? path : program_invocation_name);
    if (text_ends_with(exe_name, " (deleted)"))
        *strrchr(exe_name, ' ') = '\0';
    if (text_after(exe_name, "ld-linux"))
        set_exe_name(program_invocation_name);
    if (is_fex(exe_name))
        find_name_in_arguments(is_emulated_program);
    if (text_after(exe_name, "wine"))
        find_name_in_arguments(is_windows_program);
}

const char *process_exe_name(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_exe_name);
    return exe_name;
}

/* A Windows program's command line has a drive's letter, and an emulated one's may be relative to a folder that the
 * game has left. But their loaders map the file. */
static bool find_mapped_exe(char path[PATH_MAX])
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL;
    size_t capacity = 0;
    bool found = false;
    while (maps && !found && getline(&line, &capacity, maps) > 0) {
        line[strcspn(line, "\n")] = '\0';
        const char *file = strchr(line, '/');
        found = file && !strcasecmp(path_last_name(file), process_exe_name()) && path_format(path, "%s", file);
    }
    free(line);
    if (maps)
        (void)fclose(maps);
    return found;
}

void process_exe_path(char path[PATH_MAX])
{
    /* Wine reads a program that is on a removable drive. Games start in their own folder. */
    if (!find_mapped_exe(path))
        path_absolute(path, process_exe_name());
}

bool process_is_helper(void)
{
    return strcmp(process_exe_name(), HELPER_NAME) == 0;
}

const char *process_steam_id(void)
{
    const char *id = getenv("SteamAppId");
    return id && strspn(id, "0123456789") == strlen(id) && strcmp(id, "0") != 0 ? id : "";
}

uint64_t process_start_ticks(pid_t pid)
{
    /* As proc_pid_stat(5) counts the fields. The second is the name in brackets, and may hold anything. */
    const int state_field = 3, start_field = 22;
    char path[PATH_MAX];
    char *stat = path_format(path, "/proc/%d/stat", (int)pid) ? file_read(path, 4096, NULL) : NULL;
    const char *space = stat ? strrchr(stat, ')') : NULL;
    for (int field = state_field; space && field <= start_field; field++) {
        space = strchr(space + 1, ' ');
        if (space && field == state_field && space[1] == 'Z')
            space = NULL;
    }
    const uint64_t ticks = space ? strtoull(space, NULL, 10) : 0;
    free(stat);
    return ticks;
}

uint64_t process_now_ticks(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)(timespec_to_ns(now) / (WHOLE_SECONDS(1) / sysconf(_SC_CLK_TCK)));
}

bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_setname_np(*thread, name);
    return started;
}
