#include "spirv/ir/graph.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define INHERITED (NODE_UNSAFE | NODE_PIXEL | NODE_DISTANCE)
#define AFFINE_INHERITED (INHERITED | NODE_DEPTH | NODE_SCALED)

bool graph_init(struct graph *graph, uint32_t capacity, uint32_t *give_ups)
{
    enum {
        FIRST_TABLE_SIZE = 1024
    };
    *graph = (struct graph){.capacity = capacity, .table_size = FIRST_TABLE_SIZE};
    graph->give_ups = give_ups;
    graph->nodes = malloc(capacity * sizeof *graph->nodes);
    graph->table = calloc(graph->table_size, sizeof *graph->table);
    if (!graph->nodes || !graph->table)
        return false;
    graph_append(graph, (struct node){NODE_OPAQUE});
    graph_constant(graph, 0);
    graph_constant(graph, bits_from_float(1));
    graph_constant(graph, bits_from_float(-1));
    graph_constant(graph, 1);
    return true;
}

void graph_finish(struct graph *graph)
{
    free(graph->nodes);
    free(graph->table);
    *graph = (struct graph){0};
}

/* The slot that holds an equal node, or the empty one where it belongs. */
static uint32_t *find_slot(const struct graph *graph, struct node node)
{
    uint64_t key = (((uint64_t)node.a << 32 | node.b) + ((uint64_t)node.c << 16) + node.op * 0x85ebca6b00c2b2aeu);
    uint32_t slot = (uint32_t)((key ^ key >> 29) * 0x9e3779b97f4a7c15u >> 36);
    for (;; slot++) {
        uint32_t *entry = &graph->table[slot & (graph->table_size - 1)];
        const struct node *other = &graph->nodes[*entry];
        if (!*entry || (other->a == node.a && other->b == node.b && other->c == node.c && other->op == node.op))
            return entry;
    }
}

static bool grow_table(struct graph *graph)
{
    uint32_t *old = graph->table;
    uint32_t old_size = graph->table_size;
    uint32_t *table = calloc((size_t)old_size * 4, sizeof *table);
    if (!table)
        return false;
    graph->table = table;
    graph->table_size = old_size * 4;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i])
            *find_slot(graph, graph->nodes[old[i]]) = old[i];
    free(old);
    return true;
}

uint32_t graph_intern(struct graph *graph, struct node node)
{
    if (UNLIKELY(graph->table_count * 2 > graph->table_size) && !grow_table(graph)) {
        graph->full = graph->out_of_memory = true;
        return NODE_UNKNOWN;
    }
    uint32_t *slot = find_slot(graph, node);
    if (!*slot) {
        *slot = graph_append(graph, node);
        graph->table_count += *slot != NODE_UNKNOWN;
    }
    return *slot;
}

uint32_t graph_constant(struct graph *graph, uint32_t bits)
{
    return graph_intern(graph, (struct node){NODE_CONSTANT, NODE_UNIFORM, bits});
}

uint32_t graph_opaque(struct graph *graph, uint32_t a, uint32_t b, uint32_t c)
{
    uint16_t flags = (graph->nodes[a].flags | graph->nodes[b].flags | graph->nodes[c].flags) & INHERITED;
    return graph_append(graph, (struct node){NODE_OPAQUE, flags, a, b, c});
}

static uint32_t make(struct graph *graph, uint32_t op, uint32_t a, uint32_t b, unsigned flags)
{
    const struct node *left = &graph->nodes[a];
    const struct node *right = &graph->nodes[b];
    if (!(left->flags & right->flags & NODE_UNIFORM))
        return graph_append(graph, (struct node){(uint16_t)op, (uint16_t)flags, a, b});
    if (left->op == NODE_CONSTANT && right->op == NODE_CONSTANT)
        return graph_constant(graph, node_compute(op, left->a, right->a));
    return graph_intern(graph, (struct node){(uint16_t)op, (uint16_t)(NODE_UNIFORM | (flags & NODE_UNSAFE)), a, b});
}

uint32_t graph_add(struct graph *graph, uint32_t a, uint32_t b)
{
    if (a == NODE_ZERO || b == NODE_ZERO)
        return a == NODE_ZERO ? b : a;
    return make(graph, SpvOpFAdd, a, b, (graph->nodes[a].flags | graph->nodes[b].flags) & AFFINE_INHERITED);
}

