#include "base/settings.h"

#include "base/process.h"
#include "base/text.h"

#include <dirent.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    REPORT_LIMIT = 50
};

struct loader {
    const struct settings_sources *sources;
    struct settings *settings;
    const char *path;
    bool in_profile;
    bool game_pass;      /* a file is read twice, so that a game's section wins wherever [default] stands */
    bool has_game_lines; /* the first pass has seen something for the second */
    bool off_by_profile; /* then only the game's own section turns it on, so that no runtime is caught by accident */
    unsigned reports, source;
};

static bool is_heard(const struct loader *loader)
{
    return loader->sources->report && loader->reports <= REPORT_LIMIT;
}

__attribute__((format(printf, 2, 3))) static void report(struct loader *loader, const char *format, ...)
{
    if (!is_heard(loader))
        return;
    char message[PATH_MAX + 2 * OPTION_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    text_make_printable(message);
    loader->sources->report(++loader->reports <= REPORT_LIMIT ? message : "the options hold more mistakes than these",
                            loader->sources->context);
}

static void setting_finish(struct setting *setting)
{
    free(setting->text);
    free(setting->origin);
    free(setting->storage);
}

static void assign(struct loader *loader, const char *origin, const char *name, const char *text, bool applies)
{
    char why[OPTION_MESSAGE_BYTES] = "there is no memory";
    const struct option_info *option = option_find(name);
    if (!option) {
        if (is_heard(loader))
            option_explain_unknown(name, why);
        report(loader, "%s: %s", origin, why);
        return;
    }
    const ptrdiff_t id = option - option_table;
    if (id == OPTION_ID_enabled && loader->off_by_profile && !loader->game_pass)
        applies = false;

    struct options unused;
    void *storage = NULL;
    struct setting setting = {.text = strdup(text), .origin = strdup(origin), .source = loader->source};
    if (!setting.text || !setting.origin ||
        !option_parse(option, setting.text, applies ? &loader->settings->values : &unused, &storage, why)) {
        report(loader, "%s: %s; it stays '%.64s'", origin, why, settings_text(loader->settings, option));
    } else if (applies) {
        setting.storage = storage;
        setting_finish(&loader->settings->each[id]);
        loader->settings->each[id] = setting;
        if (id == OPTION_ID_enabled)
            loader->off_by_profile = loader->in_profile && !loader->settings->values.enabled;
        return;
    }
    free(storage);
    setting_finish(&setting);
}

static void add_rule(struct loader *loader, const char *origin, const struct config_line *line, bool applies)
{
    char why[OPTION_MESSAGE_BYTES];
    if (!loader->in_profile && loader->sources->config_is_relative && rule_kind_of(line->key) != RULE_WHEN)
        report(loader, "%s: hook. and env. lines are ignored unless UNFLAT_CONFIG is a full path", origin);
    else if (!rules_add(applies ? &loader->settings->rules : NULL, line->key, line->value, origin, loader->source, why))
        report(loader, "%s: %s", origin, why);
}

static void load_line(const struct config_line *line, void *context)
{
    struct loader *loader = context;
    const bool applies = line->section == SECTION_DEFAULT || line->for_game;
    if (line->kind == LINE_BLANK ||
        !(applies || loader->sources->check_other_games || line->section == SECTION_INVALID))
        return;
    loader->has_game_lines |= line->section != SECTION_DEFAULT;
    if (loader->game_pass != (line->section != SECTION_DEFAULT))
        return;
    char origin[PATH_MAX + 16];
    snprintf(origin, sizeof(origin), "%s:%u", loader->path, line->number);
    if (line->kind == LINE_BROKEN)
        report(loader, "%s: %s", origin, line->problem);
    else if (line->kind != LINE_VALUE || line->section == SECTION_INVALID)
        return;
    else if (rule_kind_of(line->key))
        add_rule(loader, origin, line, applies);
    else
        assign(loader, origin, line->key, line->value, applies);
}

static void load_file(struct loader *loader, const char *path)
{
    const char *problem = NULL;
    size_t size = 0;
    char *text = config_read(path, &size, &problem);
    loader->path = path;
    loader->has_game_lines = false;
    for (int pass = 0; text && pass <= loader->has_game_lines; pass++) {
        loader->game_pass = pass;
        if (!config_each_line(text, size, &loader->sources->identity, loader->sources->check_other_games, load_line,
                              loader))
            problem = "there is no memory";
    }
    if (problem)
        report(loader, "%s: %s", path, problem);
    loader->path = NULL;
    loader->source++;
    loader->game_pass = false;
    free(text);
}

static int is_profile(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && text_ends_with(entry->d_name, ".ini");
}

static void load_profiles(struct loader *loader, const char *folder)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_profile, versionsort);
    char path[PATH_MAX];
    loader->in_profile = true;
    for (int i = 0; i < count; i++) {
        if (path_format(path, "%s/%s", folder, entries[i]->d_name))
            load_file(loader, path);
        free(entries[i]);
    }
    loader->in_profile = false;
    free((void *)entries);
}

