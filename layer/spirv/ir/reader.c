#include "spirv/ir/reader.h"

#include <stdlib.h>
#include <string.h>

/* The header's definition is inline only. */
extern inline void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

bool inst_string_is(struct inst inst, uint32_t index, const char *text)
{
    size_t size = strlen(text) + 1;
    return index < inst.count && size <= (size_t)(inst.count - index) * 4 &&
           memcmp(inst.words + index, text, size) == 0;
}

uint32_t reader_element(const struct reader *reader, uint32_t type, uint32_t index)
{
    struct inst def = reader_def(reader, type);
    switch (def.op) {
    case SpvOpTypeStruct:
        return index < def.count ? inst_word(def, 2 + index) : 0;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return inst_word(def, 2);
    default:
        return 0;
    }
}

uint32_t reader_scalars_before(const struct reader *reader, uint32_t type, uint32_t index)
{
    struct inst def = reader_def(reader, type);
    uint64_t sum = 0;
    if (def.op != SpvOpTypeStruct)
        sum = (uint64_t)index * reader_scalars(reader, inst_word(def, 2));
    else
        for (uint32_t i = 0; i < index && sum < READER_HUGE; i++)
            sum += reader_scalars(reader, inst_word(def, 2 + i));
    return (uint32_t)MIN(sum, READER_HUGE);
}

uint32_t reader_element_holding(const struct reader *reader, uint32_t type, uint32_t *scalar)
{
    uint32_t index = 0;
    for (;; index++) {
        uint32_t size = reader_scalars(reader, reader_element(reader, type, index));
        if (*scalar < size)
            return index;
        *scalar -= size;
    }
}

uint32_t reader_path_to_vector(const struct reader *reader, uint32_t *type, uint32_t *scalar,
                               uint32_t indices[READER_MAX_NESTING])
{
    uint32_t length = 0;
    while (length < READER_MAX_NESTING && reader_def(reader, *type).op != SpvOpTypeVector &&
           reader_element(reader, *type, 0)) {
        indices[length] = reader_element_holding(reader, *type, scalar);
        *type = reader_element(reader, *type, indices[length++]);
    }
    return length;
}

struct inst reader_component(const struct reader *reader, uint32_t type)
{
    struct inst def = reader_def(reader, type);
    if (def.op == SpvOpTypeMatrix)
        def = reader_def(reader, inst_word(def, 2));
    return def.op == SpvOpTypeVector ? reader_def(reader, inst_word(def, 2)) : def;
}

struct inst reader_image_type(const struct reader *reader, uint32_t type)
{
    for (int depth = 0; depth < READER_MAX_NESTING; depth++) {
        struct inst def = reader_def(reader, type);
        if (def.op == SpvOpTypeImage)
            return def;
        if (def.op == SpvOpTypePointer)
            type = inst_word(def, 3);
        else if (def.op == SpvOpTypeSampledImage || def.op == SpvOpTypeArray || def.op == SpvOpTypeRuntimeArray)
            type = inst_word(def, 2);
        else
            break;
    }
    return reader_def(reader, 0);
}

uint32_t reader_origin(const struct reader *reader, uint32_t id)
{
    for (int depth = 0; depth < READER_MAX_NESTING; depth++) {
        struct inst def = reader_def(reader, id);
        switch (def.op) {
        case SpvOpVariable:
            return id;
        case SpvOpFunctionParameter:
            id = reader_id(reader, id)->argument;
            break;
        case SpvOpLoad:
        case SpvOpAccessChain:
        case SpvOpInBoundsAccessChain:
        case SpvOpCopyObject:
        case SpvOpSampledImage:
        case SpvOpImage:
        case SpvOpImageTexelPointer:
            id = inst_word(def, 3);
            break;
        default:
            return 0;
        }
    }
    return 0;
}

