/* Turns a frame's facts into the next model. The result depends on the model and the facts alone. */
#pragma once

#include "classify/placement.h"

/* What is known of the frame itself. */
struct solution {
    float depth_fraction[2];        /* of the width and height of `world_depth` that the view fills */
    struct image_facts world_depth; /* what most of the world was drawn against; its id is 0 if nothing was */
    bool depth_intact;              /* that still holds the world */
    uint32_t depth_facts[2];        /* the facts with which it began and ceased to, or NEVER */
    bool depth_is_drawn_over;       /* it ceased to, and the frame left other 3D in it, such as a weapon */
    bool depth_is_unread;           /* no camera was read: see unread_world.h */
    bool depth_is_reversed;         /* only known then */
    bool depth_upside_down, hud_upside_down;
    struct placement placement;
    struct image_facts unscaled_scene; /* see unscaled_scene_find */
    bool strays;                       /* the scene was also copied to somewhere that is not on the way to the window */
    /* Unless NULL, why the picture is wrong: the frame was recorded on a belief that its own facts disprove. */
    const char *mistake;
    const char *fault;   /* unless NULL, why frames like this cannot be right in stereo */
    const char *give_up; /* unless NULL, why less was learnt than the frame could teach */
};

/* Brings `model` up to date. `graph` is room to work in, zeroed at first, and describes the frame afterwards. */
struct solution solve(struct model *model, const struct frame_facts *frame, struct frame_graph *graph);
