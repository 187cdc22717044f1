/* The C types that a profile can name, and function signatures made of them. Any thread may call. */
#pragma once

#include <ffi.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    MESSAGE_BYTES = 512,
    WORD_BYTES = 64,
    PARAMETERS_MAX = 16,
};

/* Fills `why`, and returns false. */
bool refuse(char why[MESSAGE_BYTES], const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Each skips white space, and moves `*text` past what it takes. */
bool take(const char **text, const char *mark);
/* A C identifier, which may hold dots. */
bool take_word(const char **text, char word[WORD_BYTES]);

/* NULL if `word` names no type. */
ffi_type *type_named(const char *word);

/* A double holds every address, and every integer up to 2^53. */
double type_load(const ffi_type *type, const void *from);
/* An integer is rounded, and wraps as in C. */
void type_store(const ffi_type *type, void *to, double value);

struct signature {
    ffi_type *result;
    unsigned count;
    ffi_type *types[PARAMETERS_MAX];
    char names[PARAMETERS_MAX][WORD_BYTES]; /* empty where the parameter has none */
};

/* Reads a declaration such as `bool visible(const struct box *box, float margin)`. The names are optional. */
bool signature_parse(struct signature *signature, const char *text, char why[MESSAGE_BYTES]);
