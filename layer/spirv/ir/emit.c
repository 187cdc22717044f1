#include "spirv/ir/emit.h"

#include "base/eye_block.h"

#include <stdlib.h>

#define ROW_BYTES 16

static enum scalar_kind kind_of(struct inst scalar)
{
    if (scalar.op == SpvOpTypeBool)
        return SCALAR_BOOL;
    if (inst_word(scalar, 2) != 32 || (scalar.op != SpvOpTypeFloat && scalar.op != SpvOpTypeInt))
        return SCALAR_KINDS;
    return scalar.op == SpvOpTypeFloat ? SCALAR_FLOAT : inst_word(scalar, 3) ? SCALAR_INT : SCALAR_UINT;
}

struct ssa ssa_typed(const struct reader *reader, uint32_t id, uint32_t type)
{
    enum scalar_kind kind = kind_of(reader_component(reader, type));
    uint32_t size = reader_scalars(reader, type);
    if (kind == SCALAR_KINDS || size > 4 || reader_def(reader, type).op == SpvOpTypeMatrix)
        return (struct ssa){0};
    return (struct ssa){id, (uint8_t)kind, (uint8_t)size};
}

void emitter_init(struct emitter *out, const struct reader *reader, uint64_t block_address)
{
    *out = (struct emitter){.reader = reader, .bound = reader->bound, .glsl = reader->glsl};
    out->block_address = block_address;
    /* A module may declare each scalar and vector type only once. */
    struct inst inst;
    for (uint32_t at = reader->globals_at; at < reader->functions_at; at += inst.count) {
        inst = reader_at(reader, at);
        if (inst.op < SpvOpTypeBool || inst.op > SpvOpTypeVector)
            continue;
        struct ssa type = ssa_typed(reader, inst.words[1], inst.words[1]);
        if (type.id)
            out->types[type.kind][type.size] = type.id;
    }
}

void emitter_finish(struct emitter *out)
{
    free(out->interface.words);
    free(out->annotations.words);
    free(out->globals.words);
    free(out->code.words);
}

uint32_t emit_unused_id(struct emitter *out)
{
    while (out->last_unused_id + 1 < out->reader->bound)
        if (!out->reader->ids[++out->last_unused_id].at)
            return out->last_unused_id;
    return out->bound++;
}

bool section_grow(struct emitter *out, struct section *section, size_t more)
{
    enum {
        FIRST_CAPACITY = 256
    };
    size_t capacity = MAX(MAX(section->count + more, section->capacity * 2), FIRST_CAPACITY);
    if (section->count + more > (size_t)READER_MAX_WORDS * 4)
        out->failure = "the rewritten module would be larger than 256 MiB";
    uint32_t *words = out->failure ? NULL : reallocarray(section->words, capacity, sizeof *words);
    if (!words) {
        out->failure = out->failure ? out->failure : "out of memory";
        return false;
    }
    section->words = words;
    section->capacity = capacity;
    return true;
}

void emit_inst(struct emitter *out, struct section *section, uint32_t op, const uint32_t *operands, size_t count)
{
    uint32_t first = (uint32_t)(count + 1) << SpvWordCountShift | op;
    emit_words(out, section, &first, 1);
    emit_words(out, section, operands, count);
}

uint32_t emit_result(struct emitter *out, uint32_t op, uint32_t type, const uint32_t *operands, size_t count)
{
    const uint32_t head[] = {(uint32_t)(count + 3) << SpvWordCountShift | op, type, emit_id(out)};
    emit_words(out, &out->code, head, COUNT_OF(head));
    emit_words(out, &out->code, operands, count);
    return head[2];
}

struct ssa emit_value(struct emitter *out, uint32_t op, enum scalar_kind kind, unsigned size, const uint32_t *operands,
                      size_t count)
{
    size = CLAMP(size, 1, 4);
    return (struct ssa){emit_result(out, op, emit_type(out, kind, size), operands, count), (uint8_t)kind,
                        (uint8_t)size};
}

uint32_t emit_type(struct emitter *out, enum scalar_kind kind, unsigned size)
{
    uint32_t *types = out->types[kind];
    if (!types[1]) {
        types[1] = emit_id(out);
        if (kind == SCALAR_BOOL)
            EMIT_TO(out, globals, SpvOpTypeBool, types[1]);
        else if (kind == SCALAR_FLOAT)
            EMIT_TO(out, globals, SpvOpTypeFloat, types[1], 32);
        else
            EMIT_TO(out, globals, SpvOpTypeInt, types[1], 32, kind == SCALAR_INT);
    }
    if (!types[size]) {
        types[size] = emit_id(out);
        EMIT_TO(out, globals, SpvOpTypeVector, types[size], types[1], size);
    }
    return types[size];
}

