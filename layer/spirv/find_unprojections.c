/* The three ways from a pixel to the world: an inverse matrix times (x, y, depth, 1); a ray, normalised or times a
 * distance; and (x * distance, y * distance, distance), written out. */
#include "spirv/finder.h"

#define OPEN_GROUPS 8

/* Values that are multiplied by one scalar. Three of them may be a vector. */
struct group {
    uint32_t scalar;
    uint32_t count;
    uint32_t members[3];
};

struct groups {
    struct group open[OPEN_GROUPS];
    uint32_t count;
    bool has_rays;
};

/* Makes a patch, if the node is affine in leaves alone. `depth` is the depth value in play, or NODE_UNKNOWN. Returns
 * how many of its factors come from a buffer, or -1. Makes the site in any case. */
static int unprojection(struct finder *finder, uint32_t node, uint32_t depth, bool linear, struct patch *patch)
{
    uint32_t cores[2];
    struct form form;
    *patch = (struct patch){.kind = PATCH_UNPROJECT, .site = finder_site(finder, depth, linear, cores)};
    if (!form_of(finder->graph, node, cores, 2, FORM_CONVERSIONS | FORM_PLANES, &form) || form.count > PATCH_LEAVES)
        return -1;
    for (uint32_t i = 0; i < form.count; i++) {
        struct form_term term = form.terms[i];
        if (depth && term.atom == depth)
            patch->leaves[i] = (struct leaf){.kind = LEAF_DEPTH, .factor = term.factor};
        else if (term.atom && (term.atom == cores[0] || term.atom == cores[1]))
            patch->leaves[i] =
                (struct leaf){.kind = LEAF_COORDINATE, .axis = term.atom == cores[1], .factor = term.factor};
        else
            patch->leaves[i] = finder_leaf(finder, term);
        if (patch->leaves[i].kind == LEAF_NONE)
            return -1;
    }
    return (int)finder_matrix_terms(finder->graph, &form);
}

bool finder_point(struct finder *finder, uint32_t node, struct patch *patch)
{
    struct graph *graph = finder->graph;
    const unsigned flags = NODE_DEPTH | NODE_SCALED;
    if ((graph->nodes[node].flags & flags) != flags || finder->marks[node] & MARK_NOT_A_POINT)
        return false;
    struct form form;
    uint32_t depth = NODE_UNKNOWN;
    if (form_of(graph, node, NULL, 0, FORM_CONVERSIONS, &form) && finder_matrix_terms(graph, &form) >= 3)
        for (uint32_t i = 0; i < form.count; i++)
            depth = graph->nodes[form.terms[i].atom].flags & NODE_DEPTH ? form.terms[i].atom : depth;
    uint32_t sites_before = finder->plan->site_count;
    if (depth && unprojection(finder, node, depth, false, patch) >= 3) {
        finder->unprojected_texel = graph_is(graph, depth, NODE_TEXEL) ? depth : NODE_UNKNOWN;
        return true;
    }
    finder->plan->site_count = sites_before;
    finder->marks[node] |= MARK_NOT_A_POINT;
    return false;
}

/* The texel that a scalar is a distance from: through a division, or as it stands. */
static uint32_t texel_behind(const struct graph *graph, uint32_t scalar)
{
    uint32_t core = finder_core(graph, scalar);
    return graph_is(graph, core, NODE_TEXEL) ? core : finder_distance_texel(graph, scalar);
}

static bool ray_patch(struct finder *finder, uint32_t node, uint32_t scalar, struct patch *patch)
{
    struct graph *graph = finder->graph;
    if (graph->nodes[node].flags & (NODE_DEPTH | NODE_DISTANCE | NODE_UNIFORM))
        return false;
    bool linear = !(graph->nodes[scalar].flags & NODE_DISTANCE);
    int from_buffers = unprojection(finder, node, texel_behind(graph, scalar), linear, patch);
    bool from_vertices = from_buffers >= 0;
    for (int i = 0; i < PATCH_LEAVES; i++)
        from_vertices &= patch->leaves[i].kind == LEAF_VARYING || patch->leaves[i].kind == LEAF_NONE;
    return from_vertices || from_buffers >= 2;
}

static bool same_leaf(const struct leaf *a, const struct leaf *b)
{
    return a->kind == b->kind && a->variable == b->variable && a->vector == b->vector && a->axis == b->axis;
}

/* Three values are a view ray when each is a varying of its own, or a matrix's row times screen position. */
static bool consider_ray(struct finder *finder, const uint32_t members[3], uint32_t scalar)
{
    uint32_t sites_before = finder->plan->site_count;
    struct patch patches[3];
    bool ray = members[0] != members[1] && members[1] != members[2] && members[0] != members[2];
    for (int i = 0; i < 3 && ray; i++)
        ray = ray_patch(finder, members[i], scalar, &patches[i]);
    finder->plan->site_count = sites_before;
    for (int i = 0; i < 3 && ray; i++)
        ray = patches[i].leaves[1].kind != LEAF_NONE || !same_leaf(patches[i].leaves, patches[(i + 1) % 3].leaves);
    for (int i = 0; i < 3 && ray; i++)
        finder->marks[members[i]] |= MARK_RAY;
    return ray;
}

static bool scales_a_ray(const struct graph *graph, uint32_t scalar)
{
    struct node node = graph->nodes[scalar];
    if (node.flags & (NODE_DEPTH | NODE_DISTANCE) && texel_behind(graph, scalar))
        return true;
    if (node.op == SpvOpFDiv)
        node = graph->nodes[node.b];
    return node.op == NODE_GLSL + GLSLstd450Sqrt || node.op == NODE_GLSL + GLSLstd450InverseSqrt;
}

