/* `unflat inspect`: runs a game and prints what the layer made of one of its frames. */
#include "command.h"

#include "base/files.h"
#include "base/option_table.h"
#include "base/paths.h"
#include "base/text.h"
#include "check/report.h"
#include "ipc/runtime.h"

#include <json.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOOK_PERIOD_NS = 100000000,
    REPORT_LIMIT_BYTES = 64 << 20,
};

/* The game's own arguments follow the flags. */
static bool is_flag(const char *word)
{
    return word && word[0] == '-' && strcmp(word, "--") != 0;
}

static int after_flag(char **argv, int i)
{
    const bool has_value = strcmp(argv[i], "-o") == 0 || strcmp(argv[i], "--frame") == 0;
    return has_value && argv[i + 1] ? i + 2 : i + 1;
}

static bool asks_for_replay(char **argv)
{
    for (int i = 1; is_flag(argv[i]); i = after_flag(argv, i))
        if (text_after(argv[i], "--replay") || text_after(argv[i], "--extract"))
            return true;
    return false;
}

/* Takes --frame out of the flags, and leaves the rest for `unflat run`. */
static const char *take_frame(int *argc, char **argv)
{
    for (int i = 1; is_flag(argv[i]); i = after_flag(argv, i)) {
        const int words = strcmp(argv[i], "--frame") == 0 && i + 1 < *argc ? 2 : 1;
        const char *frame = words == 2 ? argv[i + 1] : text_after(argv[i], "--frame=");
        if (frame) {
            *argc -= words;
            memmove((void *)(argv + i), (void *)(argv + i + words), (size_t)(*argc - i + 1) * sizeof(*argv));
            return frame;
        }
    }
    return "120";
}

static const char *check_member(json_object *frame, const char *name)
{
    json_object *member = NULL;
    return json_pointer_getf(frame, &member, "/check/%s", name) == 0 && member ? json_object_get_string(member) : "";
}

static void print_check(const char *pictures)
{
    char path[PATH_MAX];
    json_object *frame = path_format(path, "%s/frame.json", pictures) ? json_object_from_file(path) : NULL, *row = NULL;
    if (*check_member(frame, "look")) {
        print_line("The check on this frame: %s (%s)", check_member(frame, "meaning"), check_member(frame, "look"));
        for (int i = 0; json_pointer_getf(frame, &row, "/check/map/%d", i) == 0 && row; i++)
            print_line("    %s", json_object_get_string(row));
        print_line("    " CHECK_MAP_KEY);
        print_line("What it is sure of so far: %s", check_member(frame, "finding"));
    }
    json_object_put(frame);
}

static bool print_report(const char *pictures)
{
    char path[PATH_MAX];
    char *report = access(pictures, F_OK) == 0 && path_format(path, "%s.txt", pictures)
                       ? file_read(path, REPORT_LIMIT_BYTES, NULL)
                       : NULL;
    if (!report)
        return false;
    for (char *rest = report; rest && *rest;)
        print_line("%s", strsep(&rest, "\n"));
    free(report);
    print_check(pictures);
    print_line("The pictures are in %s", pictures);
    fflush(stdout);
    return true;
}

static int follow(pid_t game, const char *pictures, const sigset_t *signals)
{
    int status = 0;
    bool printed = false;
    for (bool ended = false; !ended;) {
        siginfo_t arrived;
        /* What the terminal sends reaches the game by itself. */
        if (sigtimedwait(signals, &arrived, &(struct timespec){.tv_nsec = LOOK_PERIOD_NS}) > 0 &&
            arrived.si_code != SI_KERNEL)
            kill(game, arrived.si_signo);
        ended = waitpid(game, &status, WNOHANG) != 0;
        printed = printed || print_report(pictures);
    }
    if (!printed)
        complain(0, "the game ended before frame %s was shown; --frame chooses an earlier one",
                 path_last_name(pictures));
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int command_inspect(int argc, char **argv)
{
    if (asks_for_replay(argv))
        return command_replay(argc, argv);
    char folder[PATH_MAX], pictures[PATH_MAX], why[OPTION_MESSAGE_BYTES];
    const char *frame = take_frame(&argc, argv), *temporary = getenv("TMPDIR");
    if (!*frame || frame[0] == '0' || frame[strspn(frame, "0123456789")] ||
        !option_check(&option_table[OPTION_ID_dump_frames], frame, why))
        return complain(EXIT_USAGE, "--frame takes the number of one frame, counting from 1, not '%s'", frame);
    if (argc < 2)
        return complain(EXIT_USAGE, "name a game: unflat inspect [--frame NUMBER] -- GAME [ARGUMENT]...");
    if (!path_format(folder, "%s/unflat-XXXXXX", temporary && temporary[0] == '/' ? temporary : "/tmp") ||
        !mkdtemp(folder))
        return complain(EXIT_FAULT, "cannot make a folder for the pictures: %m");
    setenv("UNFLAT_INSPECT", "true", 1);
    setenv("UNFLAT_DUMP_DIR", folder, 1);
    setenv("UNFLAT_DUMP_FRAMES", frame, 1);
    if (!runtime_manifest(pictures))
        setenv("UNFLAT_OUTPUT", "window", 0);
    path_format(pictures, "%s/%s", folder, frame);

    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, &before);
    const pid_t game = fork();
    if (game == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        _exit(command_run(argc, argv));
    }
    const int status = game > 0 ? follow(game, pictures, &signals) : complain(EXIT_FAULT, "cannot start the game: %m");
    rmdir(folder);
    return status;
}
