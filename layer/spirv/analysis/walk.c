/* Control flow and calls. Blocks are taken in the module's order, in which a block follows those that dominate it. */
#include "spirv/analysis/walk.h"

#include <stdlib.h>

#define MAX_REGION_DEPTH 32
/* The budget, in scalars computed, grows with the module, so that time is linear in its size. */
#define BUDGET_PER_WORD 8
#define BUDGET_BASE 65536
#define BUDGET_MAX (8u << 20)

struct call {
    uint32_t serial;
    uint32_t depth;
    uint32_t label;
    bool selecting; /* the block ends in a structured branch */
    bool looping;   /* the block is a loop's header */
    struct value result;
    uint32_t returned; /* the condition under which `result` holds */
};

static bool has_value(const struct reader *reader, struct inst inst, uint32_t at)
{
    const struct reader_id *result = reader_id(reader, inst_word(inst, 2));
    return result->at == at && result->type;
}

static bool reached(const struct walk *walk, const struct call *call, uint32_t label)
{
    return reader_def(walk->reader, label).op == SpvOpLabel && walk->values[label].count == call->serial;
}

static void reach(struct walk *walk, const struct call *call, uint32_t label, uint32_t region)
{
    if (reader_def(walk->reader, label).op == SpvOpLabel && !reached(walk, call, label))
        walk->values[label] = (struct value){region, call->serial};
}

static uint32_t new_region(struct walk *walk, uint32_t fork, uint32_t condition, uint32_t gate)
{
    const struct region *parent = &walk->regions[walk->region];
    if (parent->depth == MAX_REGION_DEPTH) {
        graph_give_up(walk->graph, SPIRV_DEEP_BRANCHES);
        return walk->region;
    }
    if (walk->region_count == walk->capacity / 4) {
        walk->steps_left = 0;
        return walk->region;
    }
    condition = graph_op(walk->graph, SpvOpLogicalAnd, parent->condition, condition);
    if (!graph_uniform(walk->graph, gate) || parent->gate == NODE_ZERO)
        gate = parent->gate;
    else
        gate = graph_op(walk->graph, SpvOpLogicalAnd, parent->gate, gate);
    walk->regions[walk->region_count] = (struct region){walk->region, parent->depth + 1, fork, condition, gate};
    return walk->region_count++;
}

static uint32_t unknown_condition(struct walk *walk)
{
    return graph_opaque(walk->graph, NODE_UNKNOWN, NODE_UNKNOWN, NODE_UNKNOWN);
}

static void branch(struct walk *walk, const struct call *call, struct inst inst)
{
    uint32_t condition = walk_scalar(walk, walk_operand(walk, inst, 1), 0);
    uint32_t fork = walk->region_count;
    for (uint32_t arm = 0; arm < 2; arm++) {
        if (arm)
            condition = graph_op(walk->graph, SpvOpLogicalNot, condition, NODE_ZERO);
        uint32_t label = inst_word(inst, 2 + arm);
        if (condition == NODE_ZERO || reached(walk, call, label))
            continue;
        bool splits = call->selecting && condition != NODE_TRUE;
        reach(walk, call, label, splits ? new_region(walk, fork, condition, condition) : walk->region);
    }
}

/* The gate of the case whose label is at `word` of an OpSwitch on 32 bits. The default, and a case with several values,
 * have none. */
static uint32_t case_gate(struct walk *walk, struct inst inst, uint32_t word)
{
    uint32_t selector = walk_scalar(walk, walk_operand(walk, inst, 1), 0);
    if (word == 2 || walk->reader->stage < SPIRV_FRAGMENT || !graph_uniform(walk->graph, selector))
        return NODE_UNKNOWN;
    walk->steps_left -= inst.count / 16;
    for (uint32_t other = word + 2; other < inst.count && walk->steps_left > 0; other += 2)
        if (inst.words[other] == inst.words[word])
            return NODE_UNKNOWN;
    return graph_op(walk->graph, SpvOpIEqual, selector, graph_constant(walk->graph, inst.words[word - 1]));
}

/* A block that is branched to may be the next case of a switch, which then runs for this case's values too. */
static void fall_through(struct walk *walk, const struct call *call, uint32_t label)
{
    if (!reached(walk, call, label))
        return;
    uint32_t target = walk->values[label].first, around = walk->region;
    while (around > target)
        around = walk->regions[around].parent;
    if (around == target)
        return;
    struct region *next = &walk->regions[target];
    next->gate = walk->regions[next->parent].gate;
}

