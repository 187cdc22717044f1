/* Finds the matrices behind Position. Going back from its w, a sum of three or four varyings, each times a value from
 * a buffer, is a matrix's row, and those varyings are the vector. Shorter sums, such as flips, jitter and depth remaps,
 * are passed through. */
#include "spirv/analysis/shader.h"
#include "spirv/ir/form.h"

#include <math.h>

#define MAX_PRODUCTS 8 /* how many multiplications are gone back through */
/* DXVK's fixed-function shader has 5: transformed already, and plain or blended, each with and without tweening. */
#define MAX_MODES 12

/* The vector that a matrix multiplies. */
struct cut {
    uint32_t count;
    uint32_t sources[4];
    uint32_t factors[4];
    uint32_t choice; /* a uniform condition of which only one arm was followed to get here, or NODE_UNKNOWN */
};

static bool cut_add(struct cut *cut, struct form_term term)
{
    for (uint32_t i = 0; i < cut->count; i++)
        if (cut->sources[i] == term.atom)
            return true;
    if (cut->count == 4)
        return false;
    cut->sources[cut->count] = term.atom;
    cut->factors[cut->count++] = term.factor;
    return true;
}

static bool expand_cut(struct graph *graph, const struct cut *cut, unsigned options, struct cut *deeper)
{
    deeper->count = 0;
    for (uint32_t i = 0; i < cut->count; i++) {
        struct form form;
        bool expanded = form_of(graph, cut->sources[i], NULL, 0, FORM_ONE_PRODUCT | FORM_ANY_BRANCH | options, &form);
        if (!deeper->choice)
            deeper->choice = form.choice;
        if (!expanded)
            return false;
        for (uint32_t k = 0; k < form.count; k++)
            if (!cut_add(deeper, form.terms[k]))
                return false;
    }
    return true;
}

/* Goes back one multiplication. False when there is none, or it has more than four inputs. */
static bool deepen(struct graph *graph, struct cut *cut)
{
    struct cut deeper = {.choice = cut->choice};
    if (expand_cut(graph, cut, 0, &deeper))
        deeper.choice = cut->choice;
    else if (!expand_cut(graph, cut, FORM_ONE_BRANCH, &deeper))
        return false;
    if (deeper.count == cut->count && !memcmp(deeper.sources, cut->sources, cut->count * sizeof *cut->sources))
        return false;
    *cut = deeper;
    return true;
}

/* The byte offset of the load that a factor is made from, or READER_NONE. */
static uint32_t factor_offset(const struct graph *graph, const struct reader *reader, uint32_t factor)
{
    for (int depth = 0; depth < MAX_PRODUCTS; depth++) {
        const struct node *node = &graph->nodes[factor];
        struct range range;
        if (node->op == NODE_LOAD)
            return shader_locate_load(graph, reader, factor, &range) ? range.start : READER_NONE;
        if (node->op == SpvOpSelect)
            factor = node->b == NODE_ZERO ? node->c : node->b;
        else if (node->op == SpvOpFMul || node->op == SpvOpFAdd)
            factor = graph_is(graph, node->b, NODE_CONSTANT) ? node->a : node->b;
        else
            break;
    }
    return READER_NONE;
}

/* In either major order, a row's elements lie in memory in the order of the vector's components. */
static struct cut in_column_order(const struct graph *graph, const struct reader *reader, struct cut cut)
{
    uint64_t keys[4];
    for (uint32_t i = 0; i < cut.count; i++)
        keys[i] = (uint64_t)factor_offset(graph, reader, cut.factors[i]) << 32 | cut.sources[i];
    for (uint32_t i = 1; i < cut.count; i++) {
        for (uint32_t k = i; k && keys[k] < keys[k - 1]; k--) {
            uint64_t key = keys[k];
            keys[k] = keys[k - 1];
            keys[k - 1] = key;
        }
    }
    for (uint32_t i = 0; i < cut.count; i++)
        cut.sources[i] = (uint32_t)keys[i];
    return cut;
}

