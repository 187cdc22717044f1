/* This process's options: loading, publishing, watching and saving. */
#include "base/options.h"

#include "base/clock.h"
#include "base/config_edit.h"
#include "base/log.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/text.h"
#include "base/util.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WATCH_PERIOD_NS = 200000000
};

static struct settings *_Atomic current;
static struct options defaults;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* over what follows */
static struct settings_sources sources;
static struct settings *loaded; /* `current`, but for the states */
static struct stat loaded_file;
static char **environment; /* a copy, since the game may change its own while the file is reloaded */
static bool watching;

static void after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    watching = false;
}

__attribute__((constructor(101))) static void set_up(void)
{
    settings_defaults(&defaults);
    pthread_atfork(NULL, NULL, after_fork);
}

const struct options *options(void)
{
    const struct settings *settings = atomic_load_explicit(&current, memory_order_acquire);
    return settings ? &settings->values : &defaults;
}

const struct settings *options_settings(void)
{
    return current;
}

/* One block with the variables of `extra`, then the process's own that start with `prefix`. */
static char **copy_environment(const char *prefix, char *const *extra)
{
    char *const *const lists[] = {extra, environ};
    size_t count = 1, bytes = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (char *const *entry = lists[i]; entry && *entry; entry++, count++)
            bytes += text_after(*entry, prefix) ? strlen(*entry) + 1 : 0;
    char **copy = (char **)calloc(1, count * sizeof(char *) + bytes);
    if (!copy)
        return NULL;
    char **next = copy, *text = (char *)(copy + count);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (char *const *entry = lists[i]; entry && *entry; entry++) {
            if (text_after(*entry, prefix) && !(extra && i && text_after(*entry, HELPER_VARIABLE))) {
                *next++ = text;
                text = stpcpy(text, *entry) + 1;
            }
        }
    }
    return copy;
}

char **options_helper_environment(void)
{
    pthread_mutex_lock(&lock);
    const char *const values[][2] = {{"EXE", sources.identity.exe},     {"COMMAND", sources.identity.command},
                                     {"STEAM", sources.identity.steam}, {"APP", sources.identity.app},
                                     {"CONFIG", sources.config},        {"LOG", log_path()}};
    static char entries[COUNT_OF(values)][PATH_MAX];
    /* Layers that are meant for the game's window. The helper has none. */
    static char *const without[] = {"DISABLE_GAMESCOPE_WSI=1", "DISABLE_MANGOHUD=1", "DISABLE_VKBASALT=1"};
    char *extra[COUNT_OF(without) + COUNT_OF(values) + 1] = {0};
    memcpy((void *)extra, (const void *)without, sizeof without);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        extra[COUNT_OF(without) + i] =
            path_format(entries[i], HELPER_VARIABLE "%s=%s", values[i][0], values[i][1]) ? entries[i] : NULL;
    char **copy = copy_environment("", extra);
    pthread_mutex_unlock(&lock);
    return copy;
}

static void warn(const char *message, void *context)
{
    (void)context;
    log_warn("%s", message);
}

static void find_sources(struct settings_sources *found, const char *app_name)
{
    const bool helper = process_is_helper();
    const char *served_config = helper ? getenv(HELPER_VARIABLE "CONFIG") : NULL;
    settings_sources_init(found);
    if (served_config)
        path_format(found->config, "%s", served_config);
    identity_set(found->identity.exe, helper ? getenv(HELPER_VARIABLE "EXE") : process_exe_name());
    identity_set(found->identity.command, helper ? getenv(HELPER_VARIABLE "COMMAND") : program_invocation_short_name);
    identity_set(found->identity.steam, helper ? getenv(HELPER_VARIABLE "STEAM") : process_steam_id());
    identity_set(found->identity.app, helper ? getenv(HELPER_VARIABLE "APP") : app_name);
    if (!environment)
        environment = copy_environment("UNFLAT_", NULL);
    found->environment = environment;
    /* The game's side reports each mistake; once is enough. */
    found->report = served_config ? NULL : warn;
}

