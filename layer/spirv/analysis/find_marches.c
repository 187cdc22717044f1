/* A reflection's ray is projected at both ends, and then marched across the screen by a loop. The reads cannot be
 * moved, as they only have the loop's position. So each end moves to the eye's clip space before its division. */
#include "spirv/analysis/finder.h"

#include <stdlib.h>

#define MAX_QUOTIENTS 16
#define MAX_READS 8 /* each costs a pass over the graph */

struct quotient {
    uint32_t node, numerator, division;
};

static bool is_matrix_quotient(struct finder *finder, uint32_t node, struct quotient *quotient)
{
    const struct graph *graph = finder->graph;
    uint32_t scale;
    struct patch point;
    quotient->node = node;
    quotient->division = form_quotient(graph, node, &quotient->numerator, &scale);
    uint32_t w = graph->nodes[quotient->division].b;
    return quotient->division && graph->nodes[w].flags & NODE_DISTANCE && !finder_point(finder, w, &point) &&
           finder_is_clip_w(finder, quotient->numerator, w);
}

/* The projections that one of a read's coordinates is carried from. Returns how many. */
static uint32_t trace_back(struct finder *finder, uint32_t coordinate, uint8_t *reached, struct quotient *found)
{
    uint32_t count = 0;
    memset(reached, 0, coordinate);
    reached[coordinate] = true;
    for (uint32_t node = coordinate; node; node--) {
        struct node made = finder->graph->nodes[node];
        uint32_t operands[3];
        if (!reached[node] || made.flags & NODE_UNIFORM)
            continue;
        if (count == MAX_QUOTIENTS) {
            graph_give_up(finder->graph, SPIRV_LONG_MARCH);
            break;
        }
        if (is_matrix_quotient(finder, node, &found[count])) {
            count++;
        } else if (made.op == NODE_INDEXED) {
            reached[made.a] = reached[made.b] = true;
        } else {
            for (uint32_t i = finder_operands(finder->graph, node, operands); i-- > 0;)
                reached[operands[i]] = true;
        }
    }
    return count;
}

/* An operand of `user`'s instruction, if it has been computed by the time of the instruction at `at`. */
static bool name_operand(struct finder *finder, uint32_t user, uint32_t node, uint32_t at, struct leaf *leaf)
{
    uint32_t own_at = finder_instruction_of(finder, user);
    uint32_t id = finder_operand_id(finder, user, node, &leaf->axis);
    for (uint32_t between = MIN(at, own_at); between < MAX(at, own_at);
         between += reader_at(finder->reader, between).count)
        if (reader_at(finder->reader, between).op == SpvOpLabel)
            return false;
    leaf->kind = LEAF_COORDINATE;
    leaf->variable = id;
    return id && reader_id(finder->reader, id)->at < at &&
           reader_def(finder->reader, reader_id(finder->reader, id)->type).op != SpvOpTypeMatrix;
}

/* What else is divided by that w is its reciprocal's 1, the point's own view z, or its clip z. */
static void patch_other_uses(struct finder *finder, const struct quotient *x, const struct quotient *y)
{
    const struct graph *graph = finder->graph;
    uint32_t w = graph->nodes[x->division].b;
    for (uint32_t node = w; node < finder->node_count; node++) {
        uint32_t numerator;
        uint32_t scale;
        uint32_t division = form_quotient(graph, node, &numerator, &scale);
        if (!division || graph->nodes[division].b != w || numerator == x->numerator || numerator == y->numerator)
            continue;
        uint32_t division_at = finder_instruction_of(finder, division);
        if (division_at != finder_instruction_of(finder, x->division) &&
            division_at != finder_instruction_of(finder, y->division))
            finder_patch_operand(finder, division, w, &(struct patch){.kind = PATCH_END_W});
        if (!graph_uniform(graph, numerator))
            finder_patch_operand(
                finder, node, numerator,
                &(struct patch){.kind = PATCH_END_W,
                                .leaves = {{finder_is_clip_w(finder, numerator, w) ? LEAF_DEPTH : LEAF_NONE}}});
    }
}

