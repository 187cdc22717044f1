/* Upscalers and filters of history weigh the texels around a position themselves:
 *     vec2 base = floor(position), f = position - base;             or fract(position)
 *     weight(f, k) * texelFetch(image, ivec2(base) + k, 0)          or textureGather(image, (base + k) * texel)
 * On the game's grid, the weights would be for texels that lie elsewhere than those that are read. That leaves steps in
 * an upscaled picture, and history creeps further with each frame. So both move to the real grid. */
#include "spirv/analysis/finder.h"

#define MAX_GRIDS 256

struct grid_search {
    struct finder *finder;
    struct {
        uint32_t base;
        bool is_weighed;
    } seen[MAX_GRIDS];
    uint32_t count;
};

/* The one term of a float that is a floor; its atom is NODE_UNKNOWN if there is none. */
static struct form_term floor_term(struct graph *graph, uint32_t node)
{
    struct form_term found = {NODE_UNKNOWN};
    struct form form;
    if (!form_of(graph, node, NULL, 0, FORM_CONVERSIONS | FORM_ANY_BRANCH, &form))
        return found;
    for (uint32_t i = 0; i < form.count; i++) {
        if (!graph_is(graph, form.terms[i].atom, NODE_GLSL + GLSLstd450Floor))
            continue;
        if (found.atom)
            return (struct form_term){NODE_UNKNOWN};
        found = form.terms[i];
    }
    return found;
}

/* The floor that an integer is made from, through sums, choices and clamps. The last are opaque nodes. */
static uint32_t floor_of_integer(struct graph *graph, uint32_t coordinate)
{
    uint32_t stack[FINDER_MAX_SEARCH + 1] = {coordinate};
    for (uint32_t depth = 1, step = 0; depth && step < FINDER_MAX_SEARCH; step++) {
        struct node node = graph->nodes[stack[--depth]];
        if (node.flags & NODE_UNIFORM)
            continue;
        if (node.op == SpvOpConvertFToS || node.op == SpvOpConvertFToU) {
            struct form_term term = floor_term(graph, node.a);
            if (term.atom && term.factor == NODE_ONE)
                return term.atom;
        } else if (node.op == SpvOpSelect) {
            stack[depth++] = node.c;
            stack[depth++] = node.b;
        } else if (node.op == SpvOpIAdd || node.op == SpvOpISub || (node.op == NODE_OPAQUE && node.a)) {
            stack[depth++] = node.op == SpvOpISub ? NODE_ZERO : node.b;
            stack[depth++] = node.a;
        }
    }
    return NODE_UNKNOWN;
}

/* `uv * size - 0.5`, perhaps clamped, counts from the first texel's centre. `uv * size` counts from its edge. */
static bool counts_from_centre(const struct graph *graph, uint32_t position)
{
    struct node node = graph->nodes[position];
    while (node.op == NODE_GLSL + GLSLstd450FMin || node.op == NODE_GLSL + GLSLstd450FMax)
        node = graph->nodes[graph_uniform(graph, node.a) ? node.b : node.a];
    return node.op == SpvOpFAdd && (graph_uniform(graph, node.a) || graph_uniform(graph, node.b));
}

static bool is_fract_of(const struct finder *finder, uint32_t node, uint32_t position)
{
    if (!graph_is(finder->graph, node, NODE_OPAQUE) || finder->graph->nodes[node].a != position)
        return false;
    struct inst inst = reader_at(finder->reader, finder_instruction_of(finder, node));
    return inst.op == SpvOpExtInst && inst_word(inst, 4) == GLSLstd450Fract;
}

/* The factor of `base` in a node that sets it against its own position, or NODE_UNKNOWN. */
static uint32_t factor_in_difference(struct graph *graph, uint32_t node, uint32_t base)
{
    struct node sum = graph->nodes[node];
    if (sum.op != SpvOpFAdd || graph_uniform(graph, sum.a) || graph_uniform(graph, sum.b))
        return NODE_UNKNOWN;
    uint32_t position = finder_core(graph, graph->nodes[base].a);
    uint32_t first = finder_core(graph, sum.a), second = finder_core(graph, sum.b);
    if (!(first == base && second == position) && !(second == base && first == position))
        return NODE_UNKNOWN;
    return floor_term(graph, first == base ? sum.a : sum.b).factor;
}

