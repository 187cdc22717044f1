/* Runs an entry point on graph nodes in place of numbers. Calls are followed, both arms of a branch are taken, and a
 * loop's body is taken once, with everything that it changes unknown. */
#pragma once

#include "spirv/ir/graph.h"

#define WALK_MAX_VALUE 2048 /* scalars; a larger value is not followed */

/* Consecutive cells, one for each scalar. */
struct value {
    uint32_t first;
    uint32_t count;
};

/* The blocks that run under one condition. Region 0 always runs. */
struct region {
    uint32_t parent;
    uint32_t depth;
    uint32_t fork; /* regions with the same fork exclude each other */
    uint32_t condition;
    uint32_t gate; /* the uniform part of that: where this node is false, the region runs nowhere in a draw */
};

/* One run of an access chain that takes an image from an array of descriptors. */
struct pick {
    uint32_t chain;
    uint32_t index, gate; /* nodes */
};

#define WALK_MAX_PICKS 256

#define VISIT_OPERANDS 3

/* One run of one computing instruction. It made the nodes from `first_node` to the next visit's. */
struct visit {
    uint32_t at;
    uint32_t first_node;
    uint32_t call;                         /* in walk.call_sites */
    struct value operands[VISIT_OPERANDS]; /* from word visit_operand_word */
};

/* One run of a function. Entry 1 is the entry point's. */
struct call_site {
    uint32_t at; /* of the OpFunctionCall */
    uint32_t caller;
};

struct matrix_product {
    struct value left, right, result;
};

struct walk {
    const struct reader *reader;
    struct graph *graph;
    struct value *values; /* by id; for a label, its region and the call that reached it */
    uint32_t *cells;      /* values and variables: a node each */
    uint32_t cell_count;
    uint32_t capacity; /* of cells; a quarter of it for regions, visits and calls */
    struct region *regions;
    uint32_t region_count;
    uint32_t region; /* the current one */
    struct visit *visits;
    uint32_t visit_count;
    struct matrix_product products[8]; /* the latest of 4x4 matrices */
    uint32_t product_count;
    struct pick picks[WALK_MAX_PICKS];
    uint32_t pick_count; /* with those that there was no room for */
    struct call_site *call_sites;
    uint32_t calls;
    uint32_t call; /* the current one */
    int64_t steps_left;
    uint32_t position_cell; /* or READER_NONE */
    uint32_t position[4];
    uint32_t point_size_cell;
    uint32_t point_size; /* a node */
    uint32_t stored;     /* a node that depends on all that a compute shader has stored to buffers */
};

/* False when memory or the budget ran out. Call walk_finish either way. */
bool walk_run(struct walk *walk, const struct reader *reader, struct graph *graph, uint32_t *give_ups);
void walk_finish(struct walk *walk);

static inline uint32_t visit_operand_word(struct inst inst)
{
    return inst.op == SpvOpExtInst ? 5 : inst.op == SpvOpImageWrite ? 1 : 3;
}

/* A scalar stands for each component of a vector. */
static inline uint32_t walk_scalar(const struct walk *walk, struct value value, uint32_t index)
{
    if (value.count == 1)
        index = 0;
    return index < value.count ? walk->cells[value.first + index] : NODE_UNKNOWN;
}

/* Among the walk's own files. */

static inline struct value walk_value(const struct walk *walk, uint32_t id)
{
    const struct reader_id *entry = reader_id(walk->reader, id);
    return entry->type ? walk->values[id] : (struct value){0};
}

static inline struct value walk_operand(const struct walk *walk, struct inst inst, uint32_t word)
{
    return walk_value(walk, inst_word(inst, word));
}

/* The cells are not cleared. The count is 0 when there is no room. */
static inline struct value walk_allocate(struct walk *walk, uint32_t count)
{
    if (count > walk->capacity - walk->cell_count) {
        walk->steps_left = 0;
        return (struct value){0};
    }
    walk->steps_left -= count;
    walk->cell_count += count;
    return (struct value){walk->cell_count - count, count};
}

static inline struct value walk_result(struct walk *walk, uint32_t type)
{
    uint32_t count = reader_scalars(walk->reader, type);
    if (count <= WALK_MAX_VALUE)
        return walk_allocate(walk, count);
    if (count < READER_HUGE)
        graph_give_up(walk->graph, SPIRV_LARGE_VALUE);
    return walk_allocate(walk, 0);
}

static inline struct value walk_single(struct walk *walk, uint32_t node)
{
    struct value value = walk_allocate(walk, 1);
    if (value.count)
        walk->cells[value.first] = node;
    return value;
}

/* walk_memory.c */
struct value walk_variable(struct walk *walk, struct inst inst);
struct value walk_chain(struct walk *walk, struct inst inst);
struct value walk_address(struct walk *walk, struct value bits, uint32_t pointer_type);
struct value walk_load(struct walk *walk, uint32_t pointer, uint32_t type);
void walk_store(struct walk *walk, uint32_t pointer, struct value value);
uint32_t walk_read_cell(struct walk *walk, uint32_t cell);
/* The cells of a variable, or none. */
struct value walk_cells_of(const struct walk *walk, uint32_t variable);
/* Makes unknown all that a store through a pointer may change. The pointer's access chains need not have run yet. */
void walk_forget(struct walk *walk, uint32_t pointer);
/* In a fragment or compute shader, a node that depends on `node` and on the value's first scalars. */
uint32_t walk_gather(struct walk *walk, uint32_t node, struct value value);

/* walk_compute.c: any instruction with a result that is neither control flow nor memory. */
struct value walk_compute(struct walk *walk, struct inst inst);
void walk_note_visit(struct walk *walk, struct inst inst);