static void patch_end(struct finder *finder, const struct quotient *x, const struct quotient *y, uint32_t image)
{
    uint32_t w = finder->graph->nodes[x->division].b;
    const uint32_t users[] = {x->node, y->node, x->division, y->division};
    const uint32_t values[] = {x->numerator, y->numerator, w, w};
    struct patch patches[COUNT_OF(users)];
    for (size_t i = 0; i < COUNT_OF(users); i++) {
        patches[i] = (struct patch){.kind = PATCH_END, .leaves[3] = {.axis = (uint8_t)MIN(i, 2), .variable = image}};
        for (int k = 0; k < 3; k++) {
            if (!name_operand(finder, users[k], values[k], finder_instruction_of(finder, users[i]),
                              &patches[i].leaves[k])) {
                graph_give_up(finder->graph, SPIRV_SPLIT_MARCH);
                return;
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(users); i++)
        finder_patch_operand(finder, users[i], values[i], &patches[i]);
    patch_other_uses(finder, x, y);
}

/* The first two quotients by `w` are the end's x and y. The older row of a matrix is its x. */
static void patch_end_with_divisor(struct finder *finder, uint32_t w, uint32_t image)
{
    struct quotient first = {0};
    for (uint32_t node = w; node < finder->node_count; node++) {
        struct quotient next;
        if (!is_matrix_quotient(finder, node, &next) || next.numerator == first.numerator ||
            finder->graph->nodes[next.division].b != w)
            continue;
        if (!first.node) {
            first = next;
            continue;
        }
        if (first.numerator < next.numerator)
            patch_end(finder, &first, &next, image);
        else
            patch_end(finder, &next, &first, image);
        return;
    }
}

/* Steps are scaled by both axes, so each coordinate comes from both. */
static bool patch_march(struct finder *finder, struct node texel, bool needs_both_ends, uint8_t *reached)
{
    const struct graph *graph = finder->graph;
    struct quotient found[MAX_QUOTIENTS];
    uint32_t image = finder_single_image(finder, texel.c);
    uint32_t count = image ? trace_back(finder, texel.a, reached, found) : 0;
    /* Motion blur marches too, from the pixel to its own position in the frame before. */
    bool leaves_point = false;
    bool has_both_ends = false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t w = graph->nodes[found[i].division].b;
        leaves_point |= !finder_is_reprojection(finder, w);
        has_both_ends |= w != graph->nodes[found[0].division].b;
    }
    leaves_point &= has_both_ends || !needs_both_ends;
    for (uint32_t i = 0; leaves_point && i < count; i++)
        patch_end_with_divisor(finder, graph->nodes[found[i].division].b, image);
    return leaves_point;
}

enum carried {
    CARRIED_NOTHING,
    CARRIED_POSITION,
    CARRIED_FRACTION, /* perhaps: of the way from one end to the other */
};

static enum carried carried_by(struct finder *finder, uint32_t coordinate)
{
    const struct graph *graph = finder->graph;
    enum carried carried = CARRIED_NOTHING;
    struct form form;
    bool formed = form_of(finder->graph, coordinate, NULL, 0, FORM_CONVERSIONS, &form);
    for (uint32_t i = 0; formed && i < form.count; i++) {
        struct node atom = graph->nodes[form.terms[i].atom];
        uint32_t numerator;
        uint32_t scale;
        if (atom.op == NODE_OPAQUE && graph_is(graph, atom.a, NODE_INDEXED))
            return CARRIED_POSITION;
        if (atom.op == SpvOpFMul && atom.flags & NODE_DISTANCE &&
            !form_quotient(graph, form.terms[i].atom, &numerator, &scale))
            carried = CARRIED_FRACTION;
    }
    return carried;
}

/* A blur's loop carries its place too, but projects nothing that came from depth. */
static bool divides_by_distance(const struct finder *finder)
{
    const struct graph *graph = finder->graph;
    for (uint32_t node = 0; node < finder->node_count; node++)
        if (graph_is(graph, node, SpvOpFDiv) && graph->nodes[graph->nodes[node].b].flags & NODE_DISTANCE)
            return true;
    return false;
}

void finder_find_marches(struct finder *finder)
{
    if (!divides_by_distance(finder))
        return;
    for (uint32_t node = 0, reads = 0; node < finder->node_count; node++) {
        struct node texel = finder->graph->nodes[node];
        enum carried carried = texel.op == NODE_TEXEL ? carried_by(finder, texel.a) : CARRIED_NOTHING;
        if (!carried)
            continue;
        if (reads == MAX_READS) {
            graph_give_up(finder->graph, SPIRV_LONG_MARCH);
            return;
        }
        uint8_t *reached = malloc(finder->node_count);
        finder->graph->out_of_memory |= !reached;
        if (reached && patch_march(finder, texel, carried == CARRIED_FRACTION, reached))
            finder->marks[node] |= MARK_MARCHED;
        free(reached);
        reads++;
    }
}
