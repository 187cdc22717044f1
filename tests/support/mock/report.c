/* The report: one JSON object a line, appended, so that several processes can share it and a killed one loses nothing.
 */
#include "mock.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static int file = -1;
static char allowed[MAX_LIST][32];
static size_t allowed_count;

void report_open(void)
{
    const char *path = getenv("MOCK_REPORT");
    report_close();
    allowed_count = 0;
    if (path)
        file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

void report_close(void)
{
    if (file >= 0)
        close(file);
    file = -1;
}

void report(const char *event, const char *fields, ...)
{
    static char line[32768];
    int length = snprintf(line, sizeof(line), "{\"event\":\"%s\",\"frame\":%llu,\"time_ns\":%lld,", event,
                          (unsigned long long)mock.frame, (long long)now_ns());
    va_list arguments;
    va_start(arguments, fields);
    length += vsnprintf(line + length, sizeof(line) - length, fields, arguments);
    va_end(arguments);
    length = MIN(length, (int)sizeof(line) - 3);
    length += snprintf(line + length, 3, "}\n");
    if (file >= 0 && write(file, line, length) != length)
        perror("mock runtime: report");
}

const char *quoted(const char *text)
{
    static char buffers[4][2048];
    static unsigned next;
    char *start = buffers[next++ % COUNT_OF(buffers)], *out = start;
    *out++ = '"';
    for (; *text && out < start + sizeof(buffers[0]) - 8; text++) {
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            out += snprintf(out, 7, "\\u%04x", *text);
        else
            *out++ = *text;
    }
    *out++ = '"';
    *out = 0;
    return start;
}

void report_allow(const char *rule)
{
    if (allowed_count < COUNT_OF(allowed))
        snprintf(allowed[allowed_count++], sizeof(allowed[0]), "%s", rule);
}

XrResult breach(XrResult result, const char *rule, const char *format, ...)
{
    for (size_t i = 0; i < allowed_count; i++)
        if (!strcmp(allowed[i], rule))
            return result;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    report("breach", "\"rule\":\"%s\",\"call\":\"%s\",\"text\":%s", rule, current_call, quoted(text));
    fprintf(stderr, "mock runtime: breach of %s in %s: %s\n", rule, current_call, text);
    return result;
}