static bool matrix_at(struct graph *graph, const uint32_t position[4], const struct cut *cut, uint32_t matrix[4][4])
{
    for (int row = 0; row < 4; row++) {
        struct form form;
        if (!form_of(graph, position[row], cut->sources, cut->count, FORM_ANY_BRANCH, &form))
            return false;
        for (uint32_t column = 0; column < 4; column++)
            matrix[row][column] = column < cut->count ? form_factor(&form, cut->sources[column]) : NODE_ZERO;
        matrix[row][3] = graph_add(graph, matrix[row][3], form.constant);
        /* A blend of clip positions is a sum too, but x and y are not made from w's terms. */
        if (row < 2 && matrix[row][0] == NODE_ZERO && matrix[row][1] == NODE_ZERO && matrix[row][2] == NODE_ZERO)
            return false;
    }
    return true;
}

static uint32_t homogeneous_attribute(const struct walk *walk, uint32_t position_w, const struct cut *cut)
{
    const struct reader *reader = walk->reader;
    if (cut->count != 4 || reader->stage != SPIRV_VERTEX)
        return 0;
    struct node last = walk->graph->nodes[cut->sources[3]];
    struct form w;
    /* Four weights beside a constant are not a point. */
    if (last.op != NODE_INPUT || last.b != 3 ||
        !form_of(walk->graph, position_w, cut->sources, 4, FORM_ANY_BRANCH, &w) || w.constant != NODE_ZERO)
        return 0;
    uint32_t type = reader_pointee(reader, last.a);
    struct inst scalar = reader_component(reader, type);
    bool vec4 = reader_def(reader, type).op == SpvOpTypeVector && scalar.op == SpvOpTypeFloat;
    return vec4 && inst_word(scalar, 2) == 32 ? last.a : 0;
}

/* Two inputs are a sprite's. They make a matrix if that has a third column in memory, or else only at the very start.
 */
static bool complete_2d(const struct position_plan *plan, const struct walk *walk, bool at_start, uint32_t matrix[4][4])
{
    if (shader_find_third_column(walk->graph, walk->reader, matrix))
        return true;
    if (at_start && plan->levels)
        shader_assume_third_column(walk->graph, plan->matrix[plan->levels - 1], matrix);
    return at_start;
}

/* Returns a uniform condition for only one of whose arms the matrices hold, or NODE_UNKNOWN. */
static uint32_t find_matrices(struct position_plan *plan, const struct walk *walk, const uint32_t position[4])
{
    struct graph *graph = walk->graph;
    struct cut cut = {1, {position[3]}};
    bool more = deepen(graph, &cut);
    for (int step = 0; more && step < MAX_PRODUCTS; step++) {
        struct cut ordered = in_column_order(graph, walk->reader, cut);
        more = deepen(graph, &cut);
        uint32_t level = MIN(plan->levels, SPIRV_MATRICES - 1);
        uint32_t matrix[4][4];
        bool found = ordered.count >= 2 && matrix_at(graph, position, &ordered, matrix);
        if (!found && ordered.count >= 3)
            return ordered.choice;
        if (!found || (ordered.count == 2 && !complete_2d(plan, walk, !more, matrix)))
            continue;
        memcpy(plan->matrix[level], matrix, sizeof matrix);
        plan->levels = level + 1;
        plan->w_variable = homogeneous_attribute(walk, position[3], &ordered);
    }
    return cut.choice;
}

/* A mode with fewer matrices repeats its last. One with none draws in 2D, as far as can be told. */
static uint32_t mode_element(const struct position_plan *mode, uint32_t level, int row, int column)
{
    if (mode->levels)
        return mode->matrix[MIN(level, mode->levels - 1)][row][column];
    return row == column ? NODE_ONE : NODE_ZERO;
}

/* A shader that serves every state of a fixed-function pipeline multiplies another vector in each mode:
 *     gl_Position = pretransformed ? from_pixels(p) : blends ? projection * blend(p) : all * p;
 * Each mode is searched by itself, and the same uniforms then choose among the matrices. */
