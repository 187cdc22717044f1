/* Works back from the newest node, as reverse-mode differentiation does, so a shared node is expanded once. */
#include "spirv/ir/form.h"

#define MAX_STEPS 512
#define MAX_PENDING 64

struct expansion {
    struct graph *graph;
    struct form *form;
    unsigned options;
    bool failed;
    uint32_t count;
    struct form_term pending[MAX_PENDING]; /* oldest node first */
};

uint32_t form_factor(const struct form *form, uint32_t atom)
{
    for (uint32_t i = 0; i < form->count; i++)
        if (form->terms[i].atom == atom)
            return form->terms[i].factor;
    return NODE_ZERO;
}

uint32_t form_quotient(const struct graph *graph, uint32_t node, uint32_t *numerator, uint32_t *factor)
{
    const struct node *nodes = graph->nodes;
    if (nodes[node].op == SpvOpFDiv && !graph_uniform(graph, nodes[node].b)) {
        *numerator = nodes[node].a;
        *factor = NODE_ONE;
        return node;
    }
    for (int side = 0; side < 2 && nodes[node].op == SpvOpFMul; side++) {
        uint32_t division = side ? nodes[node].a : nodes[node].b;
        if (nodes[division].op == SpvOpFDiv && graph_uniform(graph, nodes[division].a) &&
            !graph_uniform(graph, division)) {
            *numerator = side ? nodes[node].b : nodes[node].a;
            *factor = nodes[division].a;
            return division;
        }
    }
    return NODE_UNKNOWN;
}

static void stop_short(struct expansion *expansion)
{
    expansion->failed = true;
    graph_give_up(expansion->graph, SPIRV_LONG_EXPRESSION);
}

static void add_atom(struct expansion *expansion, uint32_t atom, uint32_t factor)
{
    struct form *form = expansion->form;
    for (uint32_t i = 0; i < form->count; i++) {
        if (form->terms[i].atom == atom) {
            form->terms[i].factor = graph_add(expansion->graph, form->terms[i].factor, factor);
            return;
        }
    }
    /* This is an answer, and no give-up: a blur has so many terms, and no pattern does. */
    if (form->count == FORM_TERMS)
        expansion->failed = true;
    else
        form->terms[form->count++] = (struct form_term){atom, factor};
}

static void push(struct expansion *expansion, uint32_t node, uint32_t factor)
{
    struct graph *graph = expansion->graph;
    if (graph_uniform(graph, node)) {
        expansion->form->constant = graph_add(graph, expansion->form->constant, graph_multiply(graph, node, factor));
        return;
    }
    struct form_term *pending = expansion->pending;
    uint32_t position = expansion->count;
    while (position && pending[position - 1].atom > node)
        position--;
    if (position && pending[position - 1].atom == node) {
        pending[position - 1].factor = graph_add(graph, pending[position - 1].factor, factor);
    } else if (expansion->count == MAX_PENDING) {
        stop_short(expansion);
    } else {
        memmove(pending + position + 1, pending + position, (expansion->count++ - position) * sizeof *pending);
        pending[position] = (struct form_term){node, factor};
    }
}

static bool expand_choice(struct expansion *expansion, struct node node, uint32_t factor)
{
    struct graph *graph = expansion->graph;
    if (graph_uniform(graph, node.a) && !(expansion->options & FORM_ONE_BRANCH)) {
        if (!expansion->form->choice)
            expansion->form->choice = node.a;
        push(expansion, node.b, graph_select(graph, node.a, factor, NODE_ZERO));
        push(expansion, node.c, graph_select(graph, node.a, NODE_ZERO, factor));
        return true;
    }
    if (!(expansion->options & FORM_ANY_BRANCH))
        return false;
    bool second =
        graph_uniform(graph, node.b) || (graph->nodes[node.c].flags & ~graph->nodes[node.b].flags & NODE_SCALED) != 0;
    push(expansion, second ? node.c : node.b, factor);
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): one level deep, as the inner expansion has no FORM_PLANES */
static bool expand_plane(struct expansion *expansion, uint32_t node, uint32_t factor)
{
    struct graph *graph = expansion->graph;
    uint32_t numerator;
    uint32_t scale;
    uint32_t division = form_quotient(graph, node, &numerator, &scale);
    uint32_t divisor = graph->nodes[division].b;
    struct form plane;
    if (!division || (graph->nodes[divisor].flags & (NODE_SCALED | NODE_DEPTH)) != NODE_SCALED ||
        !form_of(graph, divisor, NULL, 0, FORM_WRAPS, &plane) || plane.count != 2 || plane.constant == NODE_ZERO)
        return false;
    push(expansion, numerator, graph_op(graph, SpvOpFDiv, graph_multiply(graph, factor, scale), plane.constant));
    return true;
}

