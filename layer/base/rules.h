/* The lines of a profile that are not options: hook.NAME.FIELD, when.STATE.OPTION and env.VARIABLE. */
#pragma once

#include "base/option_table.h"

enum {
    RULES_MAX = 512,
    RULE_NAME_BYTES = 32,
    STATES_TEXT_BYTES = 128, /* of the names of the states that hold, each followed by a space */
};

enum rule_kind {
    RULE_NONE,
    RULE_HOOK,
    RULE_WHEN,
    RULE_ENV,
};

struct rule {
    enum rule_kind kind;
    char *name;        /* of the hook or state, in lower case, or of the variable */
    const char *field; /* of the hook, or the option's own name; empty for a variable */
    char *value, *origin;
    unsigned source; /* counts up through the files, as struct setting's does */
};

/* In the order of their lines. Zero it to start. */
struct rules {
    struct rule *items;
    size_t count;
};
void rules_finish(struct rules *rules);

enum rule_kind rule_kind_of(const char *key);

/* Checks a line, and keeps it in place of any with the same key, unless `rules` is NULL. An empty value only removes.
 */
bool rules_add(struct rules *rules, const char *key, const char *value, const char *origin, unsigned source,
               char why[OPTION_MESSAGE_BYTES]);

const struct rule *rules_find(const struct rules *rules, enum rule_kind kind, const char *name, const char *field);

/* Letters, digits and underscores, and short enough. */
bool rule_name_is_valid(const char *name);
/* The one state that needs no `when.` line: hand aim gives way to head aim in it. */
#define VEHICLE_STATE "vehicle"

/* Whether `states`, a text as above, has `name`. */
bool states_include(const char *states, const char *name);
