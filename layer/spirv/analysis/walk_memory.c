/* Variables, buffers and pointers to them. */
#include "spirv/analysis/walk.h"

#define MAX_VARIABLE 4096 /* scalars; a larger variable is not followed */
#define MAX_GATHERED 64   /* scalars of a value that are looked at where it goes out of sight */
#define MAX_GUARDS 64     /* conditional stores that one load looks back through */

static uint32_t input_node(struct walk *walk, uint32_t variable, uint32_t scalar, uint32_t builtin)
{
    if (builtin == SpvBuiltInInstanceIndex || builtin == SpvBuiltInBaseInstance || builtin == SpvBuiltInDrawIndex)
        return graph_append(walk->graph, (struct node){NODE_DRAW_INPUT, NODE_UNIFORM, variable, scalar, builtin});
    uint16_t flags = builtin != SpvBuiltInFragCoord ? 0 : scalar == 2 ? NODE_PIXEL | NODE_DEPTH : NODE_PIXEL;
    return graph_append(walk->graph, (struct node){NODE_INPUT, flags, variable, scalar, builtin});
}

static bool follows_sources(const struct walk *walk)
{
    return walk->reader->stage >= SPIRV_FRAGMENT;
}

/* A long table of constants loses nothing by being cut short. */
static void note_ungathered(struct walk *walk, struct value value)
{
    walk->steps_left -= value.count / MAX_GATHERED;
    for (uint32_t i = MAX_GATHERED; i < value.count; i++) {
        uint32_t scalar = walk->cells[value.first + i];
        /* What forget leaves in an array's cells has one source, which its first cells have too. */
        if (!graph_uniform(walk->graph, scalar) && !graph_is(walk->graph, scalar, NODE_OPAQUE)) {
            graph_give_up(walk->graph, SPIRV_LARGE_VALUE);
            return;
        }
    }
}

uint32_t walk_gather(struct walk *walk, uint32_t node, struct value value)
{
    for (uint32_t i = 0; follows_sources(walk) && i < MIN(value.count, MAX_GATHERED); i++) {
        uint32_t scalar = walk->cells[value.first + i];
        if (scalar && !graph_uniform(walk->graph, scalar) && walk->graph->nodes[node].b != scalar)
            node = graph_append(walk->graph, (struct node){NODE_INDEXED, 0, node, scalar});
        walk->steps_left--;
    }
    if (follows_sources(walk))
        note_ungathered(walk, value);
    return node;
}

/* The cell after a variable's pointer gathers what was put where it could not be followed. */
static struct value variable_pointer(struct walk *walk, struct node pointer)
{
    struct value both = walk_allocate(walk, 2);
    if (!both.count)
        return both;
    walk->cells[both.first] = graph_append(walk->graph, pointer);
    walk->cells[both.first + 1] = NODE_UNKNOWN;
    return (struct value){both.first, 1};
}

static bool is_local_pointer(struct node node)
{
    return node.op == NODE_LOCAL || node.op == NODE_ELEMENT;
}

/* That cell, or none. */
static struct value unfollowed_contents(const struct walk *walk, struct node pointer)
{
    struct value variable = is_local_pointer(pointer) ? walk_value(walk, pointer.b) : (struct value){0};
    return (struct value){variable.first + 1, MIN(variable.count, 1)};
}

struct value walk_variable(struct walk *walk, struct inst inst)
{
    uint32_t id = inst.words[2];
    uint32_t storage = inst_word(inst, 3);
    uint32_t type = reader_pointee(walk->reader, id);
    if (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
        storage == SpvStorageClassPushConstant)
        return walk_single(walk, graph_append(walk->graph, (struct node){NODE_BUFFER, NODE_UNIFORM, id, 0, type}));

    if (storage == SpvStorageClassWorkgroup)
        return variable_pointer(walk, (struct node){NODE_LOCAL, 0, READER_NONE, id, type});

