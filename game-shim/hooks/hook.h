/* One hook, as its `hook.NAME.` lines declare it. */
#pragma once

#include "base/rules.h"
#include "intercept.h"
#include "module.h"
#include "script.h"

struct hook {
    char name[WORD_BYTES];
    const struct rule *module, *builds, *symbol, *pattern_rule; /* each may be NULL */
    struct pattern pattern;
    struct signature signature;
    struct script *each_frame;
    bool for_windows;
    bool intercepts; /* it has `before` or `after` */

    hooks_value address, base;
    hooks_value *in_force;
    struct intercept intercept;
    bool placed;  /* in the module as it is loaded now */
    bool refused; /* and then it is not tried again */
    bool seen;
};

/* Logs why if it returns NULL. The hook points into `rules`, and is never destroyed: a thread may be inside it. */
struct hook *hook_create(const char *name, const struct rules *rules, const struct hooks_host *host);

/* Sets `address` and `base`, from a module that is loaded. `*blamed` becomes the line to name in a message, or NULL. */
bool hook_find(struct hook *hook, const struct dl_phdr_info *loaded, const struct rule **blamed,
               char why[MESSAGE_BYTES]);
