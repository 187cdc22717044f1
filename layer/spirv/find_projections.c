/* From the world to a pixel: projected texture coordinates, and distances that are set against the depth buffer's. */
#include "spirv/finder.h"

/* Whether a divisor is a clip w: a varying, as the numerator is, or a row of the matrix that the numerator is from. */
static bool is_clip_w(struct finder *finder, uint32_t numerator, uint32_t divisor)
{
    struct graph *graph = finder->graph;
    struct form top;
    struct form bottom;
    if (!form_of(graph, numerator, NULL, 0, FORM_CONVERSIONS, &top) ||
        !form_of(graph, divisor, NULL, 0, FORM_CONVERSIONS, &bottom) || !top.count || !bottom.count)
        return false;
    bool varyings = bottom.count == 1;
    bool shared = finder_matrix_terms(graph, &bottom) >= 3;
    for (uint32_t i = 0; i < bottom.count; i++) {
        struct node atom = graph->nodes[bottom.terms[i].atom];
        varyings &= atom.op == NODE_INPUT && atom.c == READER_NONE;
        shared &= form_factor(&top, bottom.terms[i].atom) != NODE_ZERO;
    }
    for (uint32_t i = 0; i < top.count; i++)
        varyings &= graph_is(graph, top.terms[i].atom, NODE_INPUT);
    return varyings || shared;
}

/* The perspective division that a texture coordinate is made from, give or take clamps and distortion. */
static uint32_t perspective_division(struct finder *finder, uint32_t coordinate)
{
    struct graph *graph = finder->graph;
    for (int clamps = 0; clamps < 3 && coordinate && !graph_is(graph, coordinate, NODE_INPUT); clamps++) {
        struct form form;
        if (!form_of(graph, coordinate, NULL, 0, 0, &form))
            break;
        uint32_t found = NODE_UNKNOWN;
        coordinate = NODE_UNKNOWN;
        for (uint32_t i = 0; i < form.count; i++) {
            struct node atom = graph->nodes[form.terms[i].atom];
            uint32_t numerator;
            uint32_t scale;
            uint32_t division = form_quotient(graph, form.terms[i].atom, &numerator, &scale);
            if (atom.op == NODE_INPUT)
                return NODE_UNKNOWN;
            if (division && is_clip_w(finder, numerator, graph->nodes[division].b))
                found = division;
            if (atom.op == NODE_GLSL + GLSLstd450FMin || atom.op == NODE_GLSL + GLSLstd450FMax)
                coordinate = graph_uniform(graph, atom.a) ? atom.b : atom.a;
        }
        if (found)
            return found;
    }
    return NODE_UNKNOWN;
}

/* Whether a clip w is that of the pixel's own point, unprojected and projected again with nothing added. */
static bool is_reprojection(struct finder *finder, uint32_t divisor)
{
    struct patch patch;
    struct form form;
    if (finder_point(finder, divisor, &patch))
        return true;
    if (!(finder->graph->nodes[divisor].flags & NODE_DISTANCE) || !form_of(finder->graph, divisor, NULL, 0, 0, &form))
        return false;
    for (uint32_t i = 0; i < form.count; i++) {
        uint32_t numerator;
        uint32_t scale;
        if (!form_quotient(finder->graph, form.terms[i].atom, &numerator, &scale) ||
            !finder_point(finder, numerator, &patch))
            return false;
    }
    return form.count >= 3;
}

/* The division of a texel's projected coordinate, or NODE_UNKNOWN. */
static uint32_t projection_of(struct finder *finder, struct node texel)
{
    const struct graph *graph = finder->graph;
    uint32_t first = perspective_division(finder, texel.a);
    uint32_t second = first ? perspective_division(finder, texel.b) : NODE_UNKNOWN;
    return second && graph->nodes[second].b == graph->nodes[first].b ? first : NODE_UNKNOWN;
}

/* One division may serve several reads, and one read in a function several divisions. */
static uint8_t divisor_variable(struct finder *finder, uint32_t division_at, uint32_t read_at)
{
    for (uint32_t i = 0; i < finder->plan->patch_count; i++) {
        const struct patch *patch = &finder->plan->patches[i];
        if (patch->kind >= PATCH_DIVISOR && patch->kind <= PATCH_REPROJECT &&
            patch->at == (patch->kind == PATCH_DIVISOR ? division_at : read_at))
            return patch->divisor;
    }
    return finder->divisor_count++ % SHADER_DIVISORS;
}

static void patch_projected_read(struct finder *finder, uint32_t texel)
{
    uint32_t division = projection_of(finder, finder->graph->nodes[texel]);
    uint32_t divisor = finder->graph->nodes[division].b;
    /* A divisor that comes straight from screen position and depth is not a w, but a w over the eye's. */
    struct patch point;
    struct patch keep = {.kind = PATCH_DIVISOR, .site = finder_point(finder, divisor, &point) ? point.site : SITE_SKY};
    /* Only the frame before has the pixel's own point anywhere else. */
    bool history = !(finder->marks[texel] & MARK_DEPTH_READ) && is_reprojection(finder, divisor);
    struct patch read = {.at = finder->graph->nodes[texel].c, .kind = history ? PATCH_REPROJECT : PATCH_PROJECT};
    keep.divisor = read.divisor = divisor_variable(finder, finder_instruction_of(finder, division), read.at);
    if (finder_patch_operand(finder, division, divisor, &keep))
        finder_add_patch(finder, &read);
}