/* NOLINTNEXTLINE(misc-no-recursion): `spare_modes` bounds it */
static void find_modes(struct position_plan *plan, const struct walk *walk, const uint32_t position[4],
                       int *spare_modes)
{
    struct graph *graph = walk->graph;
    uint32_t choice = find_matrices(plan, walk, position);
    if (!choice)
        return;
    if (!*spare_modes) {
        graph_give_up(graph, SPIRV_MANY_MODES);
        return;
    }
    --*spare_modes;
    struct position_plan modes[2] = {0};
    for (int truth = 0; truth < 2; truth++) {
        uint32_t assumed[4];
        memcpy(assumed, position, sizeof assumed);
        graph_assume(graph, choice, truth, assumed, 4);
        find_modes(&modes[truth], walk, assumed, spare_modes);
    }
    plan->levels = MAX(modes[0].levels, modes[1].levels);
    plan->w_variable = modes[0].w_variable == modes[1].w_variable ? modes[0].w_variable : 0;
    for (uint32_t i = 0; i < plan->levels * 16; i++) {
        int row = i / 4 % 4, column = i % 4;
        plan->matrix[i / 16][row][column] = graph_select(graph, choice, mode_element(&modes[1], i / 16, row, column),
                                                         mode_element(&modes[0], i / 16, row, column));
    }
}

/* Skies write z = w, or z = 0 with reversed depth, at times less a small margin. */
static void find_fixed_depth(struct position_plan *plan, const struct walk *walk)
{
    const float margin = 1e-2f;
    struct graph *graph = walk->graph;
    struct form z;
    struct form w;
    if (!form_of(graph, walk->position[3], NULL, 0, FORM_ONE_PRODUCT, &w))
        return;
    uint32_t stop = w.count == 1 && w.terms[0].factor == NODE_ONE ? w.terms[0].atom : walk->position[3];
    if (!form_of(graph, walk->position[2], &stop, 1, 0, &z))
        return;
    uint32_t ratio = form_factor(&z, stop);
    if (z.count != (ratio != NODE_ZERO) || !graph_is(graph, ratio, NODE_CONSTANT) ||
        !graph_is(graph, z.constant, NODE_CONSTANT))
        return;
    float depth = float_from_bits(graph->nodes[ratio].a);
    plan->depth_ratio = graph->nodes[ratio].a;
    plan->fixed_depth = fabsf(float_from_bits(graph->nodes[z.constant].a)) < margin &&
                        (fabsf(depth) < margin || fabsf(depth - 1) < margin);
}

static bool is_at_far_plane(const struct graph *graph, const uint32_t position[4])
{
    if (!graph_is(graph, position[2], NODE_CONSTANT) || !graph_is(graph, position[3], NODE_CONSTANT))
        return false;
    return float_from_bits(graph->nodes[position[2]].a) >= 0.999f * float_from_bits(graph->nodes[position[3]].a);
}

/* Whether a node is something over `divisor`, give or take uniform factors. */
static bool is_over(const struct graph *graph, uint32_t node, uint32_t divisor)
{
    for (int step = 0; step < MAX_PRODUCTS; step++) {
        uint32_t numerator;
        uint32_t factor;
        uint32_t division = form_quotient(graph, node, &numerator, &factor);
        if (division)
            return graph->nodes[division].b == divisor;
        if (!graph_is(graph, node, SpvOpFMul) || !graph_uniform(graph, graph->nodes[node].b))
            break;
        node = graph->nodes[node].a;
    }
    return false;
}

/* Whether w is an attribute, or comes from its reciprocal, as in Direct3D 9's transformed vertices:
 *     rhw = attribute.w * scale + offset; w = rhw == 0 ? 1 : 1 / rhw; */
