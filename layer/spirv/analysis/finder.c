#include "spirv/analysis/finder.h"

const struct visit *finder_visit_of(const struct finder *finder, uint32_t node)
{
    const struct walk *walk = finder->walk;
    uint32_t low = 0;
    uint32_t high = walk->visit_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (walk->visits[middle].first_node <= node)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &walk->visits[low - 1] : NULL;
}

uint32_t finder_instruction_of(const struct finder *finder, uint32_t node)
{
    const struct visit *visit = finder_visit_of(finder, node);
    return visit ? visit->at : 0;
}

uint32_t finder_operand_id(const struct finder *finder, uint32_t user, uint32_t node, uint8_t *component)
{
    const struct visit *visit = finder_visit_of(finder, user);
    for (uint32_t i = 0; visit && i < 2 * 4; i++) {
        struct inst inst = reader_at(finder->reader, visit->at);
        *component = i % 4;
        if (i % 4 < visit->operands[i / 4].count && walk_scalar(finder->walk, visit->operands[i / 4], i % 4) == node)
            return inst_word(inst, visit_operand_word(inst) + i / 4);
    }
    return 0;
}

int finder_component_of(const struct finder *finder, uint32_t user, uint32_t node)
{
    uint8_t component;
    return finder_operand_id(finder, user, node, &component) ? component : -1;
}

uint32_t finder_single_image(const struct finder *finder, uint32_t read_at)
{
    const struct reader *reader = finder->reader;
    uint32_t name = shader_image_name(finder->shader, inst_word(reader_at(reader, read_at), 3));
    struct inst type = reader_image_type(reader, reader_pointee(reader, name));
    return inst_is_2d_image(type) && !inst_word(type, IMAGE_ARRAYED) ? name : 0;
}

static void share_slots(struct screen_space_plan *plan, uint32_t first, uint32_t second)
{
    uint32_t old = plan->sites[second].slot;
    for (uint32_t i = 0; first >= SITE_FIRST_READ && second >= SITE_FIRST_READ && i < plan->site_count; i++)
        if (plan->sites[i].slot == old)
            plan->sites[i].slot = plan->sites[first].slot;
}

void finder_add_patch(struct finder *finder, const struct patch *patch)
{
    struct screen_space_plan *plan = finder->plan;
    for (uint32_t i = plan->patch_count; i-- > 0;) {
        const struct patch *other = &plan->patches[i];
        if (other->at == patch->at && other->kind == patch->kind && other->word == patch->word &&
            other->component == patch->component) {
            share_slots(plan, other->site, patch->site);
            return;
        }
    }
    if (plan->patch_count == SHADER_MAX_PATCHES)
        finder_abandon(finder, SPIRV_MANY_PATCHES);
    else
        plan->patches[plan->patch_count++] = *patch;
}

void finder_patch_visit(struct finder *finder, const struct visit *visit, uint32_t operand, struct patch *patch)
{
    patch->at = visit->at;
    patch->word = (uint8_t)(visit_operand_word(reader_at(finder->reader, visit->at)) + operand);
    finder_add_patch(finder, patch);
    finder->visit_patches[visit - finder->walk->visits] |= 1u << patch->kind;
}

bool finder_patch_operand(struct finder *finder, uint32_t user, uint32_t node, struct patch *patch)
{
    const struct visit *visit = finder_visit_of(finder, user);
    if (!visit)
        return false;
    bool found = false;
    for (uint32_t i = 0; i < VISIT_OPERANDS; i++) {
        /* An image instruction's third operand is a mask, not an id. */
        if ((i == 2 && graph_is(finder->graph, user, NODE_CUBE)) || visit->operands[i].count > 4)
            continue;
        for (patch->component = 0; patch->component < visit->operands[i].count; patch->component++) {
            if (walk_scalar(finder->walk, visit->operands[i], patch->component) == node) {
                finder_patch_visit(finder, visit, i, patch);
                found = true;
            }
        }
    }
    return found;
}

bool finder_single_term(struct finder *finder, uint32_t node, unsigned options, struct form_term *term)
{
    struct form form;
    if (!form_of(finder->graph, node, NULL, 0, options, &form) || form.count != 1)
        return false;
    *term = form.terms[0];
    return true;
}

