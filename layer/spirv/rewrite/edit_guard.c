/* A compute shader that draws on the screen runs again for each eye and each real pixel. Its stores go behind a
 * branch, which splits their block; each OpPhi is told of the block's last part. */
#include "spirv/rewrite/edit.h"

static bool is_atomic_write(uint32_t op)
{
    return (op >= SpvOpAtomicStore && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT || op == SpvOpAtomicFMinEXT ||
           op == SpvOpAtomicFMaxEXT;
}

/* Whether the instruction writes memory that outlives the invocation, other than by OpImageWrite. */
static bool has_side_effect(const struct reader *reader, struct inst inst)
{
    bool no_result = inst.op == SpvOpStore || inst.op == SpvOpCopyMemory || inst.op == SpvOpAtomicStore;
    if (!no_result && !is_atomic_write(inst.op))
        return false;
    uint32_t storage = inst_word(reader_type_of(reader, inst_word(inst, no_result ? 1 : 3)), 2);
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
           storage == SpvStorageClassPhysicalStorageBuffer || storage == SpvStorageClassImage;
}

bool edit_needs_guard(const struct edit *edit, struct inst inst)
{
    return edit_runs_in_phases(edit) && (inst.op == SpvOpImageWrite || has_side_effect(edit->reader, inst));
}

void edit_plan_guards(struct edit *edit)
{
    const struct reader *reader = edit->reader;
    uint32_t label = 0;
    struct inst inst;
    for (uint32_t at = reader->functions_at; edit_runs_in_phases(edit) && at < reader->word_count; at += inst.count) {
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

struct ssa edit_is_first_repeat(struct edit *edit)
{
    struct emitter *out = &edit->out;
    struct ssa phase = edit_phase(edit);
    struct ssa repeat = emit_join(out, phase, edit_view(edit));
    return emit_all(out, emit_binary(out, SpvOpIEqual, repeat, emit_uint(out, 0)));
}

/* A loop's header is the block that its back edge reaches, so OpLoopMerge moves up into the block's first part. */
static void hoist_loop_merge(struct edit *edit, uint32_t next)
{
    struct inst loop = reader_at(edit->reader, edit->loop_at);
    uint32_t target = inst_word(loop, 2);
    EMIT(&edit->out, SpvOpLoopMerge, inst_word(loop, 1), target == edit->label ? next : target, SpvLoopControlMaskNone);
    edit->loop_at = 0;
}

void edit_guarded(struct edit *edit, const struct draft *draft, struct ssa condition)
{
    struct emitter *out = &edit->out;
    uint32_t test = emit_id(out);
    uint32_t body = emit_id(out);
    uint32_t end = --edit->guards_left ? emit_id(out) : edit->renamed[edit->label];
    if (edit->loop_at)
        hoist_loop_merge(edit, test);
    EMIT(out, SpvOpBranch, test);
    EMIT(out, SpvOpLabel, test);
    EMIT(out, SpvOpSelectionMerge, end, SpvSelectionControlMaskNone);
    EMIT(out, SpvOpBranchConditional, condition.id, body, end);
    EMIT(out, SpvOpLabel, body);

    struct draft inner = *draft;
    bool has_result = reader_id(edit->reader, inst_word(draft->original, 2))->at == draft->at;
    if (has_result)
        inner.words[2] = emit_id(out);
    draft_emit(edit, &inner);
    emit_end_if(out, end);
    if (has_result) {
        uint32_t zero = emit_id(out);
        EMIT_TO(out, globals, SpvOpConstantNull, draft->words[1], zero);
        EMIT(out, SpvOpPhi, draft->words[1], draft->words[2], inner.words[2], body, zero, test);
    }
}
