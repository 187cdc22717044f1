#include "base/config_edit.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct config_change {
    const char *text, *newline;
    const struct identity *game;
    const struct option_info *option;
    const char *value, *quote;
    FILE *out;
    size_t copied;
    bool replaced, has_section;
    size_t section_end; /* where the last line of the last section for the game ends */
};

static bool names_a_game(const struct identity *game)
{
    return game->steam[0] || game->exe[0] || game->app[0];
}

static void copy_until(struct config_change *edit, size_t offset)
{
    fwrite(edit->text + edit->copied, 1, offset - edit->copied, edit->out);
    edit->copied = offset;
}

static void edit_line(const struct config_line *line, void *context)
{
    struct config_change *edit = context;
    if (line->kind == LINE_BLANK || !(names_a_game(edit->game) ? line->for_game : line->section == SECTION_DEFAULT))
        return;
    edit->has_section = true;
    edit->section_end = line->end;
    if (line->kind != LINE_VALUE || option_find(line->key) != edit->option)
        return;
    copy_until(edit, edit->value ? line->value_start : line->start);
    if (edit->value) {
        const char after = edit->text[line->value_end];
        fprintf(edit->out, "%s%s%s%s", edit->quote, edit->value, edit->quote, after && strchr(";#/", after) ? " " : "");
    }
    edit->copied = edit->value ? line->value_end : line->next;
    edit->replaced = true;
}

static void add_line(struct config_change *edit, size_t size)
{
    const struct identity *game = edit->game;
    copy_until(edit, edit->has_section ? edit->section_end : size);
    if (!edit->has_section) {
        if (size)
            fprintf(edit->out, "%s%s", strchr("\r\n", edit->text[size - 1]) ? "" : edit->newline, edit->newline);
        if (game->steam[0])
            fprintf(edit->out, "[steam:%s]", game->steam);
        else if (game->exe[0])
            fprintf(edit->out, "[exe:%s]", game->exe);
        else if (game->app[0])
            fprintf(edit->out, "[app:%s]", game->app);
        else
            fputs("[default]", edit->out);
    }
    fprintf(edit->out, "%s%s = %s%s%s%s", edit->newline, edit->option->name, edit->quote, edit->value, edit->quote,
            edit->copied == size ? edit->newline : "");
}

/* The quotes, or none, with which `value` reads back as itself; NULL if there are none. */
static const char *choose_quote(const char *value)
{
    static const char *const quotes[] = {"", "\"", "'", NULL};
    const char *const *quote = quotes;
    if (strpbrk(value, "\r\n"))
        return NULL;
    for (bool same = false; *quote; quote++) {
        char *written = NULL;
        size_t length = 0;
        if (asprintf(&written, "%s%s%s", *quote, value, *quote) < 0)
            return NULL;
        const char *read = config_bare_value(written + text_space(written), &length);
        same = read && strcmp(read, value) == 0;
        free(written);
        if (same)
            break;
    }
    return *quote;
}

/* Returns NULL, or what went wrong. */
static const char *rewrite(const char *path, struct config_change *edit)
{
    const char *problem = NULL;
    size_t size = 0, new_size = 0;
    char *text = config_read(path, &size, &problem), *new_text = NULL;
    if (!text)
        return problem;
    edit->text = text;
    edit->newline = strstr(text, "\r\n") ? "\r\n" : "\n";
    edit->out = open_memstream(&new_text, &new_size);
    bool made = edit->out && config_each_line(text, size, edit->game, false, edit_line, edit);
    if (made) {
        if (edit->value && !edit->replaced)
            add_line(edit, size);
        copy_until(edit, size);
        made = !ferror(edit->out);
    }
    if ((edit->out && fclose(edit->out) != 0) || !made || !new_text)
        problem = "there is no memory";
    else if (new_size > CONFIG_LIMIT_BYTES)
        problem = "the file would pass the limit of 1 MiB";
    else if ((edit->value || edit->replaced) && !file_save(path, new_text, new_size))
        problem = strerror(errno);
    free(new_text);
    free(text);
    return problem;
}

/* The file is replaced on each save, so the lock is on its folder. A holder that has stopped is not waited for. */
static int lock_folder(const char *path)
{
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    if (!slash || !file_make_parent(path) || !path_format(folder, "%.*s/", (int)(slash - path), path))
        return -1;
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int tries = 0; fd >= 0 && tries < 1000 && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; tries++)
        clock_sleep_until(clock_now_ns() + 5000000);
    return fd;
}

bool config_edit(const char *path, const struct identity *game, const struct option_info *option, const char *value,
                 char why[OPTION_MESSAGE_BYTES])
{
    struct config_change edit = {.game = game, .option = option, .value = value};
    if (value) {
        if (!option_check(option, value, why))
            return false;
        edit.quote = choose_quote(value);
        if (!edit.quote) {
            snprintf(why, OPTION_MESSAGE_BYTES, "the value of %s cannot be written on one line", option->name);
            return false;
        }
    }
    const int lock = lock_folder(path);
    const char *problem = *path ? rewrite(path, &edit) : "neither HOME nor XDG_CONFIG_HOME is set";
    if (problem)
        snprintf(why, OPTION_MESSAGE_BYTES, "cannot save %.300s: %s", path, problem);
    if (lock >= 0)
        close(lock);
    return !problem;
}
