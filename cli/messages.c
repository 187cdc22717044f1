#include "command.h"

#include "base/text.h"
#include "base/util.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void print(FILE *out, const char *prefix, const char *format,
                                                        va_list arguments)
{
    char *line = NULL;
    if (vasprintf(&line, format, arguments) < 0)
        return;
    text_make_printable(line);
    fprintf(out, "%s%s\n", prefix, line);
    free(line);
}

int complain(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(stderr, "unflat: ", format, arguments);
    va_end(arguments);
    return status;
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(stdout, "", format, arguments);
    va_end(arguments);
}

int complain_unknown(const char *kind, const char *typed, const char *const *names)
{
    struct text_guess guess = {.typed = typed};
    for (; *names; names++)
        text_guess_offer(&guess, *names);
    if (guess.best)
        return complain(EXIT_USAGE, "there is no %s '%s'; did you mean '%s'?", kind, typed, guess.best);
    return complain(EXIT_USAGE, "there is no %s '%s'; --help lists them", kind, typed);
}

int next_flag(int argc, char **argv, const char *letters, const struct option *flags)
{
    opterr = 0;
    const int flag = getopt_long(argc, argv, letters, flags, NULL);
    if (flag != '?')
        return flag;
    char typed[64] = {'-', (char)optopt}, spelt[8][32];
    const char *names[COUNT_OF(spelt) + 1] = {0}, *word = argv[optind - 1];
    if (text_after(word, "--"))
        snprintf(typed, sizeof typed, "%.*s", (int)strcspn(word, "="), word);
    for (size_t i = 0; i < COUNT_OF(spelt) && flags[i].name; i++) {
        snprintf(spelt[i], sizeof *spelt, "--%s", flags[i].name);
        names[i] = spelt[i];
        if (typed[1] == '-' && optopt == flags[i].val)
            return complain(flag, "%s takes %s value", spelt[i], flags[i].has_arg ? "a" : "no");
    }
    if (typed[1] != '-' && optopt != ':' && optopt != '+' && strchr(letters, optopt))
        return complain(flag, "%s takes a value", typed);
    complain_unknown("flag", typed, names);
    return flag;
}
