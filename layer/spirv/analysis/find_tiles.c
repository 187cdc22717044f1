/* A fragment finds its list of lights in a buffer, by its tile of the screen and perhaps by a slice of its distance. */
#include "spirv/analysis/finder.h"

/* A deferred pass has no depth of its own. */
static uint8_t lit_site(const struct screen_space_plan *plan)
{
    for (uint32_t i = 0; i < plan->patch_count; i++) {
        const struct patch *patch = &plan->patches[i];
        if (patch->kind <= PATCH_SLOPE && patch->site >= SITE_FIRST_READ && !plan->sites[patch->site].linear)
            return patch->site;
    }
    return SITE_FRAGMENT;
}

static bool patch_tile(struct finder *finder, uint32_t user, uint32_t node, uint8_t site)
{
    const struct graph *graph = finder->graph;
    uint32_t op = graph->nodes[user].op;
    bool divides =
        op == SpvOpUDiv || op == SpvOpSDiv || op == SpvOpShiftRightLogical || op == SpvOpShiftRightArithmetic;
    struct form_term term;
    if (!finder_single_term(finder, node, divides ? FORM_CONVERSIONS : 0, &term))
        return false;
    struct node input = graph->nodes[term.atom];
    if (input.op != NODE_INPUT || input.c != SpvBuiltInFragCoord || input.b > 2)
        return false;
    /* An undivided pixel coordinate indexes something that the pixel has to itself. */
    if (input.b < 2 && (term.factor == NODE_ONE) != divides)
        return false;
    struct patch patch = {.kind = divides ? PATCH_TILE_INDEX : PATCH_TILE, .site = input.b < 2 ? site : SITE_FRAGMENT};
    patch.leaves[0] =
        (struct leaf){.kind = input.b == 2 ? LEAF_DEPTH : LEAF_PIXEL, .axis = (uint8_t)input.b, .factor = term.factor};
    return finder_patch_operand(finder, user, node, &patch);
}

/* The distance that a slice is counted from comes before the units and limits that the count gives it. */
static void patch_slice(struct finder *finder, uint32_t user, uint8_t site)
{
    struct graph *graph = finder->graph;
    struct patch patch = {.kind = PATCH_SLICE, .site = site, .leaves = {{.factor = NODE_ONE}}};
    uint32_t node = graph->nodes[user].a;
    for (int step = 0; finder_may_search(graph, step); step++) {
        struct node inner = graph->nodes[node];
        if (!node_rule(inner.op).operands || !graph_uniform(graph, inner.b))
            break;
        if (inner.op == SpvOpFMul || inner.op == SpvOpFDiv) {
            patch.leaves[0].factor = graph_op(graph, inner.op, patch.leaves[0].factor, inner.b);
        } else if (inner.op == NODE_GLSL + GLSLstd450FMax || inner.op == NODE_GLSL + GLSLstd450FMin ||
                   inner.op == NODE_GLSL + GLSLstd450FAbs) {
            user = node;
            patch.leaves[0].factor = NODE_ONE;
        } else {
            break;
        }
        node = inner.a;
    }
    finder_patch_operand(finder, user, graph->nodes[user].a, &patch);
}

static bool is_logarithm(const struct finder *finder, uint32_t node)
{
    if (!graph_is(finder->graph, node, NODE_OPAQUE))
        return false;
    struct inst inst = reader_at(finder->reader, finder_instruction_of(finder, node));
    return inst.op == SpvOpExtInst && (inst_word(inst, 4) == GLSLstd450Log || inst_word(inst, 4) == GLSLstd450Log2);
}

/* Of `node` and the slice so far. A depth slice is a logarithm, or for lack of one a conversion to an integer of
 * something other than the pixel. */
static uint32_t better_slice(const struct finder *finder, uint32_t node, uint32_t slice)
{
    const struct graph *graph = finder->graph;
    if (is_logarithm(finder, node))
        return node;
    bool converts = graph_is(graph, node, SpvOpConvertFToU) || graph_is(graph, node, SpvOpConvertFToS);
    return converts && !slice && !(graph->nodes[node].flags & NODE_PIXEL) ? node : slice;
}

static void search_index(struct finder *finder, uint32_t index, uint8_t site)
{
    const struct graph *graph = finder->graph;
    uint32_t pending[FINDER_MAX_SEARCH] = {index};
    uint32_t slice = NODE_UNKNOWN;
    bool tiled = false;
    bool sliced_by_depth = false;
    for (uint32_t count = 1, looked = 0; count && finder_may_search(graph, (int)(looked / 4)); looked++) {
        uint32_t node = pending[--count];
        uint32_t operands[3];
        if (finder->marks[node] & MARK_SEARCHED)
            continue;
        finder->marks[node] |= MARK_SEARCHED;
        bool affine = !finder_consumed(graph, node, operands);
        for (uint32_t i = finder_operands(graph, node, operands); i-- > 0;) {
            if (graph_uniform(graph, operands[i]))
                continue;
            if (!affine && patch_tile(finder, node, operands[i], site)) {
                tiled = true;
                sliced_by_depth |= graph->nodes[operands[i]].flags & NODE_DEPTH;
                continue;
            }
            slice = better_slice(finder, node, slice);
            if (finder_may_search(graph, (int)count))
                pending[count++] = operands[i];
        }
    }
    if (tiled && slice && !sliced_by_depth)
        patch_slice(finder, slice, site);
}

void finder_find_tiles(struct finder *finder)
{
    const struct graph *graph = finder->graph;
    uint8_t site = lit_site(finder->plan);
    for (uint32_t node = 0; node < finder->node_count; node++)
        if (graph_is(graph, node, NODE_CHAIN) && graph->nodes[graph->nodes[node].b].flags & NODE_PIXEL)
            search_index(finder, graph->nodes[node].b, site);
}
