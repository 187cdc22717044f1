/* Finds where a fragment or compute shader turns screen position into a place in the world, or a place in the world
 * into a texture coordinate. Both go through the game's matrices, which know nothing of the eye. */
#include "spirv/form.h"
#include "spirv/shader.h"

#include <stdlib.h>

#define OPEN_GROUPS 8
#define MAX_SEARCH 64 /* nodes looked at on a way back from one use */

enum mark {
    MARK_RAY = 1,
    MARK_NOT_A_POINT = 2,
    MARK_SEARCHED = 4
};

/* Values that are multiplied by one scalar. Three of them may be a vector. */
struct group {
    uint32_t scalar;
    uint32_t count;
    uint32_t members[3];
};

struct finder {
    struct screen_plan *plan;
    const struct walk *walk;
    const struct reader *reader;
    struct graph *graph;
    uint32_t node_count; /* those that the shader made; forms add more */
    uint8_t *marks;
    struct group groups[OPEN_GROUPS];
    uint32_t group_count;
    bool has_rays;
    bool overflow;
};

static const struct visit *visit_of(const struct finder *finder, uint32_t node)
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

static void share_slots(struct screen_plan *plan, uint32_t first, uint32_t second)
{
    uint32_t old = plan->sites[second].slot;
    for (uint32_t i = 0; first >= SITE_FIRST_READ && second >= SITE_FIRST_READ && i < plan->site_count; i++)
        if (plan->sites[i].slot == old)
            plan->sites[i].slot = plan->sites[first].slot;
}

/* An instruction in a function that is called again has its patch already. */
static void add_patch(struct finder *finder, const struct patch *patch)
{
    struct screen_plan *plan = finder->plan;
    for (uint32_t i = plan->patch_count; i-- > 0;) {
        const struct patch *other = &plan->patches[i];
        if (other->at == patch->at && other->kind == patch->kind && other->word == patch->word &&
            other->component == patch->component) {
            share_slots(plan, other->site, patch->site);
            return;
        }
    }
    if (plan->patch_count == SHADER_MAX_PATCHES)
        finder->overflow = true;
    else
        plan->patches[plan->patch_count++] = *patch;
}

/* Patches each place where the instruction that made `user` has `node` in a scalar or vector operand. */
static bool patch_operand(struct finder *finder, uint32_t user, uint32_t node, struct patch *patch)
{
    const struct visit *visit = visit_of(finder, user);
    if (!visit)
        return false;
    struct inst inst = reader_at(finder->reader, visit->at);
    bool found = false;
    patch->at = visit->at;
    for (uint32_t i = 0; i < VISIT_OPERANDS; i++) {
        patch->word = (uint8_t)(visit_operand_word(inst) + i);
        /* An image instruction's third operand is a mask, not an id. */
        if ((i == 2 && graph_is(finder->graph, user, NODE_CUBE)) || visit->operands[i].count > 4)
            continue;
        for (patch->component = 0; patch->component < visit->operands[i].count; patch->component++) {
            if (walk_scalar(finder->walk, visit->operands[i], patch->component) == node) {
                add_patch(finder, patch);
                found = true;
            }
        }
    }
    return found;
}

static bool single_term(struct finder *finder, uint32_t node, unsigned options, struct form_term *term)
{
    struct form form;
    if (!form_of(finder->graph, node, NULL, 0, options, &form) || form.count != 1)
        return false;
    *term = form.terms[0];
    return true;
}

/* The axis of the image size that a node is, as a float, or READER_NONE. */
static uint32_t size_axis(const struct graph *graph, uint32_t node)
{
    if (graph_is(graph, node, SpvOpConvertSToF) || graph_is(graph, node, SpvOpConvertUToF))
        node = graph->nodes[node].a;
    return graph_is(graph, node, NODE_SIZE) ? graph->nodes[node].c : READER_NONE;
}

