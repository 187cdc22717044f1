/* Builds the graph: forwards, which tells what each write holds. */
#include "classify/frame_graph.h"

#include "base/eye_block.h"
#include "base/list.h"
#include "base/util.h"
#include "classify/guess.h"
#include "classify/unscaled_scene.h"

#include <math.h>
#include <string.h>

struct builder {
    struct frame_graph *graph;
    const struct model *model;
    const struct frame_facts *frame;
    uint32_t at;           /* the current fact */
    uint32_t first_access; /* the facts from here to `at` are the current draw's */
    struct pass_facts pass;
    uint8_t suspended_context; /* enum pass_context */
    bool awaits_context;       /* as in struct classifier */
    uint32_t colour, depth;    /* the current pass's writes */
};

/* Stands in for a write that could not be made, and for a missing attachment. */
static struct write *write_at(const struct builder *builder, uint32_t index)
{
    return &builder->graph->writes[index];
}

void frame_graph_learn(struct frame_graph *graph, uint64_t key, uint32_t belief)
{
    struct key_entry *entry = key_table_put(&graph->learned, key);
    if (entry)
        entry->value |= belief | BELIEF_SEEN;
    else
        graph->failed = true;
}

static uint32_t *latest_entry(struct frame_graph *graph, uint64_t key)
{
    struct key_entry *entry = key_table_put(&graph->latest, key);
    graph->failed |= !entry;
    return entry ? &entry->value : NULL;
}

static void set_latest(struct builder *builder, uint32_t id, uint32_t write)
{
    uint32_t *latest = latest_entry(builder->graph, model_key(KEY_IMAGE, id, 0));
    if (!latest)
        return;
    if (write_at(builder, *latest)->image.id == id)
        write_at(builder, *latest)->end = builder->at;
    *latest = write;
}

static uint32_t add_write(struct builder *builder, const struct image_facts *image)
{
    struct frame_graph *graph = builder->graph;
    if (!image->id)
        return NO_WRITE;
    if (!LIST_RESERVE(graph->writes, graph->write_count, graph->write_capacity)) {
        graph->failed = true;
        return NO_WRITE;
    }
    graph->writes[graph->write_count] = (struct write){*image, builder->at, NEVER};
    set_latest(builder, image->id, graph->write_count);
    return graph->write_count++;
}

/* What the image holds now, which may be an earlier frame's work. */
static uint32_t latest_write(struct builder *builder, const struct image_facts *image)
{
    uint32_t index = key_table_get(&builder->graph->latest, model_key(KEY_IMAGE, image->id, 0));
    if (index || !image->id)
        return index;
    index = add_write(builder, image);
    uint32_t left = image->traits & TRAIT_SWAPCHAIN ? 0 : model_image(builder->model, KEY_LEFT, image);
    struct write *write = write_at(builder, index);
    write->carried = true;
    write->content = believed_content(left);
    write->derived = left & BELIEF_DERIVED;
    return index;
}

static struct edge *add_edge(struct builder *builder, uint32_t from, uint32_t to, enum edge_kind kind)
{
    struct frame_graph *graph = builder->graph;
    if (from == to || to == NO_WRITE)
        return NULL;
    if (!LIST_RESERVE(graph->edges, graph->edge_count, graph->edge_capacity)) {
        graph->failed = true;
        return NULL;
    }
    graph->edges[graph->edge_count] = (struct edge){from, to, builder->at, kind};
    return &graph->edges[graph->edge_count++];
}

/* The write that a shader finds in an image; with no shader, that a pass or a transfer does. */
static uint32_t read_image(struct builder *builder, const struct image_facts *image, uint64_t shader)
{
    uint32_t index = latest_write(builder, image);
    if (index)
        frame_graph_learn(builder->graph, image_key(KEY_READ, image, shader),
                          belief_of_write(write_at(builder, index)));
    return index;
}