    uint32_t size = reader_scalars(walk->reader, type);
    bool own = storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
               storage == SpvStorageClassInput || storage == SpvStorageClassOutput;
    if (own && size > MAX_VARIABLE)
        graph_give_up(walk->graph, SPIRV_LARGE_VALUE);
    struct value cells = walk_allocate(walk, own && size <= MAX_VARIABLE ? size : 0);
    if (!cells.count)
        return (struct value){0};
    if (storage == SpvStorageClassInput) {
        uint32_t builtin = reader_decoration(walk->reader, id, READER_NONE, SpvDecorationBuiltIn);
        for (uint32_t i = 0; i < size; i++)
            walk->cells[cells.first + i] = input_node(walk, id, i, builtin);
    } else {
        struct value initial = walk_operand(walk, inst, 4);
        for (uint32_t i = 0; i < size; i++)
            walk->cells[cells.first + i] = walk_scalar(walk, initial, i);
    }
    return variable_pointer(walk, (struct node){NODE_LOCAL, 0, cells.first, id, type});
}

static struct value cells_at(const struct walk *walk, struct node pointer)
{
    if (pointer.op != NODE_LOCAL || pointer.a == READER_NONE)
        return (struct value){0};
    return (struct value){pointer.a, reader_scalars(walk->reader, pointer.c)};
}

static struct node pointer_of(const struct walk *walk, uint32_t id)
{
    return walk->graph->nodes[walk_scalar(walk, walk_value(walk, id), 0)];
}

struct value walk_cells_of(const struct walk *walk, uint32_t variable)
{
    return cells_at(walk, pointer_of(walk, variable));
}

/* A store to `gl_ClipDistance[i]` may change any of that array, but not `gl_Position` in the same block. */
static void forget(struct walk *walk, struct node pointer)
{
    struct value cells = cells_at(walk, pointer.op == NODE_ELEMENT ? walk->graph->nodes[pointer.a] : pointer);
    uint32_t held = walk_gather(walk, walk_scalar(walk, unfollowed_contents(walk, pointer), 0), cells);
    walk->steps_left -= cells.count;
    for (uint32_t i = 0; i < cells.count; i++)
        walk->cells[cells.first + i] = graph_opaque(walk->graph, held, NODE_UNKNOWN, NODE_UNKNOWN);
}

/* One step of an access chain into a variable. */
static struct node local_step(struct walk *walk, struct node pointer, uint32_t index_node)
{
    const struct reader *reader = walk->reader;
    struct node index = walk->graph->nodes[index_node];
    uint32_t element = reader_element(reader, pointer.c, index.op == NODE_CONSTANT ? index.a : 0);
    if (!cells_at(walk, pointer).count)
        return (struct node){pointer.op, 0, pointer.a, pointer.b, element};
    if (index.op == NODE_CONSTANT) {
        uint32_t before = reader_scalars_before(reader, pointer.c, index.a);
        if (before + reader_scalars(reader, element) <= reader_scalars(reader, pointer.c))
            return (struct node){NODE_LOCAL, 0, pointer.a + before, pointer.b, element};
    }
    return (struct node){NODE_ELEMENT, 0, graph_append(walk->graph, pointer), pointer.b, element};
}

static uint32_t local_chain(struct walk *walk, struct inst inst, struct node pointer)
{
    for (uint32_t word = 4; word < inst.count; word++)
        pointer = local_step(walk, pointer, walk_scalar(walk, walk_operand(walk, inst, word), 0));
    return graph_append(walk->graph, pointer);
}

/* Of the indices, only the module's constants are known before the chain has run. */
/* NOLINTNEXTLINE(misc-no-recursion): READER_MAX_NESTING bounds it */
static struct node foreseen_pointer(struct walk *walk, uint32_t id, int depth)
{
    struct inst chain = reader_def(walk->reader, id);
    if ((chain.op != SpvOpAccessChain && chain.op != SpvOpInBoundsAccessChain) || depth == READER_MAX_NESTING)
        return pointer_of(walk, id);
    struct node pointer = foreseen_pointer(walk, inst_word(chain, 3), depth + 1);
    walk->steps_left -= chain.count / 8;
    for (uint32_t word = 4; word < chain.count && is_local_pointer(pointer); word++) {
        bool is_known = reader_def(walk->reader, chain.words[word]).op == SpvOpConstant;
        pointer =
            local_step(walk, pointer, is_known ? walk_scalar(walk, walk_operand(walk, chain, word), 0) : NODE_UNKNOWN);
    }
    return pointer;
}

