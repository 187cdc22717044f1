#include "ladder/history.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define STEAM_MANIFEST_BYTES (1 << 20)

struct history_record {
    uint64_t stamp;
    uint32_t seen;
    uint32_t checksum;
};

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

enum history_state history_load(const struct history_file *file, uint32_t *seen)
{
    *seen = 0;
    struct history_record record;
    size_t size = 0;
    char *bytes = file_read(file->path, sizeof record, &size);
    if (!bytes)
        return errno == EFBIG ? HISTORY_DAMAGED : HISTORY_ABSENT;
    memcpy(&record, bytes, size);
    free(bytes);
    if (size != sizeof record || record.checksum != checksum_of(&record))
        return HISTORY_DAMAGED;
    if (record.stamp != file->stamp)
        return HISTORY_OUTDATED;
    *seen = record.seen;
    return HISTORY_VALID;
}

bool history_add(const struct history_file *file, uint32_t seen)
{
    struct history_record record = {file->stamp};
    history_load(file, &record.seen);
    record.seen |= seen;
    record.checksum = checksum_of(&record);
    return file_save(file->path, &record, sizeof record);
}
