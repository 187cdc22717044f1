/* An index over a module's words. Nothing here trusts the module: an operand past the end of its instruction reads as
 * 0, and an id that is not defined has an empty definition. */
#pragma once

#include "base/util.h"
#include "spirv/spirv.h"

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#define READER_HEADER_WORDS 5
#define READER_MAX_WORDS (16u << 20)
#define READER_MAX_BOUND 0x3fffffu /* the specification's own limit */
#define READER_MAX_NESTING 32      /* of types and of calls; what lies deeper is rewritten but not analysed */
#define READER_HUGE (1u << 20)     /* the scalars of a type that is this large, or has no fixed size */
#define READER_NONE UINT32_MAX

struct inst {
    const uint32_t *words;
    uint32_t op;
    uint32_t count;
};

struct reader_id {
    uint32_t at; /* word offset of the definition */
    uint32_t type;
    uint32_t decorations; /* index of the newest in reader.decorations, from 1 */
    union {
        uint32_t scalars;  /* of a type */
        uint32_t bits;     /* of a scalar constant, specialised */
        uint32_t argument; /* of a function parameter: what one call passes */
    };
};

struct reader_decoration {
    uint32_t at;
    uint32_t next;
};

struct reader {
    uint32_t *words;
    uint32_t word_count;
    uint32_t version;
    uint32_t bound;
    struct reader_id *ids;
    struct reader_decoration *decorations;
    uint32_t decoration_count;
    uint32_t globals_at; /* the first type */
    uint32_t functions_at;
    uint32_t entry_at;
    uint32_t interface_word; /* where the OpEntryPoint's list of variables starts */
    uint32_t entry_function;
    uint32_t glsl; /* the GLSL.std.450 import, or 0 */
    enum spirv_stage stage;
};

/* Returns NULL, or why the module is refused. Call reader_finish either way. */
const char *reader_init(struct reader *reader, const struct spirv_source *source);
void reader_finish(struct reader *reader);

static inline uint32_t inst_word(struct inst inst, uint32_t index)
{
    return index < inst.count ? inst.words[index] : 0;
}

static inline struct inst reader_at(const struct reader *reader, uint32_t at)
{
    uint32_t word = reader->words[at];
    return (struct inst){reader->words + at, word & SpvOpCodeMask, word >> SpvWordCountShift};
}

static inline const struct reader_id *reader_id(const struct reader *reader, uint32_t id)
{
    return &reader->ids[id < reader->bound ? id : 0];
}

static inline struct inst reader_def(const struct reader *reader, uint32_t id)
{
    uint32_t at = reader_id(reader, id)->at;
    return at ? reader_at(reader, at) : (struct inst){reader->words, SpvOpNop, 0};
}

static inline struct inst reader_type_of(const struct reader *reader, uint32_t id)
{
    return reader_def(reader, reader_id(reader, id)->type);
}

/* The type that a pointer value points to. */
static inline uint32_t reader_pointee(const struct reader *reader, uint32_t pointer)
{
    return inst_word(reader_type_of(reader, pointer), 3);
}

static inline uint32_t reader_scalars(const struct reader *reader, uint32_t type)
{
    uint32_t scalars = reader_id(reader, type)->scalars;
    return scalars && scalars < READER_HUGE ? scalars : READER_HUGE;
}

/* The type of a composite's member, element, column or component, or 0. */
uint32_t reader_element(const struct reader *reader, uint32_t type, uint32_t index);
/* How many scalars of the composite come before that element. */
uint32_t reader_scalars_before(const struct reader *reader, uint32_t type, uint32_t index);
/* The element that holds a composite's scalar number `*scalar`, which becomes relative to that element. */
uint32_t reader_element_holding(const struct reader *reader, uint32_t type, uint32_t *scalar);
/* Narrows `*type` to the vector, or lone scalar, that holds `*scalar`. Returns how many indices lead there. */
uint32_t reader_path_to_vector(const struct reader *reader, uint32_t *type, uint32_t *scalar,
                               uint32_t indices[READER_MAX_NESTING]);
/* The declaration of the scalar type under vectors and matrices. */
struct inst reader_component(const struct reader *reader, uint32_t type);
/* The OpTypeImage under arrays, pointers and sampled images, or an empty instruction. */
struct inst reader_image_type(const struct reader *reader, uint32_t type);
/* The variable that a pointer or an image comes from, or 0. */
uint32_t reader_origin(const struct reader *reader, uint32_t id);
/* The decoration's first operand (0 if it has none), or READER_NONE. `member` is READER_NONE for the id itself. */
uint32_t reader_decoration(const struct reader *reader, uint32_t id, uint32_t member, SpvDecoration decoration);
/* The entry point's variable that is, or holds, a built-in, or 0. `member` becomes its index or READER_NONE. */
uint32_t reader_builtin(const struct reader *reader, SpvStorageClass storage, SpvBuiltIn builtin, uint32_t *member);
/* Whether the literal string that starts at word `index` is `text`. */
bool inst_string_is(struct inst inst, uint32_t index, const char *text);

enum image_word {
    IMAGE_SAMPLED_TYPE = 2,
    IMAGE_DIM,
    IMAGE_DEPTH,
    IMAGE_ARRAYED,
    IMAGE_MS,
    IMAGE_SAMPLED
};

static inline bool inst_is_2d_image(struct inst type)
{
    return type.op == SpvOpTypeImage && inst_word(type, IMAGE_DIM) == SpvDim2D;
}
