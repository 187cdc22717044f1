#include "vulkan/cmd/facts.h"

#include "vulkan/cmd/event.h"
#include "vulkan/cmd/image_move.h"
#include "vulkan/cmd/question.h"
#include "vulkan/cmd/ruled_draw.h"
#include "vulkan/cmd/size_slots.h"
#include "vulkan/cmd/viewport.h"
#include "vulkan/object/hud_blend.h"

#include <string.h>

void facts_begin(struct command_buffer *cmd)
{
    facts_end(cmd);
    cmd->last_fact = NULL;
    classify_begin(&cmd->classifier);
}

void facts_end(struct command_buffer *cmd)
{
    cmd->classifier.model = inference_release(&cmd->snapshot);
}

void facts_refresh_model(struct command_buffer *cmd)
{
    cmd->classifier.model = inference_hold(&cmd->device->inference, &cmd->snapshot);
}

const struct model *facts_model(struct command_buffer *cmd)
{
    if (!cmd->pass.active)
        facts_refresh_model(cmd);
    return cmd->classifier.model;
}

static struct fact *add(struct command_buffer *cmd, const struct fact *fact)
{
    struct event *event = event_add(cmd, (struct event){.kind = EVENT_FACT, .fact = *fact});
    return cmd->last_fact = event ? &event->fact : NULL;
}

/* A command buffer with nothing to tell costs its submit nothing. */
static void add_begin(struct command_buffer *cmd)
{
    if (!cmd->last_fact)
        add(cmd, &(struct fact){FACT_BEGIN, .begin = {cmd->secondary}});
}

struct fact *facts_keep(struct command_buffer *cmd, const struct fact *fact)
{
    add_begin(cmd);
    return add(cmd, fact);
}

/* What the frame model learns only as a frame ends, and others need before that. */
static void note_scene(struct command_buffer *cmd, struct image *image)
{
    if (!image)
        return;
    if (!image_has_eyes(image))
        inference_note_single_scene(&cmd->device->inference, image->id);
    if (image->is_swapchain && image != cmd->scene_window)
        event_add(cmd, (struct event){.kind = EVENT_SCENE_IN_WINDOW, .window = cmd->scene_window = image});
}

void facts_pass(struct command_buffer *cmd, struct pass_facts *pass)
{
    if (!cmd->continues_pass) {
        image_move_note_write(cmd, cmd->pass.colour);
        image_move_note_write(cmd, cmd->pass.depth);
    }
    pass->model_generation = cmd->classifier.model->state.generation;
    classify_pass(&cmd->classifier, pass);
    ruling_begin_pass(&cmd->orders);
    facts_keep(cmd, &(struct fact){FACT_PASS, .pass = *pass});
}

struct verdict facts_clear(struct command_buffer *cmd, struct clear_facts clear)
{
    struct verdict verdict = classify_clear(&cmd->classifier, &clear);
    facts_keep(cmd, &(struct fact){FACT_CLEAR, .clear = {clear, verdict}});
    return verdict;
}

/* Tiny images measure brightness, and stay single. */
static bool may_be_a_picture(const struct image *image)
{
    return image && MIN(image->game.width, image->game.height) >= SMALLEST_UNSCALED;
}

enum content facts_keep_transfer(struct command_buffer *cmd, struct transfer_facts transfer)
{
    transfer.model_generation = facts_model(cmd)->state.generation;
    facts_keep(cmd, &(struct fact){FACT_TRANSFER, .transfer = transfer});
    return classify_transfer(&cmd->classifier, &transfer);
}

void facts_transfer(struct command_buffer *cmd, struct image *from, struct image *to, struct transfer_facts transfer)
{
    if (!to || from == to || image_move_note_transfer(cmd, from, to, &transfer))
        return;
    transfer.from = image_facts_of(from);
    transfer.to = image_facts_of(to);
    if (facts_keep_transfer(cmd, transfer) != CONTENT_SCENE || transfer.source != SOURCE_IMAGE)
        return;
    note_scene(cmd, to);
    if (image_has_eyes(to) || may_be_a_picture(to))
        image_note_use(cmd->device, to, USE_PER_EYE);
}

void facts_secondary(struct command_buffer *cmd, const struct command_buffer *secondary)
{
    if (secondary->last_fact)
        add_begin(cmd);
    if (secondary->events || secondary->uses_resolution_step)
        event_add(cmd, (struct event){.kind = EVENT_SECONDARY, .secondary = secondary});
    if (!secondary->last_fact)
        return;
    facts_keep(cmd, &(struct fact){FACT_SECONDARY_END});
    classify_secondary(&cmd->classifier, &secondary->classifier);
}

static void keep_accesses(struct command_buffer *cmd, const struct accesses *accesses)
{
    for (uint32_t i = 0; i < accesses->count; i++)
        facts_keep(cmd, &(struct fact){FACT_ACCESS, .access = accesses->all[i]});
}

