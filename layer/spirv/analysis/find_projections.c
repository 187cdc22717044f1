/* From the world to a pixel: projected texture coordinates, and distances that are set against the depth buffer's. */
#include "spirv/analysis/finder.h"

bool finder_is_clip_w(struct finder *finder, uint32_t numerator, uint32_t divisor)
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
    /* Waves may distort the numerator. */
    bool has_varying = false;
    for (uint32_t i = 0; i < top.count; i++)
        has_varying |= graph_is(graph, top.terms[i].atom, NODE_INPUT);
    return (varyings && has_varying) || shared;
}

static bool is_min_or_max(uint32_t op)
{
    return op == NODE_GLSL + GLSLstd450FMin || op == NODE_GLSL + GLSLstd450FMax;
}

/* Looks among a sum's terms for the division by w, or else for a clamp, whose operand becomes `*clamped`.
 * `*inner_factor` becomes that term's factor. False if a term is a varying. */
static bool find_projected_term(struct finder *finder, const struct form *form, struct axis *axis, uint32_t *clamped,
                                uint32_t *inner_factor)
{
    struct graph *graph = finder->graph;
    for (uint32_t i = 0; i < form->count; i++) {
        struct node atom = graph->nodes[form->terms[i].atom];
        uint32_t numerator;
        uint32_t scale;
        uint32_t division = form_quotient(graph, form->terms[i].atom, &numerator, &scale);
        if (atom.op == NODE_INPUT)
            return false;
        if (division && finder_is_clip_w(finder, numerator, graph->nodes[division].b)) {
            *axis = (struct axis){form->terms[i].atom, numerator, division, axis->factor, axis->constant};
            *inner_factor = form->terms[i].factor;
        } else if (!axis->division && is_min_or_max(atom.op)) {
            *clamped = graph_uniform(graph, atom.a) ? atom.b : atom.a;
            *inner_factor = form->terms[i].factor;
        }
    }
    return true;
}

static bool projected_axis(struct finder *finder, uint32_t coordinate, struct axis *axis)
{
    struct graph *graph = finder->graph;
    *axis = (struct axis){.factor = NODE_ONE, .constant = NODE_ZERO};
    for (int clamps = 0; clamps < 3 && coordinate && !graph_is(graph, coordinate, NODE_INPUT); clamps++) {
        struct form form;
        if (!form_of(graph, coordinate, NULL, 0, 0, &form))
            break;
        uint32_t inner_factor = NODE_ONE;
        coordinate = NODE_UNKNOWN;
        if (!find_projected_term(finder, &form, axis, &coordinate, &inner_factor))
            return false;
        axis->constant = graph_add(graph, axis->constant, graph_multiply(graph, axis->factor, form.constant));
        axis->factor = graph_multiply(graph, axis->factor, inner_factor);
        if (axis->division)
            return true;
    }
    return false;
}

/* The w that a texel's coordinate is divided by, or NODE_UNKNOWN. */
static uint32_t projection_of(struct finder *finder, uint32_t texel, struct axis axes[2])
{
    const struct node *nodes = finder->graph->nodes;
    if (!projected_axis(finder, nodes[texel].a, &axes[0]) || !projected_axis(finder, nodes[texel].b, &axes[1]))
        return NODE_UNKNOWN;
    return nodes[axes[0].division].b == nodes[axes[1].division].b ? nodes[axes[0].division].b : NODE_UNKNOWN;
}

bool finder_is_reprojection(struct finder *finder, uint32_t divisor)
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

/* One division may serve several reads, and one read in a function several divisions. */
static uint8_t divisor_variable(struct finder *finder, uint32_t division_at, uint32_t read_at)
{
    for (uint32_t i = 0; i < finder->plan->patch_count; i++) {
        const struct patch *patch = &finder->plan->patches[i];
        if (patch->kind >= PATCH_DIVISOR && patch->kind <= PATCH_PROJECT &&
            patch->at == (patch->kind == PATCH_PROJECT ? read_at : division_at))
            return patch->divisor;
    }
    return finder_next_variable(finder, &finder->divisor_count, SHADER_DIVISORS);
}

int finder_keep_divisor(struct finder *finder, uint32_t division, uint32_t read_at)
{
    uint32_t divisor = finder->graph->nodes[division].b;
    /* A divisor that comes straight from screen position and depth is not a w, but a w over the eye's. */
    struct patch point;
    struct patch keep = {.kind = PATCH_DIVISOR, .site = finder_point(finder, divisor, &point) ? point.site : SITE_SKY};
    keep.divisor = divisor_variable(finder, finder_instruction_of(finder, division), read_at);
    return finder_patch_operand(finder, division, divisor, &keep) ? keep.divisor : -1;
}

bool finder_quotient_patch(struct finder *finder, const struct axis axes[2], struct patch *patch)
{
    *patch = (struct patch){.at = finder_instruction_of(finder, axes[0].quotient), .kind = PATCH_QUOTIENT};
    uint32_t op = patch->at ? reader_at(finder->reader, patch->at).op : SpvOpNop;
    if ((op != SpvOpFDiv && op != SpvOpFMul && op != SpvOpVectorTimesScalar) ||
        finder_instruction_of(finder, axes[1].quotient) != patch->at)
        return false;
    for (int i = 0; i < 2; i++) {
        int component = finder_component_of(finder, axes[i].quotient, axes[i].numerator);
        if (component < 0)
            return false;
        patch->leaves[i] = (struct leaf){.axis = (uint8_t)component, .factor = axes[i].factor};
        patch->leaves[2 + i].factor = axes[i].constant;
    }
    return patch->leaves[0].axis != patch->leaves[1].axis;
}

