/* Where in its target the world is drawn. A view that leaves a part of the target free either has bars beside it, and
 * is widened over them; or it is in a corner of a pooled target, and a later step shows only that corner. */
#pragma once

#include "classify/frame_graph.h"

/* In a target's pixels. */
struct view_rect {
    float left, top, width, height;
};

enum cover framing_cover(struct view_rect rect, uint32_t target_width, uint32_t target_height);
/* Whether a viewport reaches beyond its target, by more than jitter or Direct3D 9's half pixel. */
bool framing_overhangs(struct view_rect rect, uint32_t target_width, uint32_t target_height);
/* Whether it could be the corner that a world is drawn in. */
bool framing_is_corner(struct view_rect rect, uint32_t target_width, uint32_t target_height);

struct framing {
    bool is_known; /* the frame has a view; if not, the rest is 0 */
    bool in_corner, has_bars;
    uint16_t target_width;
    float fraction[2];   /* of its depth buffer's width and height that the view fills */
    const char *mistake; /* of the frame's recording, or NULL */
};

/* `traced`: some of the world's votes were drawn where they reach the window. */
struct framing framing_find(const struct frame_facts *frame, const struct frame_graph *graph, bool traced);
