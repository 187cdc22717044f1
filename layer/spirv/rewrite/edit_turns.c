/* A compute shader that runs in turns: see base/turn_table.h. Where a turn may not write one of the game's words, it
 * does the same to its own copy. So in each turn one workgroup is the last, and each job of a queue is taken once. */
#include "base/turn_table.h"
#include "spirv/analysis/steering.h"
#include "spirv/rewrite/edit.h"

#define HASH_FACTOR 0x9e3779b1u
#define WORD_BYTES ((uint32_t)sizeof(uint32_t))

static uint32_t pointer_at(struct emitter *out, uint64_t base, struct ssa offset, uint32_t type)
{
    struct ssa low = emit_add(out, emit_uint(out, (uint32_t)base), offset);
    struct ssa carries = emit_binary(out, SpvOpULessThan, low, offset);
    uint32_t high = (uint32_t)(base >> 32);
    struct ssa bits = emit_join(out, low, emit_select(out, carries, emit_uint(out, high + 1), emit_uint(out, high)));
    return emit_result(out, SpvOpBitcast, emit_pointer_type(out, SpvStorageClassPhysicalStorageBuffer, type),
                       WORDS(bits.id));
}

/* `column` is the offset of one of the table's arrays. */
static uint32_t table_word(struct edit *edit, size_t column, struct ssa slot, uint32_t type)
{
    struct emitter *out = &edit->out;
    struct ssa offset = emit_multiply(out, slot, emit_uint(out, WORD_BYTES));
    return pointer_at(out, edit->how->turn_address + column, offset, type);
}

/* Under Vulkan's memory model, the device's scope needs a feature of its own. */
uint32_t edit_widest_scope(const struct reader *reader)
{
    for (uint32_t at = READER_HEADER_WORDS; at < reader->entry_at; at += reader_at(reader, at).count) {
        struct inst inst = reader_at(reader, at);
        if (inst.op == SpvOpMemoryModel && inst_word(inst, 2) == SpvMemoryModelVulkan)
            return SpvScopeQueueFamily;
    }
    return SpvScopeDevice;
}

void edit_plan_turns(struct edit *edit)
{
    if (!edit_runs_in_turns(edit))
        return;
    emit_private(&edit->out, &edit->turns.turn, SCALAR_UINT, 1);
    edit->turns.scope = emit_uint(&edit->out, edit_widest_scope(edit->reader)).id;
}

void edit_read_turn(struct edit *edit)
{
    struct emitter *out = &edit->out;
    if (!edit_runs_in_turns(edit))
        return;
    uint32_t pointer =
        table_word(edit, offsetof(struct turn_table, turn), emit_uint(out, 0), emit_type(out, SCALAR_UINT, 1));
    emit_store(out, edit->turns.turn,
               emit_value(out, SpvOpLoad, SCALAR_UINT, 1, WORDS(pointer, SpvMemoryAccessAlignedMask, WORD_BYTES)));
}

static struct ssa mix_in(struct emitter *out, struct ssa hash, struct ssa value)
{
    value = emit_bitcast(out, value, SCALAR_UINT);
    for (unsigned i = 0; i < value.size; i++) {
        struct ssa sum = emit_add(out, hash, value.size > 1 ? emit_component(out, value, i) : value);
        hash = emit_multiply(out, sum, emit_uint(out, HASH_FACTOR));
        hash =
            emit_binary(out, SpvOpBitwiseXor, hash, emit_binary(out, SpvOpShiftRightLogical, hash, emit_uint(out, 15)));
    }
    return hash;
}

static struct ssa index_value(struct edit *edit, uint32_t id)
{
    struct ssa value = ssa_typed(edit->reader, id, reader_id(edit->reader, id)->type);
    unsigned size = MIN(reader_scalars(edit->reader, reader_id(edit->reader, id)->type), 4);
    return value.id ? value : emit_value(&edit->out, SpvOpUConvert, SCALAR_UINT, size, &id, 1);
}

/* Only memory that is reached by an address has one. Any other word is known by its variable and its indices. */
static struct ssa key_of(struct edit *edit, uint32_t pointer)
{
    const struct reader *reader = edit->reader;
    struct emitter *out = &edit->out;
    struct ssa key = emit_uint(out, edit_variable_of(reader, pointer) * HASH_FACTOR);
    if (inst_word(reader_type_of(reader, pointer), 2) == SpvStorageClassPhysicalStorageBuffer)
        return mix_in(out, key, emit_value(out, SpvOpBitcast, SCALAR_UINT, 2, &pointer, 1));
    for (int depth = 0; depth < READER_MAX_NESTING; depth++) {
        struct inst step = reader_def(reader, pointer);
        bool indexes = step.op == SpvOpAccessChain || step.op == SpvOpInBoundsAccessChain;
        if (!indexes && step.op != SpvOpImageTexelPointer && step.op != SpvOpCopyObject)
            break;
        for (uint32_t word = step.count - 1; word > 3; word--)
            key = mix_in(out, key, index_value(edit, step.words[word]));
        pointer = inst_word(step, 3);
    }
    return key;
}

