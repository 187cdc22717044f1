/* Traces the graph: backwards from the window, which tells where each write goes and which way up it is. */
#include "classify/placement.h"

/* Any edge on the way to the window is trusted more than one that only feeds an effect. */
#define RANK_SHOWN 8u
#define RANK_WINDOW 16u

static uint32_t orientation_bits(uint32_t belief)
{
    return belief & (BELIEF_UPRIGHT | BELIEF_UPSIDE_DOWN);
}

/* One shader may copy both upright and turned over, so each use in a frame is an edge of its own. */
static void orient_edge(struct frame_graph *graph, const struct model *model, struct edge *edge)
{
    uint64_t count = key_table_get(&graph->latest, edge->like_edges);
    const struct image_facts *from = &graph->writes[edge->from].image, *to = &graph->writes[edge->to].image;
    uint64_t sizes =
        (uint64_t)from->width << 48 | (uint64_t)from->height << 32 | (uint64_t)to->width << 16 | to->height;
    edge->key = model_key(KEY_EDGE, model_key(KEY_EDGE, edge->like_edges, sizes), count << 32 | edge->ordinal);
    uint32_t belief = model_get(model, edge->key);
    placement_recall(edge, graph, model);
    /* Bars may go or change with a setting, and what is cut off must follow at once. */
    bool is_settled = belief & BELIEF_ANSWERED && edge->bar[0] == 0 && edge->bar[1] == 0;
    frame_graph_learn(graph, edge->like_edges, is_settled ? BELIEF_ANSWERED : BELIEF_UNANSWERED);
    frame_graph_learn(graph, edge->key, belief);
    if (orientation_bits(belief))
        edge->kind = EDGE_PICTURE;
    /* Until it has answered, it is taken to do what its like did. */
    uint64_t kin = model_key(KEY_ANSWER, edge->like_edges, 0);
    frame_graph_learn(graph, kin, orientation_bits(belief));
    edge->turned = believed_upside_down(orientation_bits(belief) ? belief : model_get(model, kin));
}

static void start_at_ends(struct frame_graph *graph, const struct model *model)
{
    for (struct write *write = graph->writes + 1; write < graph->writes + graph->write_count; write++) {
        if (write->end != NEVER || write->carried)
            continue;
        if (write->image.traits & TRAIT_SWAPCHAIN) {
            write->reaches = write->reaches_with_eyes = write->shown = true;
            write->rank = RANK_WINDOW;
            continue;
        }
        /* A game may show each picture a frame late, or keep it as history. */
        uint32_t next_frame = model_image(model, KEY_CARRIED, &write->image);
        if (!(next_frame & BELIEF_REACHES))
            continue;
        write->reaches = write->reaches_with_eyes = write->only_later = true;
        write->shown = next_frame & BELIEF_SHOWN;
        write->upside_down = believed_upside_down(next_frame);
        write->rank = write->shown ? RANK_SHOWN : EDGE_COVERED;
    }
}

static void pass_back(struct write *from, const struct write *to, const struct edge *edge)
{
    bool carries_picture = edge->kind >= EDGE_UNANSWERED;
    from->only_later = to->only_later && (from->only_later || !from->reaches);
    from->reaches = true;
    from->reaches_with_eyes |=
        to->reaches_with_eyes && to->image.traits & (TRAIT_EYES | TRAIT_SWAPCHAIN) && edge->kind != EDGE_COVERED;
    from->shown |= to->shown && carries_picture;
    /* Of equals the latest counts, which is met first. */
    uint32_t rank = edge->kind + (to->shown && carries_picture ? RANK_SHOWN : 0);
    if (rank <= from->rank)
        return;
    from->rank = rank;
    from->upside_down = to->upside_down != edge->turned;
    from->effects = to->effects + (edge->kind != EDGE_LOAD && edge->kind != EDGE_COVERED);
}

/* A run-time index may pick any write that was made before it, so none of those is a dead end. */
static void reach_through_array(struct frame_graph *graph, uint32_t fact)
{
    for (struct write *write = graph->writes + 1; write < graph->writes + graph->write_count; write++)
        if (write->begin < fact && write->image.traits & TRAIT_SCALED)
            write->reaches = write->reaches_with_eyes = true;
}

void frame_graph_trace(struct frame_graph *graph, const struct model *model)
{
    start_at_ends(graph, model);
    bool met_array = false;
    for (uint32_t i = graph->edge_count; i--;) {
        struct edge *edge = &graph->edges[i];
        if (edge->like_edges)
            orient_edge(graph, model, edge);
        const struct write *to = &graph->writes[edge->to];
        if (to->reaches && edge->from != NO_WRITE) {
            pass_back(&graph->writes[edge->from], to, edge);
        } else if (to->reaches && !met_array) {
            reach_through_array(graph, edge->fact);
            met_array = true;
        }
    }
}
