#include "game.h"

#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool program_find(char path[PATH_MAX], const char *given)
{
    char folder[PATH_MAX], candidate[PATH_MAX];
    struct stat file;
    if (stat(given, &file) == 0 && S_ISREG(file.st_mode))
        return path_absolute(path, given + (text_after(given, "./") ? 2 : 0));
    for (const char *list = strchr(given, '/') ? NULL : getenv("PATH"); path_next(folder, &list);)
        if (path_format(candidate, "%s/%s", folder, given) && access(candidate, X_OK) == 0)
            return path_absolute(path, candidate);
    return false;
}

static bool is_program(const char *path)
{
    struct stat file;
    return path && path[0] == '/' && stat(path, &file) == 0 && S_ISREG(file.st_mode) && (file.st_mode & S_IXUSR);
}

/* Each of Steam's wrappers takes the next program's full path after a "--". gamescope takes it as a player types it,
 * which after any other program may be a game's own argument. */
const char *game_program(char *const *command)
{
    const char *program = command[0];
    for (char *const *word = command; *word; word++) {
        if (text_ends_with(*word, ".exe"))
            return *word;
        if (strcmp(*word, "--") == 0 && word[1] &&
            (is_program(word[1]) || strcmp(path_last_name(program), "gamescope") == 0))
            program = word[1];
    }
    return program;
}

struct settings *game_settings(char *const *command)
{
    static struct settings_sources sources;
    settings_sources_init(&sources);
    identity_set(sources.identity.exe, path_last_name(game_program(command)));
    identity_set(sources.identity.steam, process_steam_id());
    return settings_create(&sources);
}
