#include "classify/solve.h"

#include "base/util.h"
#include "classify/framing.h"
#include "classify/unread_world.h"
#include "classify/unscaled_scene.h"

#include <string.h>

/* The same draw may turn the picture over in one part of a game and not in another. */
#define ASK_AGAIN_FRAMES 128u
/* Beliefs about what is gone are dropped, once there are many. */
#define MANY_BELIEFS 4096u
#define PRUNE_INTERVAL_FRAMES 256u
#define STALE_FRAMES 2048u
/* Past this, at 4 MB, all that the last frame did not confirm are dropped. */
#define MOST_BELIEFS (1u << 17)
/* Frames are recorded ahead, so a few in a row rest on the same wrong belief. Past that, the game must be replaying
 * commands that it recorded once. */
#define DOUBT_OF_MISTAKE 4u
#define MOST_DOUBT (8 * DOUBT_OF_MISTAKE)
/* Translators copy their back buffer to the window, so one step may follow a finished picture. */
#define EFFECTS_AFTER_UNFINISHED 2u

#define ORIENTATION_BITS (BELIEF_UPRIGHT | BELIEF_UPSIDE_DOWN)
#define FATE_BITS (BELIEF_SHOWN | BELIEF_REACHES | BELIEF_DEAD_END)
/* These hold for good, as a frame may lack their evidence by chance. */
#define LASTING_BITS (BELIEF_CONTESTED | BELIEF_IN_PROGRESS | BELIEF_ENCODED | BELIEF_DRAWS_2D)

/* The frame as a whole. */
struct survey {
    const struct write *world; /* the colour with the most votes, or NULL */
    const struct write *depth; /* the same for depth */
    float depth_weight;        /* of all depth */
    bool traced;               /* the world's way to the window is known, so what is off it is a dead end */
    struct framing framing;
};

static struct survey survey_frame(const struct frame_graph *graph, const struct frame_facts *frame)
{
    struct survey survey = {0};
    for (const struct write *write = graph->writes + 1; write < graph->writes + graph->write_count; write++) {
        bool is_depth = write->image.traits & TRAIT_DEPTH;
        const struct write **heaviest = is_depth ? &survey.depth : &survey.world;
        if (is_depth)
            survey.depth_weight += write->weight;
        if (write->weight > (*heaviest ? (*heaviest)->weight : 0))
            *heaviest = write;
    }
    bool any_shown = false;
    for (const struct write *write = graph->writes + 1; write < graph->writes + graph->write_count; write++)
        any_shown |= write->weight > 0 && write->shown;
    survey.traced = any_shown && frame->present.shown && !frame->incomplete;
    survey.framing = framing_find(frame, graph, any_shown);
    return survey;
}

static bool is_in_progress(const struct frame_graph *graph, const struct write *write)
{
    const struct write *depth = &graph->writes[write->depth];
    return write->effects >= EFFECTS_AFTER_UNFINISHED && depth->weight > 0 && depth->last_use > write->begin;
}

static uint32_t belief_of_fate(const struct frame_graph *graph, const struct survey *survey, const struct write *write)
{
    uint32_t belief = 0;
    if (write->rank)
        belief |= write->upside_down ? BELIEF_UPSIDE_DOWN : BELIEF_UPRIGHT;
    if (write->reaches)
        belief |= BELIEF_REACHES | (write->shown ? BELIEF_SHOWN : 0);
    else if (survey->traced)
        belief |= BELIEF_DEAD_END;
    return belief | (is_in_progress(graph, write) ? BELIEF_IN_PROGRESS : 0);
}

static void learn_image(struct frame_graph *graph, const struct survey *survey, const struct write *write)
{
    uint32_t fate = belief_of_fate(graph, survey, write) & ~(uint32_t)BELIEF_IN_PROGRESS;
    if (write->carried)
        frame_graph_learn(graph, image_key(KEY_CARRIED, &write->image, 0),
                          write->reaches && !write->only_later ? fate : BELIEF_DEAD_END);
    if (!write->carried || write->end == NEVER)
        frame_graph_learn(graph, image_key(KEY_IMAGE, &write->image, 0), belief_of_write(write) | fate);
    if (write->end == NEVER)
        frame_graph_learn(graph, image_key(KEY_LEFT, &write->image, 0), belief_of_write(write));
    if (!write->has_own_camera)
        return;
    /* A gun has a field of view of its own too, but the world's size. */
    const struct write *world = survey->depth;
    bool has_own_size =
        world && (world->image.width != write->image.width || world->image.height != write->image.height);
    frame_graph_learn(graph, image_key(KEY_CAMERA, &write->image, 0),
                      write->is_other_view && has_own_size ? BELIEF_OTHER_CAMERA : 0);
}