/* A write that begins with what the image held. */
static uint32_t continue_write(struct builder *builder, const struct image_facts *image)
{
    uint32_t before = read_image(builder, image, 0), index = add_write(builder, image);
    if (!before || !index)
        return NO_WRITE;
    write_at(builder, index)->content = write_at(builder, before)->content;
    write_at(builder, index)->derived = write_at(builder, before)->derived;
    if (add_edge(builder, before, index, EDGE_LOAD))
        write_at(builder, index)->load = builder->graph->edge_count;
    return index;
}

/* The attachments after the first share its write. */
static void share_colour(struct builder *builder, uint8_t loaded_others)
{
    const struct pass_facts *pass = &builder->pass;
    for (size_t i = 0; builder->colour && i < OTHER_ATTACHMENTS && pass->others[i]; i++) {
        uint32_t before = key_table_get(&builder->graph->latest, model_key(KEY_IMAGE, pass->others[i], 0));
        if (before && loaded_others >> i & 1)
            add_edge(builder, before, builder->colour, EDGE_INPUT);
        set_latest(builder, pass->others[i], builder->colour);
    }
    write_at(builder, builder->colour)->depth = builder->depth;
}

/* Shadow casters are tested against depth too. */
static void finish_colour(struct builder *builder)
{
    struct write *write = write_at(builder, builder->colour);
    if (write->assumed_3d && write->sampled == CONTENT_FLAT)
        write->content = CONTENT_FLAT;
}

static void follow_pass(struct builder *builder, const struct pass_facts *pass)
{
    builder->awaits_context = pass->resumes;
    finish_colour(builder);
    uint32_t previous = builder->colour;
    bool same_colour = pass->is_next_subpass && pass->colour.id == builder->pass.colour.id;
    bool continues = pass->loads_colour || pass->is_partial || same_colour;
    builder->pass = *pass;
    builder->depth =
        pass->loads_depth || pass->is_partial ? latest_write(builder, &pass->depth) : add_write(builder, &pass->depth);
    /* An earlier frame's depth that is drawn on is this frame's. */
    write_at(builder, builder->depth)->carried = false;
    builder->colour = continues ? continue_write(builder, &pass->colour) : add_write(builder, &pass->colour);
    share_colour(builder, pass->loaded_others);
    /* Through its input attachments, which are in the same place. */
    if (pass->is_next_subpass && !same_colour && previous)
        add_edge(builder, previous, builder->colour, EDGE_LOAD);
}

/* The pass's colour, or else its depth. */
static uint32_t current_write(const struct builder *builder)
{
    return builder->pass.has_colour ? builder->colour : builder->depth;
}

static void open_write(struct builder *builder, const struct draw_facts *first, const struct verdict *verdict)
{
    struct frame_graph *graph = builder->graph;
    struct write_key key = write_key_of(&builder->pass, first, verdict);
    uint32_t write = current_write(builder);
    if (!key.exact || !write)
        return;
    if (LIST_RESERVE(graph->keys, graph->key_count, graph->key_capacity))
        graph->keys[graph->key_count++] = (struct keyed_write){write, key};
    else
        graph->failed = true;
}

static void follow_clear(struct builder *builder, const struct clear_facts *clear, const struct verdict *verdict)
{
    if (verdict->opens_write)
        open_write(builder, NULL, verdict);
    if (clear->colour && verdict->hud_only)
        write_at(builder, builder->colour)->gave_hud_2d = write_at(builder, builder->colour)->gave_hud_tested_2d = true;
    if (clear->small)
        return;
    if (clear->depth)
        builder->depth = add_write(builder, &builder->pass.depth);
    if (clear->colour) {
        finish_colour(builder);
        builder->colour = add_write(builder, &builder->pass.colour);
        share_colour(builder, UINT8_MAX);
    }
}

/* What the images of a draw or a dispatch really held. */
struct inputs {
    const struct image_facts *picture; /* the best of those that may hold the scene */
    uint32_t picture_write;
    bool picture_unseen; /* by the recording */
    bool certain_scene;  /* one is known to */
    bool unknown;        /* it reads an input attachment, or by a run-time index */
};