void walk_forget(struct walk *walk, uint32_t pointer)
{
    forget(walk, foreseen_pointer(walk, pointer, 0));
}

static bool is_buffer_pointer(struct node node)
{
    return node.op == NODE_BUFFER || node.op == NODE_ADDRESS || node.op == NODE_CHAIN;
}

struct value walk_address(struct walk *walk, struct value bits, uint32_t pointer_type)
{
    struct graph *graph = walk->graph;
    uint32_t low = walk_scalar(walk, bits, 0);
    uint32_t high = bits.count == 2 ? walk_scalar(walk, bits, 1) : NODE_UNKNOWN;
    if (!graph_uniform(graph, low) || !(high ? graph_uniform(graph, high) : graph_is(graph, low, NODE_LOAD)))
        return (struct value){0};
    uint16_t flags = NODE_UNIFORM | (walk->region ? NODE_UNSAFE : graph->nodes[low].flags & NODE_UNSAFE);
    uint32_t type = inst_word(reader_def(walk->reader, pointer_type), 3);
    return walk_single(walk, graph_intern(graph, (struct node){NODE_ADDRESS, flags, low, high, type}));
}

/* A pointer that was itself read from a buffer becomes an address where it is used. */
static uint32_t pointer_node(struct walk *walk, uint32_t id)
{
    struct value value = walk_value(walk, id);
    if (graph_is(walk->graph, walk_scalar(walk, value, 0), NODE_LOAD))
        value = walk_address(walk, value, reader_id(walk->reader, id)->type);
    return walk_scalar(walk, value, 0);
}

struct value walk_chain(struct walk *walk, struct inst inst)
{
    struct graph *graph = walk->graph;
    uint32_t pointer = pointer_node(walk, inst_word(inst, 3));
    if (is_local_pointer(graph->nodes[pointer]))
        return walk_single(walk, local_chain(walk, inst, graph->nodes[pointer]));
    for (uint32_t word = 4; word < inst.count && is_buffer_pointer(graph->nodes[pointer]); word++) {
        uint32_t index = walk_scalar(walk, walk_operand(walk, inst, word), 0);
        struct node parent = graph->nodes[pointer];
        struct node step = graph->nodes[index];
        unsigned flags = (parent.flags & step.flags & NODE_UNIFORM) |
                         ((parent.flags | step.flags) & (NODE_UNSAFE | NODE_PIXEL)) |
                         (step.op != NODE_CONSTANT && walk->region ? NODE_UNSAFE : 0);
        uint32_t type = reader_element(walk->reader, parent.c, step.op == NODE_CONSTANT ? step.a : 0);
        struct node chain = {NODE_CHAIN, (uint16_t)flags, pointer, index, type};
        pointer = flags & NODE_UNIFORM ? graph_intern(graph, chain) : graph_append(graph, chain);
    }
    return walk_single(walk, pointer);
}

enum reachability {
    REACH_ALWAYS,
    REACH_NEVER,
    REACH_MAYBE
};

/* Whether a store in `region` has happened when the current region runs. */
static enum reachability reach_of(const struct walk *walk, uint32_t region)
{
    const struct region *regions = walk->regions;
    uint32_t here = walk->region;
    while (regions[here].depth > regions[region].depth)
        here = regions[here].parent;
    if (here == region)
        return REACH_ALWAYS;
    while (regions[region].depth > regions[here].depth)
        region = regions[region].parent;
    while (regions[region].parent != regions[here].parent) {
        region = regions[region].parent;
        here = regions[here].parent;
    }
    return region != here && regions[region].fork == regions[here].fork ? REACH_NEVER : REACH_MAYBE;
}

