#include "host.h"

#include "base/util.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

hooks_value needed_fov_x = 120, hand_yaw = NAN;
char test_log[16384];

static hooks_value *find_value(const char *name)
{
    return strcmp(name, "needed_fov_x") == 0 ? &needed_fov_x : strcmp(name, "hand_yaw") == 0 ? &hand_yaw : NULL;
}

static hooks_value *find_state(const char *name)
{
    static struct {
        char name[64];
        hooks_value value;
    } states[64];
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (!states[i].name[0])
            snprintf(states[i].name, sizeof states[i].name, "%s", name);
        if (strcmp(states[i].name, name) == 0)
            return &states[i].value;
    }
    return NULL;
}

__attribute__((format(printf, 1, 2))) static void add_line(const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t used = strlen(test_log);
    snprintf(test_log + used, sizeof test_log - used, "%s\n", line);
}

const struct hooks_host test_host = {find_value, find_state, add_line, add_line};
