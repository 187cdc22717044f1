#include "vulkan/verdicts.h"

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

#define MAX_VERDICTS ((size_t)1 << 17)
/* A fuller cache is mostly of shaders that updates have replaced, and would leave no room to learn. It starts anew. */
#define MOST_LOADED (MAX_VERDICTS / 8 * 7)

/* The file is an array of these. Keys are hashes, so the bytes of a damaged file match nothing. */
struct record {
    uint64_t key, value;
};

struct verdict {
    uint64_t key, loaded;
    _Atomic uint64_t value;
};

struct verdicts {
    struct map by_key;
    pthread_mutex_t lock;
    struct verdict *all; /* room for MAX_VERDICTS, untouched until used */
    _Atomic size_t count;
    _Atomic bool changed;
    bool saving; /* under `lock` */
    pthread_cond_t saved;
    char path[PATH_MAX];
};

static struct verdict *find_or_add(struct verdicts *verdicts, uint64_t key)
{
    struct verdict *verdict = map_get(&verdicts->by_key, key);
    if (verdict || !key)
        return verdict;
    pthread_mutex_lock(&verdicts->lock);
    verdict = map_get(&verdicts->by_key, key);
    if (!verdict && verdicts->count < MAX_VERDICTS) {
        verdict = &verdicts->all[verdicts->count];
        verdict->key = key;
        verdicts->count += map_put(&verdicts->by_key, key, verdict);
    }
    pthread_mutex_unlock(&verdicts->lock);
    return verdict;
}

struct verdicts *verdicts_load(void)
{
    struct verdicts *verdicts = calloc(1, sizeof *verdicts);
    if (!verdicts)
        return NULL;
    pthread_mutex_init(&verdicts->lock, NULL);
    pthread_cond_init(&verdicts->saved, NULL);
    verdicts->all = calloc(MAX_VERDICTS, sizeof *verdicts->all);
    if (!verdicts->all || !map_init(&verdicts->by_key, 14)) {
        verdicts_close(verdicts);
        return NULL;
    }
    char game[NAME_MAX], name[PATH_MAX];
    (void)snprintf(game, sizeof game, "%s%s", process_exe_name(), process_steam_id());
    path_make_plain(game);
    if (!path_format(name, "unflat/verdicts-" UNFLAT_VERSION "/%s", game) ||
        !path_user(verdicts->path, USER_CACHE, name))
        verdicts->path[0] = '\0';

    size_t size = 0;
    struct record *records = (struct record *)file_read(verdicts->path, MOST_LOADED * sizeof *records, &size);
    for (size_t i = 0; records && i < size / sizeof *records; i++) {
        struct verdict *verdict = find_or_add(verdicts, records[i].key);
        if (verdict)
            verdict->value = verdict->loaded = records[i].value;
    }
    free(records);
    return verdicts;
}

static void *save(void *argument)
{
    struct verdicts *verdicts = argument;
    size_t count = verdicts->count;
    struct record *records = malloc((count + 1) * sizeof *records);
    if (records && verdicts->path[0] && atomic_exchange(&verdicts->changed, false)) {
        for (size_t i = 0; i < count; i++)
            records[i] = (struct record){verdicts->all[i].key, verdicts->all[i].value};
        if (!file_save(verdicts->path, records, count * sizeof *records))
            log_warn_once("cannot save %s: %s", verdicts->path, strerror(errno));
    }
    free(records);
    pthread_mutex_lock(&verdicts->lock);
    verdicts->saving = false;
    pthread_cond_signal(&verdicts->saved);
    pthread_mutex_unlock(&verdicts->lock);
    return NULL;
}

void verdicts_save_soon(struct verdicts *verdicts)
{
    pthread_t saver;
    pthread_mutex_lock(&verdicts->lock);
    /* A game need not destroy its device, so nothing could be sure to join the thread. */
    if (verdicts->changed && !verdicts->saving &&
        (verdicts->saving = thread_start(&saver, "unflat-cache", save, verdicts)))
        pthread_detach(saver);
    pthread_mutex_unlock(&verdicts->lock);
}

void verdicts_close(struct verdicts *verdicts)
{
    if (!verdicts)
        return;
    pthread_mutex_lock(&verdicts->lock);
    while (verdicts->saving)
        pthread_cond_wait(&verdicts->saved, &verdicts->lock);
    pthread_mutex_unlock(&verdicts->lock);
    save(verdicts);
    map_finish(&verdicts->by_key);
    free(verdicts->all);
    free(verdicts);
}

uint64_t verdicts_get(const struct verdicts *verdicts, uint64_t key)
{
    const struct verdict *verdict = map_get(&verdicts->by_key, key);
    return verdict ? verdict->loaded : 0;
}

void verdicts_add(struct verdicts *verdicts, uint64_t key, uint64_t bits)
{
    struct verdict *verdict = find_or_add(verdicts, key);
    if (verdict && (verdict->value & bits) != bits) {
        verdict->value |= bits;
        verdicts->changed = true;
    }
}

bool verdicts_keep(struct verdicts *verdicts, uint64_t key, uint64_t value)
{
    struct verdict *verdict = find_or_add(verdicts, key);
    uint64_t old = 0;
    if (!verdict || !atomic_compare_exchange_strong(&verdict->value, &old, value))
        return old == value;
    verdicts->changed = true;
    return true;
}