static struct leaf input_leaf(const struct finder *finder, struct node input, uint32_t factor)
{
    const struct reader *reader = finder->reader;
    if (input.c == SpvBuiltInFragCoord && input.b < 2)
        return (struct leaf){LEAF_PIXEL, (uint8_t)input.b, 0, factor};
    uint32_t type = reader_pointee(reader, input.a);
    struct inst scalar = reader_component(reader, type);
    if (input.c != READER_NONE || scalar.op != SpvOpTypeFloat || inst_word(scalar, 2) != 32 ||
        reader_def(reader, type).op == SpvOpTypeMatrix ||
        reader_decoration(reader, input.a, READER_NONE, SpvDecorationFlat) != READER_NONE)
        return (struct leaf){LEAF_NONE};
    return (struct leaf){LEAF_VARYING, (uint8_t)input.b, input.a, factor};
}

static struct leaf screen_leaf(struct finder *finder, struct form_term term)
{
    struct graph *graph = finder->graph;
    if (graph_is(graph, term.atom, NODE_INPUT))
        return input_leaf(finder, graph->nodes[term.atom], term.factor);
    uint32_t numerator;
    uint32_t scale;
    uint32_t division = form_quotient(graph, term.atom, &numerator, &scale);
    uint32_t axis = division ? size_axis(graph, graph->nodes[division].b) : READER_NONE;
    struct form_term pixel;
    if (axis >= 2 || !single_term(finder, numerator, FORM_CONVERSIONS, &pixel))
        return (struct leaf){LEAF_NONE};
    uint32_t factor = graph_multiply(graph, graph_multiply(graph, term.factor, scale), pixel.factor);
    return (struct leaf){LEAF_FRACTION, (uint8_t)axis, 0, factor};
}

/* The site of a depth value, and the atoms that its texture coordinate is made from. */
static uint8_t site_of(struct finder *finder, uint32_t depth, bool linear, uint32_t atoms[2])
{
    struct screen_plan *plan = finder->plan;
    struct node texel = finder->graph->nodes[depth];
    if (texel.op != NODE_TEXEL)
        return SITE_FRAGMENT;
    struct depth_site site = {.at = texel.c, .slot = plan->site_count, .linear = linear};
    for (int axis = 0; axis < 2; axis++) {
        struct form_term term;
        if (!single_term(finder, axis ? texel.b : texel.a, FORM_CONVERSIONS, &term))
            continue;
        atoms[axis] = term.atom;
        if (graph_is(finder->graph, term.atom, NODE_INPUT))
            site.coordinates[axis] = input_leaf(finder, finder->graph->nodes[term.atom], term.factor);
        if (site.coordinates[axis].kind == LEAF_NONE)
            site.coordinates[axis] = (struct leaf){LEAF_COORDINATE, (uint8_t)axis, 0, term.factor};
    }
    for (uint32_t i = SITE_FIRST_READ; i < plan->site_count; i++)
        if (plan->sites[i].at == site.at)
            return (uint8_t)i;
    if (plan->site_count == SHADER_MAX_SITES) {
        finder->overflow = true;
        return SITE_SKY;
    }
    plan->sites[plan->site_count] = site;
    return (uint8_t)plan->site_count++;
}

/* Makes a patch from a form, if all its atoms are leaves. `depth` is the depth value in play, or NODE_UNKNOWN. */
static bool unprojection(struct finder *finder, const struct form *form, uint32_t depth, bool linear,
                         struct patch *patch)
{
    if (form->count > PATCH_LEAVES)
        return false;
    uint32_t sites_before = finder->plan->site_count;
    uint32_t atoms[2] = {NODE_UNKNOWN, NODE_UNKNOWN};
    *patch = (struct patch){.kind = PATCH_UNPROJECT, .site = depth ? site_of(finder, depth, linear, atoms) : SITE_SKY};
    for (uint32_t i = 0; i < form->count; i++) {
        struct form_term term = form->terms[i];
        if (depth && term.atom == depth)
            patch->leaves[i] = (struct leaf){LEAF_DEPTH, 0, 0, term.factor};
        else if (term.atom && (term.atom == atoms[0] || term.atom == atoms[1]))
            patch->leaves[i] = (struct leaf){LEAF_COORDINATE, term.atom == atoms[1], 0, term.factor};
        else
            patch->leaves[i] = screen_leaf(finder, term);
        if (patch->leaves[i].kind == LEAF_NONE) {
            finder->plan->site_count = sites_before;
            return false;
        }
    }
    return true;
}

