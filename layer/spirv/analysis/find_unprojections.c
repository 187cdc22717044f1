/* The three ways from a pixel to the world: an inverse matrix times (x, y, depth, 1); a ray, normalised or times a
 * distance; and (x * distance, y * distance, distance), written out. */
#include "spirv/analysis/finder.h"

/* A vector's three products come together. Those that have this many other scalars between them are unrelated. */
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

/* Tells a site that reads a plain distance what multiplies it. */
static struct depth_site *note_ray(struct finder *finder, uint32_t scalar, const struct patch *members, size_t count)
{
    uint32_t cores[2];
    struct form form;
    uint32_t texel = finder_core(finder->graph, scalar);
    if (!graph_is(finder->graph, texel, NODE_TEXEL) || !form_of(finder->graph, scalar, &texel, 1, 0, &form))
        return NULL;
    struct depth_site *site = &finder->plan->sites[finder_site(finder, texel, true, cores)];
    if (finder->abandoned || !site->linear)
        return NULL;
    site->factor = form_factor(&form, texel);
    site->constant = form.constant;
    for (size_t i = 0; i < count; i++)
        memcpy(site->ray[i], members[i].leaves, sizeof site->ray[i]);
    return site;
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
    if (ray)
        note_ray(finder, scalar, patches, COUNT_OF(patches));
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
    uint32_t distance;
    uint32_t source; /* the division that makes the distance, or the texel that is one */
    struct patch patch;
};

/* Any texel could be a plain distance, so what multiplies it must be its own position, scaled by a value from a buffer.
 */
static bool may_be_slope(const struct graph *graph, const struct leaf *leaf, bool linear)
{
    if (!linear || leaf->kind == LEAF_VIEW_RAY)
        return leaf->kind != LEAF_DEPTH;
    return leaf->kind != LEAF_NONE && leaf->kind != LEAF_DEPTH && leaf->kind != LEAF_VARYING &&
           !graph_is(graph, leaf->factor, NODE_CONSTANT);
}

static bool slope_of(struct finder *finder, uint32_t product, struct slope *slope)
{
    const struct graph *graph = finder->graph;
    uint32_t operands[3];
    if (!graph_is(graph, product, SpvOpFMul) || !finder_consumed(graph, product, operands))
        return false;
    for (int side = 0; side < 2; side++) {
        uint32_t distance = operands[!side];
        uint32_t texel =
            graph->nodes[distance].flags & (NODE_DEPTH | NODE_DISTANCE) ? texel_behind(graph, distance) : 0;
        uint32_t division = finder_distance_division(graph, distance);
        *slope = (struct slope){product, operands[side], distance, division ? division : texel};
        if (!texel || finder->marks[slope->coordinate] & MARK_RAY ||
            graph->nodes[slope->coordinate].flags & NODE_DEPTH || finder_distance_texel(graph, slope->coordinate))
            continue;
        uint32_t sites_before = finder->plan->site_count;
        bool found = unprojection(finder, slope->coordinate, texel, !division, &slope->patch) >= 0;
        finder->plan->site_count = sites_before;
        return found && slope->patch.leaves[1].kind == LEAF_NONE && may_be_slope(graph, slope->patch.leaves, !division);
    }
    return false;
}

/* What goes through a matrix first is a position in the world, on its way to a shadow map. */
static void mark_coordinate_terms(struct finder *finder)
{
    for (uint32_t node = 0; node < finder->node_count; node++) {
        struct node texel = finder->graph->nodes[node];
        for (int axis = 0; texel.op == NODE_TEXEL && axis < 2; axis++) {
            struct form form;
            if (!form_of(finder->graph, axis ? texel.b : texel.a, NULL, 0, FORM_CONVERSIONS, &form) ||
                finder_matrix_terms(finder->graph, &form) >= 3)
                continue;
            for (uint32_t i = 0; i < form.count; i++)
                finder->marks[form.terms[i].atom] |= MARK_COORDINATE_TERM;
        }
    }
}

/* Here the distance is the third coordinate too, so it becomes the game's and the two slopes do without rho. */
static void patch_slope_pair(struct finder *finder, const struct slope pair[2])
{
    const struct graph *graph = finder->graph;
    bool linear = graph_is(graph, pair->source, NODE_TEXEL);
    uint32_t cores[2];
    uint8_t site = finder_site(finder, texel_behind(graph, pair->distance), linear, cores);
    struct patch patches[] = {pair[0].patch, pair[1].patch};
    /* The layers of an array hold every other pixel, and are read with gathers, which would stay the eye's. */
    if (linear && !finder_single_image(finder, graph->nodes[pair->source].c)) {
        graph_give_up(graph, SPIRV_LAYERED_DISTANCES);
        return;
    }
    if (finder->abandoned || (linear && !note_ray(finder, pair->distance, patches, COUNT_OF(patches))))
        return;
    for (size_t i = 0; i < COUNT_OF(patches); i++) {
        patches[i].kind = PATCH_SLOPE;
        patches[i].site = site;
        finder_patch_operand(finder, pair[i].product, pair[i].coordinate, &patches[i]);
    }
    if (!linear)
        finder_patch_operand(finder, pair->source, graph->nodes[pair->source].b,
                             &(struct patch){.kind = PATCH_RESCALE, .site = site});
    finder->plan->sites[site].rescaled = true;
}

static void patch_slopes(struct finder *finder)
{
    struct slope pair[2] = {0};
    bool marked = false;
    for (uint32_t node = 0; node < finder->node_count; node++) {
        if (!slope_of(finder, node, &pair[1]))
            continue;
        if (pair[0].source != pair[1].source || same_leaf(pair[0].patch.leaves, pair[1].patch.leaves)) {
            pair[0] = pair[1];
            continue;
        }
        /* A blur that grows with distance has the same products. */
        if (!marked)
            mark_coordinate_terms(finder);
        marked = true;
        if (!(finder->marks[node] & MARK_COORDINATE_TERM))
            patch_slope_pair(finder, pair);
    }
}

void finder_find_unprojections(struct finder *finder)
{
    const struct graph *graph = finder->graph;
    struct groups groups = {0};
    struct patch first_point = {0};
    for (uint32_t node = 0; node < finder->node_count; node++) {
        struct patch patch;
        uint32_t operands[3];
        uint32_t count = finder_consumed(graph, node, operands);
        uint32_t op = graph->nodes[node].op;
        if (count && op == SpvOpFDiv)
            finder_consider_point(finder, operands[1], &first_point);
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
    patch_slopes(finder);
}
