/* Callers add lines to one of two buffers, and a thread writes the other. The lock is never held across a system call
 * that can wait, so a stalled disk costs lines and not frames. */
#include "base/log.h"

#include "base/clock.h"
#include "base/log_file.h"
#include "base/options.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"
#include "base/util.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    LINE_BYTES = 2048,
    BUFFER_BYTES = 256 << 10,
    FLUSH_LIMIT_NS = 500000000,
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t wake, written;
    char *filling;
    size_t used;
    unsigned dropped;
    bool started, has_thread, writing, prune;
    char path[PATH_MAX];
    char buffers[2][BUFFER_BYTES];
} state;

static void lock(void)
{
    pthread_mutex_lock(&state.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&state.lock);
}

/* The child has no writer thread, and the lines that wait are the parent's to write. */
static void reset(void)
{
    pthread_mutex_init(&state.lock, NULL);
    pthread_cond_init(&state.wake, NULL);
    pthread_cond_init(&state.written, NULL);
    state.filling = state.buffers[0];
    state.used = 0;
    state.dropped = 0;
    state.started = state.has_thread = state.writing = false;
}

__attribute__((constructor(101))) static void set_up(void)
{
    reset();
    pthread_atfork(NULL, NULL, reset);
}

static void *write_lines(void *unused)
{
    (void)unused;
    bool complained = false;
    if (state.prune)
        log_file_prune(state.path);
    for (;;) {
        lock();
        state.writing = false;
        pthread_cond_broadcast(&state.written);
        while (!state.used)
            pthread_cond_wait(&state.wake, &state.lock);
        const char *text = state.filling;
        const size_t size = state.used;
        const unsigned dropped = state.dropped;
        state.filling = state.buffers[text == state.buffers[0]];
        state.used = 0;
        state.dropped = 0;
        state.writing = true;
        unlock();

        if (!log_file_append(state.path, text, size) && !complained) {
            complained = true;
            dprintf(STDERR_FILENO, "unflat: cannot write the log %s: %s\n", state.path, strerror(errno));
        }
        if (dropped)
            log_warn("%u lines came faster than the log could be written, and are lost", dropped);
    }
    return NULL;
}

static bool choose_path(void)
{
    const char *served = process_is_helper() ? getenv(HELPER_VARIABLE "LOG") : NULL;
    const char *named = served && *served ? served : options()->log;
    state.prune = !*named;
    return *named ? path_absolute(state.path, named) : log_file_name(state.path);
}

void log_start(void)
{
    lock();
    pthread_t thread;
    if (!state.started && choose_path() && thread_start(&thread, "unflat-log", write_lines, NULL)) {
        pthread_detach(thread);
        state.has_thread = true;
    }
    state.started = true;
    unlock();
}

const char *log_path(void)
{
    lock();
    const char *path = state.has_thread ? state.path : "";
    unlock();
    return path;
}

__attribute__((destructor(101))) void log_flush(void)
{
    const int64_t limit_ns = clock_now_ns() + FLUSH_LIMIT_NS;
    const struct timespec limit = timespec_from_ns(limit_ns);
    /* A signal handler may call exit() on a thread that holds the lock. */
    while (pthread_mutex_trylock(&state.lock) != 0) {
        if (clock_now_ns() > limit_ns)
            return;
        clock_sleep_until(clock_now_ns() + 100000);
    }
    while (state.has_thread && (state.used || state.writing))
        if (pthread_cond_clockwait(&state.written, &state.lock, CLOCK_MONOTONIC, &limit) == ETIMEDOUT)
            break;
    unlock();
}

static size_t format_prefix(char line[LINE_BYTES], const char *level)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const int second = (int)(now.tv_sec % 86400);
    return (size_t)snprintf(line, LINE_BYTES, "%02d:%02d:%02d.%03d %s %s: ", second / 3600, second / 60 % 60,
                            second % 60, (int)(now.tv_nsec / 1000000), process_is_helper() ? "helper" : "game", level);
}

__attribute__((format(printf, 2, 0))) static void add_line(const char *level, const char *format, va_list arguments)
{
    const int error = errno;
    char line[LINE_BYTES];
    size_t size = format_prefix(line, level);
    locale_t games_locale = uselocale(text_locale());
    errno = error;
    vsnprintf(line + size, sizeof(line) - size, format, arguments);
    uselocale(games_locale);
    text_make_printable(line);
    size = strlen(line);
    line[size++] = '\n';

    lock();
    if (state.used + size <= BUFFER_BYTES) {
        memcpy(state.filling + state.used, line, size);
        state.used += size;
    } else {
        state.dropped++;
    }
    unlock();
    pthread_cond_signal(&state.wake);
    errno = error;
}

#define ADD_LINE(level, format)                                                                                        \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        add_line(level, format, arguments);                                                                            \
        va_end(arguments);                                                                                             \
    } while (0)

void log_info(const char *format, ...)
{
    ADD_LINE("info", format);
}

void log_warn(const char *format, ...)
{
    ADD_LINE("warning", format);
}

void log_debug(const char *format, ...)
{
    if (options()->log_debug)
        ADD_LINE("debug", format);
}
