/* Reads one option's value from text. */
#include "base/image_pattern.h"
#include "base/option_table.h"
#include "base/text.h"
#include "base/util.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum outcome {
    READ,
    WRONG_FORM,
    WRONG_ENTRY,
    AMBIGUOUS,
    NO_MEMORY,
};

union parsed_value {
    bool flag;
    int whole;
    float real;
    struct option_enum_int choice;
    const char *text;
    struct option_list list;
    struct corrections_off corrections;
    struct draw_rules rules;
};

static bool in_range(const struct option_info *option, double number)
{
    return number >= option->min && number <= option->max;
}

static enum outcome read_number(const struct option_info *option, char *word, double *number)
{
    char *comma = strchr(word, ','), *end = NULL;
    if (comma)
        *comma = '.';
    if (word[strspn(word, DIGITS "+-.eE")])
        return WRONG_FORM;
    *number = strtod_l(word, &end, text_locale());
    if (end == word || *end)
        return WRONG_FORM;
    /* "0,064" has a decimal comma, but "1,000" may be a thousand. */
    if (comma && strlen(comma + 1) == 3 && fabs(*number) >= 1 && in_range(option, *number * 1000))
        return AMBIGUOUS;
    return in_range(option, *number) ? READ : WRONG_FORM;
}

static enum outcome read_whole(const struct option_info *option, char *word, int *whole)
{
    double number = 0;
    const enum outcome outcome = read_number(option, word, &number);
    if (outcome != READ)
        return outcome;
    *whole = (int)number;
    return *whole == number ? READ : WRONG_FORM;
}

static enum outcome read_choice(const struct option_info *option, const char *word, int *choice)
{
    const int flag = text_to_bool(word);
    for (*choice = 0; option->choices[*choice]; ++*choice)
        if (text_same(word, option->choices[*choice]) || (flag >= 0 && flag == text_to_bool(option->choices[*choice])))
            return READ;
    return WRONG_FORM;
}

static enum outcome read_choice_and_number(const struct option_info *option, char *word, struct option_enum_int *value)
{
    char *number = word;
    word = strsep(&number, ":");
    value->number = -1;
    const enum outcome outcome = read_choice(option, text_trim(word), &value->choice);
    return outcome == READ && number ? read_whole(option, text_trim(number), &value->number) : outcome;
}

static enum outcome read_scalar(const struct option_info *option, const char *text, union parsed_value *value)
{
    /* None of these values holds ; or #, so a comment needs no space before it. */
    char copy[128];
    const size_t length = strcspn(text, ";#");
    if (length >= sizeof(copy))
        return WRONG_FORM;
    snprintf(copy, sizeof(copy), "%.*s", (int)length, text);
    char *word = text_trim(copy);

    switch (option->type) {
    case OPTION_TYPE_BOOL:
        value->flag = text_to_bool(word) == 1;
        return text_to_bool(word) >= 0 ? READ : WRONG_FORM;
    case OPTION_TYPE_INT:
        return read_whole(option, word, &value->whole);
    case OPTION_TYPE_ENUM:
        return read_choice(option, word, &value->whole);
    case OPTION_TYPE_ENUM_INT:
        return read_choice_and_number(option, word, &value->choice);
    default: {
        double number = 0;
        const bool automatic = option->type == OPTION_TYPE_FLOAT_AUTO && text_same(word, "auto");
        const enum outcome outcome = automatic ? READ : read_number(option, word, &number);
        value->real = outcome == READ ? (float)number : 0;
        return outcome;
    }
    }
}

static bool read_item(const struct option_info *option, const char *item, size_t length, uint64_t *number)
{
    if (option->type == OPTION_TYPE_IMAGES)
        return image_pattern_parse(item, length, number);
    if (option->type == OPTION_TYPE_INTS) {
        *number = strtoull(item, NULL, 10);
        return strspn(item, DIGITS) == length && in_range(option, (double)*number);
    }
    return override_read_hash(item, length, number);
}