/* In a scaled image each turn has pixels of its own. */
static struct ssa is_own_pixel(struct edit *edit, uint32_t pointer)
{
    const struct reader *reader = edit->reader;
    struct inst texel = reader_def(reader, pointer);
    struct inst type = reader_image_type(reader, reader_id(reader, inst_word(texel, 3))->type);
    if (texel.op != SpvOpImageTexelPointer || !inst_is_2d_image(type) || inst_word(type, IMAGE_ARRAYED))
        return emit_constant(&edit->out, SCALAR_BOOL, false);
    return edit_image_shape(edit, texel.words[3]).scaled;
}

static struct ssa load_atomically(struct edit *edit, uint32_t pointer, enum scalar_kind kind)
{
    uint32_t relaxed = emit_uint(&edit->out, SpvMemorySemanticsMaskNone).id;
    return emit_value(&edit->out, SpvOpAtomicLoad, kind, 1, WORDS(pointer, edit->turns.scope, relaxed));
}

struct ssa edit_find_copy(struct edit *edit, const struct draft *draft)
{
    struct emitter *out = &edit->out;
    struct turns *turns = &edit->turns;
    uint32_t pointer = draft->words[op_pointer_word(draft->op)];
    if (!turns->find_function) {
        turns->find_function = emit_id(out);
        emit_private(out, &turns->search, SCALAR_UINT, 3);
        emit_private(out, &turns->slot, SCALAR_UINT, 1);
    }
    enum scalar_kind kind = ssa_typed(edit->reader, pointer, reader_pointee(edit->reader, pointer)).kind;
    struct ssa now = emit_bitcast(out, load_atomically(edit, pointer, kind), SCALAR_UINT);
    struct ssa key =
        emit_select(out, is_own_pixel(edit, pointer), emit_uint(out, TURN_TABLE_EMPTY), key_of(edit, pointer));
    /* Plain loads and stores are mostly of other data in the same buffer, which would fill the table. */
    struct ssa adds = emit_uint(out, op_is_atomic(draft->op));
    emit_store(out, turns->search, emit_join(out, emit_join(out, key, now), adds));
    emit_result(out, SpvOpFunctionCall, edit->void_type, WORDS(turns->find_function));
    return emit_load(out, turns->slot);
}

static struct ssa is_found(struct emitter *out, struct ssa slot)
{
    return emit_binary(out, SpvOpULessThan, slot, emit_uint(out, TURN_TABLE_WORDS));
}

uint32_t edit_use_copy(struct edit *edit, const struct draft *draft, struct ssa slot, uint32_t otherwise,
                       uint32_t *block)
{
    struct emitter *out = &edit->out;
    uint32_t word = op_pointer_word(draft->op), body = emit_id(out), end = emit_id(out), before = *block;
    struct ssa found = is_found(out, slot);
    EMIT(out, SpvOpSelectionMerge, end, SpvSelectionControlMaskNone);
    EMIT(out, SpvOpBranchConditional, found.id, body, end);
    EMIT(out, SpvOpLabel, body);
    struct draft own = *draft;
    uint32_t type = reader_pointee(edit->reader, draft->words[word]);
    own.words[word] = table_word(edit, offsetof(struct turn_table, copies), slot, type);
    if (!op_is_atomic(draft->op)) {
        own.op = draft->op == SpvOpLoad ? SpvOpAtomicLoad : SpvOpAtomicStore;
        own.count = draft->op == SpvOpLoad ? 6 : 5;
        own.words[4] = draft->words[2]; /* what is stored */
        own.words[word + 1] = edit->turns.scope;
        own.words[word + 2] = emit_uint(out, SpvMemorySemanticsMaskNone).id;
    }
    if (otherwise)
        own.words[2] = emit_id(out);
    draft_emit(edit, &own);
    emit_end_if(out, end);
    *block = end;
    return otherwise ? emit_result(out, SpvOpPhi, draft->words[1], WORDS(own.words[2], body, otherwise, before)) : 0;
}

static struct ssa is_empty(struct emitter *out, struct ssa word)
{
    return emit_binary(out, SpvOpIEqual, word, emit_uint(out, TURN_TABLE_EMPTY));
}