uint32_t reader_decoration(const struct reader *reader, uint32_t id, uint32_t member, SpvDecoration decoration)
{
    for (uint32_t i = reader_id(reader, id)->decorations; i; i = reader->decorations[i - 1].next) {
        struct inst inst = reader_at(reader, reader->decorations[i - 1].at);
        bool on_member = inst.op == SpvOpMemberDecorate;
        if ((on_member ? inst_word(inst, 2) : READER_NONE) == member && inst_word(inst, 2 + on_member) == decoration)
            return inst_word(inst, 3 + on_member);
    }
    return READER_NONE;
}

uint32_t reader_builtin(const struct reader *reader, SpvStorageClass storage, SpvBuiltIn builtin, uint32_t *member)
{
    enum {
        MAX_BUILTINS_IN_BLOCK = 16
    };
    struct inst entry = reader_at(reader, reader->entry_at);
    for (uint32_t i = reader->interface_word; i < entry.count; i++) {
        uint32_t variable = entry.words[i];
        struct inst def = reader_def(reader, variable);
        if (def.op != SpvOpVariable || inst_word(def, 3) != storage)
            continue;
        *member = READER_NONE;
        if (reader_decoration(reader, variable, READER_NONE, SpvDecorationBuiltIn) == builtin)
            return variable;
        uint32_t type = reader_pointee(reader, variable);
        struct inst block = reader_def(reader, type);
        if (block.op != SpvOpTypeStruct || block.count > 2 + MAX_BUILTINS_IN_BLOCK)
            continue;
        for (*member = 0; *member + 2 < block.count; ++*member)
            if (reader_decoration(reader, type, *member, SpvDecorationBuiltIn) == builtin)
                return variable;
    }
    return 0;
}

static uint32_t count_scalars(const struct reader *reader, struct inst type)
{
    uint32_t id = type.words[1];
    switch (type.op) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return reader_scalars_before(reader, id, inst_word(type, 3));
    case SpvOpTypeArray:
        return reader_scalars_before(reader, id, reader_id(reader, inst_word(type, 3))->bits);
    case SpvOpTypeStruct:
        return reader_scalars_before(reader, id, type.count - 2);
    case SpvOpTypeRuntimeArray:
        return READER_HUGE;
    default:
        return 1;
    }
}

static uint32_t constant_bits(const struct reader *reader, const struct spirv_source *source, struct inst inst)
{
    bool boolean = inst.op != SpvOpConstant && inst.op != SpvOpSpecConstant;
    uint32_t spec_id = reader_decoration(reader, inst.words[2], READER_NONE, SpvDecorationSpecId);
    for (size_t i = 0; spec_id != READER_NONE && i < source->constant_count; i++)
        if (source->constants[i].id == spec_id)
            return boolean ? source->constants[i].bits != 0 : source->constants[i].bits;
    return boolean ? inst.op == SpvOpConstantTrue || inst.op == SpvOpSpecConstantTrue : inst_word(inst, 3);
}

static void note_entry_point(struct reader *reader, const struct spirv_source *source, struct inst inst, uint32_t at)
{
    static const SpvExecutionModel models[] = {
        [SPIRV_VERTEX] = SpvExecutionModelVertex,
        [SPIRV_TESS_CONTROL] = SpvExecutionModelTessellationControl,
        [SPIRV_TESS_EVALUATION] = SpvExecutionModelTessellationEvaluation,
        [SPIRV_GEOMETRY] = SpvExecutionModelGeometry,
        [SPIRV_FRAGMENT] = SpvExecutionModelFragment,
        [SPIRV_COMPUTE] = SpvExecutionModelGLCompute,
    };
    if (inst_word(inst, 1) != models[source->stage] || !inst_string_is(inst, 3, source->entry_point))
        return;
    reader->entry_at = at;
    reader->entry_function = inst.words[2];
    reader->interface_word = 3 + (uint32_t)strlen(source->entry_point) / 4 + 1;
}

