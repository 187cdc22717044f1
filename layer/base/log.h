/* The run's log. Any thread may call; a call formats the line and returns without touching the disk. */
#pragma once

void log_info(const char *format, ...) __attribute__((format(printf, 1, 2)));
void log_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Written only with `log_debug = true`. */
void log_debug(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Warns the first time that this line of code is reached. */
#define log_warn_once(...)                                                                                             \
    do {                                                                                                               \
        static _Atomic int warned;                                                                                     \
        if (!warned && !warned++)                                                                                      \
            log_warn(__VA_ARGS__);                                                                                     \
    } while (0)

/* Lines wait in memory, and no file or thread exists, until this is called: do so once the process is known to be
 * worth a log, after options_load(). Later calls do nothing. options_load() calls it where the user named a log
 * file, and in the helper process. */
void log_start(void);
/* Waits, for half a second at most, until every line so far is in the file. exit() does this by itself. */
void log_flush(void);
/* The file's path; empty before log_start(). */
const char *log_path(void);