/* Adds a read to its quotient's patch. False where the quotient cannot know of it: the image is one of an array, or
 * another read takes the same quotient upside down. */
static bool share_quotient(struct finder *finder, uint32_t read_at, const struct patch *own, struct patch *shared)
{
    uint32_t variable = finder_single_image(finder, read_at);
    if (!variable)
        return false;
    for (int i = 0; i < 2; i++)
        if (own->leaves[i].factor != shared->leaves[i].factor || own->leaves[i].axis != shared->leaves[i].axis)
            return false;
    for (int i = 0; i < PATCH_LEAVES; i++) {
        if (!shared->leaves[i].variable || shared->leaves[i].variable == variable) {
            shared->leaves[i].variable = variable;
            return true;
        }
    }
    return false;
}

static struct patch *quotient_at(struct finder *finder, uint32_t at)
{
    for (uint32_t i = 0; i < finder->plan->patch_count; i++)
        if (finder->plan->patches[i].kind == PATCH_QUOTIENT && finder->plan->patches[i].at == at)
            return &finder->plan->patches[i];
    return NULL;
}

static void patch_projected_read(struct finder *finder, uint32_t texel, uint64_t *moved_at_reads)
{
    struct axis axes[2];
    uint32_t divisor = projection_of(finder, texel, axes);
    struct patch read = {.at = finder->graph->nodes[texel].c, .kind = PATCH_PROJECT};
    int variable = divisor ? finder_keep_divisor(finder, axes[0].division, read.at) : -1;
    if (variable < 0)
        return;
    read.divisor = (uint8_t)variable;
    /* Only the frame before has the pixel's own point anywhere else. */
    read.history = !(finder->marks[texel] & MARK_DEPTH_READ) && finder_is_reprojection(finder, divisor);
    read.own_point = graph_is(finder->graph, finder_core(finder->graph, divisor), NODE_INPUT);
    finder_add_patch(finder, &read);

    struct patch own;
    if (finder_quotient_patch(finder, axes, &own)) {
        own.divisor = read.divisor;
        own.history = read.history;
        own.own_point = read.own_point;
        if (!quotient_at(finder, own.at))
            finder_add_patch(finder, &own);
        struct patch *shared = quotient_at(finder, own.at);
        if (shared && share_quotient(finder, read.at, &own, shared))
            return;
    }
    *moved_at_reads |= UINT64_C(1) << read.divisor;
}

/* A position moves once: at its quotient if every read agrees, or else at each read. */
static void settle_quotients(struct screen_space_plan *plan, uint64_t moved_at_reads)
{
    _Static_assert(SHADER_DIVISORS <= 64, "moved_at_reads has a bit for each");
    uint32_t kept = 0;
    for (uint32_t i = 0; i < plan->patch_count; i++) {
        struct patch patch = plan->patches[i];
        bool at_reads = moved_at_reads >> patch.divisor & 1;
        patch.moved = patch.kind == PATCH_PROJECT && !at_reads;
        if (patch.kind != PATCH_QUOTIENT || !at_reads)
            plan->patches[kept++] = patch;
    }
    plan->patch_count = kept;
}

static bool is_depth_of(struct finder *finder, uint32_t texel, uint32_t other)
{
    const struct graph *graph = finder->graph;
    if (!graph_is(graph, texel, NODE_TEXEL) || !(finder->marks[texel] & MARK_PROJECTED))
        return false;
    uint32_t numerator;
    uint32_t scale;
    uint32_t division = form_quotient(graph, finder_core(graph, other), &numerator, &scale);
    struct axis axes[2];
    return division && graph->nodes[division].b == projection_of(finder, texel, axes);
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
    if (!texel || finder->marks[texel] & MARK_MARCHED || finder_distance_texel(graph, other))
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
    for (uint32_t i = 0; i < finder->node_count; i++) {
        struct node node = graph->nodes[i];
        struct axis axes[2];
        if (node.op == NODE_TEXEL && !(finder->marks[i] & MARK_MARCHED) && projection_of(finder, i, axes))
            finder->marks[i] |= MARK_PROJECTED;
        if (node.op == SpvOpFDiv && graph->nodes[node.b].flags & NODE_DEPTH)
            finder->marks[finder_core(graph, node.b)] |= MARK_DEPTH_READ;
        if (sets_against(graph, node)) {
            patch_comparison(finder, i, node.a, node.b);
            patch_comparison(finder, i, node.b, node.a);
        }
    }
    bool has_velocity = finder_find_velocities(finder);
    uint64_t moved_at_reads = 0;
    for (uint32_t i = 0; i < finder->node_count; i++)
        if (finder->marks[i] & MARK_PROJECTED)
            patch_projected_read(finder, i, &moved_at_reads);
    if (has_velocity && moved_at_reads)
        finder_abandon(finder, SPIRV_PARTIAL_VELOCITY);
    settle_quotients(finder->plan, moved_at_reads);
}
