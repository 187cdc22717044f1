#include "profile.h"

#include "command.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Splits in place at spaces outside quotation marks, and expands nothing. False if a mark is left open. */
static bool split(char *text, char **words)
{
    for (text += text_space(text); *text; text += text_space(text)) {
        char *out = *words++ = text, quote = '\0';
        for (; *text && (quote || !strchr(" \t", *text)); text++) {
            if (*text == quote || (!quote && strchr("\"'", *text)))
                quote = (char)(quote ? '\0' : *text);
            else
                *out++ = *text;
        }
        if (quote)
            return false;
        text += *text != '\0';
        *out = '\0';
    }
    return true;
}

static bool has_sequence(char **command, size_t count, char **words)
{
    for (size_t start = 1; start < count; start++) {
        size_t i = 0;
        while (words[i] && start + i < count && strcmp(words[i], command[start + i]) == 0)
            i++;
        if (!words[i])
            return true;
    }
    return false;
}

static char **with_arguments(char **command, const struct setting *arguments)
{
    size_t count = 0, length = strlen(arguments->text);
    while (command[count])
        count++;
    size_t slots = count + length / 2 + 2;
    char **longer = (char **)calloc(1, slots * sizeof *longer + length + 1);
    if (!longer)
        return command;
    memcpy((void *)longer, (void *)command, count * sizeof *longer);
    if (!split(memcpy((void *)(longer + slots), arguments->text, length), longer + count))
        complain(0, "%s: a quotation mark is left open, so no arguments are added", arguments->origin);
    else if (!has_sequence(command, count, longer + count))
        return longer;
    free((void *)longer);
    return command;
}

char **profile_prepare(char **command, const struct settings *settings)
{
    for (size_t i = 0; i < settings->rules.count; i++)
        if (settings->rules.items[i].kind == RULE_ENV)
            setenv(settings->rules.items[i].name, settings->rules.items[i].value, 0);
    return *settings->values.arguments ? with_arguments(command, &settings->each[OPTION_ID_arguments]) : command;
}
