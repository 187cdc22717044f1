/* The compiled shaders; embed.py writes the table. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct shader {
    const char *name; /* FILE[-VARIANT...][-optimised]; NULL ends the table */
    const uint32_t *words;
    size_t size;
};
extern const struct shader shaders[];