/* How many of a form's factors come from a buffer. */
static uint32_t matrix_terms(const struct graph *graph, const struct form *form)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < form->count; i++)
        count += !graph_is(graph, form->terms[i].factor, NODE_CONSTANT);
    return count;
}

/* Whether a node is a row of a matrix times (screen x, screen y, depth, 1). */
static bool point_patch(struct finder *finder, uint32_t node, struct patch *patch)
{
    struct graph *graph = finder->graph;
    const unsigned flags = NODE_DEPTH | NODE_SCALED;
    if ((graph->nodes[node].flags & flags) != flags || finder->marks[node] & MARK_NOT_A_POINT)
        return false;
    struct form form;
    uint32_t depth = NODE_UNKNOWN;
    if (form_of(graph, node, NULL, 0, FORM_CONVERSIONS, &form) && matrix_terms(graph, &form) >= 3)
        for (uint32_t i = 0; i < form.count; i++)
            depth = graph->nodes[form.terms[i].atom].flags & NODE_DEPTH ? form.terms[i].atom : depth;
    if (depth && unprojection(finder, &form, depth, false, patch))
        return true;
    finder->marks[node] |= MARK_NOT_A_POINT;
    return false;
}

/* The nodes that a node uses in a way that is not affine. */
static uint32_t consumed(const struct graph *graph, uint32_t node, uint32_t operands[3])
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

/* The operands of arithmetic, affine or not. */
static uint32_t operands_of(const struct graph *graph, uint32_t node, uint32_t operands[3])
{
    uint32_t count = consumed(graph, node, operands);
    uint32_t op = graph->nodes[node].op;
    return op == SpvOpSelect ? 3 : op == SpvOpFAdd || op == SpvOpFMul || op == SpvOpFDiv ? 2 : count;
}

/* The depth value that a distance, or something affine in it, is made from. */
static uint32_t depth_behind(const struct graph *graph, uint32_t node)
{
    for (int step = 0; step < MAX_SEARCH; step++) {
        uint32_t operands[3];
        uint32_t count = operands_of(graph, node, operands);
        if (!count)
            break;
        node = NODE_UNKNOWN;
        for (uint32_t i = 0; i < count; i++)
            node = graph->nodes[operands[i]].flags & (NODE_DEPTH | NODE_DISTANCE) ? operands[i] : node;
    }
    return graph_is(graph, node, NODE_TEXEL) ? node : NODE_UNKNOWN;
}

static bool ray_patch(struct finder *finder, uint32_t node, uint32_t scalar, struct patch *patch)
{
    struct graph *graph = finder->graph;
    struct form form;
    if (graph->nodes[node].flags & (NODE_DEPTH | NODE_DISTANCE | NODE_UNIFORM) ||
        !form_of(graph, node, NULL, 0, FORM_CONVERSIONS | FORM_PLANES, &form))
        return false;
    bool linear = !(graph->nodes[scalar].flags & NODE_DISTANCE);
    if (!unprojection(finder, &form, depth_behind(graph, scalar), linear, patch))
        return false;
    bool from_vertices = true;
    for (uint32_t i = 0; i < form.count; i++)
        from_vertices &= patch->leaves[i].kind == LEAF_VARYING;
    return from_vertices || matrix_terms(graph, &form) >= 2;
}

