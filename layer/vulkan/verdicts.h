/* What was learned about a game too late to act on, kept in the user's cache for its next run. Any thread may call. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct verdicts;

/* The keys that are no hashes. */
enum verdict_key {
    VERDICT_LAYERED = 1,
    VERDICT_MASK_SHOWS,
    VERDICT_DEPTH_PIPELINES,
    VERDICT_RIM_PIPELINES,
    VERDICT_WINDOW_SUCCEEDS,    /* a window that was opened beside the one in 3D took its place */
    VERDICT_COMPOSER_PIPELINES, /* and up */
};

/* NULL only when out of memory; a missing or damaged cache is an empty one. */
struct verdicts *verdicts_load(void);
/* Saves what is new, and frees. Takes NULL. */
void verdicts_close(struct verdicts *verdicts);
/* Saves what is new on another thread: games often exit without destroying their device. */
void verdicts_save_soon(struct verdicts *verdicts);

/* As this run began, so that answers never change in a run. 0 if nothing was known. `key` is a hash, and not 0. */
uint64_t verdicts_get(const struct verdicts *verdicts, uint64_t key);
/* Adds bits to the key's value. Takes no lock if they are there already. */
void verdicts_add(struct verdicts *verdicts, uint64_t key, uint64_t bits);
/* Gives the key that value, unless it has another. Returns whether it has it now. */
bool verdicts_keep(struct verdicts *verdicts, uint64_t key, uint64_t value);
