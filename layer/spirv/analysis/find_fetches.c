/* A fetch names one of the game's pixels, which holds several real ones. The float that its coordinate was rounded down
 * from says which. Without that, the fragment's position within its own pixel does, which is wrong in a copy that turns
 * the image over or changes its size. */
#include "spirv/analysis/finder.h"

/* The conversion from float that an integer is a sum or difference of, or NODE_UNKNOWN. */
static uint32_t conversion_of(const struct graph *graph, uint32_t node, bool *negated)
{
    for (int step = 0; finder_may_search(graph, step) && !graph_uniform(graph, node); step++) {
        struct node outer = graph->nodes[node];
        if (outer.op == SpvOpConvertFToS || outer.op == SpvOpConvertFToU)
            return node;
        if (outer.op != SpvOpIAdd && outer.op != SpvOpISub)
            break;
        /* The other term may be an image's size, or a loop's offset. */
        bool second = graph_uniform(graph, outer.a) || graph->nodes[outer.b].flags & NODE_PIXEL;
        *negated ^= outer.op == SpvOpISub && second;
        node = second ? outer.b : outer.a;
    }
    return NODE_UNKNOWN;
}

/* Whether a float changes smoothly from one fragment to the next. */
static bool is_smooth(struct finder *finder, uint32_t node)
{
    const struct graph *graph = finder->graph;
    struct node product = graph->nodes[node];
    if (product.op == SpvOpFMul && finder_size_axis(graph, product.b) != READER_NONE)
        node = product.a;
    else if (product.op == SpvOpFMul && finder_size_axis(graph, product.a) != READER_NONE)
        node = product.b;
    struct form form;
    bool formed = form_of(finder->graph, node, NULL, 0, 0, &form);
    for (uint32_t i = 0; formed && i < form.count; i++)
        if (graph_is(graph, form.terms[i].atom, NODE_INPUT) && finder_leaf(finder, form.terms[i]).kind != LEAF_NONE)
            return true;
    return false;
}

/* One rounding may serve several fetches. */
static uint8_t fraction_variable(struct finder *finder, uint32_t rounding)
{
    uint32_t at = finder_instruction_of(finder, rounding);
    int component = finder_component_of(finder, rounding, finder->graph->nodes[rounding].a);
    for (uint32_t i = 0; i < finder->plan->patch_count; i++) {
        const struct patch *patch = &finder->plan->patches[i];
        if (patch->kind == PATCH_ROUNDING && patch->at == at && patch->component == component)
            return patch->divisor;
    }
    return finder_next_variable(finder, &finder->fraction_count, SHADER_FRACTIONS);
}

int finder_keep_position(struct finder *finder, uint32_t rounding)
{
    struct patch keep = {.kind = PATCH_ROUNDING, .divisor = fraction_variable(finder, rounding)};
    return finder_patch_operand(finder, rounding, finder->graph->nodes[rounding].a, &keep) ? keep.divisor : -1;
}

static struct leaf keep_fraction(struct finder *finder, uint32_t coordinate, uint8_t axis)
{
    const struct graph *graph = finder->graph;
    bool negated = false;
    uint32_t rounding = conversion_of(graph, coordinate, &negated);
    uint32_t value = graph->nodes[rounding].a;
    if (graph_is(graph, value, NODE_GLSL + GLSLstd450Floor) || graph_is(graph, value, NODE_GLSL + GLSLstd450Trunc)) {
        rounding = value;
        value = graph->nodes[value].a;
    }
    struct node input = graph->nodes[value];
    bool own = input.op == NODE_INPUT && input.c == SpvBuiltInFragCoord && input.b == axis && !negated;
    int variable = rounding && !own && is_smooth(finder, value) ? finder_keep_position(finder, rounding) : -1;
    if (variable < 0)
        return (struct leaf){LEAF_NONE};
    return (struct leaf){LEAF_COORDINATE, .variable = (uint32_t)variable,
                         .factor = negated ? NODE_MINUS_ONE : NODE_ONE};
}

void finder_find_fetches(struct finder *finder)
{
    for (uint32_t node = 0; finder->reader->stage == SPIRV_FRAGMENT && node < finder->node_count; node++) {
        struct node texel = finder->graph->nodes[node];
        uint32_t op = texel.op == NODE_TEXEL ? reader_at(finder->reader, texel.c).op : SpvOpNop;
        if (op != SpvOpImageFetch && op != SpvOpImageRead)
            continue;
        struct patch patch = {.at = texel.c, .kind = PATCH_FETCH};
        for (uint8_t axis = 0; axis < 2; axis++)
            patch.leaves[axis] = keep_fraction(finder, axis ? texel.b : texel.a, axis);
        if (patch.leaves[0].kind != LEAF_NONE || patch.leaves[1].kind != LEAF_NONE)
            finder_add_patch(finder, &patch);
    }
}