/* Three values are a view ray when each is a varying of its own, or a matrix's row times screen position. */
static void consider_ray(struct finder *finder, const uint32_t members[3], uint32_t scalar)
{
    uint32_t sites_before = finder->plan->site_count;
    struct patch patches[3];
    bool ray = members[0] != members[1] && members[1] != members[2] && members[0] != members[2];
    for (int i = 0; i < 3 && ray; i++)
        ray = ray_patch(finder, members[i], scalar, &patches[i]);
    finder->plan->site_count = sites_before;
    for (int i = 0; i < 3 && ray; i++) {
        const struct leaf *own = patches[i].leaves;
        const struct leaf *next = patches[(i + 1) % 3].leaves;
        ray = own[1].kind != LEAF_NONE || own->variable != next->variable || own->axis != next->axis;
    }
    for (int i = 0; i < 3 && ray; i++)
        finder->marks[members[i]] |= MARK_RAY;
    finder->has_rays |= ray;
}

static bool scales_a_ray(const struct graph *graph, uint32_t scalar)
{
    struct node node = graph->nodes[scalar];
    if (node.flags & (NODE_DEPTH | NODE_DISTANCE))
        return true;
    if (node.op == SpvOpFDiv)
        node = graph->nodes[node.b];
    return node.op == NODE_GLSL + GLSLstd450Sqrt || node.op == NODE_GLSL + GLSLstd450InverseSqrt;
}

static void group_product(struct finder *finder, uint32_t member, uint32_t scalar)
{
    if (!scales_a_ray(finder->graph, scalar))
        return;
    struct group *group = NULL;
    for (int i = 0; i < OPEN_GROUPS; i++)
        group = finder->groups[i].scalar == scalar ? &finder->groups[i] : group;
    if (!group) {
        group = &finder->groups[finder->group_count++ % OPEN_GROUPS];
        *group = (struct group){scalar};
    }
    group->members[group->count++] = member;
    if (group->count == 3) {
        consider_ray(finder, group->members, scalar);
        group->count = 0;
    }
}

static void find_points_and_rays(struct finder *finder)
{
    struct graph *graph = finder->graph;
    struct patch patch;
    uint32_t operands[3];
    for (uint32_t node = 0; node < finder->node_count; node++) {
        uint32_t count = consumed(graph, node, operands);
        uint32_t op = graph->nodes[node].op;
        for (uint32_t i = 0; i < count; i++)
            if (point_patch(finder, operands[i], &patch))
                patch_operand(finder, node, operands[i], &patch);
        if (op == NODE_CUBE)
            consider_ray(finder, operands, NODE_UNKNOWN);
        if (count && (op == SpvOpFMul || op == SpvOpFDiv))
            group_product(finder, operands[0], operands[1]);
        if (count && op == SpvOpFMul)
            group_product(finder, operands[1], operands[0]);
    }
    for (uint32_t node = 0; finder->has_rays && node < finder->node_count; node++) {
        uint32_t count = consumed(graph, node, operands);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t scalar = graph_is(graph, node, SpvOpFMul) ? operands[!i] : NODE_UNKNOWN;
            if (finder->marks[operands[i]] & MARK_RAY && ray_patch(finder, operands[i], scalar, &patch))
                patch_operand(finder, node, operands[i], &patch);
        }
    }
}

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
    bool shared = matrix_terms(graph, &bottom) >= 3;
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

static void find_projected_read(struct finder *finder, struct node texel)
{
    struct graph *graph = finder->graph;
    uint32_t first = perspective_division(finder, texel.a);
    uint32_t second = first ? perspective_division(finder, texel.b) : NODE_UNKNOWN;
    uint32_t divisor = graph->nodes[first].b;
    if (!second || graph->nodes[second].b != divisor)
        return;
    /* A divisor that comes straight from screen position and depth is not a w, but a w over the eye's. */
    struct patch point;
    struct patch keep = {.kind = PATCH_DIVISOR, .site = point_patch(finder, divisor, &point) ? point.site : SITE_SKY};
    if (patch_operand(finder, first, divisor, &keep))
        add_patch(finder, &(struct patch){.at = texel.c, .kind = PATCH_PROJECT});
}

