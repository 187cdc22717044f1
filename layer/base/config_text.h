/* The lines of an options file, and which game a section is for. Any thread may call. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    CONFIG_LIMIT_BYTES = 1 << 20,
    IDENTITY_NAME_BYTES = 256,
};

/* The names that a section can know a game by; empty where unknown. */
struct identity {
    char exe[IDENTITY_NAME_BYTES];
    char command[IDENTITY_NAME_BYTES]; /* the name that it was started by, which differs through a symbolic link */
    char steam[IDENTITY_NAME_BYTES];
    char app[IDENTITY_NAME_BYTES];
};

/* Fills one field of an identity, with what could not stand in a section's header replaced. NULL is empty. */
void identity_set(char field[IDENTITY_NAME_BYTES], const char *name);

enum section_kind {
    SECTION_DEFAULT,
    SECTION_EXE,
    SECTION_STEAM,
    SECTION_APP,
    SECTION_INVALID,
};

/* Splits "exe:NAME" and the like, in place. */
enum section_kind config_split_section(char *header, const char **name);

struct config_line {
    enum {
        LINE_BLANK, /* or a comment */
        LINE_SECTION,
        LINE_VALUE,
        LINE_BROKEN,
    } kind;
    unsigned number;
    size_t start, end, next;       /* in the text: the line without its ending, and the line after it */
    enum section_kind section;     /* that the line is in, or opens */
    bool for_game;                 /* the section names the identity */
    const char *name;              /* LINE_SECTION: the game's, as written */
    const char *key, *value;       /* LINE_VALUE: without quotes and comment */
    size_t value_start, value_end; /* LINE_VALUE: in the text, with its quotes */
    const char *problem;           /* LINE_BROKEN */
};

/* Calls `visit` for each line; of other games' sections only for the header, unless `all_games`. What the line points
 * at lasts for that call. False without memory. */
bool config_each_line(const char *text, size_t size, const struct identity *identity, bool all_games,
                      void (*visit)(const struct config_line *line, void *context), void *context);

/* Takes the quotes and comment off a value, in place. `*length` becomes how much of `text` the value took up. NULL if a
 * quote is left open. */
char *config_bare_value(char *text, size_t *length);

/* Reads an options file for the caller to free(). A missing file is empty. NULL with `*problem` set on failure. */
char *config_read(const char *path, size_t *size, const char **problem);