static void add_input(struct builder *builder, const struct access_facts *access, uint64_t shader,
                      struct inputs *inputs)
{
    uint32_t from = read_image(builder, &access->image, shader);
    struct write *source = write_at(builder, from);
    source->last_use = builder->at;
    if (!from || !may_hold_scene(&access->image, source->content))
        return;
    inputs->certain_scene |= source->content == CONTENT_SCENE && access->kind != ACCESS_ARRAY;
    inputs->unknown |= access->kind == ACCESS_ARRAY;
    if (access->kind != ACCESS_ARRAY && (!inputs->picture || is_better_source(&access->image, inputs->picture))) {
        inputs->picture = &access->image;
        inputs->picture_write = from;
        inputs->picture_unseen = access->unseen;
    }
}

static void check_guess(struct builder *builder, const struct access_facts *access, uint64_t shader,
                        const struct inputs *inputs)
{
    const struct fact *fact = &builder->frame->facts[builder->at];
    const struct pass_facts *pass = fact->kind == FACT_DRAW ? &builder->pass : NULL;
    uint64_t user = guess_user(shader, pass ? &fact->draw.facts : NULL);
    uint32_t index = latest_write(builder, &access->image);
    const struct write *source = write_at(builder, index);
    uint8_t truth = guess_of_access(pass, access, index ? source->content : CONTENT_UNKNOWN, source->derived);
    if (access->kind == ACCESS_ARRAY)
        truth = GUESS_EITHER;
    if (&access->image == inputs->picture)
        truth |= GUESS_PICTURE;
    frame_graph_learn(builder->graph, guess_key(pass, user, access->index), belief_of_guess(truth));
    frame_graph_learn(builder->graph, guess_key(pass, user, access->index + GUESS_OF_SIZE_SLOT),
                      belief_of_guess((uint8_t)access->image.size_slot));
    builder->graph->guessed_wrongly |= guess_misleads(access->kind, access->guess, truth);
}

static struct inputs read_inputs(struct builder *builder, uint64_t shader)
{
    struct inputs inputs = {0};
    for (uint32_t i = builder->first_access; i < builder->at; i++) {
        const struct access_facts *access = &builder->frame->facts[i].access;
        if (access->kind == ACCESS_ATTACHMENT || (access->kind == ACCESS_ARRAY && !access->image.id))
            inputs.unknown = true;
        else if (access->kind != ACCESS_WRITE)
            add_input(builder, access, shader, &inputs);
    }
    for (uint32_t i = builder->first_access; i < builder->at; i++)
        if (builder->frame->facts[i].access.unseen)
            check_guess(builder, &builder->frame->facts[i].access, shader, &inputs);
    return inputs;
}

/* Returns the edge from the picture among the inputs, or NULL. */
static struct edge *connect_inputs(struct builder *builder, const struct inputs *inputs, uint32_t to)
{
    for (uint32_t i = builder->first_access; i < builder->at; i++) {
        const struct access_facts *access = &builder->frame->facts[i].access;
        if (access->kind == ACCESS_WRITE || access->kind == ACCESS_ATTACHMENT || &access->image == inputs->picture)
            continue;
        add_edge(builder, latest_write(builder, &access->image), to, EDGE_INPUT);
    }
    return inputs->picture ? add_edge(builder, inputs->picture_write, to, EDGE_UNANSWERED) : NULL;
}

static void number_edge(struct builder *builder, struct edge *edge, uint64_t like_edges, uint32_t ticket)
{
    edge->like_edges = like_edges;
    edge->ticket = ticket;
    uint32_t *count = latest_entry(builder->graph, like_edges);
    edge->ordinal = count ? (*count)++ : 0;
}

/* As Proton's full-screen scaler does, which may leave bars. */
static bool scales_to_window(const struct image_facts *from, const struct image_facts *to)
{
    bool has_other_size = from->width != to->width || from->height != to->height;
    return has_other_size && from->traits & TRAIT_EYES && to->traits & (TRAIT_WINDOW_SIZED | TRAIT_SWAPCHAIN);
}

