/* What a shader computes, as a graph of scalars. A node's operands always come before it. Values are 32 bits with no
 * type, so bit casts leave no trace. A node is *uniform* when the CPU can compute it for a draw and a rewritten shader
 * can compute it again; equal uniform nodes are one node. */
#pragma once

#include "spirv/ir/reader.h"

#include <string.h>

/* Beside these, a node's op is one of SPIR-V's, or NODE_GLSL plus one of GLSL.std.450's. */
enum node_op {
    NODE_OPAQUE = 0x1000, /* depends on a, b and c in a way that is not followed */
    NODE_CONSTANT,        /* a: the bits */
    NODE_INPUT,           /* a: variable, b: scalar within it, c: built-in or READER_NONE */
    NODE_DRAW_INPUT,      /* the same, for a built-in that is one value for a draw's instance */
    NODE_BUFFER,          /* pointer. a: variable, c: pointee type */
    NODE_ADDRESS,         /* pointer. a: 64 bits or the low half, b: the high half or NODE_UNKNOWN, c: pointee type */
    NODE_CHAIN,           /* pointer. a: parent, b: index, c: pointee type */
    NODE_LOCAL,           /* pointer. a: first cell or READER_NONE, b: variable, c: pointee type */
    NODE_ELEMENT,         /* pointer, indexed at run time. a: the array's NODE_LOCAL, b: variable, c: pointee type */
    NODE_LOAD,            /* a: pointer, b: scalar within the pointee */
    NODE_GUARD,           /* only in a variable's cell. a: region, b: what it stored, c: what was there before */
    NODE_TEXEL,           /* the first component of a 2D image at (a, b); c: the instruction's word offset */
    NODE_CUBE,            /* a look-up in a cube map along (a, b, c) */
    NODE_SIZE,            /* an image's extent along axis c */
    /* Only in fragment and compute shaders: memory that is not followed, and what has gone into it. a, b and c are
     * nodes. */
    NODE_INDEXED, /* an element of an array, or what a loop carries */
    NODE_SHARED,  /* from another invocation of the workgroup */
    NODE_GLSL = 0x1100,
};

enum node_flag {
    NODE_UNIFORM = 1 << 0,
    NODE_UNSAFE = 1 << 1,   /* reads memory that may only be valid in the branch that read it */
    NODE_PIXEL = 1 << 2,    /* depends on FragCoord */
    NODE_DISTANCE = 1 << 3, /* depends on a division by something with NODE_DEPTH */
    /* These two last only as long as the arithmetic is affine. */
    NODE_DEPTH = 1 << 4,  /* has a texel's first component or FragCoord.z as a term */
    NODE_SCALED = 1 << 5, /* has a term whose factor comes from a buffer */
};

/* Every graph starts with these. */
enum {
    NODE_UNKNOWN,
    NODE_ZERO,
    NODE_ONE,
    NODE_MINUS_ONE,
    NODE_TRUE
};

struct node {
    uint16_t op;
    uint16_t flags;
    uint32_t a, b, c;
};

struct graph {
    struct node *nodes;
    uint32_t count;
    uint32_t capacity;
    uint32_t *table; /* finds equal nodes */
    uint32_t table_size;
    uint32_t table_count;
    uint32_t *give_ups; /* the shader's set, which anything that analyses this graph adds to */
    bool out_of_memory; /* set by anything that analyses this graph */
    bool full;          /* a node was refused, so nothing drawn from the graph holds */
};

bool graph_init(struct graph *graph, uint32_t capacity, uint32_t *give_ups);
void graph_finish(struct graph *graph);

static inline void graph_give_up(const struct graph *graph, enum spirv_give_up give_up)
{
    *graph->give_ups |= 1u << give_up;
}

static inline bool graph_uniform(const struct graph *graph, uint32_t node)
{
    return graph->nodes[node].flags & NODE_UNIFORM;
}

static inline bool graph_is(const struct graph *graph, uint32_t node, uint32_t op)
{
    return graph->nodes[node].op == op;
}

static inline float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t bits_from_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint32_t graph_append(struct graph *graph, struct node node)
{
    if (UNLIKELY(graph->count == graph->capacity)) {
        graph->full = true;
        return NODE_UNKNOWN;
    }
    graph->nodes[graph->count] = node;
    return graph->count++;
}

/* Appends the node unless an equal one was interned before. */
uint32_t graph_intern(struct graph *graph, struct node node);
uint32_t graph_constant(struct graph *graph, uint32_t bits);
uint32_t graph_opaque(struct graph *graph, uint32_t a, uint32_t b, uint32_t c);
/* These fold constants and identities. graph_op gives an opaque node for an op that node_rule does not know. */
uint32_t graph_add(struct graph *graph, uint32_t a, uint32_t b);
uint32_t graph_subtract(struct graph *graph, uint32_t a, uint32_t b);
uint32_t graph_multiply(struct graph *graph, uint32_t a, uint32_t b);
uint32_t graph_select(struct graph *graph, uint32_t condition, uint32_t a, uint32_t b);
uint32_t graph_op(struct graph *graph, uint32_t op, uint32_t a, uint32_t b);
/* Replaces each of `roots` by what it is when the uniform `condition` is `truth`. */
void graph_assume(struct graph *graph, uint32_t condition, bool truth, uint32_t *roots, size_t root_count);

enum scalar_kind {
    SCALAR_FLOAT,
    SCALAR_UINT,
    SCALAR_INT,
    SCALAR_BOOL,
    SCALAR_KINDS
};

/* The ops that uniform nodes may have. */
struct node_rule {
    uint8_t operands; /* 0: not such an op */
    uint8_t takes;    /* enum scalar_kind */
    uint8_t gives;
};
struct node_rule node_rule(uint32_t op);
uint32_t node_compute(uint32_t op, uint32_t a, uint32_t b);
/* How many of a uniform node's a, b and c, in that order, are nodes. */
unsigned node_operand_count(const struct node *node);

/* `needed` has an entry for each node, 1 for some uniform ones. Marks what those are made from, and counts all. */
uint32_t graph_mark_needed(const struct graph *graph, uint32_t *needed);
/* Copies to `kept` the uniform nodes that `roots` need, and renumbers the roots. False past `limit` nodes. */
bool graph_extract(struct graph *graph, uint32_t *const *roots, size_t root_count, uint32_t limit, struct graph *kept);

/* The way from a buffer or an address to one loaded scalar. */
struct load_path {
    uint32_t root;
    uint32_t scalar_type;
    uint32_t length;
    struct {
        uint32_t type; /* of the composite that is indexed */
        uint32_t node; /* the index, or NODE_UNKNOWN when it is `literal` */
        uint32_t literal;
    } steps[READER_MAX_NESTING];
};
/* False unless it ends at a 32-bit number, or at the 64 bits of an address. */
bool graph_load_path(const struct graph *graph, const struct reader *reader, uint32_t load, struct load_path *path);
