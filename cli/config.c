/* `unflat config`, `enable` and `disable`. */
#include "command.h"
#include "known_games.h"

#include "base/config_edit.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/util.h"

#include <stdio.h>
#include <string.h>

struct request {
    struct settings_sources sources;
    const struct option_info *option; /* NULL for all */
    const char *value;
    bool markdown;
};

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static bool name_game(struct identity *game, const char *given)
{
    char copy[PATH_MAX];
    const size_t length = strlen(given);
    const bool bracketed = length > 2 && given[0] == '[' && given[length - 1] == ']';
    snprintf(copy, sizeof(copy), "%.*s", (int)(bracketed ? length - 2 : length), given + bracketed);
    const char *name = NULL;
    enum section_kind kind = config_split_section(copy, &name);
    if (kind == SECTION_DEFAULT)
        return true;
    if (kind == SECTION_INVALID) {
        name = text_ends_with(given, ":") ? "" : given;
        kind = is_number(name) ? SECTION_STEAM : SECTION_EXE;
    }
    char *field = kind == SECTION_EXE ? game->exe : kind == SECTION_STEAM ? game->steam : game->app;
    identity_set(field, kind == SECTION_EXE ? path_last_name(name) : name);
    if (!*field || (kind == SECTION_STEAM && !is_number(field)))
        return complain(false, "'%s' names no game; use a program's name, steam:NUMBER or app:NAME", given);
    return true;
}

static void report(const char *message, void *context)
{
    (void)context;
    complain(0, "%s", message);
}

static void list_one(const struct settings *settings, const struct option_info *option)
{
    const char *origin = settings->each[option - option_table].origin, *text = settings_text(settings, option);
    print_line("%-22s = %-12s ; %s", option->name, text, origin ? origin : "default");
}

static int list(const struct request *request, const struct settings *settings)
{
    (void)request;
    for (size_t i = 0; i < OPTION_COUNT; i++)
        list_one(settings, &option_table[i]);
    return 0;
}

static void explain_as_row(const struct option_info *option, const char *form)
{
    if (option_group(option))
        printf("\n### %s\n\n| Option | Default | Takes | Meaning |\n| --- | --- | --- | --- |\n", option_group(option));
    printf(*option->initial ? "| `%s` | `%s` | %s | " : "| `%s` |%s | %s | ", option->name, option->initial, form);
    for (const char *at = option->help; *at; at++)
        printf(*at == '|' ? "\\%c" : "%c", *at);
    puts(" |");
}

static int explain(const struct request *request, const struct settings *settings)
{
    for (const struct option_info *option = option_table; option < option_table + OPTION_COUNT; option++) {
        char form[OPTION_MESSAGE_BYTES];
        option_describe_form(option, form);
        if (request->option && option != request->option)
            continue;
        if (request->markdown) {
            explain_as_row(option, form);
            continue;
        }
        list_one(settings, option);
        printf("    %s\n    It takes %s. The default is %s.\n", option->help, form,
               *option->initial ? option->initial : "empty");
    }
    return 0;
}

static int get(const struct request *request, const struct settings *settings)
{
    print_line("%s", settings_text(settings, request->option));
    return 0;
}

static int show_path(const struct request *request, const struct settings *settings)
{
    (void)settings;
    print_line("%s", request->sources.config);
    return request->sources.config[0] ? 0 : complain(EXIT_FAULT, "neither HOME nor XDG_CONFIG_HOME is set");
}

/* Saves, then shows what is in force, which a variable may still overrule. */
static int set(const struct request *request, const struct settings *before)
{
    (void)before;
    char why[OPTION_MESSAGE_BYTES];
    if (request->value && !option_check(request->option, request->value, why))
        return complain(EXIT_USAGE, "%s", why);
    if (!config_edit(request->sources.config, &request->sources.identity, request->option, request->value, why))
        return complain(EXIT_FAULT, "%s", why);
    struct settings_sources quiet = request->sources;
    quiet.report = NULL;
    struct settings *after = settings_create(&quiet);
    if (!after)
        return complain(EXIT_FAULT, "there is no memory");
    const char *origin = after->each[request->option - option_table].origin;
    if (request->value && origin && strncmp(origin, quiet.config, strlen(quiet.config)) != 0)
        complain(0, "saved, but the %s overrules it", origin);
    list_one(after, request->option);
    settings_destroy(after);
    return 0;
}

static const struct action {
    const char *name;
    int (*run)(const struct request *request, const struct settings *settings);
    int fewest, most; /* of the words after it */
    const char *arguments;
} actions[] = {
    {"list", list, 0, 0, ""},          {"explain", explain, 0, 1, " [NAME]"}, {"get", get, 1, 1, " NAME"},
    {"set", set, 2, 2, " NAME VALUE"}, {"unset", set, 1, 1, " NAME"},         {"path", show_path, 0, 0, ""},
};

static int act(struct request *request, int count, char **words)
{
    const char *names[COUNT_OF(actions) + 1] = {0}, *name = count ? words[0] : "list";
    const struct action *action = NULL;
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        names[i] = actions[i].name;
        action = strcmp(name, names[i]) == 0 ? &actions[i] : action;
    }
    if (!action)
        return complain_unknown("action", name, names);
    if (count == 2 && action->most == 2 && strchr(words[1], '=')) {
        words[count++] = words[1];
        words[1] = text_trim(strsep(&words[2], "="));
    }
    if (count && (count - 1 < action->fewest || count - 1 > action->most))
        return complain(EXIT_USAGE, "usage: unflat config [--game GAME] %s%s", name, action->arguments);
    request->value = count > 2 ? words[2] : NULL;
    request->option = count > 1 ? option_find(words[1]) : NULL;
    if (count > 1 && !request->option) {
        char why[OPTION_MESSAGE_BYTES];
        option_explain_unknown(words[1], why);
        return complain(EXIT_USAGE, "%s", why);
    }
    known_games_suggest(&request->sources);
    request->sources.report = report;
    struct settings *settings = settings_create(&request->sources);
    const int status = settings ? action->run(request, settings) : complain(EXIT_FAULT, "there is no memory");
    settings_destroy(settings);
    return status;
}

/* getopt would take a value such as -1 or --vulkan for a flag. */
int command_config(int argc, char **argv)
{
    struct request request = {0};
    settings_sources_init(&request.sources);
    char *words[4] = {0};
    int count = 0;
    for (int i = 1; i < argc; i++) {
        const char *joined = text_after(argv[i], "--game=");
        if (joined || strcmp(argv[i], "--game") == 0) {
            if (!name_game(&request.sources.identity, joined ? joined : ++i < argc ? argv[i] : ""))
                return EXIT_USAGE;
            continue;
        }
        const bool is_value = count == 2 && strcmp(words[0], "set") == 0;
        if (strcmp(argv[i], "--markdown") == 0)
            request.markdown = true;
        else if (text_after(argv[i], "--") && !is_value)
            return complain_unknown("flag", argv[i], (const char *const[]){"--game", "--markdown", NULL});
        else if (count < (int)COUNT_OF(words))
            words[count++] = argv[i];
    }
    return act(&request, count, words);
}

int command_enable(int argc, char **argv)
{
    struct request request = {0};
    settings_sources_init(&request.sources);
    if (argc != 2 || argv[1][0] == '-')
        return complain(EXIT_USAGE, "usage: unflat %s GAME", argv[0]);
    char *words[] = {"set", "enabled", strcmp(argv[0], "enable") == 0 ? "true" : "false"};
    return name_game(&request.sources.identity, argv[1]) ? act(&request, 3, words) : EXIT_USAGE;
}
