/* For solve.c: a frame's writes, and the edges along which one feeds another. */
#pragma once

#include "classify/model.h"

#define NO_WRITE 0u
#define NEVER UINT32_MAX

/* What a pass, a dispatch or a transfer leaves in an image. For depth, all from one clear to the next. */
struct write {
    struct image_facts image;
    uint32_t begin, end; /* the indices of the fact that makes it, and of the one that replaces it or NEVER */
    enum content content;
    bool derived;
    bool carried; /* an earlier frame made it */

    /* Of a pass's colour. */
    uint32_t depth;       /* the write that it is tested against */
    uint32_t load;        /* the index of the edge from what its target held before, plus 1 */
    float weight;         /* of the votes for the camera that were drawn here */
    float unscaled_draws; /* that would have voted, had the target been scaled */
    bool voted_upside_down;
    enum content sampled; /* CONTENT_FLAT or CONTENT_SCENE, if its matrices have shown either */
    bool assumed_3d;      /* a draw was taken for the world's, for its depth test alone */
    bool has_hud, hud_turned;
    bool gave_hud_2d;        /* something that is certain to be missing from the eyes went to the HUD */
    bool gave_hud_tested_2d; /* and it was tested against depth, or was a clear */
    bool has_half_pixel;     /* a draw's viewport had */
    bool was_dead_end;       /* by the beliefs that it was recorded with */

    /* Of depth. */
    uint32_t last_use; /* the index of the latest fact that draws 3D against it, or reads it */
    bool has_own_camera, is_other_view;

    /* From frame_graph_trace. */
    bool reaches, reaches_with_eyes;
    bool only_later; /* it reaches the window only if the next frame uses it as the last did */
    bool shown;
    bool upside_down;
    uint32_t rank;    /* of the edge that said which way up it is; 0: none did */
    uint32_t effects; /* the draws and copies between it and the window */

    float filled[2]; /* from placement_find: the fractions of its sides that the scene has; 0: none reaches it */
};

/* In the order of how far each is trusted to say which way up its source is. */
enum edge_kind {
    EDGE_COVERED = 1, /* a load that an opaque draw then covers */
    EDGE_INPUT,       /* one of several reads */
    EDGE_UNANSWERED,  /* EDGE_PICTURE, until it is known whether it turns the picture over */
    EDGE_DEPTH,       /* from depth to the colour that was drawn with it */
    EDGE_PICTURE,     /* the read that a draw passes on, or a copy */
    EDGE_LOAD,
};

struct edge {
    uint32_t from, to; /* `from` is NO_WRITE where a run-time index may pick any image */
    uint32_t fact;
    enum edge_kind kind;
    bool turned;
    /* For a draw or a dispatch that can be asked how it passes the picture on. */
    uint64_t like_edges, key;
    uint32_t ordinal, ticket;
    bool spans_target; /* no viewport confines it, so any bars are of its own making */
    float bar[2];      /* as in struct placement, of its target */
};

struct keyed_write {
    uint32_t write;
    struct write_key key;
};

struct frame_graph {
    struct write *writes; /* from 1 */
    uint32_t write_count, write_capacity;
    struct edge *edges;
    uint32_t edge_count, edge_capacity;
    struct keyed_write *keys;
    uint32_t key_count, key_capacity;
    struct key_table latest;  /* by an image's id, its newest write; by KEY_LIKE_EDGES, how many there are */
    struct key_table learned; /* enum belief, by the model's keys */
    float weapon_weights[WEAPON_SIGN_COUNT][2]; /* within reach of the camera, and beyond */
    bool hud_took_scene;                        /* a draw that went to the HUD reads the scene */
    bool guessed_wrongly;                       /* what a descriptor would hold */
    bool failed;                                /* memory was short */
};

/* Reads the facts in order. The graph's memory is kept from frame to frame. */
void frame_graph_build(struct frame_graph *graph, const struct model *model, const struct frame_facts *frame);
/* Follows the edges back from the window. */
void frame_graph_trace(struct frame_graph *graph, const struct model *model);
void frame_graph_learn(struct frame_graph *graph, uint64_t key, uint32_t belief);
void frame_graph_finish(struct frame_graph *graph);

static inline uint32_t belief_of_write(const struct write *write)
{
    return belief_of_content(write->content) | (write->derived ? BELIEF_DERIVED : 0);
}
