/* The `unflat` command. */
#include "command.h"

#include "base/text.h"
#include "base/util.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *arguments, *summary, *details;
} commands[] = {
    {"run", command_run, "[--zink] [--sysmem] [-o NAME=VALUE]... [--] GAME [ARGUMENT]...",
     "start a game in the headset",
     "  --zink         for an OpenGL game: translate it to Vulkan with Mesa's Zink\n"
     "  --sysmem       on an Adreno GPU, draw without tiling, which suits games with many draws\n"
     "  -o NAME=VALUE  set an option for this run\n"},
};

int complain(int status, const char *format, ...)
{
    char message[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    text_make_printable(message);
    fprintf(stderr, "unflat: %s\n", message);
    return status;
}

static void print_overview(FILE *out)
{
    fputs("Usage: unflat COMMAND [ARGUMENT]...\nPuts a flat Vulkan game into a VR headset.\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\n'unflat COMMAND --help' explains a command, and 'unflat --version' prints the version.\n", out);
}

static bool asks_for_help(const char *argument)
{
    return argument &&
           (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0 || strcmp(argument, "help") == 0);
}

static int run_command(const char *name, bool help, int argc, char **argv)
{
    struct text_guess guess = {.typed = name};
    for (const struct command *command = commands; command < commands + COUNT_OF(commands); command++) {
        text_guess_offer(&guess, command->name);
        if (strcmp(name, command->name) != 0)
            continue;
        if (!help)
            return command->run(argc, argv);
        printf("unflat %s: %s\n\nUsage: unflat %s %s\n\n%s", name, command->summary, name, command->arguments,
               command->details);
        return 0;
    }
    if (guess.best)
        return complain(EXIT_USAGE, "there is no command '%s'; did you mean '%s'?", name, guess.best);
    return complain(EXIT_USAGE,
                    "there is no command '%s'; 'unflat run -- GAME' starts a game, and 'unflat --help' lists the rest",
                    name);
}

int main(int argc, char **argv)
{
    int status = 0;
    if (argc < 2) {
        print_overview(stderr);
        status = EXIT_USAGE;
    } else if (asks_for_help(argv[1]) && argc == 2) {
        print_overview(stdout);
    } else if (asks_for_help(argv[1])) {
        status = run_command(argv[2], true, 0, NULL);
    } else if (strcmp(argv[1], "--version") == 0) {
        puts("unflat " UNFLAT_VERSION);
    } else {
        status = run_command(argv[1], asks_for_help(argv[2]), argc - 1, argv + 1);
    }
    return fflush(stdout) == 0 ? status : complain(EXIT_FAULT, "cannot write the output: %m");
}