/* Gives an empty word that value, if `may_set`. Returns what it then holds. A load comes first as it is far quicker. */
static struct ssa set_once(struct edit *edit, size_t column, struct ssa slot, struct ssa value, struct ssa may_set)
{
    struct emitter *out = &edit->out;
    uint32_t scope = edit->turns.scope, relaxed = emit_uint(out, SpvMemorySemanticsMaskNone).id;
    uint32_t pointer = table_word(edit, column, slot, emit_type(out, SCALAR_UINT, 1));
    struct ssa held = emit_private(out, &edit->turns.held, SCALAR_UINT, 1);
    struct ssa seen = load_atomically(edit, pointer, SCALAR_UINT);
    emit_store(out, held, seen);
    uint32_t end = emit_if(out, emit_and(out, is_empty(out, seen), may_set));
    seen = emit_value(out, SpvOpAtomicCompareExchange, SCALAR_UINT, 1,
                      WORDS(pointer, scope, relaxed, relaxed, value.id, emit_uint(out, TURN_TABLE_EMPTY).id));
    emit_store(out, held, emit_select(out, is_empty(out, seen), value, seen));
    /* The game's word must not change before its first value is in the table. */
    const uint32_t order =
        SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask;
    EMIT(out, SpvOpMemoryBarrier, scope, emit_uint(out, order).id);
    emit_end_if(out, end);
    return emit_load(out, held);
}

/* for (probe = 0; probe < TURN_TABLE_PROBES; probe++), until a slot has that key or is empty. */
static void probe(struct edit *edit, struct ssa key, struct ssa adds)
{
    struct emitter *out = &edit->out;
    struct ssa count = emit_private(out, &(struct ssa){0}, SCALAR_UINT, 1);
    uint32_t header = emit_id(out), body = emit_id(out), next = emit_id(out), end = emit_id(out);
    emit_store(out, count, emit_uint(out, 0));
    emit_end_if(out, header);
    EMIT(out, SpvOpLoopMerge, end, next, SpvLoopControlMaskNone);
    emit_end_if(out, body);
    struct ssa done = emit_load(out, count);
    struct ssa slot = emit_binary(out, SpvOpUMod, emit_add(out, key, done), emit_uint(out, TURN_TABLE_WORDS));
    struct ssa holder = set_once(edit, offsetof(struct turn_table, keys), slot, key, adds);
    struct ssa matches = emit_binary(out, SpvOpIEqual, holder, key);
    emit_store(out, edit->turns.slot, emit_select(out, matches, slot, emit_uint(out, TURN_TABLE_WORDS)));
    emit_end_if(out, next);
    done = emit_add(out, done, emit_uint(out, 1));
    emit_store(out, count, done);
    struct ssa is_last = emit_binary(out, SpvOpIEqual, done, emit_uint(out, TURN_TABLE_PROBES));
    EMIT(out, SpvOpBranchConditional, emit_or(out, emit_or(out, matches, is_empty(out, holder)), is_last).id, end,
         header);
    EMIT(out, SpvOpLabel, end);
}

void edit_write_find_function(struct edit *edit)
{
    struct emitter *out = &edit->out;
    const struct turns *turns = &edit->turns;
    if (!turns->find_function)
        return;
    edit_begin_function(edit, turns->find_function);
    struct ssa search = emit_load(out, turns->search), key = emit_pick(out, search, "x");
    struct ssa always = emit_constant(out, SCALAR_BOOL, true);
    struct ssa adds = emit_binary(out, SpvOpINotEqual, emit_pick(out, search, "z"), emit_uint(out, 0));
    emit_store(out, turns->slot, emit_uint(out, TURN_TABLE_WORDS));
    uint32_t has_key = emit_if(out, emit_unary(out, SpvOpLogicalNot, is_empty(out, key)));
    probe(edit, key, adds);
    struct ssa slot = emit_load(out, turns->slot), found = is_found(out, slot);

    uint32_t end = emit_if(out, found);
    struct ssa first = set_once(edit, offsetof(struct turn_table, firsts), slot, emit_pick(out, search, "y"), always);
    set_once(edit, offsetof(struct turn_table, copies), slot, first, always);
    emit_end_if(out, end);

    end = emit_if(out, emit_and(out, adds, emit_unary(out, SpvOpLogicalNot, found)));
    uint32_t flag = pointer_at(out, edit->how->full_table_address, emit_uint(out, 0), emit_type(out, SCALAR_UINT, 1));
    EMIT(out, SpvOpStore, flag, emit_uint(out, 1).id, SpvMemoryAccessAlignedMask, WORD_BYTES);
    emit_end_if(out, end);
    emit_end_if(out, has_key);
    edit_end_function(edit);
}
