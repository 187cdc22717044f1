#include "types.h"

#include "base/text.h"
#include "base/util.h"

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789."

bool refuse(char why[MESSAGE_BYTES], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, MESSAGE_BYTES, format, arguments);
    va_end(arguments);
    return false;
}

bool take(const char **text, const char *mark)
{
    *text += text_space(*text);
    if (strncmp(*text, mark, strlen(mark)) != 0)
        return false;
    *text += strlen(mark);
    return true;
}

bool take_word(const char **text, char word[WORD_BYTES])
{
    *text += text_space(*text);
    size_t length = strspn(*text, WORD_LETTERS);
    if (!length || length >= WORD_BYTES || strchr("0123456789.", **text))
        return false;
    snprintf(word, WORD_BYTES, "%.*s", (int)length, *text);
    *text += length;
    return true;
}

ffi_type *type_named(const char *word)
{
    static const struct {
        const char *name;
        ffi_type *type;
    } types[] = {
        {"void", &ffi_type_void},       {"bool", &ffi_type_uint8},      {"char", &ffi_type_sint8},
        {"short", &ffi_type_sint16},    {"int", &ffi_type_sint32},      {"long", &ffi_type_sint64},
        {"unsigned", &ffi_type_uint32}, {"size_t", &ffi_type_uint64},   {"float", &ffi_type_float},
        {"double", &ffi_type_double},   {"pointer", &ffi_type_pointer}, {"int8_t", &ffi_type_sint8},
        {"int16_t", &ffi_type_sint16},  {"int32_t", &ffi_type_sint32},  {"int64_t", &ffi_type_sint64},
        {"uint8_t", &ffi_type_uint8},   {"uint16_t", &ffi_type_uint16}, {"uint32_t", &ffi_type_uint32},
        {"uint64_t", &ffi_type_uint64},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(word, types[i].name) == 0)
            return types[i].type;
    return NULL;
}

/* Both processors are little-endian, so each member starts with the low bytes of the wider ones. */
union scalar {
    float single;
    double twice;
    uint64_t bits;
    int8_t byte;
    int16_t half;
    int32_t word;
    int64_t whole;
};

double type_load(const ffi_type *type, const void *from)
{
    union scalar scalar = {.bits = 0};
    memcpy(&scalar, from, type->size);
    switch (type->type) {
    case FFI_TYPE_FLOAT:
        return scalar.single;
    case FFI_TYPE_DOUBLE:
        return scalar.twice;
    case FFI_TYPE_SINT8:
        return scalar.byte;
    case FFI_TYPE_SINT16:
        return scalar.half;
    case FFI_TYPE_SINT32:
        return scalar.word;
    case FFI_TYPE_SINT64:
        return (double)scalar.whole;
    default:
        return (double)scalar.bits;
    }
}

void type_store(const ffi_type *type, void *to, double value)
{
    union scalar scalar;
    if (type->type == FFI_TYPE_FLOAT)
        scalar.single = (float)value;
    else if (type->type == FFI_TYPE_DOUBLE)
        scalar.twice = value;
    else
        scalar.whole = llround(value);
    memcpy(to, &scalar, type->size);
}

static ffi_type *without_sign(ffi_type *type)
{
    ffi_type *const by_size[] = {
        [1] = &ffi_type_uint8, &ffi_type_uint16, [4] = &ffi_type_uint32, [8] = &ffi_type_uint64};
    return by_size[type->size];
}

/* One type and its optional name, up to the next comma or bracket. */
static bool take_declaration(const char **text, ffi_type **type, char name[WORD_BYTES], char why[MESSAGE_BYTES])
{
    const char *start = *text + text_space(*text);
    char word[WORD_BYTES];
    bool pointer = false, is_unsigned = false;
    *type = NULL;
    for (;;) {
        if (take(text, "*") || take(text, "&")) {
            pointer = true;
            name[0] = '\0';
        } else if (take(text, "::")) {
            continue;
        } else if (!take_word(text, word)) {
            break;
        } else if (strcmp(word, "unsigned") == 0) {
            is_unsigned = true;
        } else if (*type == &ffi_type_sint64 && strcmp(word, "double") == 0) {
            return refuse(why, "long double is not supported");
        } else if (type_named(word)) {
            *type = *type ? *type : type_named(word);
        } else if (strcmp(word, "const") != 0) {
            memcpy(name, word, WORD_BYTES);
        }
    }
    if (pointer)
        *type = &ffi_type_pointer;
    else if (is_unsigned)
        *type = without_sign(*type ? *type : &ffi_type_sint32);
    return *type || refuse(why, "expected a number's type or a pointer at '%.32s'", start);
}

bool signature_parse(struct signature *signature, const char *text, char why[MESSAGE_BYTES])
{
    char name[WORD_BYTES];
    *signature = (struct signature){0};
    if (!take_declaration(&text, &signature->result, name, why))
        return false;
    if (!take(&text, "("))
        return refuse(why, "expected '(' at '%.32s'", text);
    while (!take(&text, ")")) {
        unsigned i = signature->count;
        if (i && !take(&text, ","))
            return refuse(why, "expected ',' or ')' at '%.32s'", text);
        if (i == PARAMETERS_MAX)
            return refuse(why, "a function can have %d parameters at most", PARAMETERS_MAX);
        if (!take_declaration(&text, &signature->types[i], signature->names[i], why))
            return false;
        signature->count += signature->types[i] != &ffi_type_void;
    }
    take(&text, "const");
    take(&text, ";");
    return !*text || refuse(why, "unexpected '%.32s' after the parameters", text);
}
