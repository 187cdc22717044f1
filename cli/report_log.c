#include "report.h"

#include "base/text.h"
#include "base/util.h"
#include "pacing/statistics.h"

#include <stdlib.h>
#include <string.h>

/* The time, process and level come to less. Further on, the words would be part of a name. */
#define PREFIX_BYTES 32

static const struct {
    const char *name;
    size_t offset;
} numbers[] = {
#define X(name) {#name, offsetof(struct report_line, name)},
    REPORT_NUMBERS(X)
#undef X
};

/* Returns the number's bit, or 0. */
static unsigned read_number(struct report_line *line, const char *name, const char *text)
{
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (numbers[i].name[0] != name[0] || strcmp(numbers[i].name, name) != 0)
            continue;
        char *end;
        float value = strtof_l(text, &end, text_locale());
        if (end == text || *end || !(value >= 0 && value <= 1e9F))
            return 0;
        memcpy((char *)line + numbers[i].offset, &value, sizeof value);
        return 1U << i;
    }
    return 0;
}

static bool read_line(struct report_line *line, char *text, bool *hidden)
{
    const unsigned required = (1U << REPORT_REQUIRED) - 1;
    unsigned seen = 0;
    char *position = NULL;
    for (char *value = strtok_r(text, " \t\r\n", &position); value; value = strtok_r(NULL, " \t\r\n", &position)) {
        const char *name = strsep(&value, "=");
        if (!value)
            continue;
        if (strcmp(name, "mode") == 0) {
            *hidden = strcmp(value, "hidden") == 0;
            line->native = strcmp(value, "native") == 0;
        } else if (strcmp(name, "end_phase") == 0) {
            line->held = strcmp(value, "off") != 0;
        } else if (strcmp(name, "grid") == 0) {
            line->blind = strcmp(value, "no") == 0;
        } else {
            seen |= read_number(line, name, value);
        }
    }
    if (line->wanted_fps == 0)
        line->wanted_fps = line->hz;
    return (seen & required) == required && line->hz >= 1 && line->ticks >= 1;
}

static bool add(struct report_log *log, const struct report_line *line)
{
    if (log->count == log->capacity) {
        size_t capacity = MIN(2 * log->capacity + 1024, REPORT_LINES_MAX);
        struct report_line *lines = capacity > log->count ? realloc(log->lines, capacity * sizeof *lines) : NULL;
        if (!lines)
            return false;
        log->lines = lines;
        log->capacity = capacity;
    }
    log->lines[log->count++] = *line;
    return true;
}

bool report_read(struct report_log *log, FILE *file)
{
    char text[4096];
    for (bool at_start = true; fgets(text, sizeof text, file);) {
        char *found = at_start ? strstr(text, STATISTICS_PREFIX) : NULL;
        at_start = strlen(text) < sizeof text - 1 || text[sizeof text - 2] == '\n';
        if (!found || found - text > PREFIX_BYTES)
            continue;
        struct report_line line = {0};
        bool hidden = false;
        if (!read_line(&line, found + strlen(STATISTICS_PREFIX), &hidden))
            log->broken++;
        else if (hidden)
            log->hidden++;
        else if (!add(log, &line))
            return false;
    }
    return true;
}
