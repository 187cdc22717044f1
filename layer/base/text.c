#include "base/text.h"

#include "base/util.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

locale_t text_locale(void)
{
    /* For "C" the C library hands out its one static object. */
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Takes one character and folds the capitals of Latin, Greek and Cyrillic. */
static uint32_t take_folded(const char **text)
{
    const unsigned char *at = (const unsigned char *)*text;
    uint32_t c = *at++;
    if (c >= 0xc2 && c <= 0xdf && (*at & 0xc0) == 0x80)
        c = (c & 0x1f) << 6 | (*at++ & 0x3f);
    *text = (const char *)at;
    const bool is_latin_capital = (c >= 'A' && c <= 'Z') || (c >= 0xc0 && c <= 0xde && c != 0xd7);
    const bool is_greek_capital = c >= 0x391 && c <= 0x3ab, is_cyrillic_capital = c >= 0x410 && c <= 0x42f;
    if (is_latin_capital || is_greek_capital || is_cyrillic_capital)
        return c + 0x20;
    return c >= 0x400 && c <= 0x40f ? c + 0x50 : c;
}

const char *text_after(const char *text, const char *prefix)
{
    while (*prefix)
        if (!*text || take_folded(&text) != take_folded(&prefix))
            return NULL;
    return text;
}

bool text_same(const char *a, const char *b)
{
    const char *rest = text_after(a, b);
    return rest && !*rest;
}

bool text_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && text_same(text + length - tail, suffix);
}

size_t text_space(const char *text)
{
    /* Copying from a web page brings no-break and zero-width spaces; joining files brings byte order marks. */
    static const char *const spaces[] = {" ", "\t", "\r", "\n", "\f", "\v", "\xc2\xa0", "\xe2\x80\x8b", "\xef\xbb\xbf"};
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(spaces) && (text[length] <= ' ' || text[length] > '~');) {
        const size_t size = strlen(spaces[i]);
        if (strncmp(text + length, spaces[i], size) == 0) {
            length += size;
            i = 0;
        } else {
            i++;
        }
    }
    return length;
}

char *text_trim(char *text)
{
    text += text_space(text);
    char *end = text;
    for (char *at = text; *at; at += text_space(at))
        end = ++at;
    *end = '\0';
    return text;
}

static void replace_controls(char *text, size_t size, bool keeps_lines)
{
    for (size_t i = 0; i < size; i++) {
        const unsigned char byte = (unsigned char)text[i];
        /* Terminals also obey U+0080 to U+009F. */
        if (byte == 0xc2 && i + 1 < size && ((unsigned char)text[i + 1] & 0xe0) == 0x80)
            text[i] = text[i + 1] = '?';
        else if ((byte < ' ' || byte == 0x7f) && !(keeps_lines && byte == '\n'))
            text[i] = byte == '\t' ? ' ' : '?';
    }
}

void text_make_printable(char *text)
{
    replace_controls(text, strlen(text), false);
}

void text_make_lines_printable(char *text, size_t size)
{
    replace_controls(text, size, true);
}

int text_to_bool(const char *text)
{
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_same(text, words[i]))
            return (int)(i % 2);
    return -1;
}

enum {
    GUESS_LENGTH = 64
};

/* Levenshtein's distance, for names shorter than GUESS_LENGTH. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[GUESS_LENGTH] = {0};
    const size_t length = strlen(b);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t replace = diagonal + ((*a | 0x20) != (b[j - 1] | 0x20));
            diagonal = row[j];
            row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

void text_guess_offer(struct text_guess *guess, const char *name)
{
    const size_t length = strlen(guess->typed);
    if (length >= GUESS_LENGTH || strlen(name) >= GUESS_LENGTH)
        return;
    const size_t near = MAX(2, length / 3);
    size_t distance = edit_distance(guess->typed, name);
    if (distance > near && length >= 3 && strstr(name, guess->typed))
        distance = near;
    if (distance <= near && (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
}

void text_list_choices(const char *const *words, char *list, size_t size)
{
    list[0] = '\0';
    for (size_t i = 0, used = 0; words[i]; i++, used = strlen(list)) {
        const char *joint = words[i + 1] ? ", " : " or ";
        snprintf(list + used, size - used, "%s%s", i ? joint : "", words[i]);
    }
}