uint32_t emit_pointer_type(struct emitter *out, SpvStorageClass storage, uint32_t pointee)
{
    uint32_t id = emit_id(out);
    EMIT_TO(out, globals, SpvOpTypePointer, id, storage, pointee);
    return id;
}

struct ssa emit_constant(struct emitter *out, enum scalar_kind kind, uint32_t bits)
{
    uint32_t slot = (bits + (bits >> 20) + kind * 29u) % EMIT_CONSTANTS;
    struct ssa value = out->constants[slot].value;
    if (value.id && value.kind == kind && out->constants[slot].bits == bits)
        return value;
    uint32_t type = emit_type(out, kind, 1);
    value = (struct ssa){emit_id(out), (uint8_t)kind, 1};
    if (kind == SCALAR_BOOL)
        EMIT_TO(out, globals, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type, value.id);
    else
        EMIT_TO(out, globals, SpvOpConstant, type, value.id, bits);
    out->constants[slot].bits = bits;
    out->constants[slot].value = value;
    return value;
}

struct ssa emit_float(struct emitter *out, float value)
{
    return emit_constant(out, SCALAR_FLOAT, bits_from_float(value));
}

struct ssa emit_uint(struct emitter *out, uint32_t value)
{
    return emit_constant(out, SCALAR_UINT, value);
}

static uint32_t widened(struct emitter *out, struct ssa value, unsigned size)
{
    if (value.size >= size)
        return value.id;
    const uint32_t copies[] = {value.id, value.id, value.id, value.id};
    return emit_value(out, SpvOpCompositeConstruct, value.kind, size, copies, size).id;
}

struct ssa emit_binary(struct emitter *out, uint32_t op, struct ssa a, struct ssa b)
{
    unsigned size = MAX(a.size, b.size);
    bool compares = op >= SpvOpIEqual && op <= SpvOpFUnordGreaterThanEqual;
    return emit_value(out, op, compares ? SCALAR_BOOL : a.kind, size,
                      WORDS(widened(out, a, size), widened(out, b, size)));
}

struct ssa emit_add(struct emitter *out, struct ssa a, struct ssa b)
{
    return emit_binary(out, a.kind == SCALAR_FLOAT ? SpvOpFAdd : SpvOpIAdd, a, b);
}

struct ssa emit_subtract(struct emitter *out, struct ssa a, struct ssa b)
{
    return emit_binary(out, a.kind == SCALAR_FLOAT ? SpvOpFSub : SpvOpISub, a, b);
}

struct ssa emit_multiply(struct emitter *out, struct ssa a, struct ssa b)
{
    return emit_binary(out, a.kind == SCALAR_FLOAT ? SpvOpFMul : SpvOpIMul, a, b);
}

struct ssa emit_divide(struct emitter *out, struct ssa a, struct ssa b)
{
    return emit_binary(out, a.kind == SCALAR_FLOAT ? SpvOpFDiv : SpvOpUDiv, a, b);
}

struct ssa emit_and(struct emitter *out, struct ssa a, struct ssa b)
{
    return emit_binary(out, SpvOpLogicalAnd, a, b);
}

struct ssa emit_or(struct emitter *out, struct ssa a, struct ssa b)
{
    return emit_binary(out, SpvOpLogicalOr, a, b);
}

struct ssa emit_select(struct emitter *out, struct ssa condition, struct ssa a, struct ssa b)
{
    unsigned size = MAX(condition.size, MAX(a.size, b.size));
    return emit_value(out, SpvOpSelect, a.kind, size,
                      WORDS(widened(out, condition, size), widened(out, a, size), widened(out, b, size)));
}

static uint32_t glsl_import(struct emitter *out)
{
    if (!out->glsl)
        out->glsl = emit_id(out);
    return out->glsl;
}

struct ssa emit_glsl1(struct emitter *out, enum GLSLstd450 op, struct ssa a)
{
    return emit_value(out, SpvOpExtInst, a.kind, op == GLSLstd450Length ? 1 : a.size,
                      WORDS(glsl_import(out), op, a.id));
}