struct verdict facts_dispatch(struct command_buffer *cmd, struct variant_key *key, struct image **written)
{
    const struct pipeline_facts *pipeline = &cmd->compute->facts;
    struct dispatch_facts dispatch = {pipeline->reader ? pipeline->reader->hash : 0, (int8_t)pipeline->role};
    struct accesses accesses;
    facts_refresh_model(cmd);
    dispatch.model_generation = cmd->classifier.model->state.generation;
    *written = bindings_images(cmd, NULL, pipeline->reader, key, &accesses);
    struct verdict verdict = classify_dispatch(&cmd->classifier, &dispatch, &accesses);
    key->role = verdict.role;
    const struct image_facts stored = image_facts_of(*written);
    if (verdict.per_eye && stored.traits & TRAIT_SCALED)
        key->size_slot = size_slot_for_key(cmd->device, (uint8_t)stored.size_slot);
    size_slots_of_images(cmd->device, &accesses, key);
    key->bound.drawn_depths = verdict.drawn_depths;
    uint32_t ticket = verdict.asks ? question_ask(cmd, cmd->compute) : 0;
    if (ticket) {
        key->flags |= VARIANT_REPORTS;
        key->reported_images = 1u << verdict.asked_image;
    }
    if (accesses.count || cmd->inspected) {
        image_move_note_write(cmd, *written);
        keep_accesses(cmd, &accesses);
        facts_keep(cmd, &(struct fact){FACT_DISPATCH, .dispatch = {dispatch, verdict, ticket}});
    }
    note_scene(cmd, *written);
    return verdict;
}

static struct draw_state effective_state(const struct command_buffer *cmd, const struct pipeline_facts *facts)
{
    const struct draw_state *dynamic = &cmd->dynamic;
    struct draw_state state = facts->fixed;
    if (facts->dynamic & DYNAMIC_DEPTH_TEST)
        state.depth_test = dynamic->depth_test;
    if (facts->dynamic & DYNAMIC_DEPTH_WRITE)
        state.depth_write = dynamic->depth_write;
    if (facts->dynamic & DYNAMIC_DEPTH_COMPARE)
        state.depth_compare = dynamic->depth_compare;
    if (facts->dynamic & DYNAMIC_DEPTH_RANGE)
        state.depth_from_minus_one = dynamic->depth_from_minus_one;
    if (facts->dynamic & DYNAMIC_STENCIL_TEST)
        state.stencil_test = dynamic->stencil_test;
    if (facts->dynamic & DYNAMIC_BLEND_ENABLE)
        state.blend.blendEnable = dynamic->blend.blendEnable;
    if (facts->dynamic & DYNAMIC_WRITE_MASK)
        state.blend.colorWriteMask = dynamic->blend.colorWriteMask;
    if (facts->dynamic & DYNAMIC_BLEND_EQUATION) {
        state.blend.srcColorBlendFactor = dynamic->blend.srcColorBlendFactor;
        state.blend.dstColorBlendFactor = dynamic->blend.dstColorBlendFactor;
        state.blend.colorBlendOp = dynamic->blend.colorBlendOp;
    }
    return state;
}

static struct draw_facts draw_facts_of(const struct command_buffer *cmd, const struct draw_state *state)
{
    const struct pipeline_facts *pipeline = &cmd->graphics->facts;
    const struct shader *position = pipeline->position, *reader = pipeline->reader;
    const VkViewport *viewport = viewport_current(cmd);
    bool has_test = cmd->pass.has_depth && state->depth_test;
    return (struct draw_facts){
        .pipeline = cmd->graphics->hash,
        .vertex = position ? position->hash : 0,
        .fragment = reader ? reader->hash : 0,
        .viewport = {viewport->width, viewport->height},
        .depth_range = {viewport->minDepth, viewport->maxDepth},
        .role = (int8_t)pipeline->role,
        .position = (uint8_t)(position ? position->facts.position : SPIRV_POSITION_NONE),
        .cover = (uint8_t)viewport_cover(cmd),
        .in_corner = viewport_is_corner(cmd),
        .has_half_pixel = viewport->x == 0.5f,
        .depth_test = state->depth_test,
        .tested = has_test && state->depth_compare != VK_COMPARE_OP_ALWAYS,
        .writes_depth = has_test && state->depth_write,
        .writes_colour = state->blend.colorWriteMask,
        .blends = state->blend.blendEnable,
        .tests_equal = state->depth_compare == VK_COMPARE_OP_EQUAL,
        .tests_greater = state->depth_compare & VK_COMPARE_OP_GREATER,
        .has_sky_ray = reader && reader->facts.has_sky_ray,
        .reads_depth = reader && reader->facts.reads_depth,
        .computes_depth = reader && reader->facts.computes_depth,
        .reads_eye_arrays = reader && reader->facts.reads_layers && cmd->device->modes.has_eye_arrays,
    };
}

