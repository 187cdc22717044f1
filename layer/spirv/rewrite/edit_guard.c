/* Puts a write to memory, or a read of what a turn may have a copy of, behind a branch. That splits its block; each
 * OpPhi is told of the block's last part. */
#include "spirv/analysis/steering.h"
#include "spirv/rewrite/edit.h"

#define ATOMIC_VALUE_WORD 6

bool edit_needs_guard(const struct edit *edit, struct inst inst)
{
    return edit->effects.guarded && (edit_effect_target(edit->reader, inst) || edit_may_use_copy(edit, inst));
}

void edit_plan_guards(struct edit *edit)
{
    const struct reader *reader = edit->reader;
    uint32_t label = 0;
    struct inst inst;
    for (uint32_t at = reader->functions_at; edit->effects.guarded && at < reader->word_count; at += inst.count) {
        inst = reader_at(reader, at);
        if (inst.op == SpvOpLabel)
            label = inst.words[1];
        else if (label && !edit->renamed[label] && edit_needs_guard(edit, inst))
            edit->renamed[label] = emit_id(&edit->out);
    }
}

void edit_enter_block(struct edit *edit, uint32_t at)
{
    const struct reader *reader = edit->reader;
    struct inst inst = reader_at(reader, at);
    edit->label = inst.words[1];
    edit->guards_left = 0;
    edit->loop_at = 0;
    for (at += inst.count; edit->renamed[edit->label] && at < reader->word_count; at += inst.count) {
        inst = reader_at(reader, at);
        if (inst.op == SpvOpLabel)
            break;
        edit->guards_left += edit_needs_guard(edit, inst);
        if (inst.op == SpvOpLoopMerge)
            edit->loop_at = at;
    }
}

/* A loop's header is the block that its back edge reaches, so OpLoopMerge moves up into the block's first part. */
static void hoist_loop_merge(struct edit *edit, uint32_t next)
{
    struct inst loop = reader_at(edit->reader, edit->loop_at);
    uint32_t target = inst_word(loop, 2);
    EMIT(&edit->out, SpvOpLoopMerge, inst_word(loop, 1), target == edit->label ? next : target, SpvLoopControlMaskNone);
    edit->loop_at = 0;
}

/* What a 32-bit atomic adds or subtracts, or none. */
static struct ssa amount_of(struct edit *edit, const struct draft *draft)
{
    struct ssa result = ssa_typed(edit->reader, draft->words[2], draft->words[1]);
    bool steps = draft->op == SpvOpAtomicIIncrement || draft->op == SpvOpAtomicIDecrement;
    bool sums = draft->op == SpvOpAtomicIAdd || draft->op == SpvOpAtomicISub || draft->op == SpvOpAtomicFAddEXT;
    if (!result.id || !(steps || sums))
        return (struct ssa){0};
    return steps ? emit_constant(&edit->out, result.kind, 1) : draft_operand(edit, draft, ATOMIC_VALUE_WORD);
}

static bool subtracts(const struct draft *draft)
{
    return draft->op == SpvOpAtomicISub || draft->op == SpvOpAtomicIDecrement;
}

/* Where the eye has fewer pixels than the game, one fragment counts for several. */
static void multiply_amount(struct edit *edit, struct draft *draft, struct ssa times)
{
    struct emitter *out = &edit->out;
    struct ssa amount = amount_of(edit, draft);
    if (!amount.id)
        return;
    bool whole = amount.kind != SCALAR_FLOAT;
    draft->words[ATOMIC_VALUE_WORD] =
        emit_multiply(out, amount, whole ? times : emit_convert(out, times, SCALAR_FLOAT)).id;
    draft->count = ATOMIC_VALUE_WORD + 1;
    if (whole)
        draft->op = subtracts(draft) ? SpvOpAtomicISub : SpvOpAtomicIAdd;
}

/* The result for an invocation that does not write: what is there, so that a loop that waits for a value ends. From a
 * counter it is what the latest invocation that did write was given, so it stays within what the game expects. */
