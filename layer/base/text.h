/* Text as people type it, read the same whatever locale the game has set. Any thread may call. */
#pragma once

#include <locale.h>
#include <stdbool.h>
#include <stddef.h>

/* The "C" locale, for strtod_l() and uselocale(). It is never freed. */
locale_t text_locale(void);

/* Equal but for letter case. A byte that is not UTF-8 counts as Latin-1. */
bool text_same(const char *a, const char *b);
/* What follows `prefix` in `text`, in any letter case; NULL if `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* The length of the white space or byte order mark that `text` starts with. */
size_t text_space(const char *text);
/* Cuts white space from both ends, in place, and returns the new start. */
char *text_trim(char *text);

/* Replaces control characters, in place, so that a name can neither forge a line nor drive a terminal. */
void text_make_printable(char *text);
/* The same for `size` bytes, but line ends stay. */
void text_make_lines_printable(char *text, size_t size);

/* 1 or 0 for the usual words for yes and no, otherwise -1. */
int text_to_bool(const char *text);

/* "a, b or c", from `words`, which ends with NULL. */
void text_list_choices(const char *const *words, char *list, size_t size);

/* The nearest of several names to one that was mistyped: start with {.typed = ...}, then offer each name. */
struct text_guess {
    const char *typed;
    const char *best; /* NULL while none is near */
    size_t distance;
};
void text_guess_offer(struct text_guess *guess, const char *name);
