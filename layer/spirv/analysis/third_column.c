/* Completes the matrix of a mesh with 2D vertices:
 *
 *     gl_Position = matrix * vec4(xy, 0, 1);
 *
 * The column that meets the 0 leaves no trace in the graph, and often none in the module. Yet for a mesh that faces the
 * camera, only that column tells a perspective from an orthographic view. Columns lie at even steps in memory, so the
 * missing one is computed as its neighbours are, from loads that are moved along. */
#include "spirv/analysis/shader.h"

#include <stdlib.h>

/* Four rows of a product of four matrices take about 2,700. */
#define MAX_STEPS 8192
#define MAX_DEPTH 64
#define TRANSLATION 3

/* Which of the matrix's columns meet the two inputs, and which is missing. */
static const struct plane {
    int first, second, missing;
} planes[] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}};

struct column_search {
    struct graph *graph;
    const struct reader *reader;
    struct plane plane;
    const uint32_t *in_translation; /* by node, for the first `marked_count` */
    uint32_t marked_count;
    uint32_t steps;
};

/* What is `a` for the plane's first column and `b` for its second, for `column`. False if that is no whole number. */
static bool number_at(struct plane plane, uint32_t a, uint32_t b, int column, uint32_t *number)
{
    int64_t rise = ((int64_t)b - a) * (column - plane.first);
    int64_t run = plane.second - plane.first;
    int64_t result = a + rise / run;
    *number = (uint32_t)result;
    return rise % run == 0 && result >= 0 && result <= INT32_MAX;
}

/* Splits an index into a constant and the rest, which is returned. */
static uint32_t index_base(const struct graph *graph, uint32_t index, uint32_t *constant)
{
    struct node node = graph->nodes[index];
    *constant = 0;
    if (node.op == NODE_CONSTANT) {
        *constant = node.a;
        return NODE_ZERO;
    }
    if (node.op != SpvOpIAdd || !graph_is(graph, node.b, NODE_CONSTANT))
        return index;
    *constant = graph->nodes[node.b].a;
    return node.a;
}

/* This and the next two take a node of each of the plane's columns. They give `column`'s, or NODE_UNKNOWN. */
static uint32_t index_at(struct column_search *search, uint32_t a, uint32_t b, int column)
{
    struct graph *graph = search->graph;
    uint32_t constants[2];
    uint32_t number;
    if (a == b)
        return a;
    uint32_t base = index_base(graph, a, &constants[0]);
    if (base != index_base(graph, b, &constants[1]) ||
        !number_at(search->plane, constants[0], constants[1], column, &number))
        return NODE_UNKNOWN;
    return graph_op(graph, SpvOpIAdd, base, graph_constant(graph, number));
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static uint32_t pointer_at(struct column_search *search, uint32_t a, uint32_t b, int column, int depth)
{
    struct graph *graph = search->graph;
    struct node chain = graph->nodes[a];
    struct node other = graph->nodes[b];
    if (a == b)
        return a;
    if (depth == MAX_DEPTH || chain.op != NODE_CHAIN || other.op != NODE_CHAIN)
        return NODE_UNKNOWN;
    chain.a = pointer_at(search, chain.a, other.a, column, depth + 1);
    chain.b = index_at(search, chain.b, other.b, column);
    if (!chain.a || !chain.b)
        return NODE_UNKNOWN;
    uint32_t member = graph_is(graph, chain.b, NODE_CONSTANT) ? graph->nodes[chain.b].a : 0;
    if (reader_element(search->reader, graph->nodes[chain.a].c, member) != chain.c)
        return NODE_UNKNOWN;
    return graph_intern(graph, chain);
}

static uint32_t load_at(struct column_search *search, struct node a, struct node b, int column)
{
    a.a = pointer_at(search, a.a, b.a, column, 0);
    if (!a.a || !number_at(search->plane, a.b, b.b, column, &a.b))
        return NODE_UNKNOWN;
    return graph_intern(search->graph, a);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static uint32_t missing_element(struct column_search *search, uint32_t a, uint32_t b, int depth)
{
    struct graph *graph = search->graph;
    struct node node = graph->nodes[a];
    struct node other = graph->nodes[b];
    if (a == b)
        return a;
    if (node.op != other.op || depth == MAX_DEPTH || ++search->steps > MAX_STEPS)
        return NODE_UNKNOWN;
    if (node.op == NODE_LOAD) {
        /* The loads are a matrix's only if they lead on to its translation. A mat3 of a 2D game's has none there. */
        uint32_t last = load_at(search, node, other, TRANSLATION);
        bool is_matrix = last && last < search->marked_count && search->in_translation[last];
        return is_matrix ? load_at(search, node, other, search->plane.missing) : NODE_UNKNOWN;
    }
    if (node.op != SpvOpSelect && !node_rule(node.op).operands)
        return NODE_UNKNOWN;
    node.a = missing_element(search, node.a, other.a, depth + 1);
    node.b = missing_element(search, node.b, other.b, depth + 1);
    if (node.op == SpvOpSelect)
        node.c = missing_element(search, node.c, other.c, depth + 1);
    bool known = node.a && node.b && (node.op != SpvOpSelect || node.c);
    return known ? graph_intern(graph, node) : NODE_UNKNOWN;
}

static bool complete_in_plane(struct column_search *search, uint32_t matrix[4][4])
{
    uint32_t missing[4];
    search->steps = 0;
    for (int row = 0; row < 4; row++) {
        missing[row] = missing_element(search, matrix[row][0], matrix[row][1], 0);
        if (!missing[row])
            return false;
    }
    for (int row = 0; row < 4; row++) {
        uint32_t first = matrix[row][0];
        uint32_t second = matrix[row][1];
        matrix[row][search->plane.first] = first;
        matrix[row][search->plane.second] = second;
        matrix[row][search->plane.missing] = missing[row];
    }
    return true;
}

bool shader_find_third_column(struct graph *graph, const struct reader *reader, uint32_t matrix[4][4])
{
    uint32_t *needed = calloc(graph->count, sizeof *needed);
    if (!needed) {
        graph->out_of_memory = true;
        return false;
    }
    for (int row = 0; row < 4; row++)
        needed[matrix[row][TRANSLATION]] = 1;
    graph_mark_needed(graph, needed);
    struct column_search search = {graph, reader, .in_translation = needed, .marked_count = graph->count};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(planes) && !found; i++) {
        search.plane = planes[i];
        found = complete_in_plane(&search, matrix);
    }
    free(needed);
    return found;
}

void shader_assume_third_column(struct graph *graph, const uint32_t outer[4][4], uint32_t matrix[4][4])
{
    for (int row = 0; row < 4; row++) {
        matrix[row][2] = NODE_ZERO;
        for (int i = 0; i < 3; i++)
            matrix[row][2] = graph_add(graph, matrix[row][2], graph_multiply(graph, outer[row][i], outer[3][i]));
    }
}
