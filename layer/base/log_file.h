/* The log's file, which the game and its helper both append to. */
#pragma once

#include "base/paths.h"

#include <stddef.h>

enum {
    LOG_RUNS_KEPT = 20,
    LOG_FILE_LIMIT_BYTES = 16 << 20,
};

/* Names a new file for this run, without touching the disk. */
bool log_file_name(char path[PATH_MAX]);
/* Of the files so named, the one that was written to last, if there is one. */
bool log_file_newest(char path[PATH_MAX]);
/* Removes all but the newest LOG_RUNS_KEPT of the logs that log_file_name() named in the folder of `path`. */
void log_file_prune(const char *path);
/* A file past the limit becomes PATH.1, in place of an earlier one. */
bool log_file_append(const char *path, const char *text, size_t size);