uint32_t finder_matrix_terms(const struct graph *graph, const struct form *form)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < form->count; i++)
        count += !graph_is(graph, form->terms[i].factor, NODE_CONSTANT);
    return count;
}

uint32_t finder_consumed(const struct graph *graph, uint32_t node, uint32_t operands[3])
{
    const struct node *user = &graph->nodes[node];
    operands[0] = user->a;
    operands[1] = user->b;
    operands[2] = user->c;
    if (user->flags & NODE_UNIFORM || user->op == SpvOpFAdd || user->op == SpvOpSelect)
        return 0;
    if (user->op == SpvOpFMul || user->op == SpvOpFDiv)
        return graph_uniform(graph, user->b) ? 0 : 2;
    if (user->op == NODE_OPAQUE || user->op == NODE_CUBE)
        return 3;
    return user->op < NODE_OPAQUE || user->op >= NODE_GLSL ? 2 : 0;
}

uint32_t finder_operands(const struct graph *graph, uint32_t node, uint32_t operands[3])
{
    uint32_t count = finder_consumed(graph, node, operands);
    uint32_t op = graph->nodes[node].op;
    return op == SpvOpSelect ? 3 : op == SpvOpFAdd || op == SpvOpFMul || op == SpvOpFDiv ? 2 : count;
}

uint32_t finder_core(const struct graph *graph, uint32_t node)
{
    for (int step = 0; finder_may_search(graph, step) && !graph_uniform(graph, node); step++) {
        struct node outer = graph->nodes[node];
        bool arithmetic = outer.op == SpvOpFAdd || outer.op == SpvOpFMul || outer.op == SpvOpFDiv;
        if ((outer.op >= SpvOpConvertFToU && outer.op <= SpvOpConvertUToF) ||
            (arithmetic && graph_uniform(graph, outer.b)))
            node = outer.a;
        else if (outer.op == SpvOpFAdd && graph_uniform(graph, outer.a))
            node = outer.b;
        else
            break;
    }
    return node;
}

static uint32_t texel_divided_by(const struct graph *graph, uint32_t node)
{
    struct node division = graph->nodes[node];
    if (division.op != SpvOpFDiv || !graph_uniform(graph, division.a))
        return NODE_UNKNOWN;
    uint32_t texel = finder_core(graph, division.b);
    return graph_is(graph, texel, NODE_TEXEL) ? texel : NODE_UNKNOWN;
}

uint32_t finder_distance_division(const struct graph *graph, uint32_t node)
{
    if (!(graph->nodes[node].flags & NODE_DISTANCE))
        return NODE_UNKNOWN;
    uint32_t core = finder_core(graph, node);
    if (!graph_is(graph, core, SpvOpFAdd))
        return texel_divided_by(graph, core) ? core : NODE_UNKNOWN;
    /* One formula may serve parallel views too, with a linear term that is 0 in perspective. */
    uint32_t first = finder_core(graph, graph->nodes[core].a);
    uint32_t second = finder_core(graph, graph->nodes[core].b);
    if (first && texel_divided_by(graph, second) == first)
        return second;
    return second && texel_divided_by(graph, first) == second ? first : NODE_UNKNOWN;
}

uint32_t finder_distance_texel(const struct graph *graph, uint32_t node)
{
    return texel_divided_by(graph, finder_distance_division(graph, node));
}

uint32_t finder_size_axis(const struct graph *graph, uint32_t node)
{
    if (graph_is(graph, node, SpvOpConvertSToF) || graph_is(graph, node, SpvOpConvertUToF))
        node = graph->nodes[node].a;
    return graph_is(graph, node, NODE_SIZE) ? graph->nodes[node].c : READER_NONE;
}

