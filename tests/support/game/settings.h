/* The game's switches, given as NAME=VALUE arguments. */
#pragma once

#include <stdbool.h>

/* Takes arguments up to the next "+" or the end. Returns how many it took, the "+" included. */
int settings_parse(char **arguments);

const char *setting(const char *name);
/* A name or choice that is not in the table is a fault of the caller, and ends the program. */
bool chosen(const char *name, const char *choice);
bool enabled(const char *name);
float number(const char *name);
/* False when the switch is empty. */
bool numbers(const char *name, float *values, int count);

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