static void branch_many(struct walk *walk, const struct call *call, struct inst inst)
{
    struct node selector = walk->graph->nodes[walk_scalar(walk, walk_operand(walk, inst, 1), 0)];
    uint32_t step = inst_word(reader_type_of(walk->reader, inst_word(inst, 1)), 2) == 64 ? 3 : 2;
    if (selector.op == NODE_CONSTANT || inst.count == 3) {
        uint32_t label = inst_word(inst, 2);
        for (uint32_t word = 3; word + 1 < inst.count; word += 2)
            label = inst.words[word] == selector.a ? inst.words[word + 1] : label;
        reach(walk, call, label, walk->region);
        return;
    }
    /* Cases may fall through, so they do not exclude each other. */
    for (uint32_t word = 2; word < inst.count; word += step) {
        uint32_t gate = step == 2 ? case_gate(walk, inst, word) : NODE_UNKNOWN;
        reach(walk, call, inst.words[word], new_region(walk, walk->region_count, unknown_condition(walk), gate));
    }
}

/* If the block at `at` heads a loop, forgets what the loop stores to and enters its region. */
static bool enter_loop(struct walk *walk, const struct call *call, uint32_t at)
{
    const struct reader *reader = walk->reader;
    struct inst inst = reader_at(reader, at);
    uint32_t next = at + inst.count;
    do {
        if (next == reader->word_count)
            return false;
        inst = reader_at(reader, next);
        next += inst.count;
    } while (inst.op != SpvOpLoopMerge && inst.op != SpvOpLabel && inst.op != SpvOpFunctionEnd);
    if (inst.op != SpvOpLoopMerge)
        return false;

    uint32_t end = reader_id(reader, inst_word(inst, 1))->at;
    reach(walk, call, inst_word(inst, 1), walk->region);
    for (; at < end && walk->steps_left-- > 0; at += inst.count) {
        inst = reader_at(reader, at);
        if (inst.op == SpvOpStore)
            walk_forget(walk, inst_word(inst, 1));
    }
    walk->region = new_region(walk, walk->region_count, unknown_condition(walk), NODE_UNKNOWN);
    walk->values[call->label].first = walk->region;
    return true;
}

static struct value choose(struct walk *walk, uint32_t type, uint32_t condition, struct value a, struct value b)
{
    struct value result = walk_result(walk, type);
    for (uint32_t i = 0; i < result.count; i++)
        walk->cells[result.first + i] =
            graph_select(walk->graph, condition, walk_scalar(walk, a, i), walk_scalar(walk, b, i));
    return result;
}

/* An OpPhi of a loop's header: unknown, but for what it is made from. */
static struct value loop_value(struct walk *walk, struct inst phi)
{
    uint32_t source = NODE_UNKNOWN;
    for (uint32_t word = 3; word < phi.count; word += 2)
        source = walk_gather(walk, source, walk_operand(walk, phi, word));
    struct value result = walk_result(walk, phi.words[1]);
    for (uint32_t i = 0; i < result.count; i++)
        walk->cells[result.first + i] = graph_opaque(walk->graph, source, NODE_UNKNOWN, NODE_UNKNOWN);
    return result;
}

/* What follows a loop sees its header's values, which have been through the body by then. */
static void close_loop(struct walk *walk, const struct call *call, uint32_t label)
{
    const struct reader *reader = walk->reader;
    struct inst inst = reader_def(reader, label);
    if (reader->stage < SPIRV_FRAGMENT || inst.op != SpvOpLabel ||
        reader->ids[label].at > reader_id(reader, call->label)->at)
        return;
    for (uint32_t at = reader->ids[label].at + inst.count; at < reader->word_count; at += inst.count) {
        inst = reader_at(reader, at);
        if (inst.op != SpvOpPhi || !has_value(reader, inst, at) || walk->steps_left-- <= 0)
            return;
        walk->values[inst.words[2]] = loop_value(walk, inst);
    }
}

static struct value merge(struct walk *walk, const struct call *call, struct inst inst)
{
    const struct reader *reader = walk->reader;
    if (call->looping)
        return loop_value(walk, inst);

    /* What holds unless a deeper region says otherwise comes from the last block of the shallowest. */
    uint32_t fallback = 0;
    uint64_t best = UINT64_MAX;
    for (uint32_t word = 3; word + 1 < inst.count; word += 2) {
        uint32_t label = inst.words[word + 1];
        if (!reached(walk, call, label))
            continue;
        uint64_t rank = (uint64_t)walk->regions[walk->values[label].first].depth << 32 | ~reader->ids[label].at;
        if (rank < best) {
            best = rank;
            fallback = word;
        }
    }
    struct value result = fallback ? walk_operand(walk, inst, fallback) : (struct value){0};
    for (uint32_t word = 3; fallback && word + 1 < inst.count; word += 2) {
        uint32_t label = inst.words[word + 1];
        if (!reached(walk, call, label) || walk->values[label].first == walk->values[inst.words[fallback + 1]].first)
            continue;
        uint32_t condition = walk->regions[walk->values[label].first].condition;
        result = choose(walk, inst.words[1], condition, walk_operand(walk, inst, word), result);
    }
    return result;
}

