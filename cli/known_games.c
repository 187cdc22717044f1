#include "known_games.h"

#include "command.h"

#include "base/paths.h"
#include "base/text.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct game_search {
    const struct identity *game;
    enum section_kind kind;
    bool is_known;
    struct text_guess guess;
    char best[IDENTITY_NAME_BYTES];
};

static void visit_line(const struct config_line *line, void *context)
{
    struct game_search *search = context;
    if (line->kind != LINE_SECTION || line->section != search->kind)
        return;
    search->is_known |= line->for_game;
    text_guess_offer(&search->guess, line->name);
    if (search->guess.best == line->name) {
        snprintf(search->best, sizeof search->best, "%s", line->name);
        search->guess.best = search->best;
    }
}

static void visit_options(struct game_search *search, const char *path)
{
    const char *problem;
    size_t size;
    char *text = config_read(path, &size, &problem);
    if (text)
        config_each_line(text, size, search->game, false, visit_line, search);
    free(text);
}

/* A log's first line has the game's names as section headers: "... in [exe:NAME] [app:NAME] [steam:NUMBER], ...". */
static void visit_log(struct game_search *search, const char *path)
{
    char line[4 * IDENTITY_NAME_BYTES] = "";
    FILE *log = fopen(path, "re");
    char *start = log && fgets(line, sizeof line, log) ? strstr(line, "[exe:") : NULL;
    for (char *at = start; at && (at = strstr(at, "] [")); at++)
        at[1] = '\n';
    if (start)
        config_each_line(start, strlen(start), search->game, false, visit_line, search);
    if (log)
        fclose(log);
}

static void visit_folder(struct game_search *search, const char *folder, const char *ending,
                         void (*visit)(struct game_search *, const char *))
{
    char path[PATH_MAX];
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (text_ends_with(entry->d_name, ending) && path_format(path, "%s/%s", folder, entry->d_name))
            visit(search, path);
    if (entries)
        closedir(entries);
}

void known_games_suggest(const struct settings_sources *sources)
{
    const struct identity *game = &sources->identity;
    struct game_search search = {game, *game->exe ? SECTION_EXE : SECTION_APP,
                                 .guess = {.typed = *game->exe ? game->exe : game->app}};
    char logs[PATH_MAX];
    if (!*search.guess.typed)
        return;
    visit_options(&search, sources->config);
    visit_folder(&search, sources->profiles, ".ini", visit_options);
    if (path_user(logs, USER_STATE, "unflat"))
        visit_folder(&search, logs, ".log", visit_log);
    if (!search.is_known && search.guess.best)
        complain(0, "no profile or log knows the game '%s'; did you mean '%s%s'?", search.guess.typed,
                 *game->exe ? "" : "app:", search.best);
}
