/* Sending the calls of a function elsewhere, by writing a jump over its start.
 *
 * An optimising compiler knows which registers a function of the same program leaves alone, and keeps values in them
 * across the call whatever the ABI says. So a detour saves and restores every register but the result's. */
#pragma once

#include "types.h"

#include <stdint.h>

enum result_register {
    RESULT_NONE,
    RESULT_INTEGER,
    RESULT_FLOAT,
};

/* The entry code in assembly reads the first two fields. It must last as long as the process. */
struct detour {
    void *handler;   /* has the function's signature */
    uint64_t result; /* enum result_register */
    void *original;  /* does what the function did */
    uint8_t *site;
    uint8_t replaced[8];
    uint8_t *page;
};

/* Set `handler` and `result` first. `room` is how much code there is from `function` on. Call it again only when the
 * function's library has been loaded anew. */
bool detour_install(struct detour *detour, uint8_t *function, size_t room, char why[MESSAGE_BYTES]);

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