/* A storage image is taken to be the same way up as what the shader reads. */
static void follow_stores(struct builder *builder, const struct inputs *inputs)
{
    for (uint32_t i = builder->first_access; i < builder->at; i++) {
        const struct access_facts *access = &builder->frame->facts[i].access;
        uint32_t index = access->kind == ACCESS_WRITE ? continue_write(builder, &access->image) : NO_WRITE;
        struct write *write = write_at(builder, index);
        if (!index)
            continue;
        if (store_puts_scene(&access->image, inputs->picture || inputs->unknown)) {
            write->content = CONTENT_SCENE;
            write->derived = true;
        }
        if (write->load && inputs->picture && inputs->picture->id != access->image.id)
            builder->graph->edges[write->load - 1].kind = EDGE_COVERED;
        struct edge *edge = connect_inputs(builder, inputs, index);
        const struct fact *fact = &builder->frame->facts[builder->at];
        if (edge && fact->kind == FACT_DISPATCH && scales_to_window(inputs->picture, &access->image)) {
            number_edge(builder, edge, like_dispatches_key(fact->dispatch.facts.shader), fact->dispatch.ticket);
            edge->spans_target = true;
        }
    }
}

static bool covers_target(const struct draw_facts *draw)
{
    return draw->cover == COVER_WHOLE && draw->writes_colour && !draw->blends && !draw->tested;
}

static void follow_picture(struct builder *builder, const struct fact *fact, const struct inputs *inputs)
{
    const struct draw_facts *draw = &fact->draw.facts;
    const struct verdict *verdict = &fact->draw.verdict;
    uint32_t index = current_write(builder);
    struct edge *edge = connect_inputs(builder, inputs, index);
    struct write *write = write_at(builder, index);
    if (!edge || !inputs->picture)
        return;
    /* Water that reads the scene passes nothing on, and neither does a thumbnail. */
    bool is_world = draw->tested && verdict->reason == REASON_TESTED && write->content == CONTENT_SCENE;
    if (is_world || draw->cover == COVER_SMALL) {
        edge->kind = EDGE_INPUT;
        return;
    }
    if (verdict->reads_scene && inputs->picture->traits & TRAIT_EYES) {
        const struct image_facts *source = inputs->picture_unseen ? guessed_image() : inputs->picture;
        number_edge(builder, edge, like_edges_key(&builder->pass, draw, source), fact->draw.ticket);
        edge->spans_target = draw->cover == COVER_WHOLE;
    }
    if (verdict->opens_write && write->load && covers_target(draw))
        builder->graph->edges[write->load - 1].kind = EDGE_COVERED;
}

/* A verdict rests on what its images were believed to hold. This is what it puts there in fact. */
static enum content content_put(const struct fact *fact, const struct inputs *inputs)
{
    const struct verdict *verdict = &fact->draw.verdict;
    if (inputs->certain_scene && verdict->puts != CONTENT_OTHER_VIEW)
        return CONTENT_SCENE;
    bool by_its_images =
        verdict->reads_scene || verdict->reason == REASON_ONE_LAYER || verdict->reason == REASON_SCENE_IN_ARRAY;
    if (by_its_images && verdict->puts == CONTENT_SCENE && !inputs->picture && !inputs->unknown)
        return CONTENT_FLAT;
    return verdict->puts;
}

static void follow_hud_draw(struct builder *builder, const struct fact *fact, const struct inputs *inputs)
{
    const struct draw_facts *draw = &fact->draw.facts;
    const struct verdict *verdict = &fact->draw.verdict;
    struct write *write = write_at(builder, builder->colour);
    write->was_dead_end |= verdict->reason == REASON_NEVER_SHOWN;
    bool leaves_eyes = verdict->to_hud && (verdict->role == SPIRV_ROLE_HUD || verdict->reason == REASON_OVER);
    if (!leaves_eyes || verdict->reason == REASON_PROFILE)
        return;
    write->gave_hud_2d = true;
    write->gave_hud_tested_2d |= draw->tested && verdict->reason == REASON_OVER;
    builder->graph->hud_took_scene |= inputs->certain_scene && verdict->reason == REASON_OVER;
}

