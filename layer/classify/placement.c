/* The names in brackets are rows of tests/unit/classify/test_placement.c. */
#include "classify/placement.h"

#include "base/util.h"

#include <math.h>

/* A filter's first tap is a texel or two from its pixel, and a group may store a tile at a time [filtered]. */
#define CENTRING_TOLERANCE 0.01f
#define NARROWEST_BAR 0.002f
/* A 9:16 picture has 16% of a 32:9 window. */
#define WIDEST_BAR 0.43f
#define WHOLE_SCALE_TOLERANCE 0.02f
#define BAR_SHIFT 20
#define BAR_STEPS 8192.0f

float placement_bar(const struct answer_span *span)
{
    float before = span->first, after = 1 - span->last;
    if (!(fabsf(before - after) <= CENTRING_TOLERANCE && span->least_uv >= 0 && span->least_uv < 0.5f))
        return 0;
    /* What the step leaves out of the picture lies under its bars: all of them, if it only masks [masked]. */
    float filled = (1 - 2 * fminf(before, after)) / (1 - 2 * span->least_uv);
    float bar = (1 - filled) / 2;
    return bar >= NARROWEST_BAR && bar <= WIDEST_BAR ? bar : 0;
}

/* A filter's own reach may look like half a pixel of bar. */
int32_t placement_bar_pixels(float bar, uint32_t side)
{
    float pixels = bar * (float)side;
    return pixels < 0.75f ? 0 : MIN((int32_t)lroundf(pixels), ((int32_t)side - 1) / 2);
}

/* A pixel whose centre is on the edge is drawn. */
int32_t placement_undrawn_pixels(float undrawn, uint32_t side)
{
    return MIN((int32_t)ceilf(undrawn * (float)side - 0.501f), (int32_t)side - 1);
}

uint32_t belief_of_bar(float bar)
{
    return BELIEF_SEEN | (uint32_t)lroundf(bar * BAR_STEPS) << BAR_SHIFT;
}

/* A picture that is fitted to its target spans it one way, unless it is scaled by a whole number. An effect that reads
 * outwards from the middle does neither [zoomed]. */
static bool is_fitted(const float bar[2], const struct image_facts *from, const struct image_facts *to)
{
    if (from->width == to->width && from->height == to->height)
        return false;
    float scale = (1 - 2 * bar[1]) * (float)to->height / (float)from->height;
    return bar[0] == 0 || bar[1] == 0 || fabsf(scale - roundf(scale)) < WHOLE_SCALE_TOLERANCE;
}

void placement_recall(struct edge *edge, const struct frame_graph *graph, const struct model *model)
{
    for (uint32_t axis = 0; axis < 2; axis++)
        edge->bar[axis] = (float)(model_get(model, bar_key(edge->key, axis)) >> BAR_SHIFT) / BAR_STEPS;
    if (!edge->spans_target || !is_fitted(edge->bar, &graph->writes[edge->from].image, &graph->writes[edge->to].image))
        edge->bar[0] = edge->bar[1] = 0;
}

static bool passes_scene_on(const struct edge *edge, const struct write *from)
{
    if (edge->kind == EDGE_LOAD && from->carried)
        return false;
    return edge->kind >= EDGE_UNANSWERED && edge->kind != EDGE_DEPTH && from->content == CONTENT_SCENE;
}

/* Where the scene reaches a write in several ways, the largest counts: the rest are effects or insets. */
static void spread_scene(struct frame_graph *graph)
{
    for (const struct edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
        const struct write *from = &graph->writes[edge->from];
        struct write *to = &graph->writes[edge->to];
        for (size_t axis = 0; axis < 2 && passes_scene_on(edge, from); axis++) {
            float filled = from->filled[axis] > 0 ? from->filled[axis] : 1;
            to->filled[axis] = to->weight > 0 ? 1 : fmaxf(to->filled[axis], filled * (1 - 2 * edge->bar[axis]));
        }
    }
}

struct placement placement_find(struct frame_graph *graph)
{
    struct placement placement = {0};
    spread_scene(graph);
    for (const struct write *write = graph->writes + 1; write < graph->writes + graph->write_count; write++) {
        const float sides[] = {write->image.width, write->image.height};
        bool is_window = write->image.traits & TRAIT_SWAPCHAIN && write->shown && write->end == NEVER;
        for (size_t axis = 0; axis < 2; axis++) {
            if (is_window && write->filled[axis] > 0)
                placement.bar[axis] = (1 - write->filled[axis]) / 2;
            if (write->shown && write->has_half_pixel && !write->upside_down)
                placement.undrawn[axis] = fmaxf(placement.undrawn[axis], 0.5f / sides[axis]);
        }
    }
    return placement;
}