static void load_variable(struct loader *loader, const char *entry)
{
    if (strncmp(entry, "UNFLAT_", 7) != 0 || text_after(entry, "UNFLAT_CONFIG=") || text_after(entry, HELPER_VARIABLE))
        return;
    char *copy = strdup(entry), *text = copy, origin[128];
    const char *name = strsep(&text, "=");
    const struct option_info *option = text ? option_find(name) : NULL;
    const bool is_text = option && (option->type == OPTION_TYPE_TEXT || option->type == OPTION_TYPE_PATH);
    size_t length = 0;
    /* A variable's text has no comments, and a launcher that is no shell leaves its quotes on. */
    if (text && (!is_text || *text == '"' || *text == '\'')) {
        char *bare = config_bare_value(text_trim(text), &length);
        text = bare ? bare : text;
    }
    /* Scripts clear a variable by emptying it. */
    if (text && (*text || (option && !*option->initial))) {
        snprintf(origin, sizeof(origin), "environment variable %s", name);
        assign(loader, origin, name, text, true);
    }
    free(copy);
}

void settings_sources_init(struct settings_sources *sources)
{
    *sources = (struct settings_sources){.environment = environ};
    path_own(sources->profiles, OWN_PROFILES);
    path_config(sources->config);
    const char *given = getenv("UNFLAT_CONFIG");
    sources->config_is_relative = given && *given && strcmp(given, sources->config) != 0 && !text_after(given, "~/");
}

void settings_defaults(struct options *values)
{
    char why[OPTION_MESSAGE_BYTES];
    void *storage = NULL;
    for (size_t i = 0; i < OPTION_COUNT; i++)
        option_parse(&option_table[i], option_table[i].initial, values, &storage, why);
}

struct settings *settings_create(const struct settings_sources *sources)
{
    struct loader loader = {.sources = sources, .settings = calloc(1, sizeof(struct settings))};
    if (!loader.settings)
        return NULL;
    settings_defaults(&loader.settings->values);
    if (sources->profiles[0])
        load_profiles(&loader, sources->profiles);
    if (sources->config[0])
        load_file(&loader, sources->config);
    for (char *const *entry = sources->environment; entry && *entry; entry++)
        load_variable(&loader, *entry);
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (sources->overrides[i])
            assign(&loader, "chosen for this run only", option_table[i].name, sources->overrides[i], true);
    return loader.settings;
}

void settings_destroy(struct settings *settings)
{
    for (size_t i = 0; settings && i < OPTION_COUNT; i++)
        setting_finish(&settings->each[i]);
    if (settings)
        rules_finish(&settings->rules);
    for (struct settings *next; settings; settings = next) {
        next = settings->variants;
        for (size_t i = 0; settings->states[0] && i < OPTION_COUNT; i++)
            free(settings->each[i].storage);
        free(settings);
    }
}

struct settings *settings_in_states(struct settings *settings, const char *states)
{
    if (strcmp(settings->states, states) == 0)
        return settings;
    for (struct settings *known = settings->variants; known; known = known->variants)
        if (strcmp(known->states, states) == 0)
            return known;
    struct settings *variant = malloc(sizeof *variant);
    if (!variant)
        return settings;
    *variant = *settings;
    settings->variants = variant;
    snprintf(variant->states, sizeof variant->states, "%s", states);
    for (size_t i = 0; i < OPTION_COUNT; i++)
        variant->each[i].storage = NULL;
    if (variant->values.aim == AIM_HAND && states_include(states, VEHICLE_STATE)) {
        variant->values.aim = AIM_HEAD;
        variant->each[OPTION_ID_aim].text = "head";
    }
    for (size_t i = 0; i < settings->rules.count; i++) {
        const struct rule *rule = &settings->rules.items[i];
        if (rule->kind != RULE_WHEN || !states_include(states, rule->name))
            continue;
        const struct option_info *option = option_find(rule->field);
        struct setting *setting = &variant->each[option - option_table];
        char why[OPTION_MESSAGE_BYTES];
        void *storage = NULL;
        if (rule->source >= setting->source && option_parse(option, rule->value, &variant->values, &storage, why)) {
            free(setting->storage);
            *setting = (struct setting){rule->value, rule->origin, storage, rule->source};
        }
    }
    return variant;
}

const char *settings_text(const struct settings *settings, const struct option_info *option)
{
    const char *text = settings->each[option - option_table].text;
    return text ? text : option->initial;
}
