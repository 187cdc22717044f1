/* Writes new SPIR-V, section by section, beside a module that is being copied. After a failure every call still works
 * and does nothing, so callers check once, at the end. */
#pragma once

#include "spirv/ir/graph.h"

struct section {
    uint32_t *words;
    size_t count;
    size_t capacity;
};

/* A scalar or vector of 32-bit components; or a Private variable that holds one. The id is 0 for none. */
struct ssa {
    uint32_t id;
    uint8_t kind; /* enum scalar_kind */
    uint8_t size;
};

#define EMIT_CONSTANTS 64

struct emitter {
    const struct reader *reader;
    const char *failure;
    uint32_t bound;
    uint32_t last_unused_id;
    struct section interface; /* ids to add to the entry point */
    struct section annotations;
    struct section globals; /* these follow all of the module's */
    struct section code;
    uint32_t types[SCALAR_KINDS][5];
    uint32_t private_types[SCALAR_KINDS][5];
    struct {
        uint32_t bits;
        struct ssa value;
    } constants[EMIT_CONSTANTS];
    uint32_t glsl;
    uint64_t block_address;
    uint32_t block_pointer_type; /* 0 until the eye block is read */
    uint32_t block_row_type;
    uint32_t block_bits;
};

void emitter_init(struct emitter *out, const struct reader *reader, uint64_t block_address);
void emitter_finish(struct emitter *out);

bool section_grow(struct emitter *out, struct section *section, size_t more);

static inline void emit_words(struct emitter *out, struct section *section, const uint32_t *words, size_t count)
{
    if (!count || (UNLIKELY(count > section->capacity - section->count) && !section_grow(out, section, count)))
        return;
    memcpy(section->words + section->count, words, count * sizeof *words);
    section->count += count;
}

/* For when the bound cannot rise. It passes the limit if the module has left no id unused. */
uint32_t emit_unused_id(struct emitter *out);

static inline uint32_t emit_id(struct emitter *out)
{
    return LIKELY(out->bound < READER_MAX_BOUND) ? out->bound++ : emit_unused_id(out);
}

void emit_inst(struct emitter *out, struct section *section, uint32_t op, const uint32_t *operands, size_t count);
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
#define EMIT_TO(out, section, op, ...) emit_inst(out, &(out)->section, op, WORDS(__VA_ARGS__))
#define EMIT(out, op, ...) EMIT_TO(out, code, op, __VA_ARGS__)

/* An instruction with a new result id, which is returned. */
uint32_t emit_result(struct emitter *out, uint32_t op, uint32_t type, const uint32_t *operands, size_t count);
struct ssa emit_value(struct emitter *out, uint32_t op, enum scalar_kind kind, unsigned size, const uint32_t *operands,
                      size_t count);

uint32_t emit_type(struct emitter *out, enum scalar_kind kind, unsigned size);
uint32_t emit_pointer_type(struct emitter *out, SpvStorageClass storage, uint32_t pointee);
/* `id`, taken to have one of the module's types. None unless that is a 32-bit scalar or vector. */
struct ssa ssa_typed(const struct reader *reader, uint32_t id, uint32_t type);

struct ssa emit_constant(struct emitter *out, enum scalar_kind kind, uint32_t bits);
struct ssa emit_float(struct emitter *out, float value);
struct ssa emit_uint(struct emitter *out, uint32_t value);

/* In these, a scalar beside a vector stands for each component. */
struct ssa emit_binary(struct emitter *out, uint32_t op, struct ssa a, struct ssa b);
struct ssa emit_add(struct emitter *out, struct ssa a, struct ssa b);
struct ssa emit_subtract(struct emitter *out, struct ssa a, struct ssa b);
struct ssa emit_multiply(struct emitter *out, struct ssa a, struct ssa b);
struct ssa emit_divide(struct emitter *out, struct ssa a, struct ssa b);
struct ssa emit_and(struct emitter *out, struct ssa a, struct ssa b);
struct ssa emit_or(struct emitter *out, struct ssa a, struct ssa b);
struct ssa emit_select(struct emitter *out, struct ssa condition, struct ssa a, struct ssa b);
struct ssa emit_glsl1(struct emitter *out, enum GLSLstd450 op, struct ssa a);
struct ssa emit_glsl2(struct emitter *out, enum GLSLstd450 op, struct ssa a, struct ssa b);
struct ssa emit_fma(struct emitter *out, struct ssa a, struct ssa b, struct ssa c);
struct ssa emit_unary(struct emitter *out, uint32_t op, struct ssa a);
struct ssa emit_dot(struct emitter *out, struct ssa a, struct ssa b);
struct ssa emit_all(struct emitter *out, struct ssa conditions);
/* |a - b| < tolerance */
struct ssa emit_near(struct emitter *out, struct ssa a, struct ssa b, struct ssa tolerance);

/* Components by letter, from "xyzw". */
struct ssa emit_pick(struct emitter *out, struct ssa value, const char *letters);
struct ssa emit_component(struct emitter *out, struct ssa value, unsigned index);
struct ssa emit_with_component(struct emitter *out, struct ssa value, unsigned index, struct ssa component);
struct ssa emit_join(struct emitter *out, struct ssa a, struct ssa b);
struct ssa emit_bitcast(struct emitter *out, struct ssa value, enum scalar_kind kind);
/* Between SCALAR_FLOAT and SCALAR_INT; unsigned values are taken as signed. */
struct ssa emit_convert(struct emitter *out, struct ssa value, enum scalar_kind kind);

uint32_t emit_variable(struct emitter *out, SpvStorageClass storage, uint32_t pointer_type);
/* Makes the Private variable if `variable` is none yet, and returns it. */
struct ssa emit_private(struct emitter *out, struct ssa *variable, enum scalar_kind kind, unsigned size);
struct ssa emit_load(struct emitter *out, struct ssa variable);
void emit_store(struct emitter *out, struct ssa variable, struct ssa value);

/* Only for new functions: a new block would mislead the module's OpPhi. Returns the label that ends the branch. */
uint32_t emit_if(struct emitter *out, struct ssa condition);
void emit_end_if(struct emitter *out, uint32_t end);

/* The 16 bytes of the eye block at `offset` + 16 * `rows` (which may be none), as a uvec4 or a vec4. */
struct ssa emit_block_bits(struct emitter *out, size_t offset, struct ssa rows);
struct ssa emit_block(struct emitter *out, size_t offset, struct ssa rows);
/* The column-major matrix at that place, times a vec4. */
struct ssa emit_block_transform(struct emitter *out, size_t offset, struct ssa rows, struct ssa vector);
