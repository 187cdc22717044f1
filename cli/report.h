/* `unflat report`: the log's timing lines, read back. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

// clang-format off
#define REPORT_NUMBERS(X) \
    X(t) X(hz) X(ticks) X(rendered) X(interpolated) X(late) X(missed) X(repeats) X(gpu_ms) X(encode_ms) X(pose_age_ms) \
    X(end_ms) X(flips) X(wanted_fps) X(game_cpu_ms) X(game_gpu_ms) X(by_game) X(by_gpu) X(by_layer) X(by_compositor)
// clang-format on
/* A line counts only if it has the numbers up to `encode_ms`. */
#define REPORT_REQUIRED 10
/* Eleven days of play, and 84 MB. */
#define REPORT_LINES_MAX 1000000

/* One line. Every number is from 0 to a billion, and `hz` and `ticks` are at least 1. */
struct report_line {
#define X(name) float name;
    REPORT_NUMBERS(X)
#undef X
    bool native;
    bool held;  /* to an end phase */
    bool blind; /* without the compositor's grid */
};

/* Zeroed is empty; free `lines`. Seconds in which nothing was shown are left out. */
struct report_log {
    struct report_line *lines;
    size_t count, capacity;
    size_t hidden, broken;
};

/* Adds the file's lines. False past REPORT_LINES_MAX, or without memory. */
bool report_read(struct report_log *log, FILE *file);
/* As SVG. The log has at least one line. */
void report_plot(const struct report_log *log, FILE *out);

static inline float report_seconds(const struct report_line *line)
{
    return line->ticks / line->hz;
}
