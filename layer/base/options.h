/* The options in force in this process. The table is in options/all.def. */
#pragma once

#include "base/overrides.h"

#include <stdbool.h>
#include <stdint.h>

struct option_list {
    const uint64_t *items; /* ascending, each once */
    uint32_t count;
};

struct option_enum_int {
    int choice; /* one of enum option_NAME */
    int number; /* -1 where only the word was given */
};

#define OPTION_ENUM_OF_ENUM(name, ...) enum option_##name{__VA_ARGS__};
#define OPTION_ENUM_OF_ENUM_INT OPTION_ENUM_OF_ENUM
#define OPTION_ENUM_OF_BOOL(...)
#define OPTION_ENUM_OF_INT(...)
#define OPTION_ENUM_OF_FLOAT(...)
#define OPTION_ENUM_OF_FLOAT_AUTO(...)
#define OPTION_ENUM_OF_TEXT(...)
#define OPTION_ENUM_OF_PATH(...)
#define OPTION_ENUM_OF_INTS(...)
#define OPTION_ENUM_OF_HASHES(...)
#define OPTION_ENUM_OF_CORRECTIONS(...)
#define OPTION_ENUM_OF_DRAW_RULES(...)
#define OPTION_ENUM_OF_IMAGES(...)
#define OPTION_GROUP(title)
#define CHOICE(constant, word) constant,
#define OPTION_ROW(type, field_type, name, initial, min, max, help, ...) OPTION_ENUM_OF_##type(name, __VA_ARGS__)
#include "base/options/all.def"

struct options {
#define OPTION_GROUP(title)
#define OPTION_ROW(type, field_type, name, ...) field_type name;
#include "base/options/all.def"
};

/* Any thread, no lock. The snapshot never changes and is never freed; a later call may return a newer one, so
 * comparing pointers tells whether anything changed. Before options_load() it holds the defaults. */
const struct options *options(void);

bool option_list_has(const struct option_list *list, uint64_t item);

/* Reads profiles, the user's file and the environment for this process, whose Vulkan application name is `app_name`
 * (NULL if it has none, or it is not known). Returns whether unflat is to act: false if UNFLAT is not on or the
 * options say `enabled = false`, and then options() stays as it was. Call it for every instance, from any thread.
 * In the helper process it loads the options of the game that is served, whatever `app_name` is. */
bool options_load(const char *app_name);

/* The environment to start the helper process with: this process's own, plus what lets the helper find the same
 * options and log, and what keeps the layers for a game's window out of it. One block, which the caller passes to
 * free(); NULL without memory. */
char **options_helper_environment(void);

/* Applies the `when.` lines of the states named (see base/rules.h). It never waits, and so may do nothing: call it for
 * each frame. */
void options_set_states(const char *states);

/* From now on, edits of the user's file take effect within about half a second. */
void options_watch(void);

/* Writes `name = value` to this game's section of the user's file, or with NULL removes it, and reloads. The rest of
 * the file stays as it is. It waits for the disk, so keep it off a thread that draws. Logs why if it returns false.
 * The value takes effect in this process even if it cannot be saved, or a variable names the option. */
bool options_save(const char *name, const char *value);