static uint32_t stand_in_result(struct edit *edit, const struct draft *draft)
{
    struct emitter *out = &edit->out;
    if (draft->op == SpvOpLoad)
        return emit_result(out, SpvOpLoad, draft->words[1], draft->words + 3, draft->count - 3);
    uint32_t relaxed = emit_uint(out, SpvMemorySemanticsMaskNone).id;
    uint32_t loaded =
        emit_result(out, SpvOpAtomicLoad, draft->words[1], WORDS(draft->words[3], draft->words[4], relaxed));
    struct ssa amount = amount_of(edit, draft);
    if (!amount.id || amount.kind == SCALAR_FLOAT)
        return loaded;
    struct ssa now = ssa_typed(edit->reader, loaded, draft->words[1]);
    struct ssa zero = emit_constant(out, now.kind, 0);
    struct ssa step = subtracts(draft) ? emit_subtract(out, zero, amount) : amount;
    struct ssa rises = emit_binary(out, SpvOpSGreaterThan, step, zero);
    struct ssa untouched = emit_and(out, rises, emit_binary(out, SpvOpIEqual, now, zero));
    return emit_select(out, untouched, now, emit_subtract(out, now, step)).id;
}

static uint32_t null_of(struct emitter *out, uint32_t type)
{
    uint32_t null = emit_id(out);
    EMIT_TO(out, globals, SpvOpConstantNull, type, null);
    return null;
}

/* What an invocation does in place of the draft. Returns its result, if it has one. `slot` is none unless it has been
 * found already, and `*block` is as for edit_use_copy. */
static uint32_t stand_in(struct edit *edit, const struct draft *draft, bool has_result, struct ssa slot,
                         uint32_t *block)
{
    uint32_t result = 0;
    if (has_result)
        result = edit_result_is_used(edit, draft->original) ? stand_in_result(edit, draft)
                                                            : null_of(&edit->out, draft->words[1]);
    if (!edit_may_use_copy(edit, draft->original))
        return result;
    return edit_use_copy(edit, draft, slot.id ? slot : edit_find_copy(edit, draft), result, block);
}

void edit_guarded(struct edit *edit, const struct draft *draft, struct ssa times)
{
    struct emitter *out = &edit->out;
    bool has_result = reader_id(edit->reader, inst_word(draft->original, 2))->at == draft->at;
    bool has_copy = edit_may_use_copy(edit, draft->original);
    uint32_t test = emit_id(out);
    uint32_t body = emit_id(out);
    uint32_t end = --edit->guards_left ? emit_id(out) : edit->renamed[edit->label];
    uint32_t otherwise = has_result || has_copy ? emit_id(out) : end;
    struct ssa writes = emit_binary(out, SpvOpINotEqual, times, emit_uint(out, 0));
    /* The first turn notes a word's value before it changes it. */
    struct ssa slot = has_copy && op_is_atomic(draft->op) ? edit_find_copy(edit, draft) : (struct ssa){0};
    if (edit->loop_at)
        hoist_loop_merge(edit, test);
    EMIT(out, SpvOpBranch, test);
    EMIT(out, SpvOpLabel, test);
    EMIT(out, SpvOpSelectionMerge, end, SpvSelectionControlMaskNone);
    EMIT(out, SpvOpBranchConditional, writes.id, body, otherwise);
    EMIT(out, SpvOpLabel, body);

    struct draft inner = *draft;
    /* A result may be a position in a list, and adding more would leave gaps there. */
    if (has_result && !edit_result_is_used(edit, draft->original) && edit_scales_fragments(edit))
        multiply_amount(edit, &inner, times);
    if (has_result)
        inner.words[2] = emit_id(out);
    draft_emit(edit, &inner);
    if (otherwise == end) {
        emit_end_if(out, end);
        return;
    }
    EMIT(out, SpvOpBranch, end);
    EMIT(out, SpvOpLabel, otherwise);
    uint32_t result = stand_in(edit, draft, has_result, slot, &otherwise);
    emit_end_if(out, end);
    if (has_result)
        EMIT(out, SpvOpPhi, draft->words[1], draft->words[2], inner.words[2], body, result, otherwise);
}