static bool is_given(struct graph *graph, uint32_t w)
{
    struct node node = graph->nodes[w];
    if (node.op == NODE_INPUT)
        return true;
    if (node.op == SpvOpSelect && (node.b == NODE_ONE || node.c == NODE_ONE))
        node = graph->nodes[node.b == NODE_ONE ? node.c : node.b];
    struct form rhw;
    if (node.op != SpvOpFDiv || node.a != NODE_ONE || !form_of(graph, node.b, NULL, 0, 0, &rhw))
        return false;
    return rhw.count == 1 && graph_is(graph, rhw.terms[0].atom, NODE_INPUT);
}

/* Moves the matrices' nodes to the shader. If it cannot, the shader has no matrices, and `why` says what they exceed.
 */
static bool keep_matrices(struct spirv_shader *shader, struct graph *graph, enum spirv_give_up *why)
{
    struct position_plan *plan = &shader->position;
    uint32_t *roots[SPIRV_MATRICES * 16];
    uint32_t root_count = plan->levels * 16;
    for (uint32_t i = 0; i < root_count; i++)
        roots[i] = &plan->matrix[i / 16][i / 4 % 4][i % 4];
    bool extracted = graph_extract(graph, roots, root_count, SHADER_MAX_NODES, &shader->uniforms);
    if (extracted && shader_plan_reads(shader))
        return true;
    *why = extracted ? SPIRV_SCATTERED_MATRIX : SPIRV_LARGE_MATRIX;
    graph->out_of_memory |= shader->uniforms.out_of_memory;
    graph_finish(&shader->uniforms);
    plan->levels = 0;
    return false;
}

/* Where the matrices of all modes are too much, those of one may not be. */
static bool plan_matrices(struct spirv_shader *shader, const struct walk *walk)
{
    static const int mode_limits[] = {MAX_MODES, 1};
    enum spirv_give_up why;
    for (size_t i = 0; i < COUNT_OF(mode_limits); i++) {
        int spare_modes = mode_limits[i] - 1;
        find_modes(&shader->position, walk, walk->position, &spare_modes);
        if (!shader->position.levels)
            return false;
        if (keep_matrices(shader, walk->graph, &why))
            return true;
    }
    graph_give_up(walk->graph, why);
    return false;
}

void shader_find_position(struct spirv_shader *shader, const struct walk *walk)
{
    struct position_plan *plan = &shader->position;
    plan->sizes_points = walk->point_size != NODE_UNKNOWN;
    plan->points_shrink = is_over(walk->graph, walk->point_size, walk->position[3]);
    if (walk->position[3] == NODE_UNKNOWN)
        return;
    if (graph_uniform(walk->graph, walk->position[3])) {
        shader->facts.position =
            is_at_far_plane(walk->graph, walk->position) ? SPIRV_POSITION_FAR : SPIRV_POSITION_FLAT;
        return;
    }
    if (shader->reader.stage == SPIRV_VERTEX && is_given(walk->graph, walk->position[3]))
        shader->facts.position = SPIRV_POSITION_GIVEN;
    find_fixed_depth(plan, walk);
    if (!plan_matrices(shader, walk))
        return;
    shader->facts.position = SPIRV_POSITION_MATRIX;
    /* Unlike most give-ups, this one costs something though a matrix was found. */
    shader->facts.give_ups |= *walk->graph->give_ups & 1u << SPIRV_MANY_MODES;
    plan->safe_on_gpu = true;
    for (uint32_t i = 0; i < plan->levels * 16; i++)
        plan->safe_on_gpu &= !(shader->uniforms.nodes[plan->matrix[i / 16][i / 4 % 4][i % 4]].flags & NODE_UNSAFE);
    const uint32_t *z = plan->matrix[0][2];
    plan->own_depth =
        z[0] == NODE_ZERO && z[1] == NODE_ZERO && z[2] == NODE_ZERO && !graph_uniform(walk->graph, walk->position[2]);
    plan->direction = true;
    for (int row = 0; row < 4; row++)
        plan->direction &= plan->matrix[plan->levels - 1][row][3] == NODE_ZERO;
}