static void follow_draw(struct builder *builder, const struct fact *fact)
{
    const struct verdict *verdict = &fact->draw.verdict;
    if (verdict->opens_write)
        open_write(builder, &fact->draw.facts, verdict);
    struct inputs inputs = read_inputs(builder, fact->draw.facts.fragment);
    follow_picture(builder, fact, &inputs);
    follow_stores(builder, &inputs);
    follow_hud_draw(builder, fact, &inputs);
    struct write *write = write_at(builder, builder->colour);
    if (verdict->reason == REASON_TESTED && write->content != CONTENT_SCENE) {
        write->assumed_3d = true;
    } else if (verdict->reason != REASON_TESTED && content_put(fact, &inputs) == CONTENT_SCENE) {
        write->assumed_3d = false;
    }
    write->content = content_after_draw(&write->image, write->content, content_put(fact, &inputs));
    write->has_half_pixel |= fact->draw.facts.has_half_pixel;
    write->derived |= verdict->reads_scene && inputs.picture_write != builder->colour;
}

static void follow_2d_sample(struct builder *builder, const struct sample_facts *sample)
{
    struct write *write = write_at(builder, builder->colour);
    write->content = MAX(write->content, CONTENT_FLAT);
    write->sampled = MAX(write->sampled, CONTENT_FLAT);
    if (sample->taken_for_3d && builder->pass.has_colour)
        frame_graph_learn(builder->graph, model_key(KEY_PIPELINE, sample->pipeline, 0), BELIEF_DRAWS_2D);
}

static void follow_vote(struct builder *builder, const struct sample_facts *sample)
{
    const struct sample_reading *reading = &sample->reading;
    struct write *write = write_at(builder, builder->colour), *depth = write_at(builder, builder->depth);
    bool is_world = reading->view == VIEW_PERSPECTIVE;
    if (is_world) {
        write->content = write->sampled = CONTENT_SCENE;
        if (write->weight == 0 && builder->depth)
            add_edge(builder, builder->depth, builder->colour, EDGE_DEPTH);
        write->weight += reading->weight;
        write->voted_upside_down = reading->upside_down;
        depth->last_use = builder->at;
    }
    /* Another camera has no vote, but may yet turn out to see most of the world. */
    if (builder->depth && (sample->writes_depth || !is_world))
        depth->weight += reading->weight;
    if (is_world && sample->writes_depth)
        builder->graph->weapon_weights[sample->weapon_sign][reading->out_of_reach] += sample->draw_count;
}

/* Once it counts as the scene, the next frame's reads of it are followed. */
static void follow_unscaled_sample(struct builder *builder, const struct sample_facts *sample)
{
    struct write *write = write_at(builder, builder->colour);
    if (!unscaled_scene_may_have(builder->frame, sample->reading.aspect))
        return;
    write->content = CONTENT_SCENE;
    write->unscaled_draws += sample->draw_count;
}

static void follow_sample(struct builder *builder, const struct sample_facts *sample)
{
    const struct sample_reading *reading = &sample->reading;
    struct write *depth = write_at(builder, builder->depth);
    if (reading->may_be_other_view && !depth->has_own_camera) {
        depth->has_own_camera = true;
        depth->is_other_view = reading->is_other_view;
    }
    if (reading->view == VIEW_2D)
        follow_2d_sample(builder, sample);
    else if (reading->view == VIEW_PERSPECTIVE || reading->view == VIEW_OTHER_CAMERA)
        follow_vote(builder, sample);
    else if (reading->view == VIEW_OFF_SCREEN)
        follow_unscaled_sample(builder, sample);
    /* With the world's very camera it moves with the eyes, as a reflection or a glow does. */
    else if (reading->view == VIEW_LIKE_WORLD &&
             fabsf(reading->y_scale - builder->frame->present.signature[1]) < EYE_SIGNATURE_TOLERANCE)
        write_at(builder, builder->colour)->content = CONTENT_SCENE;
}

