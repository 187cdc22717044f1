/* `unflat capture`: asks the running game for its next frames, and saves them. The game itself writes no file. */
#include "capture_contents.h"
#include "command.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/util.h"
#include "ipc/control.h"

#include <ctype.h>
#include <errno.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* For the game to gather its shaders and compress its pictures. */
#define GATHERING_S 20

/* What would tell a stranger who the player is. */
struct private_names {
    const char *homes[2];
    const char *user;
};

/* Whether `text` starts with all of `name`, and not with a longer one. */
static bool starts_with_name(const char *text, const char *name)
{
    const char *rest = name && *name && strcmp(name, "/") != 0 ? text_after(text, name) : NULL;
    return rest && !isalnum((unsigned char)*rest);
}

/* Returns how much of `text` it has taken. */
static size_t write_anonymous_piece(FILE *out, const char *text, bool is_within_word, const struct private_names *names)
{
    for (size_t i = 0; !is_within_word && i < COUNT_OF(names->homes); i++) {
        if (starts_with_name(text, names->homes[i])) {
            fputc('~', out);
            return strlen(names->homes[i]);
        }
    }
    fputc(*text, out);
    /* As in /run/media/NAME, or in Wine's Z:\home\NAME. */
    if ((*text != '/' && *text != '\\') || !starts_with_name(text + 1, names->user))
        return 1;
    fputs("USER", out);
    return 1 + strlen(names->user);
}

static bool add_anonymous_text(struct capture *capture, const struct capture_section *section)
{
    const struct passwd *user = getpwuid(getuid());
    const struct private_names names = {{getenv("HOME"), user ? user->pw_dir : NULL}, user ? user->pw_name : NULL};
    char *text = strndup(section->data, section->size), *written = NULL;
    size_t size = 0;
    FILE *out = text ? open_memstream(&written, &size) : NULL;
    for (const char *rest = text; out && *rest;)
        rest += write_anonymous_piece(out, rest, rest > text && isalnum((unsigned char)rest[-1]), &names);
    const bool added = out && fclose(out) == 0 &&
                       capture_add(capture, SECTION_TEXT, section->name, &(struct section_part){written, size}, 1);
    free(written);
    free(text);
    return added;
}

static bool make_anonymous(struct capture *copy, const struct capture *capture)
{
    memcpy(copy->build, capture->build, sizeof copy->build);
    copy->layout = capture->layout;
    bool made = true;
    for (const struct capture_section *each = capture->sections; made && each < capture->sections + capture->count;
         each++)
        made = each->kind == SECTION_TEXT
                   ? add_anonymous_text(copy, each)
                   : capture_add(copy, each->kind, each->name, &(struct section_part){each->data, each->size}, 1);
    return made;
}

static bool write_to_stream(void *stream, const void *data, size_t size)
{
    return fwrite(data, 1, size, stream) == size;
}

static int save(const struct capture *received, const char *path)
{
    struct capture capture = {0};
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    bool saved = stream && make_anonymous(&capture, received) && capture_write(&capture, write_to_stream, stream);
    saved = stream && fclose(stream) == 0 && saved && file_save(path, bytes, size);
    if (saved) {
        print_line("Saved %s (%.1f MB). It holds:", path, (double)size / 1e6);
        capture_print_contents(&capture);
        print_line("It has no textures or models. Your home folder and user name are taken out of its paths.");
        print_line("To see it all before you share it: unflat inspect --replay FILE --extract FOLDER");
    } else {
        complain(0, "cannot save %s: %m", path);
    }
    free(bytes);
    capture_finish(&capture);
    return saved ? 0 : EXIT_FAULT;
}

static void name_file(char path[PATH_MAX], const struct running_game *game)
{
    char name[CONTROL_TEXT_BYTES], stamp[32];
    const time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &(struct tm){0}));
    memcpy(name, game->name, sizeof name);
    path_make_plain(name);
    path_format(path, "%s-%s.capture", name, stamp);
}

static int capture_game(struct running_game *game, const char *given_path)
{
    char refusal[CONTROL_TEXT_BYTES], why[CAPTURE_WHY_BYTES], path[PATH_MAX];
    if (!game->answers)
        return complain(EXIT_FAULT, "process %d does not answer: it is stopped, or busy with another capture",
                        game->pid);
    control_set_patience(game->connection, CONTROL_CAPTURE_WAIT_S + GATHERING_S);
    if (!control_send_text(game->connection, CONTROL_CAPTURE) || !control_receive_text(game->connection, refusal))
        return complain(EXIT_FAULT, "%s %s during the capture", game->name, errno == EAGAIN ? "hung" : "ended");
    if (*refusal)
        return complain(EXIT_FAULT, "cannot capture %s: %s", game->name, refusal);
    name_file(path, game);
    struct capture capture;
    /* The game may have been started before an update, so any layout will do. */
    const int status = capture_read(&capture, control_receive, &game->connection, 0, why)
                           ? save(&capture, given_path ? given_path : path)
                           : complain(EXIT_FAULT, "cannot use what %s sent: %s", game->name, why);
    capture_finish(&capture);
    return status;
}

/* NULL, with a complaint, unless just one game fits. `pid` may be 0. */
static struct running_game *choose(struct running_game *games, size_t count, long pid)
{
    for (size_t i = 0; i < count; i++)
        if (pid ? games[i].pid == pid : count == 1)
            return &games[i];
    if (!count)
        complain(0, "no game is running with unflat. Start one, and run this while the fault is in view");
    else if (pid)
        complain(0, "no game has the process number %ld. These are running:", pid);
    else
        complain(0, "several games are running. Choose one:");
    for (size_t i = 0; i < count; i++)
        complain(0, "  --pid %d  %s", games[i].pid, games[i].answers ? games[i].name : "(it does not answer)");
    return NULL;
}

int command_capture(int argc, char **argv)
{
    static const struct option flags[] = {{"pid", required_argument, NULL, 'p'}, {0}};
    long pid = 0;
    for (int flag; (flag = next_flag(argc, argv, "", flags)) != -1;) {
        char *end;
        if (flag == '?')
            return EXIT_USAGE;
        pid = strtol(optarg, &end, 10);
        if (pid <= 0 || *end)
            return complain(EXIT_USAGE, "--pid takes the number of a process, not '%s'", optarg);
    }
    if (argc - optind > 1)
        return complain(EXIT_USAGE, "name one file at most: unflat capture [--pid NUMBER] [FILE]");
    struct running_game games[CONTROL_MAX_GAMES];
    const size_t count = control_find(games);
    struct running_game *game = choose(games, count, pid);
    for (size_t i = 0; i < count; i++)
        if (&games[i] != game)
            close(games[i].connection);
    if (!game)
        return EXIT_FAULT;
    const int status = capture_game(game, argv[optind]);
    close(game->connection);
    return status;
}
