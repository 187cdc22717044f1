/* `unflat shortcut`. Steam hands a shortcut's program and launch options to a shell, so each word is quoted. */
#include "command.h"
#include "game.h"
#include "steam_list.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    QUOTED_BYTES = 2 * PATH_MAX + 3
};

/* Adds a word in the double quotes that Steam expects. False if there is no room. */
static bool add_quoted(char text[QUOTED_BYTES], const char *word)
{
    char *at = text + strlen(text);
    if ((size_t)(at - text) + 2 * strlen(word) + 4 > QUOTED_BYTES)
        return false;
    at = stpcpy(at, at == text ? "\"" : " \"");
    for (; *word; *at++ = *word++)
        if (strchr("\\\"$`", *word))
            *at++ = '\\';
    stpcpy(at, "\"");
    return true;
}

static bool is_steam(long id)
{
    char path[PATH_MAX];
    char *name = path_format(path, "/proc/%ld/comm", id) ? file_read(path, 32, NULL) : NULL;
    const bool steam = name && strcmp(name, "steam\n") == 0;
    free(name);
    return steam;
}

/* Steam writes its own copy of the list when it quits. In a Flatpak it does not know its process's real number. */
static bool steam_is_running(bool in_flatpak)
{
    char path[PATH_MAX];
    const char *home = getenv("HOME");
    char *id = home && path_format(path, "%s/.steam/steam.pid", home) ? file_read(path, 32, NULL) : NULL;
    bool running = id && is_steam(strtol(id, NULL, 10));
    free(id);
    glob_t sandboxed = {0};
    if (in_flatpak)
        glob("/proc/[0-9]*/root/.flatpak-info", 0, NULL, &sandboxed);
    for (size_t i = 0; i < sandboxed.gl_pathc; i++)
        running |= is_steam(strtol(sandboxed.gl_pathv[i] + strlen("/proc/"), NULL, 10));
    globfree(&sandboxed);
    return running;
}

/* Steam saves an account's localconfig.vdf whenever the account is in use. */
static bool find_list(char list[PATH_MAX], const char *user)
{
    char users[PATH_MAX];
    if (!path_steam(users, "userdata") || chdir(users) != 0)
        return complain(false, "there is no Steam library in this home folder; start Steam and sign in once");
    glob_t accounts = {0};
    time_t newest = -1;
    glob("[1-9]*", GLOB_ONLYDIR, NULL, &accounts);
    for (size_t i = 0; i < accounts.gl_pathc; i++) {
        const char *account = accounts.gl_pathv[i];
        char path[PATH_MAX];
        struct stat file;
        const time_t used =
            path_format(path, "%s/config/localconfig.vdf", account) && stat(path, &file) == 0 ? file.st_mtime : 0;
        const bool is_wanted = !user || strcmp(user, account) == 0;
        if (is_wanted && used > newest && path_format(list, "%s/%s/config/shortcuts.vdf", users, account))
            newest = used;
    }
    globfree(&accounts);
    return newest >= 0 || complain(false, "%s has no account%s%s", users, user ? " " : "", user ? user : "");
}

static bool back_up(const char *list, const char *data, size_t size)
{
    char backup[PATH_MAX];
    for (int number = 1; path_format(backup, "%s.backup-%d", list, number) && access(backup, F_OK) == 0; number++)
        continue;
    if (!file_save(backup, data, size))
        return false;
    print_line("The old list is in %s", backup);
    return true;
}

static int add_to_list(const char *list, const struct steam_shortcut *shortcut)
{
    size_t size = 0, new_size = 0;
    char *old = file_read(list, STEAM_LIST_LIMIT_BYTES, &size), *changed = NULL;
    const char *problem = old || errno == ENOENT ? NULL
                          : errno == EFBIG       ? "it is larger than the limit of 64 MiB"
                                                 : strerror(errno);
    FILE *out = open_memstream(&changed, &new_size);
    if (!problem && out)
        problem = steam_list_add(old, size, shortcut, out);
    if (!out || fclose(out) != 0)
        problem = "there is no memory";
    if (!problem && old && new_size == size && memcmp(old, changed, size) == 0)
        print_line("'%s' is in %s already", shortcut->name, list);
    else if (!problem && (!old || back_up(list, old, size)) && file_save(list, changed, new_size))
        print_line("'%s' is now in %s", shortcut->name, list);
    else if (!problem)
        problem = strerror(errno);
    free(changed);
    free(old);
    return problem ? complain(EXIT_FAULT, "%s is unchanged: %s", list, problem) : 0;
}

/* The copy of this command that the list's Steam can start. */
static bool find_launcher(char path[PATH_MAX], bool in_flatpak)
{
    if (!in_flatpak)
        return realpath("/proc/self/exe", path) || complain(false, "cannot find this program: %m");
    return (path_format(path, "%s/" FLATPAK_STEAM_HOME "/.local/bin/unflat", getenv("HOME")) &&
            access(path, X_OK) == 0) ||
           complain(false, "Flatpak's Steam cannot see this copy of unflat. " FLATPAK_REMEDY);
}

static bool make_launch_options(char options[QUOTED_BYTES], const char *launcher, bool zink, char **arguments)
{
    if (!add_quoted(options, launcher))
        return false;
    const size_t used = strlen(options);
    snprintf(options + used, QUOTED_BYTES - used, " run%s -- %%command%%", zink ? " --zink" : "");
    while (*arguments && add_quoted(options, *arguments))
        arguments++;
    return !*arguments;
}

int command_shortcut(int argc, char **argv)
{
    static const struct option flags[] = {{"name", required_argument, NULL, 'n'},
                                          {"user", required_argument, NULL, 'u'},
                                          {"zink", no_argument, NULL, 'z'},
                                          {0}};
    const char *name = NULL, *user = NULL;
    bool zink = false;
    for (int flag; (flag = next_flag(argc, argv, "+", flags)) != -1;) {
        if (flag == '?')
            return EXIT_USAGE;
        name = flag == 'n' ? optarg : name;
        user = flag == 'u' ? optarg : user;
        zink |= flag == 'z';
    }
    if (optind == argc)
        return complain(EXIT_USAGE, "name a game: unflat shortcut GAME [ARGUMENT]...");

    char program[PATH_MAX], folder[PATH_MAX], list[PATH_MAX], launcher[PATH_MAX];
    char exe[QUOTED_BYTES] = "", start_dir[QUOTED_BYTES] = "", options[QUOTED_BYTES] = "";
    if (!program_find(program, argv[optind]))
        return complain(EXIT_FAULT, "there is no program %s", argv[optind]);
    path_format(folder, "%.*s", (int)(path_last_name(program) - program), program);
    if (!find_list(list, user))
        return EXIT_FAULT;
    const bool in_flatpak = strstr(list, "/" FLATPAK_STEAM_HOME "/");
    if (!find_launcher(launcher, in_flatpak))
        return EXIT_FAULT;
    if (!add_quoted(exe, program) || !add_quoted(start_dir, folder) ||
        !make_launch_options(options, launcher, zink, argv + optind + 1))
        return complain(EXIT_USAGE, "the arguments are too long for a shortcut");
    if (steam_is_running(in_flatpak))
        return complain(EXIT_FAULT, "Steam is running, and would undo the change; quit it first");
    return add_to_list(
        list, &(struct steam_shortcut){name && *name ? name : path_last_name(program), exe, start_dir, options});
}
