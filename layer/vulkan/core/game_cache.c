#include "vulkan/core/game_cache.h"

#include "base/files.h"
#include "base/log.h"
#include "base/map.h"
#include "base/paths.h"
#include "base/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_ENTRIES ((size_t)1 << 17)
/* A fuller cache is mostly of shaders that updates have replaced, and would leave no room to learn. It starts anew. */
#define MOST_LOADED (MAX_ENTRIES / 8 * 7)

/* The file is an array of these. Keys are hashes, so the bytes of a damaged file match nothing. */
struct record {
    uint64_t key, value;
};

struct entry {
    uint64_t key, loaded;
    _Atomic uint64_t value;
};

struct game_cache {
    struct map by_key;
    pthread_mutex_t lock;
    struct entry *all; /* room for MAX_VERDICTS, untouched until used */
    _Atomic size_t count;
    _Atomic bool changed;
    bool saving; /* under `lock` */
    pthread_cond_t saved;
    char path[PATH_MAX];
};

static struct entry *find_or_add(struct game_cache *game_cache, uint64_t key)
{
    struct entry *entry = map_get(&game_cache->by_key, key);
    if (entry || !key)
        return entry;
    pthread_mutex_lock(&game_cache->lock);
    entry = map_get(&game_cache->by_key, key);
    if (!entry && game_cache->count < MAX_ENTRIES) {
        entry = &game_cache->all[game_cache->count];
        entry->key = key;
        game_cache->count += map_put(&game_cache->by_key, key, entry);
    }
    pthread_mutex_unlock(&game_cache->lock);
    return entry;
}

struct game_cache *game_cache_load(void)
{
    struct game_cache *game_cache = calloc(1, sizeof *game_cache);
    if (!game_cache)
        return NULL;
    pthread_mutex_init(&game_cache->lock, NULL);
    pthread_cond_init(&game_cache->saved, NULL);
    game_cache->all = calloc(MAX_ENTRIES, sizeof *game_cache->all);
    if (!game_cache->all || !map_init(&game_cache->by_key, 14)) {
        game_cache_close(game_cache);
        return NULL;
    }
    char game[NAME_MAX], name[PATH_MAX];
    (void)snprintf(game, sizeof game, "%s%s", process_exe_name(), process_steam_id());
    path_make_plain(game);
    if (!path_format(name, "unflat/verdicts-" UNFLAT_VERSION "/%s", game) ||
        !path_user(game_cache->path, USER_CACHE, name))
        game_cache->path[0] = '\0';

    size_t size = 0;
    struct record *records = (struct record *)file_read(game_cache->path, MOST_LOADED * sizeof *records, &size);
    for (size_t i = 0; records && i < size / sizeof *records; i++) {
        struct entry *entry = find_or_add(game_cache, records[i].key);
        if (entry)
            entry->value = entry->loaded = records[i].value;
    }
    free(records);
    return game_cache;
}

static void *save(void *argument)
{
    struct game_cache *game_cache = argument;
    size_t count = game_cache->count;
    struct record *records = malloc((count + 1) * sizeof *records);
    if (records && game_cache->path[0] && atomic_exchange(&game_cache->changed, false)) {
        for (size_t i = 0; i < count; i++)
            records[i] = (struct record){game_cache->all[i].key, game_cache->all[i].value};
        if (!file_save(game_cache->path, records, count * sizeof *records))
            log_warn_once("cannot save %s: %s", game_cache->path, strerror(errno));
    }
    free(records);
    pthread_mutex_lock(&game_cache->lock);
    game_cache->saving = false;
    pthread_cond_signal(&game_cache->saved);
    pthread_mutex_unlock(&game_cache->lock);
    return NULL;
}

void game_cache_save_soon(struct game_cache *game_cache)
{
    pthread_t saver;
    pthread_mutex_lock(&game_cache->lock);
    /* A game need not destroy its device, so nothing could be sure to join the thread. */
    if (game_cache->changed && !game_cache->saving &&
        (game_cache->saving = thread_start(&saver, "unflat-cache", save, game_cache)))
        pthread_detach(saver);
    pthread_mutex_unlock(&game_cache->lock);
}

void game_cache_close(struct game_cache *game_cache)
{
    if (!game_cache)
        return;
    pthread_mutex_lock(&game_cache->lock);
    while (game_cache->saving)
        pthread_cond_wait(&game_cache->saved, &game_cache->lock);
    pthread_mutex_unlock(&game_cache->lock);
    save(game_cache);
    map_finish(&game_cache->by_key);
    free(game_cache->all);
    free(game_cache);
}

uint64_t game_cache_get(const struct game_cache *game_cache, uint64_t key)
{
    const struct entry *entry = map_get(&game_cache->by_key, key);
    return entry ? entry->loaded : 0;
}

void game_cache_add(struct game_cache *game_cache, uint64_t key, uint64_t bits)
{
    struct entry *entry = find_or_add(game_cache, key);
    if (entry && (entry->value & bits) != bits) {
        entry->value |= bits;
        game_cache->changed = true;
    }
}

bool game_cache_keep(struct game_cache *game_cache, uint64_t key, uint64_t value)
{
    struct entry *entry = find_or_add(game_cache, key);
    uint64_t old = 0;
    if (!entry || !atomic_compare_exchange_strong(&entry->value, &old, value))
        return old == value;
    game_cache->changed = true;
    return true;
}