static bool patch_tile(struct finder *finder, uint32_t user, uint32_t node)
{
    const struct graph *graph = finder->graph;
    uint32_t op = graph->nodes[user].op;
    bool divides =
        op == SpvOpUDiv || op == SpvOpSDiv || op == SpvOpShiftRightLogical || op == SpvOpShiftRightArithmetic;
    struct form_term term;
    if (!single_term(finder, node, divides ? FORM_CONVERSIONS : 0, &term))
        return false;
    struct node input = graph->nodes[term.atom];
    if (input.op != NODE_INPUT || input.c != SpvBuiltInFragCoord || input.b > 2)
        return false;
    /* An undivided pixel coordinate indexes something that the pixel has to itself. */
    if (input.b < 2 && (term.factor == NODE_ONE) != divides)
        return false;
    struct patch patch = {.kind = divides ? PATCH_TILE_INDEX : PATCH_TILE, .site = SITE_FRAGMENT};
    patch.leaves[0] = (struct leaf){input.b == 2 ? LEAF_DEPTH : LEAF_PIXEL, (uint8_t)input.b, 0, term.factor};
    /* A deferred pass has no depth of its own. */
    for (uint32_t i = SITE_FIRST_READ; input.b < 2 && i < finder->plan->site_count; i++)
        if (patch.site == SITE_FRAGMENT)
            patch.site = (uint8_t)i;
    return patch_operand(finder, user, node, &patch);
}

/* Light lists are built for tiles of the game's view. */
static void find_tiles(struct finder *finder, uint32_t index)
{
    const struct graph *graph = finder->graph;
    uint32_t pending[MAX_SEARCH] = {index};
    for (uint32_t count = 1; count;) {
        uint32_t node = pending[--count];
        uint32_t operands[3];
        if (finder->marks[node] & MARK_SEARCHED)
            continue;
        finder->marks[node] |= MARK_SEARCHED;
        bool affine = !consumed(graph, node, operands);
        for (uint32_t i = operands_of(graph, node, operands); i-- > 0;)
            if (graph->nodes[operands[i]].flags & NODE_PIXEL && (affine || !patch_tile(finder, node, operands[i])) &&
                count < MAX_SEARCH)
                pending[count++] = operands[i];
    }
}

/* A compute shader's own pixel is where it stores. As a float, that gains the place of the real pixel within it. */
static void find_pixel_conversions(struct finder *finder)
{
    const struct walk *walk = finder->walk;
    const struct node *nodes = finder->graph->nodes;
    uint32_t pixel[2] = {NODE_UNKNOWN, NODE_UNKNOWN};
    for (uint32_t i = 0; i < walk->visit_count && !pixel[0]; i++) {
        struct inst inst = reader_at(finder->reader, walk->visits[i].at);
        if (inst.op != SpvOpImageWrite ||
            !inst_is_2d_image(reader_image_type(finder->reader, reader_id(finder->reader, inst_word(inst, 1))->type)))
            continue;
        for (uint32_t axis = 0; axis < 2; axis++)
            pixel[axis] = walk_scalar(walk, walk->visits[i].operands[1], axis);
    }
    for (uint32_t node = finder->node_count; node-- > 0;) {
        struct node conversion = nodes[node];
        /* A round trip back to an integer would land on the pixel before. */
        if (conversion.op == SpvOpConvertFToS || conversion.op == SpvOpConvertFToU)
            finder->marks[conversion.a] |= MARK_SEARCHED;
        if ((conversion.op != SpvOpConvertSToF && conversion.op != SpvOpConvertUToF) || !conversion.a ||
            conversion.flags & NODE_UNIFORM || finder->marks[node] & MARK_SEARCHED)
            continue;
        for (uint8_t axis = 0; axis < 2; axis++)
            if (conversion.a == pixel[axis])
                patch_operand(finder, node, conversion.a,
                              &(struct patch){.kind = PATCH_PHASE, .leaves = {{.axis = axis}}});
    }
}