static bool is_screen_position(struct finder *finder, uint32_t node)
{
    struct form_term term = {finder_core(finder->graph, node), NODE_ONE};
    struct node core = finder->graph->nodes[term.atom];
    return (core.op == NODE_INPUT && core.c == SpvBuiltInGlobalInvocationId) ||
           finder_leaf(finder, term).kind != LEAF_NONE;
}

/* Motion blur takes a pixel's reprojection from its own position. Left alone, both are in the eye's view, and the
 * difference is near enough right; patched, it would be the angle between the head and the game's camera. */
static bool is_velocity(struct finder *finder, uint32_t there, uint32_t here)
{
    uint32_t numerator;
    uint32_t scale;
    uint32_t division = form_quotient(finder->graph, finder_core(finder->graph, there), &numerator, &scale);
    struct form form;
    /* A position in the world has the same division, but no constant takes it to the screen's range. */
    return division && is_screen_position(finder, here) && form_of(finder->graph, there, NULL, 0, 0, &form) &&
           graph_is(finder->graph, form.constant, NODE_CONSTANT) && finder_matrix_terms(finder->graph, &form) == 0 &&
           is_reprojection(finder, finder->graph->nodes[division].b);
}

static bool is_depth_of(struct finder *finder, uint32_t texel, uint32_t other)
{
    const struct graph *graph = finder->graph;
    if (!graph_is(graph, texel, NODE_TEXEL) || !(finder->marks[texel] & MARK_PROJECTED))
        return false;
    uint32_t numerator;
    uint32_t scale;
    uint32_t division = form_quotient(graph, finder_core(graph, other), &numerator, &scale);
    return division && graph->nodes[division].b == graph->nodes[projection_of(finder, graph->nodes[texel])].b;
}

/* Soft particles and ray marches set the scene's distance, which is the eye's, against a w of the game's. */
static void patch_comparison(struct finder *finder, uint32_t user, uint32_t scene, uint32_t other)
{
    const struct graph *graph = finder->graph;
    struct patch patch = {.kind = PATCH_DISTANCE};
    uint32_t texel = finder_distance_texel(graph, scene);
    if (!texel && graph->nodes[scene].flags & NODE_DEPTH && is_depth_of(finder, finder_core(graph, scene), other)) {
        texel = finder_core(graph, scene);
        patch.kind = PATCH_DEPTH;
    }
    if (!texel || finder_distance_texel(graph, other))
        return;
    finder->marks[texel] |= MARK_DEPTH_READ;
    uint32_t cores[2];
    patch.site = finder_site(finder, texel, false, cores);
    struct node negation = graph->nodes[other];
    if (finder->plan->sites[patch.site].rescaled || finder_patch_operand(finder, user, other, &patch))
        return;
    if (negation.op == SpvOpFMul && negation.b == NODE_MINUS_ONE)
        finder_patch_operand(finder, user, negation.a, &patch);
}

/* A sum or a comparison of two varyings. Ops that the graph does not follow, such as step, count too. */
static bool sets_against(const struct graph *graph, struct node node)
{
    bool compares = node.op == SpvOpFOrdLessThan || node.op == SpvOpFOrdGreaterThan || node.op == NODE_OPAQUE;
    return (node.op == SpvOpFAdd || compares) && node.a && node.b && !graph_uniform(graph, node.a) &&
           !graph_uniform(graph, node.b) &&
           (graph->nodes[node.a].flags | graph->nodes[node.b].flags) & (NODE_DEPTH | NODE_DISTANCE);
}

void finder_find_projections(struct finder *finder)
{
    const struct graph *graph = finder->graph;
    bool has_projections = false;
    for (uint32_t i = 0; i < finder->node_count; i++) {
        struct node node = graph->nodes[i];
        if (node.op == NODE_TEXEL && projection_of(finder, node)) {
            finder->marks[i] |= MARK_PROJECTED;
            has_projections = true;
        }
        if (node.op == SpvOpFDiv && graph->nodes[node.b].flags & NODE_DEPTH)
            finder->marks[finder_core(graph, node.b)] |= MARK_DEPTH_READ;
        for (int side = 0; side < 2 && sets_against(graph, node); side++) {
            patch_comparison(finder, i, side ? node.b : node.a, side ? node.a : node.b);
            if (node.op == SpvOpFAdd && is_velocity(finder, side ? node.b : node.a, side ? node.a : node.b))
                finder->abandoned = true;
        }
    }
    for (uint32_t i = 0; has_projections && i < finder->node_count; i++)
        if (finder->marks[i] & MARK_PROJECTED)
            patch_projected_read(finder, i);
}
