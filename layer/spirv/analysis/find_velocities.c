/* Velocities, for motion blur and anti-aliasing: a position in the frame before, taken from the position now. A
 * position that is projected is in the game's view. Beside one that is the eye's, the difference would be the angle
 * between the head and the game's camera; beside another projected one, it would have the wrong size. */
#include "spirv/analysis/finder.h"

/* The x axis of a position, until the sum for its y turns up. */
struct pairing {
    struct axis x;
    bool unpaired;
};

static bool quotient_axis(const struct graph *graph, uint32_t node, struct axis *axis)
{
    uint32_t scale;
    axis->quotient = finder_core(graph, node);
    axis->division = form_quotient(graph, axis->quotient, &axis->numerator, &scale);
    return axis->division != NODE_UNKNOWN;
}

/* Which of x and y it is, if the quotient is of a clip position from the vertices; or -1. */
static int clip_varying_axis(const struct finder *finder, const struct axis *axis)
{
    const struct node *nodes = finder->graph->nodes;
    struct node top = nodes[axis->numerator];
    struct node bottom = nodes[nodes[axis->division].b];
    if (top.op != NODE_INPUT || bottom.op != NODE_INPUT || top.a != bottom.a || top.c != READER_NONE)
        return -1;
    return bottom.b == top.b + 3 ? 0 : bottom.b == top.b + 2 && top.b > 0 ? 1 : -1;
}

/* A position in the world has the same division, but no constant takes it to the screen's range. */
static bool is_reprojected(struct finder *finder, uint32_t node, const struct axis *axis)
{
    struct graph *graph = finder->graph;
    struct form form;
    return graph->nodes[node].flags & NODE_DISTANCE && form_of(graph, node, NULL, 0, 0, &form) &&
           graph_is(graph, form.constant, NODE_CONSTANT) && finder_matrix_terms(graph, &form) == 0 &&
           finder_is_reprojection(finder, graph->nodes[axis->division].b);
}

/* Finds the position as the value of the depth's own texture coordinate at which the sum would be 0. */
static int axis_by_depth_read(struct finder *finder, const struct form *sum, uint32_t own, struct axis *axis)
{
    struct graph *graph = finder->graph;
    struct node texel = graph->nodes[finder->unprojected_texel];
    if (texel.op != NODE_TEXEL || reader_at(finder->reader, texel.c).op >= SpvOpImageFetch)
        return -1;
    for (int which = 0; which < 2; which++) {
        struct form uv;
        if (!form_of(graph, which ? texel.b : texel.a, &own, 1, 0, &uv) || uv.count != 1 || uv.terms[0].atom != own)
            continue;
        uint32_t ratio = graph_multiply(graph, uv.terms[0].factor, NODE_MINUS_ONE);
        ratio = graph_op(graph, SpvOpFDiv, ratio, form_factor(sum, own));
        axis->factor = graph_multiply(graph, ratio, form_factor(sum, axis->quotient));
        axis->constant = graph_add(graph, uv.constant, graph_multiply(graph, ratio, sum->constant));
        return which;
    }
    return -1;
}

/* Takes the quotient to run from -1 to 1. The sum tells whether it runs the way that pixels do. */
static int axis_by_pixel(struct finder *finder, const struct form *sum, uint32_t own, struct axis *axis)
{
    struct graph *graph = finder->graph;
    struct leaf leaf = finder_leaf(finder, (struct form_term){own, form_factor(sum, own)});
    if (leaf.kind != LEAF_PIXEL && leaf.kind != LEAF_FRACTION)
        return -1;
    uint32_t product = graph_multiply(graph, leaf.factor, form_factor(sum, axis->quotient));
    axis->constant = graph_constant(graph, bits_from_float(0.5f));
    axis->factor = graph_select(graph, graph_op(graph, SpvOpFOrdLessThan, product, NODE_ZERO), axis->constant,
                                graph_constant(graph, bits_from_float(-0.5f)));
    return leaf.axis;
}

