#include "hook.h"

#include "base/text.h"
#include "base/util.h"
#include "windows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct reader {
    struct hook *hook;
    const struct rules *rules;
    const struct rule *last; /* the line that was found last, which is blamed for a mistake */
    char why[MESSAGE_BYTES];
};

static const struct rule *field(struct reader *reader, const char *name)
{
    const struct rule *rule = rules_find(reader->rules, RULE_HOOK, reader->hook->name, name);
    reader->last = rule ? rule : reader->last;
    return rule;
}

static bool read_script(struct reader *reader, const char *name, struct scope scope, struct script **script)
{
    const struct rule *rule = field(reader, name);
    return !rule || (*script = script_create(rule->value, &scope, reader->why));
}

static bool read_target(struct reader *reader)
{
    struct hook *hook = reader->hook;
    hook->module = field(reader, "module");
    hook->for_windows = windows_name(hook->module ? hook->module->value : NULL);
    hook->builds = field(reader, "builds");
    hook->symbol = field(reader, "symbol");
    hook->pattern_rule = field(reader, "pattern");
    if (hook->symbol && hook->pattern_rule)
        return refuse(reader->why, "it has both a symbol and a pattern");
    return !hook->pattern_rule || pattern_parse(&hook->pattern, hook->pattern_rule->value, reader->why);
}

static bool read_hook(struct reader *reader, const struct hooks_host *host)
{
    struct hook *hook = reader->hook;
    if (!read_target(reader))
        return false;
    hook->intercepts = field(reader, "before") || field(reader, "after");
    if (!hook->intercepts && !field(reader, "each_frame"))
        return refuse(reader->why, "it does nothing: it needs before, after or each_frame");
    const struct rule *signature = field(reader, "signature");
    if (hook->intercepts && (!signature || !(hook->symbol || hook->pattern_rule)))
        return refuse(reader->why, "before and after need a signature, and a symbol or a pattern");
    if (signature && !signature_parse(&hook->signature, signature->value, reader->why))
        return false;
    if (!(hook->in_force = host->state(hook->name)))
        return refuse(reader->why, "there are too many states");
    struct scope outside = {host, .address = &hook->address, .base = &hook->base}, before = outside;
    before.signature = &hook->signature;
    struct scope after = before;
    after.called = true;
    return read_script(reader, "before", before, &hook->intercept.before) &&
           read_script(reader, "after", after, &hook->intercept.after) &&
           read_script(reader, "each_frame", outside, &hook->each_frame) &&
           (!hook->intercepts || intercept_init(&hook->intercept, &hook->signature, hook->for_windows, reader->why));
}

struct hook *hook_create(const char *name, const struct rules *rules, const struct hooks_host *host)
{
    struct hook *hook = calloc(1, sizeof *hook);
    if (!hook)
        return NULL;
    snprintf(hook->name, sizeof hook->name, "%s", name);
    struct reader reader = {hook, rules};
    const struct rule *enabled = field(&reader, "enabled");
    if (enabled && text_to_bool(enabled->value) == 0)
        host->info("hook %s is turned off (%s)", name, enabled->origin);
    else if (read_hook(&reader, host))
        return hook;
    else
        host->warn("%s: hook %s is off: %s", reader.last ? reader.last->origin : "options", name, reader.why);
    script_destroy(hook->intercept.before);
    script_destroy(hook->intercept.after);
    script_destroy(hook->each_frame);
    free(hook);
    return NULL;
}

static bool names_build(const char *list, const char *id)
{
    static const char separators[] = ", \t";
    for (; *list; list += strcspn(list, separators), list += strspn(list, separators)) {
        const char *rest = text_after(list, id) ? text_after(list, id) : text_after(list, "any");
        if (rest && strchr(separators, *rest))
            return true;
    }
    return false;
}

static bool find_target(struct hook *hook, const struct module *module, const struct rule **blamed,
                        char why[MESSAGE_BYTES])
{
    char id[BUILD_ID_BYTES];
    module_build_id(module, id);
    *blamed = hook->builds;
    if (!hook->builds || !names_build(hook->builds->value, id))
        return refuse(why, "%s is build %s, which hook.%s.builds does not name", module->name, id, hook->name);
    *blamed = hook->symbol ? hook->symbol : hook->pattern_rule;
    uintptr_t base = module->loaded->dlpi_addr;
    uintptr_t address = hook->symbol         ? module_find_symbol(module, hook->symbol->value, why)
                        : hook->pattern_rule ? module_find_pattern(module, &hook->pattern, why)
                                             : base;
    hook->base = (double)base;
    hook->address = (double)address;
    return address || !*blamed;
}

bool hook_find(struct hook *hook, const struct dl_phdr_info *loaded, const struct rule **blamed,
               char why[MESSAGE_BYTES])
{
    struct module module;
    *blamed = hook->module;
    if (!module_init(&module, loaded, why))
        return false;
    bool found = find_target(hook, &module, blamed, why);
    module_finish(&module);
    return found;
}
