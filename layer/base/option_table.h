/* The table of options as data, and the reading of one value. Any thread may call. */
#pragma once

#include "base/options.h"

#include <stddef.h>

enum option_type {
    OPTION_TYPE_BOOL,
    OPTION_TYPE_INT,
    OPTION_TYPE_FLOAT,
    OPTION_TYPE_FLOAT_AUTO,
    OPTION_TYPE_ENUM,
    OPTION_TYPE_ENUM_INT,
    OPTION_TYPE_TEXT,
    OPTION_TYPE_PATH,
    OPTION_TYPE_INTS,
    OPTION_TYPE_HASHES,
    OPTION_TYPE_CORRECTIONS,
    OPTION_TYPE_DRAW_RULES,
    OPTION_TYPE_IMAGES,
};

enum option_id {
#define OPTION_GROUP(title)
#define OPTION_ROW(type, field_type, name, ...) OPTION_ID_##name,
#include "base/options/all.def"
    OPTION_COUNT
};

struct option_info {
    const char *name, *initial, *help;
    const char *const *choices; /* ends with NULL */
    double min, max;
    size_t offset, size; /* of the field in struct options */
    enum option_type type;
};

extern const struct option_info option_table[OPTION_COUNT];

/* The title of the group that starts with this option, else NULL. */
const char *option_group(const struct option_info *option);

/* Takes any letter case, a hyphen or space for an underscore, and the environment's prefix. NULL if there is none. */
const struct option_info *option_find(const char *name);

enum {
    OPTION_MESSAGE_BYTES = 512
};

/* Says that there is no option `name`, and which one may have been meant. */
void option_explain_unknown(const char *name, char message[OPTION_MESSAGE_BYTES]);
/* Says what the option takes, such as "a number from 0.1 to 4". */
void option_describe_form(const struct option_info *option, char message[OPTION_MESSAGE_BYTES]);

/* Reads `text` into the option's field of `values`. The field may point into `text`, and into `*storage`, which the
 * caller frees. If it returns false, nothing has changed and `why` names the cause. */
bool option_parse(const struct option_info *option, const char *text, struct options *values, void **storage,
                  char why[OPTION_MESSAGE_BYTES]);
/* Whether option_parse() would take `text`. */
bool option_check(const struct option_info *option, const char *text, char why[OPTION_MESSAGE_BYTES]);
