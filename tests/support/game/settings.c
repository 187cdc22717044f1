#include "settings.h"

#include "base/util.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    const char *name;
    const char *values; /* the default; or the choices, the default first */
    const char *help;
    char *value;
};

static struct entry table[] = {
#define SWITCH(name, values, help) {#name, values, help},
#include "switches.def"
#undef SWITCH
};

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("test-game: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

static struct entry *find(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (strlen(table[i].name) == length && !strncmp(table[i].name, name, length))
            return &table[i];
    die("there is no switch \"%.*s\"; --help lists them", (int)length, name);
}

static void check_choice(const struct entry *entry, const char *choice)
{
    for (const char *at = entry->values; *at;) {
        size_t length = strcspn(at, "|");
        if (length == strlen(choice) && !strncmp(at, choice, length))
            return;
        at += length + (at[length] == '|');
    }
    die("%s is one of %s, not \"%s\"", entry->name, entry->values, choice);
}

int settings_parse(char **arguments)
{
    int count = 0;
    for (; arguments[count]; count++) {
        const char *argument = arguments[count];
        if (!strcmp(argument, "+"))
            return count + 1;
        if (!strcmp(argument, "--help")) {
            for (size_t i = 0; i < COUNT_OF(table); i++)
                printf("%s=%s\n    %s\n", table[i].name, table[i].values, table[i].help);
            exit(0);
        }
        size_t length = strcspn(argument, "=");
        struct entry *entry = find(argument, length);
        free(entry->value);
        entry->value = strdup(argument[length] ? argument + length + 1 : "on");
        if (strchr(entry->values, '|'))
            check_choice(entry, entry->value);
    }
    return count;
}

const char *setting(const char *name)
{
    struct entry *entry = find(name, strlen(name));
    if (!entry->value)
        entry->value = strndup(entry->values, strcspn(entry->values, "|"));
    return entry->value;
}

bool chosen(const char *name, const char *choice)
{
    check_choice(find(name, strlen(name)), choice);
    return !strcmp(setting(name), choice);
}

bool enabled(const char *name)
{
    return !chosen(name, "off");
}

bool numbers(const char *name, float *values, int count)
{
    const char *at = setting(name);
    if (!*at)
        return false;
    for (int i = 0; i < count; i++) {
        char *end;
        values[i] = strtof(at, &end);
        if (end == at || *end != (i + 1 < count ? ',' : '\0'))
            die("%s takes %d numbers with commas between them, not \"%s\"", name, count, setting(name));
        at = end + 1;
    }
    return true;
}

float number(const char *name)
{
    float value = 0;
    numbers(name, &value, 1);
    return value;
}
