/* Finds the world's depth in a frame where no camera could be read, as when mesh shaders draw all of it. */
#pragma once

#include "classify/frame_graph.h"

struct unread_world {
    const struct write *depth; /* NULL if no depth is worth 3D, as in a menu or an orthographic view */
    bool is_reversed;          /* what is nearer has the greater value */
    bool upside_down;
};

/* The graph has been traced. */
struct unread_world unread_world_find(const struct frame_graph *graph, const struct frame_facts *frame);
