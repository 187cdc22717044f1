/* A compute shader is steered if an atomic's result reaches a branch or a store to an image:
 *     if (gl_LocalInvocationIndex == 0)
 *         groups_done = atomicAdd(counter, 1);
 *     barrier();
 *     if (groups_done == group_count - 1)
 *         reduce_last_levels();
 * One that only picks a place in a list, as in `list[atomicAdd(count, 1)] = tile`, is not. Values are followed through
 * whole variables and in any order, so doubt is resolved towards steered, which only costs time. */
#include "spirv/analysis/steering.h"

#include <stdlib.h>

/* Each pass follows values forwards, so another is needed only for a loop or a function that comes earlier. */
#define MOST_PASSES 16

struct spread {
    const struct reader *reader;
    bool *depends; /* by id: on an atomic's result */
    uint32_t function;
    bool grew, steers;
};

bool op_is_atomic_write(uint32_t op)
{
    return (op >= SpvOpAtomicStore && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT || op == SpvOpAtomicFMinEXT ||
           op == SpvOpAtomicFMaxEXT;
}

bool op_is_atomic(uint32_t op)
{
    return op == SpvOpAtomicLoad || op_is_atomic_write(op);
}

uint32_t op_pointer_word(uint32_t op)
{
    if (op == SpvOpStore || op == SpvOpAtomicStore)
        return 1;
    return op == SpvOpLoad || op_is_atomic(op) ? 3 : 0;
}

bool pointer_outlives_invocation(const struct reader *reader, uint32_t pointer)
{
    uint32_t storage = inst_word(reader_type_of(reader, pointer), 2);
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
           storage == SpvStorageClassPhysicalStorageBuffer || storage == SpvStorageClassImage;
}

static bool depends(const struct spread *spread, uint32_t id)
{
    return id && id < spread->reader->bound && spread->depends[id];
}

static bool any_depends(const struct spread *spread, struct inst inst, uint32_t first_word)
{
    for (uint32_t i = first_word; i < inst.count; i++)
        if (depends(spread, inst.words[i]))
            return true;
    return false;
}

static void reach(struct spread *spread, uint32_t id)
{
    if (!id || id >= spread->reader->bound || spread->depends[id])
        return;
    spread->depends[id] = spread->grew = true;
}

static void follow_store(struct spread *spread, uint32_t pointer)
{
    if (pointer_outlives_invocation(spread->reader, pointer))
        return;
    reach(spread, pointer);
    reach(spread, reader_origin(spread->reader, pointer));
}

/* A parameter's `argument` is that of one call only, so every call is followed here, in both directions. */
static void follow_call(struct spread *spread, struct inst call)
{
    const struct reader *reader = spread->reader;
    struct inst inst = reader_def(reader, inst_word(call, 3));
    if (inst.op != SpvOpFunction)
        return;
    if (depends(spread, call.words[3]))
        reach(spread, call.words[2]);
    uint32_t at = reader->ids[call.words[3]].at + inst.count;
    for (uint32_t word = 4; word < call.count && at < reader->word_count; word++, at += inst.count) {
        inst = reader_at(reader, at);
        if (inst.op != SpvOpFunctionParameter)
            break;
        if (depends(spread, call.words[word]))
            reach(spread, inst_word(inst, 2));
        if (depends(spread, inst_word(inst, 2)) && reader_type_of(reader, call.words[word]).op == SpvOpTypePointer)
            follow_store(spread, call.words[word]);
    }
}

static void follow_value(struct spread *spread, struct inst inst, uint32_t at)
{
    const struct reader *reader = spread->reader;
    uint32_t result = inst_word(inst, 2);
    if (reader_id(reader, result)->at != at)
        return;
    bool is_source = op_is_atomic(inst.op) && pointer_outlives_invocation(reader, inst_word(inst, 3));
    if (!is_source && !any_depends(spread, inst, inst.op == SpvOpExtInst ? 5 : 3))
        return;
    reach(spread, result);
    if (op_is_atomic_write(inst.op))
        follow_store(spread, inst_word(inst, 3));
}

static void follow(struct spread *spread, struct inst inst, uint32_t at)
{
    switch (inst.op) {
    case SpvOpFunction:
        spread->function = inst_word(inst, 2);
        break;
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        spread->steers |= depends(spread, inst_word(inst, 1));
        break;
    case SpvOpImageWrite:
        spread->steers |= any_depends(spread, inst, 1);
        break;
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpAtomicStore:
        if (depends(spread, inst_word(inst, inst.op == SpvOpAtomicStore ? 4 : 2)))
            follow_store(spread, inst_word(inst, 1));
        break;
    case SpvOpReturnValue:
        if (depends(spread, inst_word(inst, 1)))
            reach(spread, spread->function);
        break;
    case SpvOpFunctionCall:
        follow_call(spread, inst);
        break;
    default:
        follow_value(spread, inst, at);
        break;
    }
}

bool shader_find_steering(struct spirv_shader *shader)
{
    const struct reader *reader = &shader->reader;
    if (reader->stage != SPIRV_COMPUTE)
        return true;
    struct spread spread = {reader, calloc(reader->bound, sizeof(bool)), .grew = true};
    if (!spread.depends)
        return false;
    for (int pass = 0; pass < MOST_PASSES && spread.grew && !spread.steers; pass++) {
        spread.grew = false;
        for (uint32_t at = reader->functions_at; at < reader->word_count; at += reader_at(reader, at).count)
            follow(&spread, reader_at(reader, at), at);
    }
    shader->facts.is_steered = spread.steers || spread.grew;
    free(spread.depends);
    return true;
}