static void note_return(struct walk *walk, struct call *call, struct inst inst)
{
    struct value value = walk_operand(walk, inst, 1);
    uint32_t condition = walk->regions[walk->region].condition;
    if (call->returned != NODE_ZERO) {
        value = choose(walk, reader_id(walk->reader, inst_word(inst, 1))->type, call->returned, call->result, value);
        condition = graph_op(walk->graph, SpvOpLogicalOr, call->returned, condition);
    }
    call->result = value;
    call->returned = condition;
}

static void note_position(struct walk *walk)
{
    if (walk->point_size_cell != READER_NONE && !walk->point_size)
        walk->point_size = walk_read_cell(walk, walk->point_size_cell);
    if (walk->position_cell == READER_NONE || walk->position[3] != NODE_UNKNOWN)
        return;
    for (uint32_t i = 0; i < 4; i++)
        walk->position[i] = walk_read_cell(walk, walk->position_cell + i);
}

/* Runs an instruction that has no result. */
static void act(struct walk *walk, struct call *call, struct inst inst)
{
    switch (inst.op) {
    case SpvOpStore:
        walk_store(walk, inst_word(inst, 1), walk_operand(walk, inst, 2));
        break;
    case SpvOpCopyMemory:
        walk_store(walk, inst_word(inst, 1),
                   walk_load(walk, inst_word(inst, 2), reader_pointee(walk->reader, inst_word(inst, 2))));
        break;
    case SpvOpSelectionMerge:
        call->selecting = true;
        reach(walk, call, inst_word(inst, 1), walk->region);
        break;
    case SpvOpBranch:
        fall_through(walk, call, inst_word(inst, 1));
        reach(walk, call, inst_word(inst, 1), walk->region);
        close_loop(walk, call, inst_word(inst, 1));
        break;
    case SpvOpBranchConditional:
        fall_through(walk, call, inst_word(inst, 2));
        fall_through(walk, call, inst_word(inst, 3));
        branch(walk, call, inst);
        close_loop(walk, call, inst_word(inst, 2));
        close_loop(walk, call, inst_word(inst, 3));
        break;
    case SpvOpSwitch:
        branch_many(walk, call, inst);
        break;
    case SpvOpReturnValue:
        note_return(walk, call, inst);
        break;
    case SpvOpEmitVertex:
    case SpvOpEmitStreamVertex:
        note_position(walk);
        break;
    case SpvOpImageWrite:
        walk_note_visit(walk, inst);
        break;
    default:
        break;
    }
}

static void note_pick(struct walk *walk, struct inst chain)
{
    const struct reader *reader = walk->reader;
    if (chain.count != 5 || !inst_is_2d_image(reader_image_type(reader, chain.words[1])))
        return;
    if (walk->pick_count < WALK_MAX_PICKS)
        walk->picks[walk->pick_count] = (struct pick){
            chain.words[2], walk_scalar(walk, walk_operand(walk, chain, 4), 0), walk->regions[walk->region].gate};
    walk->pick_count++;
}

static struct value run_function(struct walk *walk, uint32_t function, struct inst site, uint32_t depth);

