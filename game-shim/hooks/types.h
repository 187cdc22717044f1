/* The C types that a profile can name, and function signatures made of them. Any thread may call. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

/* The low bits are the size in bytes. */
enum type {
    TYPE_UNKNOWN = 0,
    TYPE_UINT8 = 1,
    TYPE_UINT16 = 2,
    TYPE_UINT32 = 4,
    TYPE_UINT64 = 8, /* and pointers */
    TYPE_SIZE_BITS = 15,
    TYPE_INT8 = 16 | 1,
    TYPE_INT16 = 16 | 2,
    TYPE_INT32 = 16 | 4,
    TYPE_INT64 = 16 | 8,
    TYPE_FLOAT = 32 | 4,
    TYPE_DOUBLE = 32 | 8,
    TYPE_VOID = 64,
};

enum type type_named(const char *word);

static inline bool type_is_float(enum type type)
{
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

/* Both processors are little-endian, so each member starts with the low bytes of the wider ones. */
union scalar {
    uint64_t bits;
    float single;
    double twice;
};

/* Extends an integer's low bytes as its type says. */
static inline uint64_t type_widen(enum type type, uint64_t bits)
{
    unsigned spare = (64 - 8 * (type & TYPE_SIZE_BITS)) % 64;
    return type > TYPE_SIZE_BITS ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
}

/* A double holds every address, and every integer up to 2^53. */
static inline double type_value(enum type type, uint64_t bits)
{
    if (type_is_float(type))
        return type == TYPE_FLOAT ? (union scalar){bits}.single : (union scalar){bits}.twice;
    return type == TYPE_UINT64 ? (double)bits : (double)(int64_t)type_widen(type, bits);
}

/* As in a register. An integer is rounded, and wraps as in C. llround would be a library's call: see detour.h. */
static inline uint64_t type_bits(enum type type, double value)
{
    union scalar scalar = {0};
    if (type == TYPE_FLOAT) {
        scalar.single = (float)value;
    } else if (type == TYPE_DOUBLE) {
        scalar.twice = value;
    } else {
        int64_t whole = fabs(value) < 0x1p63 ? (int64_t)value : INT64_MIN;
        double rest = value - (double)whole;
        if (fabs(rest) >= 0.5 && fabs(rest) < 1)
            whole += rest > 0 ? 1 : -1;
        scalar.bits = type_widen(type, (uint64_t)whole);
    }
    return scalar.bits;
}

struct signature {
    enum type result;
    unsigned count;
    enum type types[PARAMETERS_MAX];
    char names[PARAMETERS_MAX][WORD_BYTES]; /* empty where the parameter has none */
};

/* Reads a declaration such as `bool visible(const struct box *box, float margin)`. The names are optional. */
bool signature_parse(struct signature *signature, const char *text, char why[MESSAGE_BYTES]);