uint32_t graph_subtract(struct graph *graph, uint32_t a, uint32_t b)
{
    return graph_add(graph, a, graph_multiply(graph, b, NODE_MINUS_ONE));
}

/* Direct3D 9 has 0 * infinity = 0, which translators spell (other == 0 ? 0 : factor). */
static uint32_t without_zero_rule(const struct graph *graph, uint32_t factor)
{
    const struct node *node = &graph->nodes[factor];
    if (node->op != SpvOpSelect || node->b != NODE_ZERO)
        return factor;
    const struct node *test = &graph->nodes[node->a];
    return test->op == SpvOpFOrdEqual && test->b == NODE_ZERO ? node->c : factor;
}

static unsigned scaled_flags(const struct graph *graph, uint32_t value, uint32_t factor)
{
    unsigned flags = graph->nodes[value].flags | graph->nodes[factor].flags;
    if (!graph_uniform(graph, factor))
        return flags & INHERITED;
    return (flags & AFFINE_INHERITED) | (graph_is(graph, factor, NODE_CONSTANT) ? 0 : NODE_SCALED);
}

/* A uniform factor always ends up as operand b. */
uint32_t graph_multiply(struct graph *graph, uint32_t a, uint32_t b)
{
    a = without_zero_rule(graph, a);
    b = without_zero_rule(graph, b);
    if (a == NODE_ZERO || b == NODE_ZERO)
        return NODE_ZERO;
    if (a == NODE_ONE || b == NODE_ONE)
        return a == NODE_ONE ? b : a;
    bool swap = graph_uniform(graph, a) && !graph_uniform(graph, b);
    uint32_t value = swap ? b : a;
    uint32_t factor = swap ? a : b;
    return make(graph, SpvOpFMul, value, factor, scaled_flags(graph, value, factor));
}

uint32_t graph_select(struct graph *graph, uint32_t condition, uint32_t a, uint32_t b)
{
    const struct node *nodes = graph->nodes;
    if (nodes[condition].op == NODE_CONSTANT)
        return condition == NODE_ZERO ? b : a;
    if (a == b || a == NODE_UNKNOWN || b == NODE_UNKNOWN)
        return a == NODE_UNKNOWN ? b : a;
    unsigned flags = ((nodes[condition].flags | nodes[a].flags | nodes[b].flags) & INHERITED) |
                     (nodes[condition].flags & nodes[a].flags & nodes[b].flags & NODE_UNIFORM);
    return graph_intern(graph, (struct node){SpvOpSelect, (uint16_t)flags, condition, a, b});
}

uint32_t graph_op(struct graph *graph, uint32_t op, uint32_t a, uint32_t b)
{
    struct node_rule rule = node_rule(op);
    if (!rule.operands)
        return graph_opaque(graph, a, b, NODE_UNKNOWN);
    if (rule.operands == 1)
        b = NODE_ZERO;
    unsigned flags = (graph->nodes[a].flags | graph->nodes[b].flags) & INHERITED;
    switch (op) {
    case SpvOpFDiv:
        if (b == NODE_ONE)
            return a;
        flags = scaled_flags(graph, a, b) | (graph->nodes[b].flags & NODE_DEPTH ? NODE_DISTANCE : 0);
        break;
    case SpvOpLogicalAnd:
        if (a == NODE_TRUE)
            return b;
        break;
    case NODE_GLSL + GLSLstd450FMin: /* translators keep reciprocals finite this way */
        if (graph_is(graph, b, NODE_CONSTANT) && graph->nodes[b].a == bits_from_float(FLT_MAX))
            return a;
        break;
    default:
        break;
    }
    return make(graph, op, a, b, flags);
}

static bool is_arithmetic(const struct node *node)
{
    return node->op == SpvOpSelect || node_rule(node->op).operands;
}

/* The node itself, unless one of its operands has another name. */
static uint32_t remake(struct graph *graph, uint32_t index, const uint32_t *renamed)
{
    struct node node = graph->nodes[index];
    if (!is_arithmetic(&node))
        return index;
    uint32_t a = renamed[node.a], b = renamed[node.b], c = renamed[node.c];
    if (a == node.a && b == node.b && c == node.c)
        return index;
    switch (node.op) {
    case SpvOpSelect:
        return graph_select(graph, a, b, c);
    case SpvOpFAdd:
        return graph_add(graph, a, b);
    case SpvOpFMul:
        return graph_multiply(graph, a, b);
    default:
        return graph_op(graph, node.op, a, b);
    }
}

