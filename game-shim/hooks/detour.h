/* Sending the calls of a function elsewhere, by writing a jump over its start.
 *
 * An optimising compiler knows which registers a function of the same program leaves alone, and keeps values in them
 * across the call whatever the ABI says. So a detour saves and restores them all. On x86-64 that leaves out what AVX
 * added, which would take ten times as long: a handler is built without AVX, and calls libraries only inside XSAVE. */
#pragma once

#include "types.h"

#include <stdint.h>

/* Where a handler finds the caller's registers and stack among the saved words. A vector register takes two. */
enum {
    SAVED_VECTORS = 0,
    FLOAT_ARGUMENTS = 8,
#ifdef __x86_64__
    SAVED_INTEGERS = 32, /* in the order of Linux's arguments */
    SAVED_RESULT = 38,
    SAVED_STACK = 44,
    INTEGER_ARGUMENTS = 6,
#else
    SAVED_INTEGERS = 64,
    SAVED_RESULT = 64,
    SAVED_STACK = 84,
    INTEGER_ARGUMENTS = 8,
#endif
    STACK_ARGUMENTS = PARAMETERS_MAX - INTEGER_ARGUMENTS,
};

/* The entry code in assembly reads the first two fields. It must last as long as the process. */
struct detour {
    /* The registers are then loaded from `saved`. True goes on to the function, and false returns to its caller. */
    bool (*handler)(const struct detour *detour, uint64_t *saved);
    void *original; /* does what the function did */
    uint8_t *site;
    uint8_t replaced[8];
    uint8_t *page;
};

/* Set `handler` first. `room` is how much code there is from `function` on. Code that `is_writable` stays so. Call it
 * again only when the function's library has been loaded anew. */
bool detour_install(struct detour *detour, uint8_t *function, size_t room, bool is_writable, char why[MESSAGE_BYTES]);

/* The code at the site, which must be mapped, is as it was before the jump was written. */
bool detour_is_gone(const struct detour *detour);

/* What follows is each processor's own. */

extern const size_t processor_jump_reach, processor_jump_size;

struct code {
    uint8_t *at;
};
void code_add(struct code *code, const void *bytes, size_t size);

/* Writes code that does what `function` does, without the bytes that the jump will cover. */
bool processor_move_start(struct code *code, const uint8_t *function, size_t size, size_t room,
                          char why[MESSAGE_BYTES]);
/* Writes code that enters the detour's handler. */
void processor_enter(struct code *code, const struct detour *detour);
void processor_jump(uint8_t *bytes, const uint8_t *from, const uint8_t *to);
