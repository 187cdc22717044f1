/* The names in brackets are rows of tests/unit/classify/test_unread_world.c. */
#include "classify/unread_world.h"

#include "base/util.h"

/* What was drawn against one depth, from one clear to the next. */
struct depth_census {
    uint32_t unread;      /* solid draws whose position analysis could not follow */
    uint32_t by_matrices; /* those that have a matrix, which may not have been readable */
    bool has_flat_matrix; /* one of those was read, and is no perspective [orthographic] */
    uint32_t tests[2];    /* by whether the greater depth wins */
};

static void count_draw(struct depth_census *census, const struct fact *fact)
{
    const struct draw_facts *draw = &fact->draw.facts;
    const enum reason reason = fact->draw.verdict.reason;
    if (draw->tested && !draw->tests_equal)
        census->tests[draw->tests_greater] += fact->count;
    if (!draw->writes_depth || reason == REASON_SHADOW_MAP || reason == REASON_OTHER_CAMERA)
        return;
    /* Rectangles that are ordered by depth have a w of 1 [menu]. A full-screen draw may shade what a compute shader or
     * rays have found, and write its depth [visibility buffer]. */
    if (draw->computes_depth || draw->position == SPIRV_POSITION_NONE || draw->position == SPIRV_POSITION_UNKNOWN)
        census->unread += fact->count;
    else if (draw->position == SPIRV_POSITION_MATRIX && draw->tested)
        census->by_matrices += fact->count;
}

static struct depth_census take_census(const struct write *depth, const struct frame_facts *frame)
{
    struct depth_census census = {0};
    bool is_attached = false;
    for (uint32_t i = 0; i < MIN(depth->end, frame->count); i++) {
        const struct fact *fact = &frame->facts[i];
        if (fact->kind == FACT_PASS)
            is_attached = fact->pass.depth.id == depth->image.id && fact->pass.kind == SPIRV_PASS_SCALED;
        if (!is_attached || i < depth->begin)
            continue;
        if (fact->kind == FACT_DRAW)
            count_draw(&census, fact);
        else if (fact->kind == FACT_SAMPLE)
            census.has_flat_matrix |= fact->sample.reading.view == VIEW_2D && fact->sample.writes_depth;
    }
    return census;
}

/* The colour that was drawn with the depth, and is best known to reach the window. NULL if it has none. */
static const struct write *colour_of(const struct frame_graph *graph, const struct write *depth)
{
    const struct write *best = NULL;
    for (const struct write *write = graph->writes + 1; write < graph->writes + graph->write_count; write++) {
        /* A clear inside a pass begins a depth that its colour does not name. */
        const struct write *own = &graph->writes[write->depth];
        bool shares =
            own == depth || (own->image.id == depth->image.id && own->end == depth->begin && write->end > depth->begin);
        if (shares && (!best || write->rank > best->rank))
            best = write;
    }
    return best;
}

struct unread_world unread_world_find(const struct frame_graph *graph, const struct frame_facts *frame)
{
    struct unread_world found = {0};
    uint64_t best_score = 0;
    for (const struct write *depth = graph->writes + 1; depth < graph->writes + graph->write_count; depth++) {
        if ((depth->image.traits & (TRAIT_DEPTH | TRAIT_SCALED)) != (TRAIT_DEPTH | TRAIT_SCALED))
            continue;
        const struct depth_census census = take_census(depth, frame);
        const uint32_t draws = census.unread + (census.has_flat_matrix ? 0 : census.by_matrices);
        /* Only a test tells which end is near [untested]. */
        if (!draws || census.tests[0] == census.tests[1])
            continue;
        const struct write *colour = colour_of(graph, depth);
        if (!colour && !(depth->image.traits & TRAIT_WINDOW_SIZED))
            continue;
        /* A reflection may have more draws than the view itself [reflection]. */
        const uint64_t rank = (colour ? 1 : 0) + (colour && colour->shown ? 2 : 0);
        const uint64_t score = rank << 48 | (uint64_t)depth->image.width << 32 | draws;
        if (score <= best_score)
            continue;
        best_score = score;
        found = (struct unread_world){depth, census.tests[1] > census.tests[0], (colour ? colour : depth)->upside_down};
    }
    return found;
}