void graph_assume(struct graph *graph, uint32_t condition, bool truth, uint32_t *roots, size_t root_count)
{
    uint32_t count = graph->count;
    uint32_t *renamed = calloc(count, sizeof *renamed);
    if (!renamed) {
        graph->full = graph->out_of_memory = true;
        return;
    }
    /* Until a node has its new name, its entry says whether the roots need it. */
    for (size_t i = 0; i < root_count; i++)
        renamed[roots[i]] = true;
    for (uint32_t i = count; i-- > 0;) {
        const struct node *node = &graph->nodes[i];
        if (renamed[i] && is_arithmetic(node))
            renamed[node->a] = renamed[node->b] = renamed[node->c] = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (i == condition)
            renamed[i] = truth ? NODE_TRUE : NODE_ZERO;
        else if (renamed[i])
            renamed[i] = remake(graph, i, renamed);
    }
    for (size_t i = 0; i < root_count; i++)
        roots[i] = renamed[roots[i]];
    free(renamed);
}

static uint32_t truncated(float value)
{
    return fabsf(value) < 0x1p32f ? (uint32_t)(int64_t)value : 0;
}

/* It has the sign of `a`. */
static uint32_t signed_remainder(uint32_t a, uint32_t b)
{
    return b ? (uint32_t)((int64_t)(int32_t)a % (int32_t)b) : 0;
}

/* It has the sign of `b`. */
static uint32_t signed_modulo(uint32_t a, uint32_t b)
{
    uint32_t remainder = signed_remainder(a, b);
    return remainder && ((int32_t)remainder < 0) != ((int32_t)b < 0) ? remainder + b : remainder;
}

