/* Gathers a fragment or compute shader's patches, and finds those that only count pixels. */
#include "spirv/analysis/finder.h"

#include <stdlib.h>

#define MOST_OWN_PIXELS 64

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
        finder->plan->target = shader_image_name(finder->shader, image);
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
static void find_conversions_of(struct finder *finder, const uint32_t pixel[2])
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
            if (conversion.a == pixel[axis])
                finder_patch_operand(finder, node, conversion.a,
                                     &(struct patch){.kind = PATCH_PHASE, .leaves = {{.axis = axis}}});
    }
}

/* An upscaler draws several pixels with each invocation. */
static void find_pixel_conversions(struct finder *finder)
{
    const struct walk *walk = finder->walk;
    uint32_t target = 0, stores = 0;
    for (const struct visit *visit = walk->visits; visit < walk->visits + walk->visit_count; visit++) {
        struct inst inst = reader_at(finder->reader, visit->at);
        if (inst.op != SpvOpImageWrite || !inst_is_2d_image(reader_type_of(finder->reader, inst_word(inst, 1))))
            continue;
        uint32_t image = shader_image_name(finder->shader, inst_word(inst, 1));
        if (stores && image != target)
            continue;
        if (stores++ == MOST_OWN_PIXELS) {
            graph_give_up(finder->graph, SPIRV_MANY_PLACES);
            return;
        }
        target = image;
        find_conversions_of(
            finder, (uint32_t[]){walk_scalar(walk, visit->operands[1], 0), walk_scalar(walk, visit->operands[1], 1)});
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
    struct screen_space_plan *plan = &shader->screen;
    const size_t site_roots = 4 + 3 * PATCH_LEAVES;
    uint32_t **roots =
        calloc((size_t)plan->patch_count * PATCH_LEAVES + plan->site_count * site_roots + 12 + SHADER_MAX_IMAGES,
               sizeof *roots);
    graph->out_of_memory |= !roots;
    if (!roots)
        return false;
    size_t count = 0;
    for (uint32_t i = 0; i < plan->patch_count * PATCH_LEAVES; i++)
        roots[count++] = &plan->patches[i / PATCH_LEAVES].leaves[i % PATCH_LEAVES].factor;
    for (struct depth_site *site = plan->sites; site < plan->sites + plan->site_count; site++) {
        roots[count++] = &site->factor;
        roots[count++] = &site->constant;
        for (uint32_t i = 0; i < 2; i++)
            roots[count++] = &site->coordinates[i].factor;
        for (uint32_t i = 0; i < 3 * PATCH_LEAVES; i++)
            roots[count++] = &site->ray[i / PATCH_LEAVES][i % PATCH_LEAVES].factor;
    }
    for (uint32_t i = 0; i < 12; i++)
        roots[count++] = &plan->view[i / 4][i % 4];
    for (uint32_t i = 0; i < shader->facts.image_count; i++)
        roots[count++] = &shader->elements.gpu_nodes[i];
    bool kept = graph_extract(graph, roots, count, SHADER_MAX_NODES, &shader->uniforms);
    free(roots);
    struct load_path path;
    for (uint32_t i = 0; kept && i < shader->uniforms.count; i++)
        kept =
            !graph_is(&shader->uniforms, i, NODE_LOAD) || graph_load_path(&shader->uniforms, &shader->reader, i, &path);
    if (!kept)
        graph_give_up(graph, SPIRV_LARGE_FACTORS);
    return kept;
}

static void drop_if_abandoned(struct finder *finder)
{
    if (!finder->abandoned)
        return;
    /* A refraction looks like half of a velocity, and has nothing to lose. */
    if (finder->plan->patch_count)
        *finder->graph->give_ups |= finder->abandoned;
    finder->plan->patch_count = 0;
    finder->plan->site_count = SITE_FIRST_READ;
    finder->abandoned = 0;
}

/* Returns which of `corrections_off` it found and left out. */
static uint32_t find_all(struct finder *finder, uint32_t corrections_off)
{
    if (finder->reader->stage == SPIRV_COMPUTE)
        find_own_pixel(finder);
    finder_find_unprojections(finder);
    finder_find_marches(finder);
    finder_find_projections(finder);
    drop_if_abandoned(finder);
    finder_find_tiles(finder);
    finder_find_steps(finder);
    finder_find_fetches(finder);
    finder_find_grids(finder);
    if (finder->reader->stage == SPIRV_COMPUTE) {
        find_pixel_conversions(finder);
        finder_find_lights(finder);
    }
    struct screen_space_plan *plan = finder->plan;
    uint32_t dropped = shader_corrections(plan) & corrections_off;
    shader_drop_corrections(plan, dropped);
    qsort(plan->patches, plan->patch_count, sizeof *plan->patches, compare_patches);
    finder_find_mutes(finder);
    qsort(plan->patches, plan->patch_count, sizeof *plan->patches, compare_patches);
    drop_if_abandoned(finder);
    return dropped;
}

static bool draws_sky(const struct screen_space_plan *plan)
{
    bool has_ray = false;
    for (uint32_t i = 0; i < plan->patch_count; i++) {
        if (plan->patches[i].site >= SITE_FIRST_READ && !plan->sites[plan->patches[i].site].linear)
            return false;
        has_ray |= plan->patches[i].kind == PATCH_UNPROJECT && plan->patches[i].site == SITE_SKY;
    }
    return has_ray;
}

static enum spirv_culling culling_of(const struct screen_space_plan *plan)
{
    for (uint32_t i = 0; i < plan->patch_count; i++)
        if (plan->patches[i].kind == PATCH_LIGHT || plan->patches[i].kind == PATCH_CORNER)
            return plan->patches[i].kind == PATCH_LIGHT ? SPIRV_CULLING_LIGHTS : SPIRV_CULLING_CORNERS;
    return SPIRV_CULLING_NONE;
}

static void note_depth_images(struct spirv_shader *shader)
{
    const struct screen_space_plan *plan = &shader->screen;
    const struct reader *reader = &shader->reader;
    for (const struct patch *patch = plan->patches; patch < plan->patches + plan->patch_count; patch++)
        shader->facts.reads_depth |= patch->site >= SITE_FIRST_READ && !patch_has_leaf(patch, LEAF_VARYING);
    for (uint32_t site = SITE_FIRST_READ; site < plan->site_count; site++) {
        int index = shader_image_index(shader, inst_word(reader_at(reader, plan->sites[site].at), 3));
        if (index >= 0)
            shader->images[index].depth = true;
    }
}

static bool uses_light_lists(const struct screen_space_plan *plan)
{
    for (uint32_t i = 0; i < plan->patch_count; i++) {
        enum patch_kind kind = plan->patches[i].kind;
        if (kind == PATCH_TILE || kind == PATCH_TILE_INDEX || kind == PATCH_SLICE)
            return true;
    }
    return culling_of(plan) != SPIRV_CULLING_NONE;
}

static void *duplicate(const void *bytes, size_t size)
{
    void *copy = malloc(size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

void shader_find_screen_space_uses(struct spirv_shader *shader, const struct walk *walk, uint32_t corrections_off)
{
    struct depth_site sites[SHADER_MAX_SITES];
    sites[SITE_SKY] = (struct depth_site){.slot = SITE_SKY, .linear = true};
    sites[SITE_FRAGMENT] = (struct depth_site){.slot = SITE_FRAGMENT};
    struct screen_space_plan found = {sites, SITE_FIRST_READ, malloc(SHADER_MAX_PATCHES * sizeof *found.patches), 0};
    struct finder finder = {&found, walk, walk->reader, walk->graph, walk->graph->count, .shader = shader};
    finder.marks = calloc(finder.node_count, 1);
    finder.visit_patches = calloc(walk->visit_count + 1, sizeof *finder.visit_patches);
    if (found.patches && finder.marks && finder.visit_patches)
        shader->facts.corrections_dropped = find_all(&finder, corrections_off);
    else
        walk->graph->out_of_memory = true;

    struct screen_space_plan *plan = &shader->screen;
    if (found.patch_count) {
        *plan = found;
        plan->sites = duplicate(sites, found.site_count * sizeof *sites);
        plan->patches = duplicate(found.patches, found.patch_count * sizeof *found.patches);
        walk->graph->out_of_memory |= !plan->sites || !plan->patches;
        if (!plan->sites || !plan->patches || !keep_factors(shader, walk->graph))
            plan->patch_count = plan->site_count = 0;
    }
    note_depth_images(shader);
    shader->facts.corrections = shader_corrections(plan);
    shader->facts.has_sky_ray = draws_sky(plan);
    shader->facts.culling = culling_of(plan);
    shader->facts.uses_light_lists = uses_light_lists(plan);
    free(found.patches);
    free(finder.marks);
    free(finder.visit_patches);
}
