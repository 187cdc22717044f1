#include "base/rules.h"

#include "base/text.h"
#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static const char *const prefixes[] = {[RULE_HOOK] = "hook.", [RULE_WHEN] = "when.", [RULE_ENV] = "env."};

enum rule_kind rule_kind_of(const char *key)
{
    for (enum rule_kind kind = RULE_HOOK; kind <= RULE_ENV; kind++)
        if (text_after(key, prefixes[kind]))
            return kind;
    return RULE_NONE;
}

bool rule_name_is_valid(const char *name)
{
    size_t length = strspn(name, NAME_LETTERS);
    return length && length < RULE_NAME_BYTES && !name[length];
}

bool states_include(const char *states, const char *name)
{
    for (; *states; states += strcspn(states, " "), states += *states == ' ') {
        const char *rest = text_after(states, name);
        if (rest && *rest == ' ')
            return true;
    }
    return false;
}

static void rule_finish(struct rule *rule)
{
    free(rule->name);
    free(rule->value);
    free(rule->origin);
}

void rules_finish(struct rules *rules)
{
    for (size_t i = 0; i < rules->count; i++)
        rule_finish(&rules->items[i]);
    free(rules->items);
}

const struct rule *rules_find(const struct rules *rules, enum rule_kind kind, const char *name, const char *field)
{
    for (size_t i = 0; i < rules->count; i++) {
        const struct rule *rule = &rules->items[i];
        if (rule->kind == kind && strcmp(rule->name, name) == 0 && strcmp(rule->field, field) == 0)
            return rule;
    }
    return NULL;
}

static bool read_hook_field(struct rule *rule, const char *field, char why[OPTION_MESSAGE_BYTES])
{
    static const char *const fields[] = {"enabled",   "module", "builds", "symbol",    "pattern",
                                         "signature", "before", "after",  "each_frame"};
    struct text_guess guess = {.typed = field};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        text_guess_offer(&guess, fields[i]);
        if (text_same(field, fields[i]))
            rule->field = fields[i];
    }
    if (!rule->field)
        snprintf(why, OPTION_MESSAGE_BYTES, "a hook has no '%.64s'%s%s%s", field, guess.best ? "; did you mean '" : "",
                 guess.best ? guess.best : "", guess.best ? "'?" : "");
    else if (rule->field == fields[0] && *rule->value && text_to_bool(rule->value) < 0)
        snprintf(why, OPTION_MESSAGE_BYTES, "a hook's enabled takes true or false, not '%.64s'", rule->value);
    else
        return true;
    return false;
}

/* Cuts the field off the rule's name. */
static bool read_key(struct rule *rule, char why[OPTION_MESSAGE_BYTES])
{
    if (rule->kind == RULE_ENV) {
        rule->field = "";
        snprintf(why, OPTION_MESSAGE_BYTES, "'%.64s' is not the name of a variable", rule->name);
        return *rule->name && !rule->name[strspn(rule->name, NAME_LETTERS)];
    }
    char *field = rule->name;
    strsep(&field, ".");
    if (!field || !rule_name_is_valid(rule->name)) {
        snprintf(why, OPTION_MESSAGE_BYTES,
                 "expected %sNAME.%s, with a NAME of up to %d letters, digits and underscores", prefixes[rule->kind],
                 rule->kind == RULE_HOOK ? "FIELD" : "OPTION", RULE_NAME_BYTES - 1);
        return false;
    }
    for (char *at = rule->name; *at; at++)
        if (*at >= 'A' && *at <= 'Z')
            *at += 'a' - 'A';
    if (rule->kind == RULE_HOOK)
        return read_hook_field(rule, field, why);
    const struct option_info *option = option_find(field);
    if (!option) {
        option_explain_unknown(field, why);
        return false;
    }
    rule->field = option->name;
    return !*rule->value || option_check(option, rule->value, why);
}

static void remove_same(struct rules *rules, const struct rule *rule)
{
    struct rule *same = (struct rule *)rules_find(rules, rule->kind, rule->name, rule->field);
    if (!same)
        return;
    rule_finish(same);
    rules->count--;
    memmove(same, same + 1, (size_t)(rules->items + rules->count - same) * sizeof *same);
}

static bool append(struct rules *rules, const struct rule *rule, char why[OPTION_MESSAGE_BYTES])
{
    struct rule *items = rules->count < RULES_MAX ? reallocarray(rules->items, rules->count + 1, sizeof *items) : NULL;
    if (!items) {
        snprintf(why, OPTION_MESSAGE_BYTES, "a game can have %d hook., when. and env. lines at most", RULES_MAX);
        return false;
    }
    rules->items = items;
    items[rules->count++] = *rule;
    return true;
}

bool rules_add(struct rules *rules, const char *key, const char *value, const char *origin, unsigned source,
               char why[OPTION_MESSAGE_BYTES])
{
    enum rule_kind kind = rule_kind_of(key);
    struct rule rule = {kind,  strdup(strchrnul(key, '.') + (kind != RULE_NONE)), NULL, strdup(value), strdup(origin),
                        source};
    snprintf(why, OPTION_MESSAGE_BYTES, "there is no memory");
    bool valid = rule.name && rule.value && rule.origin && read_key(&rule, why);
    if (valid && rules)
        remove_same(rules, &rule);
    if (valid && rules && *value && (valid = append(rules, &rule, why)))
        return true;
    rule_finish(&rule);
    return valid;
}
