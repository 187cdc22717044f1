#include "command.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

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