static bool note_decoration(struct reader *reader, struct inst inst, uint32_t at)
{
    enum {
        FIRST_CAPACITY = 256
    };
    uint32_t target = inst_word(inst, 1);
    uint32_t count = reader->decoration_count;
    if (!target || target >= reader->bound)
        return true;
    if (count == 0 || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0)) {
        void *grown = reallocarray(reader->decorations, MAX(2 * count, FIRST_CAPACITY), sizeof *reader->decorations);
        if (!grown)
            return false;
        reader->decorations = grown;
    }
    reader->decorations[count] = (struct reader_decoration){at, reader->ids[target].decorations};
    reader->ids[target].decorations = ++reader->decoration_count;
    return true;
}

static const char *note_global(struct reader *reader, const struct spirv_source *source, struct inst inst, uint32_t at)
{
    bool is_type = inst.op >= SpvOpTypeVoid && inst.op <= SpvOpTypeForwardPointer;
    if ((is_type || inst.op == SpvOpLine) && !reader->globals_at)
        reader->globals_at = at;
    if (inst.op == SpvOpTypeForwardPointer) {
        if (inst_word(inst, 1) && inst.words[1] < reader->bound)
            reader->ids[inst.words[1]].scalars = 1;
        return NULL;
    }
    if (is_type)
        reader->ids[inst.words[1]].scalars = count_scalars(reader, inst);
    switch (inst.op) {
    case SpvOpExtInstImport:
        if (inst_string_is(inst, 2, "GLSL.std.450"))
            reader->glsl = inst.words[1];
        break;
    case SpvOpEntryPoint:
        note_entry_point(reader, source, inst, at);
        break;
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
        return note_decoration(reader, inst, at) ? NULL : "out of memory";
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        reader->ids[inst.words[2]].bits = constant_bits(reader, source, inst);
        break;
    case SpvOpFunction:
        reader->functions_at = at;
        break;
    default:
        break;
    }
    return NULL;
}

static const char *index_words(struct reader *reader, const struct spirv_source *source)
{
    for (uint32_t at = READER_HEADER_WORDS; at < reader->word_count;) {
        struct inst inst = reader_at(reader, at);
        if (inst.count == 0 || inst.count > reader->word_count - at)
            return "an instruction runs past the end of the module";
        bool has_result;
        bool has_type;
        SpvHasResultAndType(inst.op, &has_result, &has_type);
        if (has_result) {
            uint32_t id = inst_word(inst, has_type ? 2 : 1);
            if (!id || id >= reader->bound || reader->ids[id].at)
                return "an id is out of bounds or defined twice";
            reader->ids[id].at = at;
            reader->ids[id].type = has_type ? inst.words[1] : 0;
        }
        const char *why = reader->functions_at ? NULL : note_global(reader, source, inst, at);
        if (why)
            return why;
        at += inst.count;
    }
    return NULL;
}

const char *reader_init(struct reader *reader, const struct spirv_source *source)
{
    *reader = (struct reader){.stage = source->stage};
    if (source->word_count <= READER_HEADER_WORDS || source->words[0] != SpvMagicNumber)
        return "not a SPIR-V module";
    if (source->word_count > READER_MAX_WORDS)
        return "the module is larger than 64 MiB";
    reader->word_count = (uint32_t)source->word_count;
    reader->version = source->words[1];
    reader->bound = source->words[3];
    if (reader->bound == 0 || reader->bound > READER_MAX_BOUND)
        return "the module's id bound is past the specification's limit";

    reader->words = malloc(source->word_count * sizeof *reader->words);
    reader->ids = calloc(reader->bound, sizeof *reader->ids);
    if (!reader->words || !reader->ids)
        return "out of memory";
    memcpy(reader->words, source->words, source->word_count * sizeof *reader->words);

    const char *why = index_words(reader, source);
    if (why)
        return why;
    if (!reader->entry_at || reader->entry_at > reader->globals_at || !reader->functions_at ||
        reader_def(reader, reader->entry_function).op != SpvOpFunction)
        return "the module has no such entry point";
    return NULL;
}

void reader_finish(struct reader *reader)
{
    free(reader->words);
    free(reader->ids);
    free(reader->decorations);
}