/* Op, operands, their kind, the result's kind, and the result from floats x and y or bits a and b. */
#define RULES(X)                                                                                                       \
    X(SpvOpFAdd, 2, FLOAT, FLOAT, x + y)                                                                               \
    X(SpvOpFMul, 2, FLOAT, FLOAT, (x) * (y))                                                                           \
    X(SpvOpFDiv, 2, FLOAT, FLOAT, x / y)                                                                               \
    X(SpvOpFMod, 2, FLOAT, FLOAT, x - floorf(x / y) * (y))                                                             \
    X(SpvOpFRem, 2, FLOAT, FLOAT, fmodf(x, y))                                                                         \
    X(NODE_GLSL + GLSLstd450FAbs, 1, FLOAT, FLOAT, fabsf(x))                                                           \
    X(NODE_GLSL + GLSLstd450FSign, 1, FLOAT, FLOAT, x == 0 ? 0 : copysignf(1, x))                                      \
    X(NODE_GLSL + GLSLstd450Trunc, 1, FLOAT, FLOAT, truncf(x))                                                         \
    X(NODE_GLSL + GLSLstd450Floor, 1, FLOAT, FLOAT, floorf(x))                                                         \
    X(NODE_GLSL + GLSLstd450Sin, 1, FLOAT, FLOAT, sinf(x))                                                             \
    X(NODE_GLSL + GLSLstd450Cos, 1, FLOAT, FLOAT, cosf(x))                                                             \
    X(NODE_GLSL + GLSLstd450Tan, 1, FLOAT, FLOAT, tanf(x))                                                             \
    X(NODE_GLSL + GLSLstd450Sqrt, 1, FLOAT, FLOAT, sqrtf(x))                                                           \
    X(NODE_GLSL + GLSLstd450InverseSqrt, 1, FLOAT, FLOAT, 1 / sqrtf(x))                                                \
    X(NODE_GLSL + GLSLstd450FMin, 2, FLOAT, FLOAT, fminf(x, y))                                                        \
    X(NODE_GLSL + GLSLstd450FMax, 2, FLOAT, FLOAT, fmaxf(x, y))                                                        \
    X(SpvOpConvertSToF, 1, UINT, FLOAT, (float)(int32_t)a)                                                             \
    X(SpvOpConvertUToF, 1, UINT, FLOAT, (float)a)                                                                      \
    X(SpvOpConvertFToS, 1, FLOAT, UINT, truncated(x))                                                                  \
    X(SpvOpConvertFToU, 1, FLOAT, UINT, truncated(x))                                                                  \
    X(SpvOpIAdd, 2, UINT, UINT, a + b)                                                                                 \
    X(SpvOpISub, 2, UINT, UINT, a - b)                                                                                 \
    X(SpvOpIMul, 2, UINT, UINT, (a) * (b))                                                                             \
    X(SpvOpUDiv, 2, UINT, UINT, b ? a / b : 0)                                                                         \
    X(SpvOpSDiv, 2, UINT, UINT, b ? (uint32_t)((int64_t)(int32_t)a / (int32_t)b) : 0)                                  \
    X(SpvOpUMod, 2, UINT, UINT, b ? a % b : 0)                                                                         \
    X(SpvOpSRem, 2, UINT, UINT, signed_remainder(a, b))                                                                \
    X(SpvOpSMod, 2, UINT, UINT, signed_modulo(a, b))                                                                   \
    X(SpvOpSNegate, 1, UINT, UINT, 0 - a)                                                                              \
    X(SpvOpNot, 1, UINT, UINT, ~a)                                                                                     \
    X(SpvOpBitwiseXor, 2, UINT, UINT, a ^ b)                                                                           \
    X(SpvOpShiftLeftLogical, 2, UINT, UINT, a << (b & 31))                                                             \
    X(SpvOpShiftRightLogical, 2, UINT, UINT, a >> (b & 31))                                                            \
    X(SpvOpShiftRightArithmetic, 2, UINT, UINT, (uint32_t)((int32_t)a >> (b & 31)))                                    \
    X(SpvOpBitwiseAnd, 2, UINT, UINT, (a) & (b))                                                                       \
    X(SpvOpBitwiseOr, 2, UINT, UINT, a | b)                                                                            \
    X(SpvOpIEqual, 2, UINT, BOOL, a == b)                                                                              \
    X(SpvOpINotEqual, 2, UINT, BOOL, a != b)                                                                           \
    X(SpvOpULessThan, 2, UINT, BOOL, a < b)                                                                            \
    X(SpvOpULessThanEqual, 2, UINT, BOOL, a <= b)                                                                      \
    X(SpvOpUGreaterThan, 2, UINT, BOOL, a > b)                                                                         \
    X(SpvOpUGreaterThanEqual, 2, UINT, BOOL, a >= b)                                                                   \
    X(SpvOpSLessThan, 2, UINT, BOOL, (int32_t)a < (int32_t)b)                                                          \
    X(SpvOpSLessThanEqual, 2, UINT, BOOL, (int32_t)a <= (int32_t)b)                                                    \
    X(SpvOpSGreaterThan, 2, UINT, BOOL, (int32_t)a > (int32_t)b)                                                       \
    X(SpvOpSGreaterThanEqual, 2, UINT, BOOL, (int32_t)a >= (int32_t)b)                                                 \
    X(SpvOpFOrdEqual, 2, FLOAT, BOOL, x == y)                                                                          \
    X(SpvOpFUnordNotEqual, 2, FLOAT, BOOL, x != y)                                                                     \
    X(SpvOpFOrdLessThan, 2, FLOAT, BOOL, x < y)                                                                        \
    X(SpvOpFOrdGreaterThan, 2, FLOAT, BOOL, x > y)                                                                     \
    X(SpvOpFOrdLessThanEqual, 2, FLOAT, BOOL, x <= y)                                                                  \
    X(SpvOpFOrdGreaterThanEqual, 2, FLOAT, BOOL, x >= y)                                                               \
    X(SpvOpLogicalEqual, 2, BOOL, BOOL, !a == !b)                                                                      \
    X(SpvOpLogicalNotEqual, 2, BOOL, BOOL, !a != !b)                                                                   \
    X(SpvOpLogicalAnd, 2, BOOL, BOOL, (a) && (b))                                                                      \
    X(SpvOpLogicalOr, 2, BOOL, BOOL, a || b)                                                                           \
    X(SpvOpLogicalNot, 1, BOOL, BOOL, !a)

struct node_rule node_rule(uint32_t op)
{
    static const struct node_rule core[SpvOpNot + 1 + GLSLstd450Count] = {
#define SLOT(op) ((op) >= NODE_GLSL ? (op)-NODE_GLSL + SpvOpNot + 1 : (op))
#define RULE(op, operands, takes, gives, result) [SLOT((uint32_t)(op))] = {operands, SCALAR_##takes, SCALAR_##gives},
        RULES(RULE)};
    bool known = op <= SpvOpNot || (op >= NODE_GLSL && op < NODE_GLSL + GLSLstd450Count);
    return core[known ? SLOT(op) : 0];
}

