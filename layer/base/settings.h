/* Works out one game's options from every source, and remembers where each value came from. */
#pragma once

#include "base/config_text.h"
#include "base/option_table.h"
#include "base/paths.h"
#include "base/rules.h"

struct settings_sources {
    char profiles[PATH_MAX]; /* a folder; may be empty */
    char config[PATH_MAX];   /* may be empty */
    char *const *environment;
    struct identity identity;
    char *overrides[OPTION_COUNT]; /* chosen in the game where the file would not do; these win */
    bool check_other_games;        /* also report what is wrong in sections that do not apply */
    void (*report)(const char *message, void *context);
    void *context;
    bool config_is_relative; /* then the working directory, often the game's folder, has a say in which file it is */
};

struct settings {
    struct options values;
    struct setting {
        char *text, *origin; /* NULL for the default */
        void *storage;
        unsigned source; /* higher for each later file, and for the environment */
    } each[OPTION_COUNT];
    struct rules rules;
    char states[STATES_TEXT_BYTES];
    struct settings *variants; /* the next in a list of the same settings under other states */
    struct settings *older;    /* for the owner's use */
};

/* Fills in the paths and the environment as they are for this process. */
void settings_sources_init(struct settings_sources *sources);

/* Allocates nothing. */
void settings_defaults(struct options *values);

/* Reports each thing that is wrong once, and applies the rest. NULL without memory. */
struct settings *settings_create(const struct settings_sources *sources);
void settings_destroy(struct settings *settings);

/* `settings` with the `when.` lines of the states named. It belongs to `settings`, which it is without memory. */
struct settings *settings_in_states(struct settings *settings, const char *states);

/* The value as it was written. */
const char *settings_text(const struct settings *settings, const struct option_info *option);

/* What options() points into, and as lasting; NULL before options_load(). */
const struct settings *options_settings(void);
