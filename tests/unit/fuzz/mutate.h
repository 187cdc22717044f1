/* Seeded damage to a sample, for the fuzzers. Each is run as PROGRAM [COUNT [SEED]]. */
#pragma once

#include <stddef.h>

struct input {
    char data[16384]; /* a zero byte follows */
    size_t size;
};

/* Seeds the generator, and returns the count. */
unsigned long fuzz_start(int argc, char **argv, unsigned long usual_count);
size_t pick(size_t limit);

/* A few changes to `sample`: bytes, cuts, repeats, and insertions from `pieces`, which end with NULL. */
struct input mutated(const char *sample, size_t size, const char *const *pieces);
void input_save(const struct input *input, const char *path);
