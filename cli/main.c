/* The `unflat` command. */
#include "command.h"

#include "base/process.h"
#include "base/util.h"

#include <stdio.h>
#include <string.h>

#define GAME_FORMS "a program's name, a Steam number, exe:NAME, steam:NUMBER or app:NAME\n"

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
    {"inspect", command_inspect,
     "[--frame NUMBER] [FLAG OF RUN]... [--] GAME [ARGUMENT]...\n"
     "       unflat inspect --replay FILE [--frame NUMBER] [--extract FOLDER]",
     "print what unflat makes of a game's frame, or of a capture",
     "  --frame NUMBER    which of the game's frames; by default 120, or all of a capture's\n"
     "  --replay FILE     decide a capture's frames again, with no game or driver, and flag what differs\n"
     "  --extract FOLDER  also save the capture's pictures, log, options and shaders there\n"
     "It prints the frame's passes, shaders and verdicts, and where its pictures are. The game plays on.\n"},
    {"capture", command_capture, "[--pid NUMBER] [FILE]", "save the running game's next frames, for a bug report",
     "  FILE          where to save them; by default GAME-DATE-TIME.capture in this folder\n"
     "  --pid NUMBER  which game's process, if several are running\n"
     "It holds shaders, matrices, the log, options and small pictures, but no textures or models.\n"},
    {"doctor", command_doctor, "[--game FILE] [CHECK]...", "find out why a game stays flat",
     "  CHECK        layer, gpu, runtime, container or config; by default all\n"
     "  --game FILE  also check that there is a layer for this program's architecture\n"
     "The exit status is 1 if there is a fault.\n"},
    {"config", command_config, "[--game GAME] [ACTION]", "list, explain and change options",
     "  list              every option's value and where it comes from (the default)\n"
     "  explain [NAME]    what an option does and takes; with --markdown, all as tables\n"
     "  get NAME          an option's value\n"
     "  set NAME VALUE    save a value\n"
     "  unset NAME        remove a saved value\n"
     "  path              where the options file is\n"
     "  --game GAME       for one game and not for all: " GAME_FORMS},
    {"enable", command_enable, "GAME", "let unflat act on a game", "  GAME  " GAME_FORMS},
    {"disable", command_enable, "GAME", "leave a game alone, even with UNFLAT=1", "  GAME  " GAME_FORMS},
    {"shortcut", command_shortcut, "[--name NAME] [--user NUMBER] [--zink] [--] GAME [ARGUMENT]...",
     "add a game to the Steam library, started through unflat",
     "  --name NAME    what the library calls it; by default the file's name\n"
     "  --user NUMBER  the account's folder in Steam's userdata; by default the one used last\n"
     "  --zink         for an OpenGL game\n"
     "Quit Steam first. The old list is kept beside the new one.\n"},
    {"report", command_report, "[--plot FILE.svg] [LOG]", "say why frames were late, and what to change",
     "  LOG              the log to read; by default the latest\n"
     "  --plot FILE.svg  where to write the plot; by default report.svg among the logs\n"},
    {"probe", command_probe, "[SECONDS]", "show a dim colour in each eye, with no game",
     "  SECONDS  for how long; by default 10, and 0 is until Ctrl-C\n"},
};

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
    const char *names[COUNT_OF(commands) + 1] = {0};
    for (const struct command *command = commands; command < commands + COUNT_OF(commands); command++) {
        names[command - commands] = command->name;
        if (strcmp(name, command->name) != 0)
            continue;
        if (!help)
            return command->run(argc, argv);
        printf("unflat %s: %s\n\nUsage: unflat %s %s\n\n%s", name, command->summary, name, command->arguments,
               command->details);
        return 0;
    }
    return complain_unknown("command", name, names);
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
        printf("unflat %s\n", build_id());
    } else {
        status = run_command(argv[1], asks_for_help(argv[2]), argc - 1, argv + 1);
    }
    return fflush(stdout) == 0 ? status : complain(EXIT_FAULT, "cannot write the output: %m");
}
