#include "types.h"

#include "base/text.h"
#include "base/util.h"

#include <stdarg.h>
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

enum type type_named(const char *word)
{
    static const struct {
        const char *name;
        enum type type;
    } types[] = {
        {"void", TYPE_VOID},       {"bool", TYPE_UINT8},      {"char", TYPE_INT8},       {"short", TYPE_INT16},
        {"int", TYPE_INT32},       {"long", TYPE_INT64},      {"unsigned", TYPE_UINT32}, {"size_t", TYPE_UINT64},
        {"float", TYPE_FLOAT},     {"double", TYPE_DOUBLE},   {"pointer", TYPE_UINT64},  {"int8_t", TYPE_INT8},
        {"int16_t", TYPE_INT16},   {"int32_t", TYPE_INT32},   {"int64_t", TYPE_INT64},   {"uint8_t", TYPE_UINT8},
        {"uint16_t", TYPE_UINT16}, {"uint32_t", TYPE_UINT32}, {"uint64_t", TYPE_UINT64},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(word, types[i].name) == 0)
            return types[i].type;
    return TYPE_UNKNOWN;
}

/* One type and its optional name, up to the next comma or bracket. */
static bool take_declaration(const char **text, enum type *type, char name[WORD_BYTES], char why[MESSAGE_BYTES])
{
    const char *start = *text + text_space(*text);
    char word[WORD_BYTES];
    bool pointer = false, is_unsigned = false;
    *type = TYPE_UNKNOWN;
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
        } else if (*type == TYPE_INT64 && strcmp(word, "double") == 0) {
            return refuse(why, "long double is not supported");
        } else if (type_named(word)) {
            *type = *type ? *type : type_named(word);
        } else if (strcmp(word, "const") != 0) {
            memcpy(name, word, WORD_BYTES);
        }
    }
    if (pointer)
        *type = TYPE_UINT64;
    else if (is_unsigned)
        *type = *type ? *type & TYPE_SIZE_BITS : TYPE_UINT32;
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
        if (signature->types[i] != TYPE_VOID)
            signature->count++;
    }
    take(&text, "const");
    take(&text, ";");
    return !*text || refuse(why, "unexpected '%.32s' after the parameters", text);
}