/* Which component of its instruction's result a node is, or -1. Compilers make a difference the end of an Fma. */
static int component_of_result(const struct finder *finder, uint32_t node)
{
    const struct visit *visit = finder_visit_of(finder, node);
    struct node result = finder->graph->nodes[node];
    for (uint32_t i = 0; visit && i < VISIT_OPERANDS * 4; i++) {
        uint32_t operand = i % 4 < visit->operands[i / 4].count
                               ? walk_scalar(finder->walk, visit->operands[i / 4], i % 4)
                               : NODE_UNKNOWN;
        if (operand && (operand == result.a || operand == result.b))
            return (int)(i % 4);
    }
    return -1;
}

/* Patches each place where the shader works out how far the position is from `base`. False if there is none. */
static bool patch_weights(struct finder *finder, uint32_t base, struct leaf grid)
{
    uint32_t position = finder->graph->nodes[base].a;
    bool found = false;
    for (uint32_t node = position + 1; node < finder->node_count; node++) {
        uint32_t factor = factor_in_difference(finder->graph, node, base);
        if (!factor && !is_fract_of(finder, node, position))
            continue;
        int component = component_of_result(finder, node);
        int variable = component < 0 ? -1 : finder_keep_position(finder, base);
        if (variable < 0)
            continue;
        finder_add_patch(finder, &(struct patch){finder_instruction_of(finder, node), PATCH_GRID_WEIGHT,
                                                 .component = (uint8_t)component, .divisor = (uint8_t)variable,
                                                 .leaves = {grid, {.factor = factor}}});
        found = true;
    }
    return found;
}

static bool is_weighed(struct grid_search *search, uint32_t base, struct leaf grid)
{
    for (uint32_t i = 0; i < search->count; i++)
        if (search->seen[i].base == base)
            return search->seen[i].is_weighed;
    if (search->count == MAX_GRIDS) {
        graph_give_up(search->finder->graph, SPIRV_MANY_PLACES);
        return false;
    }
    search->seen[search->count].base = base;
    return search->seen[search->count++].is_weighed = patch_weights(search->finder, base, grid);
}

static struct leaf find_grid(struct grid_search *search, const struct visit *read, uint8_t axis)
{
    struct finder *finder = search->finder;
    uint32_t op = reader_at(finder->reader, read->at).op;
    uint32_t coordinate = walk_scalar(finder->walk, read->operands[1], axis);
    bool fetches = op == SpvOpImageFetch || op == SpvOpImageRead;
    struct form_term base = fetches ? (struct form_term){floor_of_integer(finder->graph, coordinate), NODE_UNKNOWN}
                                    : floor_term(finder->graph, coordinate);
    uint32_t image = base.atom ? finder_single_image(finder, read->at) : 0;
    if (!image)
        return (struct leaf){LEAF_NONE};
    bool is_centred = !fetches || counts_from_centre(finder->graph, finder->graph->nodes[base.atom].a);
    struct leaf grid = {is_centred ? LEAF_CENTRED_GRID : LEAF_GRID, axis, .variable = image, .factor = base.factor};
    if (!is_weighed(search, base.atom, grid))
        return (struct leaf){LEAF_NONE};
    grid.variable = (uint32_t)finder_keep_position(finder, base.atom);
    return grid;
}

static bool reads_texels(uint32_t op)
{
    return op == SpvOpImageSampleImplicitLod || op == SpvOpImageSampleExplicitLod || op == SpvOpImageGather ||
           op == SpvOpImageFetch || op == SpvOpImageRead;
}

void finder_find_grids(struct finder *finder)
{
    struct grid_search search;
    search.finder = finder;
    search.count = 0;
    const struct walk *walk = finder->walk;
    for (const struct visit *visit = walk->visits; visit < walk->visits + walk->visit_count; visit++) {
        if (!reads_texels(reader_at(finder->reader, visit->at).op))
            continue;
        struct patch patch = {.at = visit->at, .kind = PATCH_GRID_READ};
        for (uint8_t axis = 0; axis < 2; axis++)
            patch.leaves[axis] = find_grid(&search, visit, axis);
        if (patch.leaves[0].kind != LEAF_NONE || patch.leaves[1].kind != LEAF_NONE)
            finder_add_patch(finder, &patch);
    }
}