struct ssa emit_glsl2(struct emitter *out, enum GLSLstd450 op, struct ssa a, struct ssa b)
{
    unsigned size = MAX(a.size, b.size);
    return emit_value(out, SpvOpExtInst, a.kind, size,
                      WORDS(glsl_import(out), op, widened(out, a, size), widened(out, b, size)));
}

struct ssa emit_fma(struct emitter *out, struct ssa a, struct ssa b, struct ssa c)
{
    unsigned size = MAX(a.size, MAX(b.size, c.size));
    return emit_value(
        out, SpvOpExtInst, SCALAR_FLOAT, size,
        WORDS(glsl_import(out), GLSLstd450Fma, widened(out, a, size), widened(out, b, size), widened(out, c, size)));
}

struct ssa emit_unary(struct emitter *out, uint32_t op, struct ssa a)
{
    return emit_value(out, op, a.kind, a.size, WORDS(a.id));
}

struct ssa emit_dot(struct emitter *out, struct ssa a, struct ssa b)
{
    return a.size == 1 ? emit_multiply(out, a, b) : emit_value(out, SpvOpDot, SCALAR_FLOAT, 1, WORDS(a.id, b.id));
}

struct ssa emit_all(struct emitter *out, struct ssa conditions)
{
    return emit_value(out, SpvOpAll, SCALAR_BOOL, 1, WORDS(conditions.id));
}

struct ssa emit_near(struct emitter *out, struct ssa a, struct ssa b, struct ssa tolerance)
{
    return emit_binary(out, SpvOpFOrdLessThan, emit_glsl1(out, GLSLstd450FAbs, emit_subtract(out, a, b)), tolerance);
}

struct ssa emit_component(struct emitter *out, struct ssa value, unsigned index)
{
    return value.size == 1 ? value : emit_value(out, SpvOpCompositeExtract, value.kind, 1, WORDS(value.id, index));
}

struct ssa emit_pick(struct emitter *out, struct ssa value, const char *letters)
{
    uint32_t operands[6] = {value.id, value.id};
    unsigned size = 0;
    for (; letters[size]; size++)
        operands[2 + size] = letters[size] == 'w' ? 3 : (uint32_t)(letters[size] - 'x');
    return size == 1 ? emit_component(out, value, operands[2])
                     : emit_value(out, SpvOpVectorShuffle, value.kind, size, operands, 2 + size);
}

struct ssa emit_with_component(struct emitter *out, struct ssa value, unsigned index, struct ssa component)
{
    if (value.size == 1)
        return component;
    return emit_value(out, SpvOpCompositeInsert, value.kind, value.size, WORDS(component.id, value.id, index));
}

struct ssa emit_join(struct emitter *out, struct ssa a, struct ssa b)
{
    return emit_value(out, SpvOpCompositeConstruct, a.kind, a.size + b.size, WORDS(a.id, b.id));
}

struct ssa emit_bitcast(struct emitter *out, struct ssa value, enum scalar_kind kind)
{
    return value.kind == kind ? value : emit_value(out, SpvOpBitcast, kind, value.size, WORDS(value.id));
}

struct ssa emit_convert(struct emitter *out, struct ssa value, enum scalar_kind kind)
{
    return emit_value(out, kind == SCALAR_FLOAT ? SpvOpConvertSToF : SpvOpConvertFToS, kind, value.size,
                      WORDS(value.id));
}

uint32_t emit_variable(struct emitter *out, SpvStorageClass storage, uint32_t pointer_type)
{
    const uint32_t lists_all_variables = 0x10400; /* SPIR-V 1.4 */
    uint32_t id = emit_id(out);
    EMIT_TO(out, globals, SpvOpVariable, pointer_type, id, storage);
    if (storage != SpvStorageClassPrivate || out->reader->version >= lists_all_variables)
        emit_words(out, &out->interface, &id, 1);
    return id;
}

struct ssa emit_private(struct emitter *out, struct ssa *variable, enum scalar_kind kind, unsigned size)
{
    uint32_t *type = &out->private_types[kind][size];
    if (!*type)
        *type = emit_pointer_type(out, SpvStorageClassPrivate, emit_type(out, kind, size));
    if (!variable->id)
        *variable = (struct ssa){emit_variable(out, SpvStorageClassPrivate, *type), (uint8_t)kind, (uint8_t)size};
    return *variable;
}

