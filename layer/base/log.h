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
