/* The report: one JSON object a line, appended, so that several processes can share it and a killed one loses nothing.
 */
#include "mock.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/uio.h>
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

void report(const char *event, const struct json_member *members)
{
    json_object *line =
        JSON_OBJECT({"event", json_object_new_string(event)}, {"frame", json_object_new_uint64(mock.frame)},
                    {"time_ns", json_object_new_int64(now_ns())});
    line = json_extend(line, members);
    size_t length = 0;
    const char *text = json_object_to_json_string_length(line, JSON_C_TO_STRING_NOSLASHESCAPE, &length);
    /* One write, so that the lines of two processes do not mix. */
    const struct iovec parts[] = {{(void *)text, length}, {"\n", 1}};
    if (file >= 0 && writev(file, parts, COUNT_OF(parts)) != (ssize_t)length + 1)
        perror("mock runtime: report");
    json_object_put(line);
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
    REPORT("breach", {"rule", json_object_new_string(rule)}, {"call", json_object_new_string(current_call)},
           {"text", json_object_new_string(text)});
    fprintf(stderr, "mock runtime: breach of %s in %s: %s\n", rule, current_call, text);
    return result;
}