static int compare_patches(const void *a, const void *b)
{
    const struct patch *left = a;
    const struct patch *right = b;
    uint64_t left_key = (uint64_t)left->at << 32 | (uint32_t)left->kind << 16 | left->word << 8u | left->component;
    uint64_t right_key = (uint64_t)right->at << 32 | (uint32_t)right->kind << 16 | right->word << 8u | right->component;
    return (left_key > right_key) - (left_key < right_key);
}

static bool keep_factors(struct spirv_shader *shader, const struct graph *graph)
{
    struct screen_plan *plan = &shader->screen;
    uint32_t **roots = calloc(plan->patch_count * PATCH_LEAVES + plan->site_count * 2, sizeof *roots);
    if (!roots)
        return false;
    size_t count = 0;
    for (uint32_t i = 0; i < plan->patch_count * PATCH_LEAVES; i++)
        roots[count++] = &plan->patches[i / PATCH_LEAVES].leaves[i % PATCH_LEAVES].factor;
    for (uint32_t i = 0; i < plan->site_count * 2; i++)
        roots[count++] = &plan->sites[i / 2].coordinates[i % 2].factor;
    bool kept = graph_extract(graph, roots, count, SHADER_MAX_NODES, &shader->uniforms);
    free(roots);
    struct load_path path;
    for (uint32_t i = 0; kept && i < shader->uniforms.count; i++)
        kept =
            !graph_is(&shader->uniforms, i, NODE_LOAD) || graph_load_path(&shader->uniforms, &shader->reader, i, &path);
    return kept;
}

static void find_all(struct finder *finder)
{
    const struct node *nodes = finder->graph->nodes;
    find_points_and_rays(finder);
    for (uint32_t node = 0; node < finder->node_count; node++) {
        if (nodes[node].op == NODE_TEXEL)
            find_projected_read(finder, nodes[node]);
        if (nodes[node].op == NODE_CHAIN && nodes[nodes[node].b].flags & NODE_PIXEL)
            find_tiles(finder, nodes[node].b);
    }
    if (finder->reader->stage == SPIRV_COMPUTE)
        find_pixel_conversions(finder);
}

static void *duplicate(const void *bytes, size_t size)
{
    void *copy = malloc(size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

void shader_find_screen_uses(struct spirv_shader *shader, const struct walk *walk)
{
    struct depth_site sites[SHADER_MAX_SITES];
    sites[SITE_SKY] = (struct depth_site){.slot = SITE_SKY, .linear = true};
    sites[SITE_FRAGMENT] = (struct depth_site){.slot = SITE_FRAGMENT};
    struct screen_plan found = {sites, SITE_FIRST_READ, malloc(SHADER_MAX_PATCHES * sizeof *found.patches), 0};
    struct finder finder = {&found, walk, walk->reader, walk->graph, walk->graph->count};
    finder.marks = calloc(finder.node_count, 1);
    if (found.patches && finder.marks)
        find_all(&finder);

    struct screen_plan *plan = &shader->screen;
    if (found.patch_count && !finder.overflow) {
        qsort(found.patches, found.patch_count, sizeof *found.patches, compare_patches);
        *plan = (struct screen_plan){duplicate(sites, found.site_count * sizeof *sites), found.site_count,
                                     duplicate(found.patches, found.patch_count * sizeof *found.patches),
                                     found.patch_count};
        if (!plan->sites || !plan->patches || !keep_factors(shader, walk->graph))
            plan->patch_count = plan->site_count = 0;
    }
    for (uint32_t i = 0; i < plan->patch_count && plan->site_count == SITE_FIRST_READ; i++)
        shader->facts.has_sky_ray |= plan->patches[i].kind == PATCH_UNPROJECT && plan->patches[i].site == SITE_SKY;
    free(found.patches);
    free(finder.marks);
}