struct ssa emit_load(struct emitter *out, struct ssa variable)
{
    return emit_value(out, SpvOpLoad, variable.kind, variable.size, WORDS(variable.id));
}

void emit_store(struct emitter *out, struct ssa variable, struct ssa value)
{
    EMIT(out, SpvOpStore, variable.id, widened(out, value, variable.size));
}

uint32_t emit_if(struct emitter *out, struct ssa condition)
{
    uint32_t body = emit_id(out);
    uint32_t end = emit_id(out);
    EMIT(out, SpvOpSelectionMerge, end, SpvSelectionControlMaskNone);
    EMIT(out, SpvOpBranchConditional, condition.id, body, end);
    EMIT(out, SpvOpLabel, body);
    return end;
}

void emit_end_if(struct emitter *out, uint32_t end)
{
    EMIT(out, SpvOpBranch, end);
    EMIT(out, SpvOpLabel, end);
}

static void declare_block(struct emitter *out)
{
    _Static_assert(sizeof(struct eye_block) % ROW_BYTES == 0, "the block is read as an array of uvec4");
    uint32_t row = emit_type(out, SCALAR_UINT, 4);
    uint32_t rows = emit_id(out);
    uint32_t block = emit_id(out);
    EMIT_TO(out, globals, SpvOpTypeArray, rows, row, emit_uint(out, sizeof(struct eye_block) / ROW_BYTES).id);
    EMIT_TO(out, globals, SpvOpTypeStruct, block, rows);
    EMIT_TO(out, annotations, SpvOpDecorate, rows, SpvDecorationArrayStride, ROW_BYTES);
    EMIT_TO(out, annotations, SpvOpDecorate, block, SpvDecorationBlock);
    EMIT_TO(out, annotations, SpvOpMemberDecorate, block, 0, SpvDecorationOffset, 0);
    EMIT_TO(out, annotations, SpvOpMemberDecorate, block, 0, SpvDecorationNonWritable);
    out->block_pointer_type = emit_pointer_type(out, SpvStorageClassPhysicalStorageBuffer, block);
    out->block_row_type = emit_pointer_type(out, SpvStorageClassPhysicalStorageBuffer, row);
    out->block_bits = emit_id(out);
    EMIT_TO(out, globals, SpvOpConstantComposite, emit_type(out, SCALAR_UINT, 2), out->block_bits,
            emit_uint(out, (uint32_t)out->block_address).id, emit_uint(out, (uint32_t)(out->block_address >> 32)).id);
}

static uint32_t row_pointer(struct emitter *out, uint32_t block, struct ssa index)
{
    return emit_result(out, SpvOpAccessChain, out->block_row_type, WORDS(block, emit_uint(out, 0).id, index.id));
}

struct ssa emit_block_bits(struct emitter *out, size_t offset, struct ssa rows)
{
    if (!out->block_pointer_type)
        declare_block(out);
    uint32_t block = emit_result(out, SpvOpBitcast, out->block_pointer_type, WORDS(out->block_bits));
    /* Not one sum: that might wrap, so a compiler could not share the first part among loads. */
    if (rows.id)
        block = emit_result(out, SpvOpBitcast, out->block_pointer_type, WORDS(row_pointer(out, block, rows)));
    struct ssa index = emit_uint(out, (uint32_t)(offset / ROW_BYTES));
    uint32_t row = row_pointer(out, block, index);
    return emit_value(out, SpvOpLoad, SCALAR_UINT, 4, WORDS(row, SpvMemoryAccessAlignedMask, ROW_BYTES));
}

struct ssa emit_block(struct emitter *out, size_t offset, struct ssa rows)
{
    return emit_bitcast(out, emit_block_bits(out, offset, rows), SCALAR_FLOAT);
}

/* Explicit multiply-adds leave a compiler little to reorder, so two pipelines get the same Position. */
struct ssa emit_block_transform(struct emitter *out, size_t offset, struct ssa rows, struct ssa vector)
{
    struct ssa sum = {0};
    for (unsigned column = 4; column-- > 0;) {
        struct ssa factors = emit_block(out, offset + (size_t)column * ROW_BYTES, rows);
        struct ssa component = emit_component(out, vector, column);
        sum = sum.id ? emit_fma(out, factors, component, sum) : emit_multiply(out, factors, component);
    }
    return sum;
}