static void follow_transfer(struct builder *builder, const struct transfer_facts *transfer)
{
    finish_colour(builder);
    uint32_t from = read_image(builder, &transfer->from, 0);
    uint32_t to = transfer->whole ? add_write(builder, &transfer->to) : continue_write(builder, &transfer->to);
    struct write *write = write_at(builder, to);
    const struct write *source = write_at(builder, from);
    write->content = content_after_transfer(transfer, from ? source->content : CONTENT_UNKNOWN, write->content);
    write->derived |= from && source->derived;
    struct edge *edge = from ? add_edge(builder, from, to, EDGE_PICTURE) : NULL;
    if (edge)
        edge->turned = transfer->turned;
    if (transfer->encoded)
        frame_graph_learn(builder->graph, image_key(KEY_IMAGE, &transfer->from, 0), BELIEF_ENCODED);
}

/* `first` is NULL for a clear. */
static void learn_context(struct builder *builder, const struct draw_facts *first)
{
    if (builder->awaits_context)
        frame_graph_learn(builder->graph, resumed_key(&builder->pass, first),
                          builder->suspended_context * (uint32_t)BELIEF_FIRST_CONTEXT);
    builder->awaits_context = false;
}

static void follow(struct builder *builder, const struct fact *fact)
{
    struct inputs inputs;
    switch ((enum fact_kind)fact->kind) {
    case FACT_PASS:
        follow_pass(builder, &fact->pass);
        break;
    case FACT_DRAW:
        learn_context(builder, &fact->draw.facts);
        follow_draw(builder, fact);
        break;
    case FACT_CLEAR:
        learn_context(builder, NULL);
        follow_clear(builder, &fact->clear.facts, &fact->clear.verdict);
        break;
    case FACT_SAMPLE:
        follow_sample(builder, &fact->sample);
        break;
    case FACT_HUD:
        write_at(builder, builder->colour)->has_hud = true;
        write_at(builder, builder->colour)->hud_turned = fact->hud.turned;
        break;
    case FACT_SUSPEND:
        /* A part with no commands has nothing to add to what came before it. */
        if (!builder->awaits_context)
            builder->suspended_context = fact->suspend.context;
        break;
    case FACT_DISPATCH:
        inputs = read_inputs(builder, fact->dispatch.facts.shader);
        follow_stores(builder, &inputs);
        break;
    case FACT_TRANSFER:
        follow_transfer(builder, &fact->transfer);
        break;
    case FACT_BEGIN:
    case FACT_SECONDARY_END:
    case FACT_ACCESS:
    case FACT_ANSWER:
    case FACT_KIND_COUNT:
        break;
    }
}

void frame_graph_build(struct frame_graph *graph, const struct model *model, const struct frame_facts *frame)
{
    graph->write_count = graph->edge_count = graph->key_count = 0;
    key_table_clear(&graph->latest);
    key_table_clear(&graph->learned);
    memset(graph->weapon_weights, 0, sizeof graph->weapon_weights);
    graph->guessed_wrongly = graph->hud_took_scene = false;
    graph->failed = !LIST_RESERVE(graph->writes, graph->write_count, graph->write_capacity);
    if (graph->failed)
        return;
    graph->write_count = 1;
    graph->writes[NO_WRITE] = (struct write){0};
    struct builder builder = {graph, model, frame};
    for (; builder.at < frame->count; builder.at++) {
        graph->writes[NO_WRITE] = (struct write){0};
        follow(&builder, &frame->facts[builder.at]);
        if (frame->facts[builder.at].kind != FACT_ACCESS)
            builder.first_access = builder.at + 1;
    }
    finish_colour(&builder);
    graph->writes[NO_WRITE] = (struct write){0};
}

void frame_graph_finish(struct frame_graph *graph)
{
    free(graph->writes);
    free(graph->edges);
    free(graph->keys);
    key_table_finish(&graph->latest);
    key_table_finish(&graph->learned);
    *graph = (struct frame_graph){0};
}
