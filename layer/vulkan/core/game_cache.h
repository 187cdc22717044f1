/* What was learned about a game too late to act on, kept in the user's cache for its next run. Any thread may call. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct game_cache;

/* The keys that are no hashes. */
enum cache_key {
    CACHE_LAYERED = 1,
    CACHE_HIDDEN_AREA_SHOWS,
    CACHE_DEPTH_PIPELINES,
    CACHE_HIDDEN_AREA_FILL_PIPELINES,
    CACHE_WINDOW_SUCCEEDS,    /* a window that was opened beside the one in 3D took its place */
    CACHE_COMPOSER_PIPELINES, /* and up */
};

/* NULL only when out of memory; a missing or damaged cache is an empty one. A checksum finds damage, but another build
 * may have written the file, so a caller checks that a value is in range. */
struct game_cache *game_cache_load(void);
/* Saves what is new, and frees. Takes NULL. */
void game_cache_close(struct game_cache *game_cache);
/* Saves what is new on another thread: games often exit without destroying their device. */
void game_cache_save_soon(struct game_cache *game_cache);
/* Waits for the disk. */
void game_cache_save_now(struct game_cache *game_cache);

/* As this run began, so that answers never change in a run. 0 if nothing was known. `key` is a hash, and not 0. */
uint64_t game_cache_get(const struct game_cache *game_cache, uint64_t key);
/* With what this run has learnt so far. */
uint64_t game_cache_get_latest(const struct game_cache *game_cache, uint64_t key);
/* Adds bits to the key's value. Takes no lock if they are there already. */
void game_cache_add(struct game_cache *game_cache, uint64_t key, uint64_t bits);
/* For a value that has proved wrong. The key can then be given another. */
void game_cache_forget(struct game_cache *game_cache, uint64_t key);
/* Gives the key that value, unless it has another. Returns whether it has it now. */
bool game_cache_keep(struct game_cache *game_cache, uint64_t key, uint64_t value);