static int ascending(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

bool option_list_has(const struct option_list *list, uint64_t item)
{
    return list->count && bsearch(&item, list->items, list->count, sizeof(item), ascending);
}

static enum outcome read_list(const struct option_info *option, const char *text, struct option_list *list,
                              void **storage)
{
    static const char separators[] = ", \t";
    text += strspn(text, separators);
    if (!*text)
        return READ;
    uint64_t *items = calloc(strlen(text) / 2 + 1, sizeof(*items));
    if (!items)
        return NO_MEMORY;
    size_t count = 0;
    for (; *text; text += strspn(text, separators)) {
        const size_t length = strcspn(text, separators);
        if (!read_item(option, text, length, &items[count++])) {
            free(items);
            return WRONG_FORM;
        }
        text += length;
    }
    qsort(items, count, sizeof(*items), ascending);
    for (size_t i = 0; i < count; i++)
        if (!i || items[i] != items[i - 1])
            items[list->count++] = items[i];
    list->items = *storage = items;
    return READ;
}

static enum outcome read_path(const char *text, const char **path, void **storage)
{
    static const char *const homes[] = {"~/", "$HOME/", "${HOME}/"};
    const char *home = getenv("HOME");
    *path = text;
    for (size_t i = 0; home && i < COUNT_OF(homes); i++) {
        char *expanded = NULL;
        if (strncmp(text, homes[i], strlen(homes[i])) != 0)
            continue;
        if (asprintf(&expanded, "%s/%s", home, text + strlen(homes[i])) < 0)
            return NO_MEMORY;
        *path = *storage = expanded;
        break;
    }
    return READ;
}

/* A list of any kind. One that was copied from a web page has no-break spaces between its words. */
static enum outcome read_entries(const struct option_info *option, const char *text, union parsed_value *value,
                                 void **storage, char cause[OVERRIDE_WHY_BYTES])
{
    if (!*text)
        return READ;
    char *plain = strdup(text);
    if (!plain)
        return NO_MEMORY;
    for (char *at = plain; *at;) {
        const size_t length = text_space(at);
        memset(at, ' ', length);
        at += MAX(length, 1);
    }
    enum outcome outcome;
    if (option->type == OPTION_TYPE_CORRECTIONS)
        outcome = corrections_off_parse(plain, &value->corrections, storage, cause) ? READ : WRONG_ENTRY;
    else if (option->type == OPTION_TYPE_DRAW_RULES)
        outcome = draw_rules_parse(plain, &value->rules, storage, cause) ? READ : WRONG_ENTRY;
    else
        outcome = read_list(option, plain, &value->list, storage);
    free(plain);
    return outcome;
}

/* `cause` is filled only for WRONG_ENTRY. */
static enum outcome read_value(const struct option_info *option, const char *text, union parsed_value *value,
                               void **storage, char cause[OVERRIDE_WHY_BYTES])
{
    switch (option->type) {
    case OPTION_TYPE_TEXT:
        value->text = text;
        return READ;
    case OPTION_TYPE_PATH:
        return read_path(text, &value->text, storage);
    case OPTION_TYPE_INTS:
    case OPTION_TYPE_HASHES:
    case OPTION_TYPE_IMAGES:
    case OPTION_TYPE_CORRECTIONS:
    case OPTION_TYPE_DRAW_RULES:
        return read_entries(option, text, value, storage, cause);
    default:
        return read_scalar(option, text, value);
    }
}

bool option_parse(const struct option_info *option, const char *text, struct options *values, void **storage,
                  char why[OPTION_MESSAGE_BYTES])
{
    union parsed_value value = {.list = {0}};
    char cause[OVERRIDE_WHY_BYTES];
    *storage = NULL;
    const enum outcome outcome = read_value(option, text, &value, storage, cause);
    if (outcome == READ) {
        memcpy((char *)values + option->offset, &value, option->size);
    } else if (outcome == WRONG_FORM) {
        char form[OPTION_MESSAGE_BYTES];
        option_describe_form(option, form);
        snprintf(why, OPTION_MESSAGE_BYTES, "%s takes %.300s, not '%.64s'", option->name, form, text);
    } else if (outcome == WRONG_ENTRY) {
        snprintf(why, OPTION_MESSAGE_BYTES, "%s, %s", option->name, cause);
    } else if (outcome == AMBIGUOUS) {
        snprintf(why, OPTION_MESSAGE_BYTES,
                 "the comma in %s = %.64s may mark decimals or thousands: write a point or nothing", option->name,
                 text);
    } else {
        snprintf(why, OPTION_MESSAGE_BYTES, "there is no memory for %s", option->name);
    }
    return outcome == READ;
}

bool option_check(const struct option_info *option, const char *text, char why[OPTION_MESSAGE_BYTES])
{
    struct options unused;
    void *storage = NULL;
    const bool valid = option_parse(option, text, &unused, &storage, why);
    free(storage);
    return valid;
}
