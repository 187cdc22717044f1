/* What the layer could not do, such as a correction that was dropped or a table that was full. Each is logged once in
 * a run, and kept for `unflat inspect`. Any thread may call. A repeat takes no lock and allocates nothing, so a draw
 * may call give_up(). */
#pragma once

#include <stdint.h>
#include <stdio.h>

#define NO_SHADER 0

/* `shader` is the hash of the shader concerned, or NO_SHADER. `what` says what was given up and why, and is copied. */
void give_up(uint64_t shader, const char *what);
/* Formats the text at each call. Each different text is kept, so it should hold no handle or frame number. */
void give_up_format(uint64_t shader, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A line for each so far, oldest first, as in the log. */
void give_up_print(FILE *stream);