static void publish(struct settings *settings)
{
    struct settings *older = loaded;
    for (size_t i = 0; sources.report && i < OPTION_COUNT; i++) {
        const char *text = settings_text(settings, &option_table[i]), *origin = settings->each[i].origin;
        if (older ? strcmp(text, settings_text(older, &option_table[i])) != 0 : origin != NULL)
            log_info("option %s = %.200s (%s)", option_table[i].name, text, origin ? origin : "default");
    }
    settings->older = older;
    loaded = settings;
    atomic_store(&current, settings_in_states(settings, current ? current->states : ""));
}

void options_set_states(const char *states)
{
    const struct settings *settings = current;
    if (!settings || strcmp(settings->states, states) == 0 || pthread_mutex_trylock(&lock) != 0)
        return;
    atomic_store(&current, settings_in_states(loaded, states));
    pthread_mutex_unlock(&lock);
    log_debug("states: %s", *states ? states : "none");
}

static struct stat look_at(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? file : (struct stat){0};
}

static bool same_version(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_size == b->st_size && a->st_ctim.tv_sec == b->st_ctim.tv_sec &&
           a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static bool load(const char *app_name)
{
    static struct settings_sources found;
    find_sources(&found, app_name);
    if (current && (!app_name || memcmp(&found.identity, &sources.identity, sizeof(found.identity)) == 0))
        return true;
    /* A game makes several instances under several names, and its file's mistakes are the same for each. */
    void (*const report)(const char *, void *) = found.report;
    const struct stat file = look_at(found.config);
    if (current)
        found.report = NULL;
    struct settings *settings = settings_create(&found);
    if (!settings || (!settings->values.enabled && !process_is_helper())) {
        settings_destroy(settings);
        return false;
    }
    memcpy((void *)found.overrides, (void *)sources.overrides, sizeof(found.overrides));
    sources = found;
    sources.report = report;
    loaded_file = file;
    if (report)
        log_info("unflat %s in [exe:%s] [app:%s] [steam:%s], process %d, options file %s%s", build_id(),
                 found.identity.exe, found.identity.app, found.identity.steam, (int)getpid(), found.config,
                 file.st_ino ? "" : " (not there)");
    publish(settings);
    return true;
}

bool options_load(const char *app_name)
{
    if (!process_is_helper() && !process_wants_unflat())
        return false;
    pthread_mutex_lock(&lock);
    const bool enabled = load(app_name);
    pthread_mutex_unlock(&lock);
    if (enabled && (process_is_helper() || options()->log[0]))
        log_start();
    return enabled;
}

static void reload(void)
{
    loaded_file = look_at(sources.config);
    struct settings *settings = settings_create(&sources);
    if (settings)
        publish(settings);
}

/* Looking at the path, unlike inotify, sees through links and editors that replace the file or its folder. A version
 * counts once it has stood for a period, so that a file half written is not read. */
static void *watch(void *unused)
{
    (void)unused;
    for (struct stat before = {0};;) {
        clock_sleep_until(clock_now_ns() + WATCH_PERIOD_NS);
        pthread_mutex_lock(&lock);
        const struct stat now = look_at(sources.config);
        if (same_version(&now, &before) && !same_version(&now, &loaded_file))
            reload();
        pthread_mutex_unlock(&lock);
        before = now;
    }
    return NULL;
}

void options_watch(void)
{
    pthread_mutex_lock(&lock);
    pthread_t thread;
    if (current && !watching && thread_start(&thread, "unflat-options", watch, NULL)) {
        pthread_detach(thread);
        watching = true;
    }
    pthread_mutex_unlock(&lock);
}

bool options_save(const char *name, const char *value)
{
    char why[OPTION_MESSAGE_BYTES];
    const struct option_info *option = option_find(name);
    if (!option)
        option_explain_unknown(name, why);
    pthread_mutex_lock(&lock);
    const bool saved = option && config_edit(sources.config, &sources.identity, option, value, why);
    if (option) {
        const ptrdiff_t id = option - option_table;
        const char *origin = current ? current->each[id].origin : NULL;
        const bool pinned = sources.overrides[id] || (origin && text_after(origin, "environment"));
        free(sources.overrides[id]);
        sources.overrides[id] = value && (pinned || !saved) ? strdup(value) : NULL;
        reload();
    }
    pthread_mutex_unlock(&lock);
    if (!saved)
        log_warn("%s", why);
    return saved;
}