static bool pair(struct finder *finder, struct pairing *pairing, int which, const struct axis *axis, struct patch how)
{
    if (which == 0)
        pairing->x = *axis;
    pairing->unpaired = true;
    struct patch patch;
    if (which != 1 || !pairing->x.division ||
        !finder_quotient_patch(finder, (struct axis[]){pairing->x, *axis}, &patch))
        return false;
    int variable = finder_keep_divisor(finder, axis->division, 0);
    if (variable < 0)
        return false;
    patch.divisor = (uint8_t)variable;
    patch.history = how.history;
    patch.y_as_clip = how.y_as_clip;
    finder_add_patch(finder, &patch);
    pairing->unpaired = false;
    return true;
}

/* While the camera stands still, nothing in their values tells the two apart. Engines declare this frame's position
 * before the last one's. */
static bool is_declared_later(const struct finder *finder, const struct axis *axis, const struct axis *other)
{
    struct node own = finder->graph->nodes[axis->numerator], others = finder->graph->nodes[other->numerator];
    if (own.a == others.a)
        return own.b > others.b;
    uint32_t location = reader_decoration(finder->reader, own.a, READER_NONE, SpvDecorationLocation);
    return location != READER_NONE &&
           location > reader_decoration(finder->reader, others.a, READER_NONE, SpvDecorationLocation);
}

static bool patch_both(struct finder *finder, struct axis axes[2], struct pairing pairings[2])
{
    const struct node *nodes = finder->graph->nodes;
    int which = clip_varying_axis(finder, &axes[0]);
    if (which < 0 || which != clip_varying_axis(finder, &axes[1]) ||
        nodes[axes[0].division].b == nodes[axes[1].division].b)
        return false;
    bool patched = false;
    for (int i = 0; i < 2; i++) {
        axes[i].factor = axes[i].constant = graph_constant(finder->graph, bits_from_float(0.5f));
        struct patch how = {.history = is_declared_later(finder, &axes[i], &axes[1 - i]), .y_as_clip = true};
        patched |= pair(finder, &pairings[i], which, &axes[i], how);
    }
    return patched;
}

/* `there` may be a projected position, and `here` the pixel's own. */
static bool patch_one(struct finder *finder, uint32_t sum, uint32_t there, uint32_t here, struct axis *axis,
                      struct pairing *pairing)
{
    struct graph *graph = finder->graph;
    uint32_t own = finder_core(graph, here);
    bool reprojected = is_reprojected(finder, there, axis);
    struct form form;
    if ((!reprojected && clip_varying_axis(finder, axis) < 0) ||
        finder_leaf(finder, (struct form_term){own, NODE_ONE}).kind == LEAF_NONE ||
        !form_of(graph, sum, &own, 1, FORM_CONVERSIONS, &form))
        return false;
    int which = reprojected ? axis_by_depth_read(finder, &form, own, axis) : -1;
    if (which < 0)
        which = axis_by_pixel(finder, &form, own, axis);
    return (which >= 0 || reprojected) && pair(finder, pairing, which, axis, (struct patch){.history = true});
}

bool finder_find_velocities(struct finder *finder)
{
    const struct graph *graph = finder->graph;
    struct pairing both[2] = {0};
    struct pairing one = {0};
    bool patched = false;
    for (uint32_t i = 0; i < finder->node_count; i++) {
        struct node sum = graph->nodes[i];
        if (sum.op != SpvOpFAdd || graph_uniform(graph, sum.a) || graph_uniform(graph, sum.b))
            continue;
        struct axis axes[2];
        bool first = quotient_axis(graph, sum.a, &axes[0]);
        bool second = quotient_axis(graph, sum.b, &axes[1]);
        if (first && second && patch_both(finder, axes, both))
            patched = true;
        else if ((first && patch_one(finder, i, sum.a, sum.b, &axes[0], &one)) ||
                 (second && patch_one(finder, i, sum.b, sum.a, &axes[1], &one)))
            patched = true;
    }
    /* With no patch at all, a reprojection stays in the eye's view, where its velocity is near enough right. */
    if ((one.unpaired && !patched) || both[0].unpaired != both[1].unpaired)
        finder_abandon(finder, SPIRV_PARTIAL_VELOCITY);
    return patched;
}
