/* Tables of the fields of structs that are saved as bytes. One table gives both the check of what a file holds, and a
 * hash of the layout, by which a file from another version is refused. */
#pragma once

#include "base/util.h"
#include "trace/facts.h"

struct field {
    uint16_t offset, size;
    uint16_t limit;   /* unless 0, the field is one byte, which is less than this */
    bool may_be_none; /* or it is -1 */
};

struct field_table {
    const struct field *fields;
    size_t count, struct_size;
};

#define FIELD_BELOW(type, member, ...)                                                                                 \
    {                                                                                                                  \
        offsetof(type, member), sizeof(__typeof__(((type *)0)->member)), __VA_ARGS__                                   \
    }
#define FIELD_ANY(type, member) FIELD_BELOW(type, member, 0)
#define FIELD_BOOL(type, member) FIELD_BELOW(type, member, 2)
#define FIELD_TABLE(type, fields)                                                                                      \
    {                                                                                                                  \
        fields, COUNT_OF(fields), sizeof(type)                                                                         \
    }

/* Reads `bytes` only as bytes, so they may hold anything. */
bool fields_are_valid(const struct field_table *table, const void *bytes);
uint64_t fields_hash(const struct field_table *table, uint64_t seed);

/* What follows a struct fact's kind and count, by enum fact_kind. */
extern const struct field_table fact_fields[FACT_KIND_COUNT];
extern const struct field_table present_fields;

/* Whether the classifier, the vote and the solver can be given these facts, which may hold anything. */
bool facts_are_valid(const struct frame_facts *frame);
