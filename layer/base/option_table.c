#include "base/option_table.h"

#include "base/text.h"
#include "base/util.h"

#include <stdio.h>
#include <string.h>

const struct option_info option_table[OPTION_COUNT] = {
#define OPTION_GROUP(title)
#define CHOICE(constant, word) word,
#define OPTION_ROW(type, field_type, name, initial, min, max, help, ...)                                               \
    {#name,                                                                                                            \
     initial,                                                                                                          \
     help,                                                                                                             \
     (const char *const[]){__VA_ARGS__ NULL},                                                                          \
     min,                                                                                                              \
     max,                                                                                                              \
     offsetof(struct options, name),                                                                                   \
     sizeof(field_type),                                                                                               \
     OPTION_TYPE_##type},
#include "base/options/all.def"
};

const char *option_group(const struct option_info *option)
{
    static const char *const titles_and_options[] = {
#define OPTION_GROUP(title) title,
#define OPTION_ROW(...) NULL,
#include "base/options/all.def"
    };
    const struct option_info *next = option_table;
    for (size_t i = 1; i < COUNT_OF(titles_and_options); i++)
        if (!titles_and_options[i] && next++ == option)
            return titles_and_options[i - 1];
    return NULL;
}

enum {
    NAME_BYTES = 64
};

static void tidy_name(const char *name, char tidy[NAME_BYTES])
{
    const char *bare = text_after(name, "UNFLAT_");
    snprintf(tidy, NAME_BYTES, "%s", bare ? bare : name);
    for (char *at = tidy; (at = strpbrk(at, "- "));)
        *at = '_';
}

const struct option_info *option_find(const char *name)
{
    char tidy[NAME_BYTES];
    tidy_name(name, tidy);
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (text_same(tidy, option_table[i].name))
            return &option_table[i];
    return NULL;
}

void option_explain_unknown(const char *name, char message[OPTION_MESSAGE_BYTES])
{
    char tidy[NAME_BYTES];
    tidy_name(name, tidy);
    struct text_guess guess = {.typed = tidy};
    for (size_t i = 0; i < OPTION_COUNT; i++)
        text_guess_offer(&guess, option_table[i].name);
    if (guess.best)
        snprintf(message, OPTION_MESSAGE_BYTES, "there is no option '%.64s'; did you mean '%s'?", name, guess.best);
    else
        snprintf(message, OPTION_MESSAGE_BYTES, "there is no option '%.64s'", name);
}

void option_describe_form(const struct option_info *option, char message[OPTION_MESSAGE_BYTES])
{
    static const char *const forms[] = {
        [OPTION_TYPE_BOOL] = "true or false",
        [OPTION_TYPE_INT] = "a whole number",
        [OPTION_TYPE_FLOAT] = "a number",
        [OPTION_TYPE_FLOAT_AUTO] = "auto, or a number",
        [OPTION_TYPE_ENUM] = "",
        [OPTION_TYPE_ENUM_INT] = ", each with an optional :NUMBER",
        [OPTION_TYPE_TEXT] = "text",
        [OPTION_TYPE_PATH] = "a path",
        [OPTION_TYPE_INTS] = "a list of whole numbers",
        [OPTION_TYPE_HASHES] = "a list of hashes of up to 16 hexadecimal digits",
        [OPTION_TYPE_CORRECTIONS] = "a list of corrections, each NAME or HASH:NAME",
        [OPTION_TYPE_DRAW_RULES] = "a list of rules, each VERDICT: TERM...",
        [OPTION_TYPE_IMAGES] = "a list of images, such as 700x700, screen/2:depth or any:97",
    };
    char choices[256] = "", range[64] = "";
    text_list_choices(option->choices, choices, sizeof(choices));
    locale_t games_locale = uselocale(text_locale());
    if (option->type != OPTION_TYPE_BOOL && option->min < option->max)
        snprintf(range, sizeof(range), " from %.10g to %.10g", option->min, option->max);
    uselocale(games_locale);
    snprintf(message, OPTION_MESSAGE_BYTES, "%s%s%s", choices, forms[option->type], range);
}
