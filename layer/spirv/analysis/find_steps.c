/* Edge smoothing and sharpening read the texels beside their own. At the game's size those would be several real texels
 * away, and blur the eye. */
#include "spirv/analysis/finder.h"

/* The value from a buffer that a uniform is a constant multiple of, or NODE_UNKNOWN. */
static uint32_t unit_of(struct graph *graph, uint32_t node)
{
    for (int step = 0; finder_may_search(graph, step); step++) {
        struct node outer = graph->nodes[node];
        if (outer.op == NODE_LOAD)
            return node;
        bool first = outer.op < NODE_OPAQUE && graph_is(graph, outer.a, NODE_CONSTANT);
        bool second = outer.op < NODE_OPAQUE && graph_is(graph, outer.b, NODE_CONSTANT);
        if (outer.op == SpvOpFDiv && first)
            return graph_op(graph, SpvOpFDiv, NODE_ONE, outer.b);
        if ((outer.op != SpvOpFMul && outer.op != SpvOpFDiv) || first == second)
            break;
        node = first ? outer.b : outer.a;
    }
    return NODE_UNKNOWN;
}

static struct leaf step_of(struct finder *finder, struct form_term term)
{
    struct graph *graph = finder->graph;
    uint32_t numerator;
    uint32_t scale;
    uint32_t division = form_quotient(graph, term.atom, &numerator, &scale);
    if (division && finder_size_axis(graph, graph->nodes[division].b) < 2)
        return (struct leaf){.kind = LEAF_FRACTION};
    uint32_t unit = unit_of(graph, term.factor);
    return (struct leaf){.kind = unit ? LEAF_PIXEL : LEAF_NONE, .factor = unit};
}

/* Whether a coordinate is the pixel's own position, plus terms that all have one step as a factor. */
static bool find_step(struct finder *finder, uint32_t coordinate, struct leaf *own, struct leaf *step)
{
    struct form form;
    if (graph_is(finder->graph, coordinate, NODE_INPUT) || !form_of(finder->graph, coordinate, NULL, 0, 0, &form))
        return false;
    for (uint32_t i = 0; i < form.count + (form.constant != NODE_ZERO); i++) {
        struct form_term term = i < form.count ? form.terms[i] : (struct form_term){NODE_UNKNOWN, form.constant};
        if (own->kind == LEAF_NONE && graph_is(finder->graph, term.atom, NODE_INPUT)) {
            *own = finder_leaf(finder, term);
            if (own->kind == LEAF_PIXEL || (own->kind == LEAF_VARYING && term.factor == NODE_ONE))
                continue;
            own->kind = LEAF_NONE;
        }
        struct leaf found = step_of(finder, term);
        if (found.kind == LEAF_NONE || (step->kind != LEAF_NONE && step->factor != found.factor))
            return false;
        *step = found;
    }
    return own->kind != LEAF_NONE && step->kind != LEAF_NONE;
}

void finder_find_steps(struct finder *finder)
{
    for (uint32_t node = 0; finder->reader->stage == SPIRV_FRAGMENT && node < finder->node_count; node++) {
        struct node texel = finder->graph->nodes[node];
        if (texel.op != NODE_TEXEL || reader_at(finder->reader, texel.c).op > SpvOpImageSampleExplicitLod)
            continue;
        struct patch patch = {.at = texel.c, .kind = PATCH_STEP};
        for (int axis = 0; axis < 2; axis++)
            if (!find_step(finder, axis ? texel.b : texel.a, &patch.leaves[axis], &patch.leaves[2 + axis]))
                patch.leaves[axis] = patch.leaves[2 + axis] = (struct leaf){LEAF_NONE};
        if (patch.leaves[0].kind != LEAF_NONE || patch.leaves[1].kind != LEAF_NONE)
            finder_add_patch(finder, &patch);
    }
}
