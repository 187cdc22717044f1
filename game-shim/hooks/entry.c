/* The game's hooks, kept in place as its libraries come and go. */
#include "hook.h"

#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "base/util.h"
#include "windows.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#define HOOKS_MAX 64
#define SEARCH_FRAMES_MAX 512

static const struct hooks_host *host;
static struct hook *hooks[HOOKS_MAX];
static size_t hook_count;
static int memory_pipe[2];
static unsigned long long known_changes;

static bool is_for(const struct hook *hook, const char *path)
{
    if (hook->for_windows != windows_name(path))
        return false;
    if (hook->module)
        return fnmatch(hook->module->value, path_last_name(path), hook->for_windows ? FNM_CASEFOLD : 0) == 0;
    return hook->for_windows ? text_same(path_last_name(path), process_exe_name()) : !path[0];
}

static bool is_wanted(const char *path)
{
    for (size_t i = 0; i < hook_count; i++)
        if (is_for(hooks[i], path))
            return true;
    return false;
}

/* Nothing tells when Wine loads a library, and looking takes time, so it is done less and less often. */
static void search_for_windows_modules(void)
{
    static unsigned calls;
    bool waits = false;
    for (size_t i = 0; i < hook_count; i++)
        waits |= hooks[i]->for_windows && !hooks[i]->placed && !hooks[i]->refused;
    calls = waits ? calls + 1 : 0;
    if (waits && ((calls & (calls - 1)) == 0 || calls % SEARCH_FRAMES_MAX == 0))
        windows_search(is_wanted, memory_pipe);
}

/* A library may have been closed and opened again at the same address. */
static bool still_placed(const struct hook *hook, const struct dl_phdr_info *loaded)
{
    return hook->placed && hook->base == (double)loaded->dlpi_addr &&
           (!hook->intercepts || (module_code_after(loaded, (uintptr_t)hook->intercept.detour.site) &&
                                  !detour_is_gone(&hook->intercept.detour)));
}

static bool divert(struct hook *hook, const struct dl_phdr_info *loaded, char why[MESSAGE_BYTES])
{
    uintptr_t address = (uintptr_t)hook->address;
    for (size_t i = 0; hooks[i] != hook; i++)
        if (hooks[i]->placed && hooks[i]->intercepts && hooks[i]->address == hook->address)
            return refuse(why, "hook %s has the same function", hooks[i]->name);
    uint8_t *function = (uint8_t *)address;
    size_t room = module_code_after(loaded, address);
    return detour_install(&hook->intercept.detour, function, room,
                          room && copy_safely(memory_pipe, function, function, 1), why);
}

static void install(struct hook *hook, const struct dl_phdr_info *loaded)
{
    char why[MESSAGE_BYTES];
    const struct rule *blamed = NULL;
    hook->placed = hook_find(hook, loaded, &blamed, why) && (!hook->intercepts || divert(hook, loaded, why));
    hook->refused = !hook->placed;
    if (hook->placed)
        host->info("hook %s is in place", hook->name);
    else
        host->warn("%s: hook %s is off: %s", blamed ? blamed->origin : "options", hook->name, why);
}

static int visit_module(struct dl_phdr_info *loaded, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (size_t i = 0; i < hook_count; i++) {
        struct hook *hook = hooks[i];
        if (hook->refused || hook->seen || !is_for(hook, loaded->dlpi_name))
            continue;
        hook->seen = true;
        if (!still_placed(hook, loaded))
            install(hook, loaded);
    }
    return 0;
}

static int count_changes(struct dl_phdr_info *loaded, size_t size, void *changes)
{
    (void)size;
    *(unsigned long long *)changes = loaded->dlpi_adds + loaded->dlpi_subs;
    return 1;
}

static void follow_modules(void)
{
    unsigned long long changes = 0;
    dl_iterate_phdr(count_changes, &changes);
    search_for_windows_modules();
    changes += windows_changes(memory_pipe);
    if (changes == known_changes)
        return;
    known_changes = changes;
    for (size_t i = 0; i < hook_count; i++)
        hooks[i]->seen = false;
    dl_iterate_phdr(visit_module, NULL);
    windows_iterate(visit_module, NULL);
    for (size_t i = 0; i < hook_count; i++) {
        hooks[i]->placed &= hooks[i]->seen;
        *hooks[i]->in_force = hooks[i]->placed;
    }
}

EXPORT void unflat_hooks_frame(void)
{
    follow_modules();
    for (size_t i = 0; i < hook_count; i++)
        if (hooks[i]->placed)
            script_run(hooks[i]->each_frame, &(struct call){.pipe = memory_pipe});
}

static bool opens_hook(const struct rules *rules, const struct rule *rule)
{
    for (const struct rule *earlier = rules->items; earlier < rule; earlier++)
        if (earlier->kind == RULE_HOOK && strcmp(earlier->name, rule->name) == 0)
            return false;
    return rule->kind == RULE_HOOK;
}

EXPORT void unflat_hooks_start(const struct hooks_host *given, const struct rules *rules)
{
    host = given;
    if (pipe2(memory_pipe, O_CLOEXEC | O_NONBLOCK) != 0) {
        host->warn("the hooks are off: no pipe can be opened: %m");
        return;
    }
    for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        if (!opens_hook(rules, rule))
            continue;
        if (hook_count == HOOKS_MAX)
            host->warn("%s: hook %s is off: a game can have %d at most", rule->origin, rule->name, HOOKS_MAX);
        else if ((hooks[hook_count] = hook_create(rule->name, rules, host)))
            hook_count++;
    }
    follow_modules();
    for (size_t i = 0; i < hook_count; i++)
        if (!hooks[i]->seen)
            host->info("hook %s waits for the game to load %s", hooks[i]->name,
                       hooks[i]->module ? hooks[i]->module->value : process_exe_name());
}
