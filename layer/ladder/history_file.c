#include "ladder/history_file.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define STEAM_MANIFEST_BYTES (1 << 20)

struct history_record {
    uint64_t stamp;
    struct history history;
    uint64_t trial_start_ticks; /* of the process that opened the trial */
    int32_t trial_pid;
    uint32_t checksum;
};
_Static_assert(sizeof(struct history_record) == 48, "it has no padding, in 32 or 64 bits");

static uint32_t checksum_of(const struct history_record *record)
{
    return (uint32_t)XXH3_64bits(record, offsetof(struct history_record, checksum));
}

/* An update may leave the program as it is: Unity's is the same for every game. */
static uint64_t steam_build(const char *program, const char *steam_id)
{
    const char *library_end = strstr(program, "/steamapps/common/");
    char path[PATH_MAX];
    if (!*steam_id || !library_end ||
        !path_format(path, "%.*s/steamapps/appmanifest_%s.acf", (int)(library_end - program), program, steam_id))
        return 0;
    static const char key[] = "\"buildid\"";
    char *manifest = file_read(path, STEAM_MANIFEST_BYTES, NULL);
    const char *value = manifest ? strstr(manifest, key) : NULL;
    if (value)
        value = strchr(value + strlen(key), '"');
    uint64_t build = value ? strtoull(value + 1, NULL, 10) : 0;
    free(manifest);
    return build;
}

uint64_t history_stamp(const char *build, const char *program, const char *steam_id)
{
    struct stat file;
    if (stat(program, &file) != 0)
        file = (struct stat){0};
    const uint64_t parts[] = {(uint64_t)file.st_size, (uint64_t)file.st_mtime, steam_build(program, steam_id)};
    return XXH3_64bits_withSeed(parts, sizeof parts, XXH3_64bits(build, strlen(build)));
}

bool history_locate(struct history_file *file)
{
    char program[PATH_MAX];
    process_exe_path(program);
    file->stamp = history_stamp(build_id(), program, process_steam_id());
    return path_game_cache(file->path, "methods");
}

static enum history_state read_record(const struct history_file *file, struct history_record *record)
{
    struct history_record found;
    *record = (struct history_record){file->stamp};
    size_t size = 0;
    char *bytes = file_read(file->path, sizeof found, &size);
    if (!bytes)
        return errno == EFBIG ? HISTORY_DAMAGED : HISTORY_ABSENT;
    memcpy(&found, bytes, size);
    free(bytes);
    if (size != sizeof found || found.checksum != checksum_of(&found))
        return HISTORY_DAMAGED;
    if (found.stamp != file->stamp)
        return HISTORY_OUTDATED;
    *record = found;
    return HISTORY_VALID;
}

/* A launcher that runs the same program is still there, and a probe that the game has run is younger than the game. */
static bool is_trial_of_this_start(const struct history_record *record)
{
    const uint64_t ticks = record->trial_start_ticks;
    const bool is_younger = ticks >= process_start_ticks(getpid()) && ticks <= process_now_ticks();
    return ticks && (is_younger || process_start_ticks(record->trial_pid) == ticks);
}

enum history_state history_load(const struct history_file *file, struct history *history)
{
    struct history_record record;
    const enum history_state state = read_record(file, &record);
    *history = record.history;
    return history->seen & SEEN_TRIAL && !is_trial_of_this_start(&record) ? HISTORY_FAILED_TRIAL : state;
}

bool history_add(const struct history_file *file, uint32_t before, uint32_t now)
{
    struct history_record record;
    read_record(file, &record);
    history_learn(&record.history, before, now);
    if (now & ~before & SEEN_TRIAL) {
        record.trial_pid = getpid();
        record.trial_start_ticks = process_start_ticks(record.trial_pid);
    }
    record.checksum = checksum_of(&record);
    return file_save(file->path, &record, sizeof record);
}
