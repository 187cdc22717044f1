#include "steam_list.h"

#include "base/text.h"
#include "base/util.h"

#include <endian.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum field_type {
    FIELD_MAP = 0,
    FIELD_STRING = 1,
    FIELD_INT32 = 2,
    FIELD_FLOAT = 3,
    FIELD_POINTER = 4,
    FIELD_COLOUR = 6,
    FIELD_UINT64 = 7,
    FIELD_END = 8,
    FIELD_INT64 = 10,
};

struct shortcut_field {
    const char *start, *key, *value;
};

/* Reads one field at `*at` and moves past it, or for a map into it. */
static bool take_field(const char **at, const char *end, struct shortcut_field *field)
{
    if (*at == end)
        return false;
    *field = (struct shortcut_field){.start = (*at)++, .key = "", .value = ""};
    if (*field->start == FIELD_END)
        return true;
    const char *key_end = memchr(*at, 0, (size_t)(end - *at));
    if (!key_end)
        return false;
    field->key = *at;
    field->value = key_end + 1;
    const size_t left = (size_t)(end - field->value);
    size_t size = 0;
    switch (*field->start) {
    case FIELD_MAP:
        break;
    case FIELD_STRING:
        size = strnlen(field->value, left) + 1;
        break;
    case FIELD_INT32:
    case FIELD_FLOAT:
    case FIELD_POINTER:
    case FIELD_COLOUR:
        size = 4;
        break;
    case FIELD_UINT64:
    case FIELD_INT64:
        size = 8;
        break;
    default:
        return false;
    }
    *at = field->value + MIN(size, left);
    return size <= left;
}

struct shortcut_survey {
    const char *list_end; /* the byte that closes the map of entries */
    unsigned long next_number;
    const char *options; /* of the entry for the same game */
};

struct entry {
    bool same_name, same_exe;
    const char *options;
};

static void note_string(const struct shortcut_field *field, const struct steam_shortcut *shortcut, struct entry *entry)
{
    /* Steam has changed the keys' letter case over the years. */
    if (text_same(field->key, "AppName"))
        entry->same_name = strcmp(field->value, shortcut->name) == 0;
    else if (text_same(field->key, "Exe"))
        entry->same_exe = strcmp(field->value, shortcut->exe) == 0;
    else if (text_same(field->key, "LaunchOptions"))
        entry->options = field->value;
}

static const char *survey_list(const char *at, const char *end, const struct steam_shortcut *shortcut,
                               struct shortcut_survey *survey)
{
    struct shortcut_field field;
    struct entry entry = {0};
    if (!take_field(&at, end, &field) || *field.start != FIELD_MAP || !text_same(field.key, "shortcuts"))
        return "it is not a list of shortcuts";
    for (int depth = 1; depth > 0;) {
        if (!take_field(&at, end, &field))
            return "it is damaged or cut short";
        if (*field.start == FIELD_MAP && ++depth > STEAM_LIST_DEPTH_LIMIT)
            return "it is nested deeper than the limit of 32";
        if (*field.start == FIELD_MAP && depth == 2) {
            entry = (struct entry){0};
            survey->next_number = MAX(survey->next_number, strtoul(field.key, NULL, 10) + 1);
        }
        if (*field.start == FIELD_STRING && depth == 2)
            note_string(&field, shortcut, &entry);
        if (*field.start == FIELD_END && --depth == 1 && entry.same_name && entry.same_exe)
            survey->options = entry.options;
    }
    survey->list_end = field.start;
    return NULL;
}

static void put_key(FILE *out, enum field_type type, const char *key)
{
    fprintf(out, "%c%s%c", type, key, 0);
}

static void put_string(FILE *out, const char *key, const char *value)
{
    put_key(out, FIELD_STRING, key);
    fwrite(value, 1, strlen(value) + 1, out);
}

static void put_number(FILE *out, const char *key, uint32_t value)
{
    put_key(out, FIELD_INT32, key);
    fwrite(&(uint32_t){htole32(value)}, sizeof(value), 1, out);
}

static void put_entry(FILE *out, unsigned long number, const struct steam_shortcut *shortcut)
{
    char key[24];
    snprintf(key, sizeof(key), "%lu", number);
    put_key(out, FIELD_MAP, key);
    /* Steam tells shortcuts from its own applications by the top bit. */
    const uint32_t name_hash = XXH32(shortcut->name, strlen(shortcut->name), 0);
    put_number(out, "appid", XXH32(shortcut->exe, strlen(shortcut->exe), name_hash) | 0x80000000u);
    put_string(out, "AppName", shortcut->name);
    put_string(out, "Exe", shortcut->exe);
    put_string(out, "StartDir", shortcut->start_dir);
    put_string(out, "icon", "");
    put_string(out, "ShortcutPath", "");
    put_string(out, "LaunchOptions", shortcut->launch_options);
    put_number(out, "IsHidden", 0);
    put_number(out, "AllowDesktopConfig", 1);
    put_number(out, "AllowOverlay", 1);
    put_number(out, "OpenVR", 1); /* in the headset's library, and not started in a flat theatre */
    put_number(out, "LastPlayTime", 0);
    put_key(out, FIELD_MAP, "tags");
    fprintf(out, "%c%c", FIELD_END, FIELD_END);
}

const char *steam_list_add(const char *list, size_t size, const struct steam_shortcut *shortcut, FILE *out)
{
    static const char empty[] = "\0shortcuts\0\b\b";
    if (!size) {
        list = empty;
        size = sizeof(empty) - 1;
    }
    struct shortcut_survey survey = {0};
    const char *problem = survey_list(list, list + size, shortcut, &survey);
    if (problem)
        return problem;
    const char *rest = survey.options ? survey.options : survey.list_end;
    fwrite(list, 1, (size_t)(rest - list), out);
    if (survey.options) {
        fputs(shortcut->launch_options, out);
        rest += strlen(rest);
    } else {
        put_entry(out, survey.next_number, shortcut);
    }
    fwrite(rest, 1, (size_t)(list + size - rest), out);
    return NULL;
}