/* Whether a node is FragCoord's x or y, but for uniform terms and factors. */
static bool is_pixel(const struct graph *graph, uint32_t node)
{
    for (int step = 0; step < MAX_PENDING; step++) {
        struct node outer = graph->nodes[node];
        if (outer.op != SpvOpFAdd && outer.op != SpvOpFMul && outer.op != SpvOpFDiv)
            return outer.op == NODE_INPUT && outer.c == SpvBuiltInFragCoord && outer.b < 2;
        bool takes_first = graph_uniform(graph, outer.b);
        if (!takes_first && (outer.op == SpvOpFDiv || !graph_uniform(graph, outer.a)))
            return false;
        node = takes_first ? outer.a : outer.b;
    }
    return false;
}

/* An engine with split screen finds its pixel by `mod(gl_FragCoord.xy, view_size)`, which compilers also write as
 * `x - view_size * floor(x / view_size)`. Within one view that is the pixel itself. */
static bool expand_wrap(struct expansion *expansion, struct node node, uint32_t factor)
{
    const struct graph *graph = expansion->graph;
    bool is_floor = node.op == NODE_GLSL + GLSLstd450Floor;
    struct node wrap = is_floor ? graph->nodes[node.a] : node;
    bool by_size = graph_uniform(graph, wrap.b) && !graph_is(graph, wrap.b, NODE_CONSTANT);
    if (!(expansion->options & (FORM_PLANES | FORM_WRAPS)) || (is_floor && wrap.op != SpvOpFDiv) || !by_size ||
        !is_pixel(graph, wrap.a))
        return false;
    if (!is_floor)
        push(expansion, wrap.a, factor);
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool expand(struct expansion *expansion, struct form_term term)
{
    struct graph *graph = expansion->graph;
    struct node node = graph->nodes[term.atom];
    switch (node.op) {
    case SpvOpFAdd:
        push(expansion, node.a, term.factor);
        push(expansion, node.b, term.factor);
        return true;
    case SpvOpFMul:
    case SpvOpFDiv: {
        if (!graph_uniform(graph, node.b))
            return (expansion->options & FORM_PLANES) && expand_plane(expansion, term.atom, term.factor);
        uint32_t factor = node.op == SpvOpFMul ? graph_multiply(graph, term.factor, node.b)
                                               : graph_op(graph, SpvOpFDiv, term.factor, node.b);
        if ((expansion->options & FORM_ONE_PRODUCT) && !graph_is(graph, node.b, NODE_CONSTANT))
            add_atom(expansion, node.a, factor);
        else
            push(expansion, node.a, factor);
        return true;
    }
    case SpvOpFMod:
    case SpvOpFRem:
    case NODE_GLSL + GLSLstd450Floor:
        return expand_wrap(expansion, node, term.factor);
    case SpvOpSelect:
        return expand_choice(expansion, node, term.factor);
    case NODE_GLSL + GLSLstd450FMin:
    case NODE_GLSL + GLSLstd450FMax:
        if (expansion->options & FORM_ANY_BRANCH)
            push(expansion, graph_uniform(graph, node.a) ? node.b : node.a, term.factor);
        return expansion->options & FORM_ANY_BRANCH;
    case SpvOpConvertFToS:
    case SpvOpConvertFToU:
    case SpvOpConvertSToF:
    case SpvOpConvertUToF:
        if (expansion->options & FORM_CONVERSIONS)
            push(expansion, node.a, term.factor);
        return expansion->options & FORM_CONVERSIONS;
    default:
        return false;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
bool form_of(struct graph *graph, uint32_t node, const uint32_t *stops, uint32_t stop_count, unsigned options,
             struct form *form)
{
    struct expansion expansion;
    expansion.graph = graph;
    expansion.form = form;
    expansion.options = options;
    expansion.failed = false;
    expansion.count = 0;
    form->constant = NODE_ZERO;
    form->choice = NODE_UNKNOWN;
    form->count = 0;
    push(&expansion, node, NODE_ONE);
    for (int step = 0; expansion.count && !expansion.failed; step++) {
        struct form_term term = expansion.pending[--expansion.count];
        bool stop = false;
        for (uint32_t i = 0; i < stop_count; i++)
            stop |= stops[i] == term.atom;
        if (stop || !expand(&expansion, term))
            add_atom(&expansion, term.atom, term.factor);
        if (step == MAX_STEPS)
            stop_short(&expansion);
    }
    return !expansion.failed && !graph->full;
}
