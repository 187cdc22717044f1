/* Where the eyes' picture lies in the window. Bars that a viewport or a blit leaves are widened over as they are
 * recorded. Those that a quad's vertices or a shader's arithmetic leave are known only from what the GPU reports, and
 * are cut off afterwards. */
#pragma once

#include "classify/frame_graph.h"

/* As fractions of the window's width and height. */
struct placement {
    float bar[2];     /* at each side */
    float undrawn[2]; /* at the picture's left and top: Direct3D 9's viewports begin half a pixel in */
};

/* The same in pixels, of a side that has at least one. */
int32_t placement_bar_pixels(float bar, uint32_t side);
int32_t placement_undrawn_pixels(float undrawn, uint32_t side);

/* The width of each of an axis's two bars, as a fraction of the target; 0 if the step leaves none. */
float placement_bar(const struct answer_span *span);

/* A bar is kept in the model, above all of enum belief that lasts. */
uint32_t belief_of_bar(float bar);
static inline uint64_t bar_key(uint64_t edge, uint32_t axis)
{
    return model_key(KEY_BAR, edge, axis);
}

/* Sets the edge's bars from the model. Its key is known. */
void placement_recall(struct edge *edge, const struct frame_graph *graph, const struct model *model);
/* Follows the picture forwards through a graph that has been traced. */
struct placement placement_find(struct frame_graph *graph);