static void group_product(struct finder *finder, struct groups *groups, uint32_t member, uint32_t scalar)
{
    if (member == scalar || !scales_a_ray(finder->graph, scalar))
        return;
    struct group *group = NULL;
    for (int i = 0; i < OPEN_GROUPS; i++)
        group = groups->open[i].scalar == scalar ? &groups->open[i] : group;
    if (!group) {
        group = &groups->open[groups->count++ % OPEN_GROUPS];
        *group = (struct group){scalar};
    }
    group->members[group->count++] = member;
    if (group->count < 3)
        return;
    bool ray = consider_ray(finder, group->members, scalar);
    groups->has_rays |= ray;
    memmove(group->members, group->members + 1, 2 * sizeof *group->members);
    group->count = ray ? 0 : 2;
}

static void patch_rays(struct finder *finder)
{
    const struct graph *graph = finder->graph;
    for (uint32_t node = 0; node < finder->node_count; node++) {
        uint32_t operands[3];
        uint32_t count = finder_consumed(graph, node, operands);
        for (uint32_t i = 0; i < count; i++) {
            struct patch patch;
            uint32_t scalar = graph_is(graph, node, SpvOpFMul) ? operands[!i] : NODE_UNKNOWN;
            if (finder->marks[operands[i]] & MARK_RAY && ray_patch(finder, operands[i], scalar, &patch))
                finder_patch_operand(finder, node, operands[i], &patch);
        }
    }
}

/* A product of one screen coordinate and the scene's distance. */
struct slope {
    uint32_t product;
    uint32_t coordinate;
    uint32_t division;
    struct patch patch;
};

static bool slope_of(struct finder *finder, uint32_t product, struct slope *slope)
{
    const struct graph *graph = finder->graph;
    uint32_t operands[3];
    if (!graph_is(graph, product, SpvOpFMul) || !(graph->nodes[product].flags & NODE_DISTANCE) ||
        !finder_consumed(graph, product, operands))
        return false;
    for (int side = 0; side < 2; side++) {
        uint32_t texel = finder_distance_texel(graph, operands[!side]);
        *slope = (struct slope){product, operands[side], finder_distance_division(graph, operands[!side])};
        if (!texel || finder->marks[slope->coordinate] & MARK_RAY || finder_distance_texel(graph, slope->coordinate))
            continue;
        return unprojection(finder, slope->coordinate, texel, false, &slope->patch) >= 0 &&
               slope->patch.leaves[0].kind != LEAF_DEPTH && slope->patch.leaves[1].kind == LEAF_NONE;
    }
    return false;
}

static void mark_coordinate_terms(struct finder *finder)
{
    for (uint32_t node = 0; node < finder->node_count; node++) {
        struct node texel = finder->graph->nodes[node];
        for (int axis = 0; texel.op == NODE_TEXEL && axis < 2; axis++) {
            struct form form;
            if (!form_of(finder->graph, axis ? texel.b : texel.a, NULL, 0, FORM_CONVERSIONS, &form))
                continue;
            for (uint32_t i = 0; i < form.count; i++)
                finder->marks[form.terms[i].atom] |= MARK_COORDINATE_TERM;
        }
    }
}

/* Here the distance is the third coordinate too, so it becomes the game's and the two slopes do without rho. */
static void patch_slopes(struct finder *finder)
{
    struct slope first = {0};
    bool marked = false;
    for (uint32_t node = 0; node < finder->node_count; node++) {
        struct slope second;
        if (!slope_of(finder, node, &second))
            continue;
        if (first.division != second.division || same_leaf(first.patch.leaves, second.patch.leaves)) {
            first = second;
            continue;
        }
        /* A blur that grows with distance has the same products. */
        if (!marked)
            mark_coordinate_terms(finder);
        marked = true;
        if (finder->marks[node] & MARK_COORDINATE_TERM)
            continue;
        first.patch.kind = second.patch.kind = PATCH_SLOPE;
        finder_patch_operand(finder, first.product, first.coordinate, &first.patch);
        finder_patch_operand(finder, second.product, second.coordinate, &second.patch);
        finder_patch_operand(finder, second.division, finder->graph->nodes[second.division].b,
                             &(struct patch){.kind = PATCH_RESCALE, .site = second.patch.site});
        finder->plan->sites[second.patch.site].rescaled = true;
    }
}

void finder_find_unprojections(struct finder *finder)
{
    const struct graph *graph = finder->graph;
    struct groups groups = {0};
    bool has_distances = false;
    for (uint32_t node = 0; node < finder->node_count; node++) {
        struct patch patch;
        uint32_t operands[3];
        uint32_t count = finder_consumed(graph, node, operands);
        uint32_t op = graph->nodes[node].op;
        has_distances |= graph->nodes[node].flags & NODE_DISTANCE;
        for (uint32_t i = 0; i < count; i++)
            if (finder_point(finder, operands[i], &patch))
                finder_patch_operand(finder, node, operands[i], &patch);
        if (op == NODE_CUBE)
            groups.has_rays |= consider_ray(finder, operands, NODE_UNKNOWN);
        if (count && (op == SpvOpFMul || op == SpvOpFDiv))
            group_product(finder, &groups, operands[0], operands[1]);
        if (count && op == SpvOpFMul)
            group_product(finder, &groups, operands[1], operands[0]);
    }
    if (groups.has_rays)
        patch_rays(finder);
    if (has_distances)
        patch_slopes(finder);
}
