#include "vulkan/core/game_cache.h"

#include "base/files.h"
#include "base/log.h"
#include "base/map.h"
#include "base/paths.h"
#include "base/process.h"
#include "vulkan/core/give_up.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define MAX_ENTRIES ((size_t)1 << 17)
/* A fuller cache is mostly of shaders that updates have replaced, and would leave no room to learn. It starts anew. */
#define MOST_LOADED (MAX_ENTRIES / 8 * 7)

/* Change it when the meaning of a key or a value changes. */
#define FILE_FORMAT UINT64_C(0x3130656863616375)

/* The file is an array of these. The first holds FILE_FORMAT and a checksum of the others. */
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
    struct entry *all; /* room for MAX_ENTRIES, untouched until used */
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
    if (!entry)
        give_up(NO_SHADER, "the cache of this game is full, and starts anew in the next run");
    return entry;
}

static struct record header_for(const struct record *records, size_t count)
{
    return (struct record){FILE_FORMAT, XXH3_64bits(records, count * sizeof *records)};
}

static bool is_intact(const struct record *file, size_t size_bytes)
{
    if (!size_bytes || size_bytes % sizeof *file)
        return false;
    struct record header = header_for(file + 1, size_bytes / sizeof *file - 1);
    return file->key == header.key && file->value == header.value;
}

static void read_file(struct game_cache *game_cache)
{
    size_t size = 0;
    struct record *file = (struct record *)file_read(game_cache->path, MOST_LOADED * sizeof *file, &size);
    if (file && is_intact(file, size)) {
        for (size_t i = 1; i < size / sizeof *file; i++) {
            struct entry *entry = find_or_add(game_cache, file[i].key);
            if (entry)
                entry->value = entry->loaded = file[i].value;
        }
    } else if (file) {
        log_info("%s is damaged or from another version, and starts anew", game_cache->path);
    } else if (errno == EFBIG) {
        log_info("%s is full, and starts anew", game_cache->path);
    }
    free(file);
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
    path_game_cache(game_cache->path, "verdicts-" UNFLAT_VERSION);
    read_file(game_cache);
    return game_cache;
}

static void *save(void *argument)
{
    struct game_cache *game_cache = argument;
    size_t count = game_cache->count;
    struct record *file = malloc((count + 1) * sizeof *file);
    if (file && game_cache->path[0] && atomic_exchange(&game_cache->changed, false)) {
        for (size_t i = 0; i < count; i++)
            file[i + 1] = (struct record){game_cache->all[i].key, game_cache->all[i].value};
        file[0] = header_for(file + 1, count);
        if (!file_save(game_cache->path, file, (count + 1) * sizeof *file))
            log_warn_once("cannot save %s: %s", game_cache->path, strerror(errno));
    }
    free(file);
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

void game_cache_save_now(struct game_cache *game_cache)
{
    pthread_mutex_lock(&game_cache->lock);
    while (game_cache->saving)
        pthread_cond_wait(&game_cache->saved, &game_cache->lock);
    game_cache->saving = true;
    pthread_mutex_unlock(&game_cache->lock);
    save(game_cache);
}

void game_cache_close(struct game_cache *game_cache)
{
    if (!game_cache)
        return;
    game_cache_save_now(game_cache);
    map_finish(&game_cache->by_key);
    free(game_cache->all);
    free(game_cache);
}

uint64_t game_cache_get(const struct game_cache *game_cache, uint64_t key)
{
    const struct entry *entry = map_get(&game_cache->by_key, key);
    return entry ? entry->loaded : 0;
}

uint64_t game_cache_get_latest(const struct game_cache *game_cache, uint64_t key)
{
    const struct entry *entry = map_get(&game_cache->by_key, key);
    return entry ? entry->value : 0;
}

void game_cache_add(struct game_cache *game_cache, uint64_t key, uint64_t bits)
{
    struct entry *entry = find_or_add(game_cache, key);
    if (entry && (entry->value & bits) != bits) {
        entry->value |= bits;
        game_cache->changed = true;
    }
}

void game_cache_forget(struct game_cache *game_cache, uint64_t key)
{
    struct entry *entry = map_get(&game_cache->by_key, key);
    if (entry && atomic_exchange(&entry->value, 0))
        game_cache->changed = true;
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