static void learn_writes(struct frame_graph *graph, const struct survey *survey)
{
    for (const struct write *write = graph->writes + 1; write < graph->writes + graph->write_count; write++)
        learn_image(graph, survey, write);
    for (const struct keyed_write *keyed = graph->keys; keyed < graph->keys + graph->key_count; keyed++) {
        const struct write *write = &graph->writes[keyed->write];
        uint32_t belief = belief_of_write(write) | belief_of_fate(graph, survey, write);
        if (write->was_dead_end && write->reaches)
            belief |= BELIEF_CONTESTED;
        frame_graph_learn(graph, keyed->key.exact, belief);
        frame_graph_learn(graph, keyed->key.like, belief & ~(uint32_t)BELIEF_IN_PROGRESS);
    }
}

/* What a frame says nothing of stays as it was. */
static uint32_t revise(uint32_t old, uint32_t learned)
{
    uint32_t kept = LASTING_BITS;
    if (!(learned & ORIENTATION_BITS))
        kept |= ORIENTATION_BITS;
    if (!(learned & FATE_BITS))
        kept |= FATE_BITS;
    return learned | (old & kept);
}

/* Returns false when memory is short. */
static bool believe(struct model *model, uint64_t key, uint32_t learned)
{
    struct key_entry *entry = key_table_put(&model->beliefs, key);
    if (!entry)
        return false;
    uint32_t revised = revise(entry->value, learned);
    if (revised != entry->value)
        model->state.generation++;
    *entry = (struct key_entry){key, revised, model->state.frame};
    return true;
}

static bool take_answer(struct model *model, const struct fact *fact)
{
    static const uint32_t orientations[] = {
        [SPIRV_SAME_WAY_UP] = BELIEF_UPRIGHT, [SPIRV_TURNED_OVER] = BELIEF_UPSIDE_DOWN};
    uint64_t edge = fact->answer.edge;
    if (!edge || fact->answer.orientation >= COUNT_OF(orientations))
        return true;
    bool kept = believe(model, edge, BELIEF_SEEN | BELIEF_ANSWERED | orientations[fact->answer.orientation]);
    for (uint32_t axis = 0; axis < 2; axis++) {
        float bar = placement_bar(&fact->answer.spans[axis]);
        if (bar > 0 || model_get(model, bar_key(edge, axis)))
            kept &= believe(model, bar_key(edge, axis), belief_of_bar(bar));
    }
    return kept;
}

static bool take_answers(struct model *model, const struct frame_facts *frame)
{
    bool kept = true;
    for (const struct fact *fact = frame->facts; fact < frame->facts + frame->count; fact++)
        if (fact->kind == FACT_ANSWER)
            kept &= take_answer(model, fact);
    return kept;
}

static bool take_learned(struct model *model, const struct key_table *learned)
{
    bool kept = true;
    for (uint32_t i = 0; i < learned->capacity; i++)
        if (learned->entries[i].key)
            kept &= believe(model, learned->entries[i].key, learned->entries[i].value);
    return kept;
}

/* Returns whether beliefs had to go that may still be in use. */
static bool prune(struct model *model)
{
    uint32_t frame = model->state.frame;
    if (model->beliefs.count > MOST_BELIEFS) {
        key_table_prune(&model->beliefs, frame);
        return true;
    }
    if (model->beliefs.count > MANY_BELIEFS && frame > STALE_FRAMES && frame % PRUNE_INTERVAL_FRAMES == 0)
        key_table_prune(&model->beliefs, frame - STALE_FRAMES);
    return false;
}

/* A world may come after a clear too, as over a far backdrop, or have a slice of depth. A frame that shows nothing
 * either way leaves the belief as it was. */