/* NOLINTNEXTLINE(misc-no-recursion): READER_MAX_NESTING bounds it */
static struct value evaluate(struct walk *walk, const struct call *call, struct inst inst)
{
    switch (inst.op) {
    case SpvOpVariable:
        return walk_variable(walk, inst);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        note_pick(walk, inst);
        return walk_chain(walk, inst);
    case SpvOpLoad:
        return walk_load(walk, inst_word(inst, 3), inst.words[1]);
    case SpvOpPhi:
        return merge(walk, call, inst);
    case SpvOpFunctionCall:
        return run_function(walk, inst_word(inst, 3), inst, call->depth + 1);
    default:
        if (inst.op >= SpvOpAtomicExchange && inst.op <= SpvOpAtomicXor)
            walk_store(walk, inst_word(inst, 3), walk_operand(walk, inst, 6));
        return walk_compute(walk, inst);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static struct value run_function(struct walk *walk, uint32_t function, struct inst site, uint32_t depth)
{
    const struct reader *reader = walk->reader;
    struct inst inst = reader_def(reader, function);
    if (inst.op != SpvOpFunction || depth > READER_MAX_NESTING || walk->calls + 1 == walk->capacity / 4) {
        walk->steps_left = 0;
        return (struct value){0};
    }
    struct call call = {.serial = ++walk->calls, .depth = depth, .returned = NODE_ZERO};
    walk->call_sites[call.serial] = (struct call_site){(uint32_t)(site.words - reader->words), walk->call};
    walk->call = call.serial;
    uint32_t home = walk->region;
    uint32_t argument = 4;
    bool live = true;
    for (uint32_t at = reader->ids[function].at + inst.count; at < reader->word_count; at += inst.count) {
        inst = reader_at(reader, at);
        walk->steps_left -= 1 + inst.count / 8;
        if (inst.op == SpvOpFunctionEnd || walk->steps_left <= 0)
            break;
        if (inst.op == SpvOpLabel) {
            if (!call.label)
                reach(walk, &call, inst.words[1], home);
            call.label = inst.words[1];
            call.selecting = false;
            live = reached(walk, &call, call.label);
            walk->region = live ? walk->values[call.label].first : home;
            call.looping = live && enter_loop(walk, &call, at);
        } else if (inst.op == SpvOpFunctionParameter) {
            walk->values[inst.words[2]] = walk_operand(walk, site, argument++);
        } else if (live && has_value(reader, inst, at)) {
            walk->values[inst.words[2]] = evaluate(walk, &call, inst);
        } else if (live) {
            act(walk, &call, inst);
        }
    }
    walk->region = home;
    walk->call = walk->call_sites[call.serial].caller;
    return call.result;
}

static struct value run_global(struct walk *walk, struct inst inst)
{
    const struct reader *reader = walk->reader;
    switch (inst.op) {
    case SpvOpVariable:
        return walk_variable(walk, inst);
    case SpvOpConstant:
    case SpvOpSpecConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        if (inst.count > 4)
            return (struct value){0};
        return walk_single(walk, graph_constant(walk->graph, reader->ids[inst.words[2]].bits));
    case SpvOpSpecConstantOp: {
        uint32_t operands[3];
        for (uint32_t i = 0; i < 3; i++)
            operands[i] = walk_scalar(walk, walk_operand(walk, inst, 4 + i), 0);
        uint32_t op = inst_word(inst, 3);
        if (reader_scalars(reader, inst.words[1]) != 1 || op >= NODE_OPAQUE)
            return (struct value){0};
        return walk_single(walk, op == SpvOpSelect ? graph_select(walk->graph, operands[0], operands[1], operands[2])
                                                   : graph_op(walk->graph, op, operands[0], operands[1]));
    }
    case SpvOpExtInst:
        return (struct value){0};
    default:
        return walk_compute(walk, inst);
    }
}

static uint32_t output_cell(const struct walk *walk, SpvBuiltIn builtin, uint32_t scalars)
{
    const struct reader *reader = walk->reader;
    uint32_t member;
    uint32_t variable = reader_builtin(reader, SpvStorageClassOutput, builtin, &member);
    struct value cells = walk_cells_of(walk, variable);
    uint32_t offset = 0;
    if (variable && member != READER_NONE)
        offset = reader_scalars_before(reader, reader_pointee(reader, variable), member);
    return offset + scalars <= cells.count ? cells.first + offset : READER_NONE;
}

bool walk_run(struct walk *walk, const struct reader *reader, struct graph *graph, uint32_t *give_ups)
{
    uint32_t budget = MIN(reader->word_count * BUDGET_PER_WORD + BUDGET_BASE, BUDGET_MAX);
    *walk = (struct walk){.reader = reader, .graph = graph, .capacity = budget, .steps_left = budget};
    walk->values = calloc(reader->bound, sizeof *walk->values);
    /* Little of this is ever touched. As separate blocks it would make malloc trim and regrow the heap for each shader.
     */
    size_t records = budget / 4;
    walk->cells = malloc(budget * sizeof *walk->cells +
                         records * (sizeof *walk->regions + sizeof *walk->visits + sizeof *walk->call_sites));
    if (!graph_init(graph, budget, give_ups) || !walk->values || !walk->cells) {
        graph->out_of_memory = true;
        return false;
    }
    walk->regions = (struct region *)(walk->cells + budget);
    walk->visits = (struct visit *)(walk->regions + records);
    walk->call_sites = (struct call_site *)(walk->visits + records);
    walk->regions[walk->region_count++] = (struct region){.condition = NODE_TRUE, .gate = NODE_TRUE};

    struct inst inst;
    for (uint32_t at = reader->globals_at; at < reader->functions_at && walk->steps_left > 0; at += inst.count) {
        inst = reader_at(reader, at);
        if (has_value(reader, inst, at))
            walk->values[inst.words[2]] = run_global(walk, inst);
    }
    walk->position_cell = output_cell(walk, SpvBuiltInPosition, 4);
    walk->point_size_cell = output_cell(walk, SpvBuiltInPointSize, 1);
    run_function(walk, reader->entry_function, reader_def(reader, 0), 0);
    note_position(walk);
    return walk->steps_left > 0 && !graph->full;
}

void walk_finish(struct walk *walk)
{
    free(walk->values);
    free(walk->cells);
}