static struct leaf input_leaf(const struct finder *finder, struct node input, uint32_t factor)
{
    const struct reader *reader = finder->reader;
    if ((input.c == SpvBuiltInFragCoord || (input.c == SpvBuiltInGlobalInvocationId && finder->draws_at_id)) &&
        input.b < 2)
        return (struct leaf){.kind = LEAF_PIXEL, .axis = (uint8_t)input.b, .factor = factor};
    uint32_t indices[READER_MAX_NESTING];
    uint32_t type = reader_pointee(reader, input.a);
    uint32_t component = input.b;
    reader_path_to_vector(reader, &type, &component, indices);
    struct inst scalar = reader_component(reader, type);
    if (input.c != READER_NONE || scalar.op != SpvOpTypeFloat || inst_word(scalar, 2) != 32 || component > 3 ||
        reader_decoration(reader, input.a, READER_NONE, SpvDecorationFlat) != READER_NONE)
        return (struct leaf){LEAF_NONE};
    return (struct leaf){LEAF_VARYING, (uint8_t)component, (uint16_t)(input.b - component), input.a, factor};
}

static struct leaf view_ray_leaf(const struct finder *finder, uint32_t numerator, uint32_t divisor, uint32_t factor)
{
    const struct node *nodes = finder->graph->nodes;
    struct leaf leaf = input_leaf(finder, nodes[numerator], factor);
    struct leaf z = input_leaf(finder, nodes[divisor], factor);
    if (finder->reader->stage != SPIRV_FRAGMENT || leaf.kind != LEAF_VARYING || z.kind != LEAF_VARYING ||
        leaf.variable != z.variable || leaf.vector != z.vector || leaf.axis >= 2 || z.axis != 2)
        return (struct leaf){LEAF_NONE};
    leaf.kind = LEAF_VIEW_RAY;
    return leaf;
}

struct leaf finder_leaf(struct finder *finder, struct form_term term)
{
    struct graph *graph = finder->graph;
    if (graph_is(graph, term.atom, NODE_INPUT))
        return input_leaf(finder, graph->nodes[term.atom], term.factor);
    uint32_t numerator;
    uint32_t scale;
    uint32_t division = form_quotient(graph, term.atom, &numerator, &scale);
    if (division && graph_is(graph, numerator, NODE_INPUT) && graph_is(graph, graph->nodes[division].b, NODE_INPUT))
        return view_ray_leaf(finder, numerator, graph->nodes[division].b, graph_multiply(graph, term.factor, scale));
    uint32_t axis = division ? finder_size_axis(graph, graph->nodes[division].b) : READER_NONE;
    struct form_term pixel;
    if (axis >= 2 || !finder_single_term(finder, numerator, FORM_CONVERSIONS, &pixel))
        return (struct leaf){LEAF_NONE};
    uint32_t factor = graph_multiply(graph, graph_multiply(graph, term.factor, scale), pixel.factor);
    return (struct leaf){.kind = LEAF_FRACTION, .axis = (uint8_t)axis, .factor = factor};
}

uint8_t finder_site(struct finder *finder, uint32_t depth, bool linear, uint32_t cores[2])
{
    struct screen_space_plan *plan = finder->plan;
    struct graph *graph = finder->graph;
    struct node texel = graph->nodes[depth];
    cores[0] = cores[1] = NODE_UNKNOWN;
    if (texel.op != NODE_TEXEL)
        return depth ? SITE_FRAGMENT : SITE_SKY;
    struct depth_site site = {.at = texel.c, .slot = plan->site_count, .linear = linear};
    for (int axis = 0; axis < 2; axis++) {
        uint32_t coordinate = axis ? texel.b : texel.a;
        uint32_t core = finder_core(graph, coordinate);
        struct form form;
        if (!form_of(graph, coordinate, &core, 1, FORM_CONVERSIONS, &form) || form.count != 1)
            continue;
        cores[axis] = core;
        struct leaf *leaf = &site.coordinates[axis];
        if (graph_is(graph, core, NODE_INPUT))
            *leaf = input_leaf(finder, graph->nodes[core], form.terms[0].factor);
        if (leaf->kind == LEAF_NONE)
            *leaf = (struct leaf){.kind = LEAF_COORDINATE, .axis = (uint8_t)axis, .factor = form.terms[0].factor};
    }
    for (uint32_t i = SITE_FIRST_READ; i < plan->site_count; i++)
        if (plan->sites[i].at == site.at)
            return (uint8_t)i;
    if (plan->site_count == SHADER_MAX_SITES) {
        finder_abandon(finder, SPIRV_MANY_DEPTH_READS);
        return SITE_SKY;
    }
    plan->sites[plan->site_count] = site;
    return (uint8_t)plan->site_count++;
}