uint32_t node_compute(uint32_t op, uint32_t a, uint32_t b)
{
    float x = float_from_bits(a);
    float y = float_from_bits(b);
    switch (op) {
#define BITS_FLOAT(result) bits_from_float(result)
#define BITS_UINT(result) (result)
#define BITS_BOOL(result) (result)
#define CASE(op, operands, takes, gives, result)                                                                       \
    case op:                                                                                                           \
        return BITS_##gives(result);
        RULES(CASE)
    default:
        return 0;
    }
}

unsigned node_operand_count(const struct node *node)
{
    switch (node->op) {
    case NODE_OPAQUE:
    case NODE_CONSTANT:
    case NODE_DRAW_INPUT:
    case NODE_BUFFER:
        return 0;
    case NODE_LOAD:
        return 1;
    case SpvOpSelect:
        return 3;
    default:
        return 2;
    }
}

uint32_t graph_mark_needed(const struct graph *graph, uint32_t *needed)
{
    uint32_t count = 0;
    for (uint32_t i = graph->count; i-- > 0;) {
        if (!needed[i] && i > NODE_TRUE)
            continue;
        const struct node *node = &graph->nodes[i];
        const uint32_t operands[] = {node->a, node->b, node->c};
        for (unsigned k = 0; k < node_operand_count(node); k++)
            needed[operands[k]] = 1;
        needed[i] = 1;
        count++;
    }
    return count;
}

bool graph_extract(struct graph *graph, uint32_t *const *roots, size_t root_count, uint32_t limit, struct graph *kept)
{
    uint32_t *renamed = graph->full ? NULL : calloc(graph->count, sizeof *renamed);
    graph->out_of_memory |= !renamed && !graph->full;
    if (!renamed)
        return false;
    for (size_t i = 0; i < root_count; i++)
        renamed[*roots[i]] = 1;
    uint32_t count = graph_mark_needed(graph, renamed);
    *kept = (struct graph){.capacity = count};
    kept->nodes = count && count <= limit ? malloc(count * sizeof *kept->nodes) : NULL;
    graph->out_of_memory |= !kept->nodes && count <= limit;
    for (uint32_t i = 0; kept->nodes && i < graph->count; i++) {
        if (!renamed[i])
            continue;
        struct node node = graph->nodes[i];
        uint32_t *operands[] = {&node.a, &node.b, &node.c};
        for (unsigned k = 0; k < node_operand_count(&node); k++)
            *operands[k] = renamed[*operands[k]];
        renamed[i] = graph_append(kept, node);
    }
    for (size_t i = 0; kept->nodes && i < root_count; i++)
        *roots[i] = renamed[*roots[i]];
    free(renamed);
    return kept->nodes != NULL;
}

bool graph_load_path(const struct graph *graph, const struct reader *reader, uint32_t load, struct load_path *path)
{
    const struct node *nodes = graph->nodes;
    path->length = 0;
    for (path->root = nodes[load].a; nodes[path->root].op == NODE_CHAIN; path->root = nodes[path->root].a)
        if (++path->length == READER_MAX_NESTING)
            return false;
    uint32_t step = path->length;
    for (uint32_t pointer = nodes[load].a; step--; pointer = nodes[pointer].a) {
        const struct node *index = &nodes[nodes[pointer].b];
        path->steps[step].type = nodes[nodes[pointer].a].c;
        path->steps[step].node = index->op == NODE_CONSTANT ? NODE_UNKNOWN : nodes[pointer].b;
        path->steps[step].literal = index->a;
    }

    uint32_t type = nodes[nodes[load].a].c;
    uint32_t scalar = nodes[load].b;
    for (; reader_element(reader, type, 0); path->length++) {
        if (path->length == READER_MAX_NESTING)
            return false;
        uint32_t index = reader_element_holding(reader, type, &scalar);
        path->steps[path->length].type = type;
        path->steps[path->length].node = NODE_UNKNOWN;
        path->steps[path->length].literal = index;
        type = reader_element(reader, type, index);
    }
    path->scalar_type = type;
    struct inst def = reader_def(reader, type);
    uint32_t width = inst_word(def, 2);
    return def.op == SpvOpTypePointer || (def.op == SpvOpTypeInt && width >= 32) ||
           (def.op == SpvOpTypeFloat && width == 32);
}