static void write_cell(struct walk *walk, uint32_t cell, uint32_t node)
{
    uint32_t old = walk->cells[cell];
    struct node guard = walk->graph->nodes[old];
    if (guard.op == NODE_GUARD && guard.a == walk->region)
        old = guard.c;
    if (walk->region && old != NODE_UNKNOWN && old != node)
        node = graph_append(walk->graph, (struct node){NODE_GUARD, 0, walk->region, node, old});
    walk->cells[cell] = node;
}

uint32_t walk_read_cell(struct walk *walk, uint32_t cell)
{
    struct graph *graph = walk->graph;
    uint32_t node = walk->cells[cell];
    struct node maybe[MAX_GUARDS];
    uint32_t count = 0;
    for (int looked = 0; graph_is(graph, node, NODE_GUARD); looked++) {
        struct node guard = graph->nodes[node];
        walk->steps_left--;
        if (looked == MAX_GUARDS) {
            graph_give_up(graph, SPIRV_MANY_STORES);
            node = graph_opaque(graph, NODE_UNKNOWN, NODE_UNKNOWN, NODE_UNKNOWN);
            write_cell(walk, cell, node);
            return node;
        }
        enum reachability reach = reach_of(walk, guard.a);
        if (reach == REACH_MAYBE)
            maybe[count++] = guard;
        node = reach == REACH_ALWAYS ? guard.b : guard.c;
    }
    if (!count)
        return node;
    while (count--)
        node = graph_select(graph, walk->regions[maybe[count].a].condition, maybe[count].b, node);
    write_cell(walk, cell, node);
    return node;
}

/* What a load that is not followed depends on. */
static uint32_t unfollowed_source(struct walk *walk, uint32_t pointer)
{
    struct node node = walk->graph->nodes[pointer];
    if (is_buffer_pointer(node))
        return pointer;
    struct value contents = unfollowed_contents(walk, node);
    if (!contents.count || !follows_sources(walk))
        return NODE_UNKNOWN;
    struct value cells = walk_cells_of(walk, node.b);
    return graph_append(walk->graph, (struct node){cells.count ? NODE_INDEXED : NODE_SHARED, 0,
                                                   walk_gather(walk, walk->cells[contents.first], cells)});
}

struct value walk_load(struct walk *walk, uint32_t pointer, uint32_t type)
{
    struct graph *graph = walk->graph;
    uint32_t source = pointer_node(walk, pointer);
    struct node node = graph->nodes[source];
    struct value cells = cells_at(walk, node);
    struct value result = walk_result(walk, type);
    uint32_t *out = walk->cells + result.first;
    uint32_t origin = cells.count < result.count ? unfollowed_source(walk, source) : NODE_UNKNOWN;
    for (uint32_t i = 0; i < result.count; i++) {
        if (i < cells.count)
            out[i] = walk_read_cell(walk, cells.first + i);
        else if (is_buffer_pointer(node) && (node.flags & NODE_UNIFORM))
            out[i] = graph_intern(graph, (struct node){NODE_LOAD, node.flags, source, i});
        else
            out[i] = graph_opaque(graph, origin, NODE_UNKNOWN, NODE_UNKNOWN);
    }
    return result;
}

void walk_store(struct walk *walk, uint32_t pointer, struct value value)
{
    struct node node = pointer_of(walk, pointer);
    struct value cells = cells_at(walk, node);
    struct value contents = unfollowed_contents(walk, node);
    if (is_buffer_pointer(node))
        walk->stored = walk_gather(walk, walk->stored, value);
    if (contents.count && cells.count != value.count) {
        walk->cells[contents.first] = walk_gather(walk, walk->cells[contents.first], value);
        forget(walk, node);
        return;
    }
    walk->steps_left -= cells.count;
    for (uint32_t i = 0; i < cells.count; i++)
        write_cell(walk, cells.first + i, walk_scalar(walk, value, i));
}