static uint8_t weapon_signs(const struct frame_graph *graph, unsigned signs)
{
    const float *unsigned_draws = graph->weapon_weights[WEAPON_NO_SIGN];
    float world = unsigned_draws[0] + unsigned_draws[1];
    for (unsigned sign = WEAPON_NO_SIGN + 1; sign < WEAPON_SIGN_COUNT; sign++) {
        float near = graph->weapon_weights[sign][0], far = graph->weapon_weights[sign][1];
        /* A skinned model may show no origin of its own. */
        bool weapon = near > far || (sign == WEAPON_IN_DEPTH_SLICE && near + far < world);
        if (near + far > 0 && !weapon)
            signs &= ~(1u << sign);
        else if (near + far > 0 && world > 0)
            signs |= 1u << sign;
    }
    return (uint8_t)signs;
}

/* A bit for each way up that the HUD's passes have: on their targets, and in the HUD's image. */
struct hud_orientations {
    unsigned drawn, stored;
};

static struct hud_orientations orient_hud(const struct frame_graph *graph, struct solution *solution)
{
    struct hud_orientations found = {0};
    for (const struct write *write = graph->writes + 1; write < graph->writes + graph->write_count; write++) {
        if (!write->has_hud || (!write->reaches && found.drawn))
            continue;
        solution->hud_upside_down = write->upside_down != write->hud_turned;
        if (!write->reaches)
            continue;
        found.drawn |= 1u << write->upside_down;
        found.stored |= 1u << solution->hud_upside_down;
    }
    return found;
}

static void update_modes(struct model *model, const struct frame_graph *graph, const struct survey *survey,
                         const struct present_facts *present, bool mixed_hud)
{
    const struct model_modes *before = &model->state.modes;
    const struct framing *framing = &survey->framing;
    struct model_modes modes = {
        .weapon_signs = present->aims ? weapon_signs(graph, before->weapon_signs) : 0,
        .mirrors_weapon = present->mirrors_weapon,
        .showing_stereo = present->stereo,
        .headset_absent = !present->live,
        .world_without_depth = present->has_camera && survey->depth_weight == 0,
        .mixed_hud = before->mixed_hud || mixed_hud,
        .asks_again = model->state.frame % ASK_AGAIN_FRAMES == 0,
        .view_in_corner = framing->is_known ? framing->in_corner : before->view_in_corner,
        .view_has_bars = framing->is_known ? framing->has_bars : before->view_has_bars,
        .world_width = framing->is_known ? framing->target_width : before->world_width,
    };
    if (memcmp(&modes, before, sizeof modes) != 0)
        model->state.generation++;
    model->state.modes = modes;
}

static const char *mistake_in(const struct frame_graph *graph, const struct survey *survey, const struct write *write)
{
    if (write == survey->world && write->rank && write->upside_down != write->voted_upside_down)
        return "the scene was taken to be the other way up";
    if (write->gave_hud_2d && survey->traced && !write->reaches)
        return "what is never shown was taken for the HUD";
    if (write->gave_hud_tested_2d && is_in_progress(graph, write))
        return "a part of the scene was taken for the HUD";
    if (write->was_dead_end && write->shown)
        return "a picture that is shown was taken for a texture";
    return NULL;
}

static const char *find_mistake(const struct frame_graph *graph, const struct survey *survey)
{
    if (graph->guessed_wrongly)
        return "a descriptor was written after its draw was recorded, and was guessed wrongly";
    const char *mistake = graph->hud_took_scene ? "a copy of the scene was taken for the HUD" : survey->framing.mistake;
    for (uint32_t i = 1; i < graph->write_count && !mistake; i++)
        mistake = mistake_in(graph, survey, &graph->writes[i]);
    return mistake;
}

static void weigh_mistake(struct model_state *state, struct solution *solution)
{
    if (solution->mistake)
        state->doubt = MIN(state->doubt + DOUBT_OF_MISTAKE, MOST_DOUBT);
    else if (state->doubt)
        state->doubt--;
    if (state->doubt == MOST_DOUBT && !solution->fault)
        solution->fault = solution->mistake;
}

static bool has_stray_copy(const struct frame_graph *graph)
{
    for (const struct edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++) {
        const struct write *from = &graph->writes[edge->from], *to = &graph->writes[edge->to];
        bool copies = edge->kind == EDGE_PICTURE || edge->kind == EDGE_UNANSWERED;
        if (copies && from->image.traits & to->image.traits & TRAIT_SCALED && !to->shown)
            return true;
    }
    return false;
}

