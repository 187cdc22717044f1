/* Gathers a fragment or compute shader's patches, and finds those that only count pixels. */
#include "spirv/finder.h"

#include <stdlib.h>

static bool patch_tile(struct finder *finder, uint32_t user, uint32_t node)
{
    const struct graph *graph = finder->graph;
    uint32_t op = graph->nodes[user].op;
    bool divides =
        op == SpvOpUDiv || op == SpvOpSDiv || op == SpvOpShiftRightLogical || op == SpvOpShiftRightArithmetic;
    struct form_term term;
    if (!finder_single_term(finder, node, divides ? FORM_CONVERSIONS : 0, &term))
        return false;
    struct node input = graph->nodes[term.atom];
    if (input.op != NODE_INPUT || input.c != SpvBuiltInFragCoord || input.b > 2)
        return false;
    /* An undivided pixel coordinate indexes something that the pixel has to itself. */
    if (input.b < 2 && (term.factor == NODE_ONE) != divides)
        return false;
    struct patch patch = {.kind = divides ? PATCH_TILE_INDEX : PATCH_TILE, .site = SITE_FRAGMENT};
    patch.leaves[0] =
        (struct leaf){.kind = input.b == 2 ? LEAF_DEPTH : LEAF_PIXEL, .axis = (uint8_t)input.b, .factor = term.factor};
    /* A deferred pass has no depth of its own. */
    for (uint32_t i = 0; input.b < 2 && i < finder->plan->patch_count && patch.site == SITE_FRAGMENT; i++) {
        const struct patch *other = &finder->plan->patches[i];
        if (other->kind <= PATCH_SLOPE && other->site >= SITE_FIRST_READ && !finder->plan->sites[other->site].linear)
            patch.site = other->site;
    }
    return finder_patch_operand(finder, user, node, &patch);
}

/* Light lists are built for tiles of the game's view. */
static void find_tiles(struct finder *finder, uint32_t index)
{
    const struct graph *graph = finder->graph;
    uint32_t pending[FINDER_MAX_SEARCH] = {index};
    for (uint32_t count = 1; count;) {
        uint32_t node = pending[--count];
        uint32_t operands[3];
        if (finder->marks[node] & MARK_SEARCHED)
            continue;
        finder->marks[node] |= MARK_SEARCHED;
        bool affine = !finder_consumed(graph, node, operands);
        for (uint32_t i = finder_operands(graph, node, operands); i-- > 0;)
            if (graph->nodes[operands[i]].flags & NODE_PIXEL && (affine || !patch_tile(finder, node, operands[i])) &&
                count < FINDER_MAX_SEARCH)
                pending[count++] = operands[i];
    }
}

/* A compute shader's own pixel is where it stores. */
static void find_own_pixel(struct finder *finder)
{
    const struct walk *walk = finder->walk;
    const struct reader *reader = finder->reader;
    for (uint32_t i = 0; i < walk->visit_count && !finder->pixel[0]; i++) {
        struct inst inst = reader_at(reader, walk->visits[i].at);
        uint32_t image = inst_word(inst, 1);
        if (inst.op != SpvOpImageWrite || !inst_is_2d_image(reader_type_of(reader, image)))
            continue;
        finder->plan->target = reader_origin(reader, image);
        finder->draws_at_id = inst_is_2d_image(reader_def(reader, reader_pointee(reader, finder->plan->target)));
        for (uint32_t axis = 0; axis < 2; axis++) {
            finder->pixel[axis] = walk_scalar(walk, walk->visits[i].operands[1], axis);
            struct node input = finder->graph->nodes[finder->pixel[axis]];
            finder->draws_at_id &= input.op == NODE_INPUT && input.c == SpvBuiltInGlobalInvocationId && input.b == axis;
        }
    }
    if (!finder->draws_at_id)
        finder->plan->target = 0;
}

/* As a float, the own pixel gains the place of the real pixel within it. */
static void find_pixel_conversions(struct finder *finder)
{
    const struct node *nodes = finder->graph->nodes;
    for (uint32_t node = finder->node_count; node-- > 0;) {
        struct node conversion = nodes[node];
        /* A round trip back to an integer would land on the pixel before. */
        if (conversion.op == SpvOpConvertFToS || conversion.op == SpvOpConvertFToU)
            finder->marks[conversion.a] |= MARK_SEARCHED;
        if ((conversion.op != SpvOpConvertSToF && conversion.op != SpvOpConvertUToF) || !conversion.a ||
            conversion.flags & NODE_UNIFORM || finder->marks[node] & MARK_SEARCHED)
            continue;
        for (uint8_t axis = 0; axis < 2; axis++)
            if (conversion.a == finder->pixel[axis])
                finder_patch_operand(finder, node, conversion.a,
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

static bool keep_factors(struct spirv_shader *shader, struct graph *graph)
{
    struct screen_plan *plan = &shader->screen;
    uint32_t **roots = calloc(plan->patch_count * PATCH_LEAVES + plan->site_count * 2, sizeof *roots);
    graph->out_of_memory |= !roots;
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
    if (finder->reader->stage == SPIRV_COMPUTE)
        find_own_pixel(finder);
    finder_find_unprojections(finder);
    finder_find_projections(finder);
    if (finder->abandoned) {
        finder->plan->patch_count = 0;
        finder->plan->site_count = SITE_FIRST_READ;
        finder->abandoned = false;
    }
    for (uint32_t node = 0; node < finder->node_count; node++) {
        if (nodes[node].op == NODE_CHAIN && nodes[nodes[node].b].flags & NODE_PIXEL)
            find_tiles(finder, nodes[node].b);
    }
    finder_find_steps(finder);
    if (finder->reader->stage == SPIRV_COMPUTE)
        find_pixel_conversions(finder);
    struct screen_plan *plan = finder->plan;
    qsort(plan->patches, plan->patch_count, sizeof *plan->patches, compare_patches);
    finder_find_mutes(finder);
    qsort(plan->patches, plan->patch_count, sizeof *plan->patches, compare_patches);
}

static bool draws_sky(const struct screen_plan *plan)
{
    bool has_ray = false;
    for (uint32_t i = 0; i < plan->patch_count; i++) {
        if (plan->patches[i].site >= SITE_FIRST_READ && !plan->sites[plan->patches[i].site].linear)
            return false;
        has_ray |= plan->patches[i].kind == PATCH_UNPROJECT && plan->patches[i].site == SITE_SKY;
    }
    return has_ray;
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
    finder.visit_patches = calloc(walk->visit_count + 1, sizeof *finder.visit_patches);
    if (found.patches && finder.marks && finder.visit_patches)
        find_all(&finder);
    else
        walk->graph->out_of_memory = true;

    struct screen_plan *plan = &shader->screen;
    if (found.patch_count && !finder.abandoned) {
        *plan = (struct screen_plan){duplicate(sites, found.site_count * sizeof *sites), found.site_count,
                                     duplicate(found.patches, found.patch_count * sizeof *found.patches),
                                     found.patch_count, found.target};
        walk->graph->out_of_memory |= !plan->sites || !plan->patches;
        if (!plan->sites || !plan->patches || !keep_factors(shader, walk->graph))
            plan->patch_count = plan->site_count = 0;
    }
    shader->facts.has_sky_ray = draws_sky(plan);
    free(found.patches);
    free(finder.marks);
    free(finder.visit_patches);
}