/* The last fact, if it is of a draw just like this one. Equal bytes are what matters here, not equal values. */
static struct fact *like_draw_before(const struct command_buffer *cmd, const struct draw_facts *draw,
                                     const struct accesses *accesses)
{
    struct fact *last = cmd->last_fact;
    if (!last || last->kind != FACT_DRAW || accesses->count != cmd->last_access_count ||
        accesses->count > COUNT_OF(cmd->last_accesses))
        return NULL;
    for (uint32_t i = 0; i < accesses->count; i++)
        if (memcmp(&accesses->all[i], &cmd->last_accesses[i], sizeof accesses->all[i]) != 0)
            return NULL;
    return memcmp((const char *)&last->draw.facts, (const char *)draw, sizeof *draw) == 0 ? last : NULL;
}

/* A HUD has long runs of like draws. Once two have had the same verdict, the classifier has nothing more to learn. */
static struct verdict classify_and_keep(struct command_buffer *cmd, const struct draw_facts *draw,
                                        const struct accesses *accesses, uint32_t *ticket)
{
    struct fact *like = like_draw_before(cmd, draw, accesses);
    if (like && like->count > 1) {
        like->count++;
        return like->draw.verdict;
    }
    struct verdict verdict = classify_draw(&cmd->classifier, draw, accesses);
    if (like && memcmp(&like->draw.verdict, &verdict, sizeof verdict) == 0) {
        like->count++;
        return verdict;
    }
    if (verdict.asks)
        *ticket = question_ask(cmd, cmd->graphics);
    keep_accesses(cmd, accesses);
    facts_keep(cmd, &(struct fact){FACT_DRAW, 1, .draw = {*draw, verdict, *ticket}});
    cmd->last_access_count = accesses->count;
    for (uint32_t i = 0; i < MIN(accesses->count, COUNT_OF(cmd->last_accesses)); i++)
        cmd->last_accesses[i] = accesses->all[i];
    if (!cmd->continues_pass)
        facts_note_targets(cmd, &verdict);
    return verdict;
}

void facts_note_targets(struct command_buffer *cmd, const struct verdict *verdict)
{
    struct image *colour = cmd->pass.colour;
    if (verdict->reason == REASON_SHADOW_MAP && cmd->pass.shape.kind == SPIRV_PASS_SCALED)
        image_note_use(cmd->device, cmd->pass.depth, USE_SAME_IN_BOTH_EYES);
    if (verdict->puts != CONTENT_SCENE)
        return;
    note_scene(cmd, colour);
    if (verdict->reason == REASON_ONE_LAYER && may_be_a_picture(colour))
        image_note_use(cmd->device, colour, USE_PER_EYE);
}

static bool stores_to_images(const struct shader *shader)
{
    for (uint32_t i = 0; shader && i < shader->facts.image_count; i++)
        if (shader->facts.images[i].written)
            return true;
    return false;
}

struct draw_plan facts_draw(struct command_buffer *cmd)
{
    const struct pipeline_facts *pipeline = &cmd->graphics->facts;
    const struct pass *pass = &cmd->pass;
    struct draw_plan plan = {.key = {(uint8_t)pass->shape.kind}, .state = effective_state(cmd, pipeline)};
    struct draw_facts draw = draw_facts_of(cmd, &plan.state);
    struct variant_key on_hud = {SPIRV_PASS_HUD, .flags = pass->linear ? VARIANT_LINEAR : 0};
    draw.hud_blend = (uint8_t)hud_blend_find(&plan.state.blend, &on_hud);
    if (UNLIKELY(pipeline->has_rules || cmd->inspected))
        ruled_draw_apply(cmd, &plan.state.blend, &draw);

    struct accesses accesses;
    accesses.count = 0;
    bool stores_once = pass->shape.kind == SPIRV_PASS_SINGLE && stores_to_images(pipeline->reader);
    const struct image *written = NULL;
    if (stores_once || classify_needs_images(&cmd->classifier, &draw))
        written = bindings_images(cmd, &draw, pipeline->reader, &plan.key, &accesses);
    if (stores_once && image_is_scaled(written))
        event_fault(cmd, "a pass with no target for the eyes stores to an image of the scene's size");
    uint32_t ticket = 0;
    plan.verdict = classify_and_keep(cmd, &draw, &accesses, &ticket);
    plan.verdict.steady &= !pipeline->has_rules && !stores_once;
    plan.key.role = on_hud.role = plan.verdict.role;
    plan.key.bound.drawn_depths = plan.verdict.drawn_depths;
    plan.key.size_slot = on_hud.size_slot = pass->size_slot;
    size_slots_of_images(cmd->device, &accesses, &plan.key);
    memcpy(on_hud.image_slots, plan.key.image_slots, sizeof on_hud.image_slots);
    on_hud.bound = plan.key.bound;
    if (ticket) {
        plan.key.flags |= VARIANT_REPORTS;
        plan.key.reported_images = 1u << plan.verdict.asked_image;
    }

    plan.also_deferred = plan.verdict.to_hud || pass->capturing;
    hud_blend_leave_dynamic(pipeline, &on_hud);
    plan.deferred_key = on_hud;
    /* Transform feedback is forbidden in a multiview pass, so the draw is made again after it, with no picture. */
    if (pass->capturing)
        plan.deferred_key = (struct variant_key){SPIRV_PASS_HUD, SPIRV_ROLE_STILL, pass->linear ? VARIANT_LINEAR : 0};
    return plan;
}
