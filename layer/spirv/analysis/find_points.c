/* A shader that has unprojected its own pixel may do the same for a position that it found otherwise: a neighbour that
 * it picked, or the end of a march. No depth read need stand for that position, so the matrix's operand itself is
 * moved. */
#include "spirv/analysis/finder.h"

#include <math.h>

/* The factor, 2 or -2, of a node that is factor * (something - 0.5); or NODE_UNKNOWN. */
static uint32_t centring_factor(struct graph *graph, uint32_t node)
{
    float factor = 1;
    float constant = 0;
    for (int step = 0; finder_may_search(graph, step); step++) {
        struct node outer = graph->nodes[node];
        if (outer.op != SpvOpFAdd && outer.op != SpvOpFMul)
            break;
        bool first = graph_is(graph, outer.a, NODE_CONSTANT);
        if (!first && !graph_is(graph, outer.b, NODE_CONSTANT))
            break;
        float value = float_from_bits(graph->nodes[first ? outer.a : outer.b].a);
        constant += outer.op == SpvOpFAdd ? factor * value : 0;
        factor *= outer.op == SpvOpFMul ? value : 1;
        node = first ? outer.b : outer.a;
        if (fabsf(factor) == 2 && constant == -factor / 2)
            return graph_constant(graph, bits_from_float(factor));
    }
    return NODE_UNKNOWN;
}

static void patch_point(struct finder *finder, uint32_t w, uint8_t site)
{
    struct graph *graph = finder->graph;
    const struct visit *visit = finder_visit_of(finder, w);
    uint32_t op = visit ? reader_at(finder->reader, visit->at).op : SpvOpNop;
    if (op != SpvOpMatrixTimesVector && op != SpvOpVectorTimesMatrix)
        return;
    uint32_t operand = op == SpvOpMatrixTimesVector;
    struct value vector = visit->operands[operand];
    if (vector.count != 4 || walk_scalar(finder->walk, vector, 3) != NODE_ONE ||
        graph_uniform(graph, walk_scalar(finder->walk, vector, 2)))
        return;
    struct patch patch = {.kind = PATCH_POINT, .site = site};
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t factor = centring_factor(graph, walk_scalar(finder->walk, vector, axis));
        if (!factor && axis < 2)
            return;
        patch.leaves[axis] = (struct leaf){factor ? LEAF_COORDINATE : LEAF_DEPTH, .factor = factor};
    }
    finder_patch_visit(finder, visit, operand, &patch);
    for (uint32_t node = visit->first_node; node <= w; node++)
        finder->marks[node] |= MARK_NOT_A_POINT;
}

void finder_consider_point(struct finder *finder, uint32_t w, struct patch *first)
{
    struct patch own;
    bool is_point = finder_point(finder, w, &own);
    own.at = finder_instruction_of(finder, w);
    if (is_point && first->site < SITE_FIRST_READ)
        *first = own;
    else if (!is_point && first->site >= SITE_FIRST_READ)
        patch_point(finder, w, first->site);
    /* A function has one patch for all its calls, which suits only those whose place is made as the first one's is. */
    else if (is_point && own.at == first->at && memcmp(own.leaves, first->leaves, sizeof own.leaves) != 0)
        patch_point(finder, w, own.site);
}
