/* What a hook does: a list of assignments, compiled once. docs/profiles.md has the language. */
#pragma once

#include "ipc/hooks_host.h"
#include "types.h"

/* What a script's names refer to, beside the host's values and states. */
struct scope {
    const struct hooks_host *host;
    const struct signature *signature; /* NULL outside a call */
    bool called;                       /* the function has returned */
    hooks_value *address, *base;
};

/* NULL with `why` on a mistake. The script keeps the scope's `address` and `base`. */
struct script *script_create(const char *text, const struct scope *scope, char why[MESSAGE_BYTES]);
void script_destroy(struct script *script);

struct call {
    uint64_t *arguments, result;           /* as in registers */
    bool has_result, has_changed_argument; /* by a script */
    /* An empty pipe that does not block, or NULL. Memory is copied through it, so that a bad address does no harm. */
    const int *pipe;
};

/* False if either address is bad. A page at most. */
bool copy_safely(const int pipe[2], void *to, const void *from, size_t size);

/* Any thread, no lock. Without a pipe it makes no system call, and is fit for a detour's handler. NULL does nothing. */
void script_run(const struct script *script, struct call *call);