/* Reads of a plain texture are not seen, so the trail may end at the copy into one. */
static bool passes_through_one_eye(const struct frame_graph *graph, const struct survey *survey)
{
    if (!survey->world)
        return false;
    if (survey->world->shown)
        return !survey->world->reaches_with_eyes;
    bool left_for_texture = false, window_has_scene = false;
    for (const struct write *write = graph->writes + 1; write < graph->writes + graph->write_count; write++) {
        bool is_new_scene = write->content == CONTENT_SCENE && !write->carried;
        left_for_texture |= is_new_scene && !(write->image.traits & (TRAIT_EYES | TRAIT_SWAPCHAIN | TRAIT_DEPTH));
        window_has_scene |= is_new_scene && write->shown;
    }
    return left_for_texture && !window_has_scene;
}

/* By draws that go on the same picture, with a depth buffer that was cleared for them. */
static bool is_drawn_over(const struct frame_graph *graph, const struct frame_facts *frame, const struct write *depth)
{
    const struct write *last = depth;
    for (const struct write *write = depth; write < graph->writes + graph->write_count; write++)
        if (write->image.id == depth->image.id)
            last = write;
    uint32_t attached = 0;
    for (uint32_t i = 0; last != depth && i < frame->count; i++) {
        const struct fact *fact = &frame->facts[i];
        if (fact->kind == FACT_PASS)
            attached = fact->pass.depth.id;
        if (fact->kind == FACT_SAMPLE && i > last->begin && attached == depth->image.id &&
            fact->sample.weapon_sign == WEAPON_AFTER_CLEAR && fact->sample.reading.view == VIEW_PERSPECTIVE)
            return true;
    }
    return false;
}

static void solve_frame(const struct frame_graph *graph, const struct frame_facts *frame, const struct survey *survey,
                        struct solution *solution)
{
    const struct unread_world unread = survey->depth ? (struct unread_world){0} : unread_world_find(graph, frame);
    const struct write *depth = survey->depth ? survey->depth : unread.depth;
    if (depth) {
        solution->world_depth = depth->image;
        solution->depth_facts[0] = depth->begin;
        solution->depth_facts[1] = depth->end;
        solution->depth_is_drawn_over = is_drawn_over(graph, frame, depth);
        solution->depth_is_unread = unread.depth != NULL;
        solution->depth_is_reversed = unread.is_reversed;
        /* The game may have cleared it since, for a gun or for its HUD. */
        solution->depth_intact = depth->end == NEVER && 2 * depth->weight >= survey->depth_weight;
        solution->depth_upside_down = unread.depth ? unread.upside_down : depth->upside_down;
        for (size_t axis = 0; axis < 2; axis++)
            solution->depth_fraction[axis] = survey->framing.is_known ? survey->framing.fraction[axis] : 1;
    }
    solution->unscaled_scene = unscaled_scene_find(graph);
    solution->strays = has_stray_copy(graph);
    if (passes_through_one_eye(graph, survey))
        solution->fault = "the scene reaches the window through an image that has one eye";
}

struct solution solve(struct model *model, const struct frame_facts *frame, struct frame_graph *graph)
{
    struct solution solution = {0};
    model->state.frame++;
    bool kept = take_answers(model, frame);
    frame_graph_build(graph, model, frame);
    if (!graph->failed)
        frame_graph_trace(graph, model);
    if (graph->failed) {
        graph->write_count = graph->edge_count = 0;
        solution.fault = solution.give_up = "there is no memory to follow the frame's passes";
        return solution;
    }
    struct survey survey = survey_frame(graph, frame);
    solve_frame(graph, frame, &survey, &solution);
    solution.placement = placement_find(graph);
    struct hud_orientations hud = orient_hud(graph, &solution);
    if (frame->present.shown) {
        solution.mistake = hud.stored == 3 ? "a part of the HUD is upside down" : find_mistake(graph, &survey);
        weigh_mistake(&model->state, &solution);
        update_modes(model, graph, &survey, &frame->present, hud.drawn == 3);
    }
    learn_writes(graph, &survey);
    kept &= take_learned(model, &graph->learned) && !graph->failed;
    if (prune(model))
        solution.give_up = "the frame model is full, and forgets all but the last frame";
    if (!kept)
        solution.give_up = "there is no memory for the frame model";
    if (frame->incomplete)
        solution.fault = solution.give_up = "a frame has more commands than can be followed";
    return solution;
}
