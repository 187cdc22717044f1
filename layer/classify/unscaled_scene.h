/* A square or a power of two is taken for a reflection or a shadow map as it is made, and keeps the game's size. Some
 * games draw their world into one all the same, and only a frame can show that. */
#pragma once

#include "classify/frame_graph.h"

/* Whether a draw to an unscaled target may be the world's, by its camera's width over its height. */
bool unscaled_scene_may_have(const struct frame_facts *frame, float aspect);
/* An unscaled image that the window's picture is made from, and that needs all that a scaled one gets: the world was
 * drawn into it, or it is a back buffer. Its id may be 0. */
struct image_facts unscaled_scene_find(const struct frame_graph *graph);
