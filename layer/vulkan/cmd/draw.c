#include "vulkan/cmd/draw.h"

#include "vulkan/cmd/event.h"
#include "vulkan/cmd/facts.h"
#include "vulkan/cmd/hidden_area.h"
#include "vulkan/cmd/journal.h"
#include "vulkan/cmd/kept_depth.h"
#include "vulkan/cmd/pixel_samplers.h"
#include "vulkan/cmd/rendering.h"
#include "vulkan/cmd/untouched.h"
#include "vulkan/cmd/viewport.h"
#include "vulkan/cmd/weapon.h"

/* Beside draws at growing intervals, the first draw of each pipeline is sampled, up to this many in a pass. */
#define PIPELINE_SAMPLES 12
/* Unlike any viewport's, so that the next draw with a vote is sampled. */
#define NO_DEPTH_RANGE (-1.0f)

static void take_sample(struct command_buffer *cmd, struct first_instance instance, bool exact)
{
    struct pipeline *pipeline = cmd->graphics;
    const struct draw_state *state = &cmd->drawing.state;
    struct sample sample = {
        .pipeline = pipeline,
        .bindings = bindings_freeze(cmd),
        .instance = instance,
        .taken_for_3d = exact && cmd->drawing.unclipped,
        .weight = (float)(cmd->draws - cmd->sampled_draws),
        .viewport = *viewport_current(cmd),
        .scissor = *scissor_current(cmd),
        .weapon_sign = cmd->drawing.weapon_sign,
        .depth_from_minus_one = state->depth_from_minus_one,
        .writes_depth = cmd->pass.has_depth && state->depth_test && state->depth_write,
    };
    event_add(cmd, (struct event){.kind = EVENT_SAMPLE, .sample = sample});
    cmd->sampled_draws = cmd->draws;
    cmd->sampled_depth_range[0] = sample.viewport.minDepth;
    cmd->sampled_depth_range[1] = sample.viewport.maxDepth;
    atomic_store_explicit(&pipeline->sampled_in, cmd->stamp, memory_order_relaxed);
}

static bool is_unsampled(const struct command_buffer *cmd, const struct pipeline *pipeline)
{
    return atomic_load_explicit(&pipeline->sampled_in, memory_order_relaxed) != cmd->stamp;
}

static bool wants_pipeline_sample(const struct command_buffer *cmd, const struct pipeline *pipeline)
{
    return cmd->pipeline_samples && is_unsampled(cmd, pipeline);
}

static void sample_if_due(struct command_buffer *cmd, struct first_instance instance)
{
    bool due = cmd->draws >= cmd->next_sample;
    if (due)
        cmd->next_sample = 2 * cmd->draws;
    if (!cmd->drawing.votes)
        return;
    /* Without a sample of this one there would be no camera, however many pipelines came before it. */
    if (UNLIKELY(cmd->graphics->facts.has_camera) && is_unsampled(cmd, cmd->graphics)) {
        take_sample(cmd, instance, true);
        return;
    }
    /* A gun is often told apart only by its slice of the depth range. */
    const VkViewport *viewport = viewport_current(cmd);
    bool new_kind = wants_pipeline_sample(cmd, cmd->graphics) || viewport->minDepth != cmd->sampled_depth_range[0] ||
                    viewport->maxDepth != cmd->sampled_depth_range[1];
    if (due || (new_kind && cmd->range_samples)) {
        if (!due && cmd->pipeline_samples)
            cmd->pipeline_samples--;
        if (!due)
            cmd->range_samples--;
        take_sample(cmd, instance, true);
    }
}

/* What is drawn last often has its own camera. If its bindings have changed since, it is not recognised. */
static void sample_last_draw(struct command_buffer *cmd)
{
    if (cmd->drawing.votes && cmd->drawing.signature && cmd->draws > cmd->sampled_draws && cmd->range_samples &&
        !(cmd->dirty & (DIRTY_PIPELINE | DIRTY_VIEWPORT))) {
        cmd->range_samples--;
        take_sample(cmd, cmd->classified_instance, cmd->drawn_sequence == cmd->sequence);
    }
}

static bool is_sampled(const struct pass *pass)
{
    return pass->shape.kind == SPIRV_PASS_SCALED || (pass->shape.kind == SPIRV_PASS_OFFSCREEN && pass->has_colour);
}

void draw_begin_pass(struct command_buffer *cmd)
{
    cmd->draws = cmd->sampled_draws = 0;
    cmd->next_sample = is_sampled(&cmd->pass) ? 1 : UINT32_MAX;
    cmd->pipeline_samples = cmd->pass.shape.kind == SPIRV_PASS_SCALED ? PIPELINE_SAMPLES : 0;
    cmd->range_samples = 2 * cmd->pipeline_samples;
    cmd->drawing = (struct drawing){.bound = cmd->drawing.bound};
    cmd->dirty = DIRTY_ALL;
}

void draw_end_pass(struct command_buffer *cmd)
{
    weapon_wind(cmd, false);
    sample_last_draw(cmd);
    cmd->drawing = (struct drawing){.bound = cmd->drawing.bound};
    cmd->dirty = DIRTY_ALL;
}

void draw_sample_next(struct command_buffer *cmd)
{
    sample_last_draw(cmd);
    cmd->next_sample = MIN(cmd->next_sample, cmd->draws + 1);
}

static void bind_graphics(struct command_buffer *cmd, VkPipeline variant)
{
    cmd->drawing.bound = variant;
    cmd->vk->CmdBindPipeline(cmd->handle, VK_PIPELINE_BIND_POINT_GRAPHICS, variant);
}

static bool misreads_images(const struct pipeline *pipeline)
{
    bool misreads = false;
    for (size_t i = 0; pipeline && i < MAX_STAGES; i++)
        misreads |= shader_misreads_images(pipeline->shaders[i]);
    for (size_t i = 0; pipeline && i < MAX_LIBRARIES; i++)
        misreads |= misreads_images(pipeline->libraries[i]);
    return misreads;
}

static void leave_out(struct command_buffer *cmd, const char *fault)
{
    event_fault(cmd, fault);
    method_note_missing_draw(cmd->device);
}

VkPipeline draw_variant(struct command_buffer *cmd, struct pipeline *pipeline, const struct variant_key *key)
{
    const struct variant *variant = pipeline_variant(cmd->device, pipeline, key);
    /* Vulkan does not define such a read, and it can hang a GPU. */
    if (UNLIKELY(variant && !variant->rewritten && misreads_images(pipeline))) {
        leave_out(cmd, "a shader that uses images could not be rewritten, and is left out");
        return VK_NULL_HANDLE;
    }
    if (!variant || !variant->handle)
        leave_out(cmd, "a pipeline could not be built for stereo");
    else if (!variant->rewritten && key->pass != SPIRV_PASS_SINGLE)
        event_eye_fault(cmd, "a shader could not be rewritten");
    return variant ? variant->handle : VK_NULL_HANDLE;
}

static VkPipeline variant_for(struct command_buffer *cmd, const struct variant_key *key)
{
    struct pipeline *pipeline = cmd->graphics;
    if (!pipeline_can_draw(cmd->device, pipeline, key)) {
        event_fault(cmd, "a pipeline has a stage that this driver cannot draw with multiview");
        return VK_NULL_HANDLE;
    }
    return draw_variant(cmd, pipeline, key);
}

/* Later draws may skip the classifier, until something is dirty. */
static void make_usual(struct command_buffer *cmd, const struct variant_key *key, VkPipeline variant)
{
    struct pipeline *pipeline = cmd->graphics;
    if (!cmd->inspected)
        cmd->dirty &= ~(uint32_t)DIRTY_VERDICT;
    /* A pipeline with the same signature may have other samplers. */
    if (key->role != SPIRV_ROLE_WORLD || key->size_slot || cmd->has_pixel_samplers)
        return;
    cmd->drawing.signature = pipeline->signature;
    if (!pipeline->usual[key->pass] && !pipeline->is_never_usual &&
        pipeline_variant(cmd->device, pipeline, key)->rewritten)
        pipeline->usual[key->pass] = variant;
}

static bool changes_view(const struct command_buffer *cmd, const struct verdict *verdict)
{
    const struct drawing *drawing = &cmd->drawing;
    return drawing->fills_view != verdict->fills_view || drawing->unclipped != verdict->unclipped ||
           drawing->reads_scene != verdict->reads_scene || cmd->viewport_source != cmd->graphics->signature;
}

void draw_adopt_plan(struct command_buffer *cmd, const struct draw_plan *plan, VkPipeline hud)
{
    struct drawing *drawing = &cmd->drawing;
    const struct verdict *verdict = &plan->verdict;
    /* What looks like 3D in the midst of the HUD may be 2D from the world's own pipeline. */
    if (drawing->hud && !plan->also_deferred)
        cmd->sampled_depth_range[0] = NO_DEPTH_RANGE;
    drawing->state = plan->state;
    drawing->fills_view = verdict->fills_view;
    drawing->unclipped = verdict->unclipped;
    drawing->reads_scene = verdict->reads_scene;
    drawing->votes = verdict->votes;
    drawing->weapon_sign = verdict->weapon_sign;
    drawing->hud = hud;
    drawing->signature = 0;
    kept_depth_note_draw(cmd, verdict, plan->state.depth_test && plan->state.depth_write);
}

static void apply_verdict(struct command_buffer *cmd)
{
    struct drawing *drawing = &cmd->drawing;
    if (UNLIKELY(cmd->graphics->facts.stages & cmd->device->stages_without_multiview)) {
        cmd->needs_layers = true;
        rendering_go_layered(cmd);
    }
    struct draw_plan plan = facts_draw(cmd);
    if (UNLIKELY(cmd->has_pixel_samplers) && pixel_samplers_find(cmd, cmd->graphics, &plan.key)) {
        plan.deferred_key.bound.pixel_samplers = plan.key.bound.pixel_samplers;
        plan.verdict.steady = false;
    }
    const struct verdict *verdict = &plan.verdict;
    if (changes_view(cmd, verdict))
        cmd->dirty |= DIRTY_VIEWPORT | DIRTY_SCISSOR;
    cmd->viewport_source = cmd->graphics->signature;
    drawing->again = VK_NULL_HANDLE;
    if (cmd->pass.shape.layered) {
        struct variant_key right = plan.key;
        right.flags |= VARIANT_RIGHT;
        plan.key.flags |= VARIANT_LEFT;
        drawing->again = variant_for(cmd, &right);
    }
    VkPipeline variant = variant_for(cmd, &plan.key);
    if (cmd->pass.awaits_mask && variant)
        hidden_area_before_draw(cmd, &plan);
    draw_adopt_plan(cmd, &plan, plan.also_deferred ? variant_for(cmd, &plan.deferred_key) : VK_NULL_HANDLE);
    drawing->skipped = !variant;
    weapon_wind(cmd, verdict->role == SPIRV_ROLE_MIRRORED_WEAPON);
    /* The game has bound a pipeline, which sets its fixed state again even if it is the same one. */
    if (variant && (variant != drawing->bound || cmd->dirty & DIRTY_PIPELINE))
        bind_graphics(cmd, variant);
    cmd->dirty &= ~(uint32_t)DIRTY_PIPELINE;
    if (verdict->steady && variant && !drawing->hud && !cmd->pass.shape.layered)
        make_usual(cmd, &plan.key, variant);
}

void draw_prepare_again(struct command_buffer *cmd)
{
    bind_graphics(cmd, cmd->drawing.again);
}

void draw_prepare(struct command_buffer *cmd, struct first_instance instance)
{
    cmd->classified_instance = instance;
    if (cmd->device->untouched) {
        if (cmd->dirty & DIRTY_VERDICT)
            untouched_apply_verdict(cmd);
        cmd->dirty &= DIRTY_VERDICT;
    } else if (!cmd->graphics) {
        cmd->drawing = (struct drawing){.skipped = true};
        return;
    } else if (cmd->dirty & DIRTY_VERDICT) {
        apply_verdict(cmd);
    }
    if (cmd->dirty & (DIRTY_VIEWPORT | DIRTY_SCISSOR))
        viewport_flush(cmd);
    if (is_sampled(&cmd->pass))
        sample_if_due(cmd, instance);
}

static __attribute__((noinline)) void bind_later(struct command_buffer *cmd, VkPipelineBindPoint point,
                                                 VkPipeline given, struct pipeline *pipeline)
{
    if (cmd->device->untouched)
        cmd->vk->CmdBindPipeline(cmd->handle, point, given);
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        cmd->compute = pipeline;
    if (point != VK_PIPELINE_BIND_POINT_GRAPHICS)
        return;
    if (cmd->device->untouched)
        cmd->drawing.bound = given;
    if (pipeline && pipeline->signature != cmd->drawing.signature)
        sample_last_draw(cmd);
    cmd->graphics = pipeline;
    cmd->deferred.bound = VK_NULL_HANDLE;
    cmd->dirty |= DIRTY_VERDICT | DIRTY_PIPELINE;
}

JOURNAL_FUNCTION(BindPipeline);

static VKAPI_ATTR void VKAPI_CALL layer_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                        VkPipeline given)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    if (UNLIKELY(cmd->awaits_journal)) {
        journal_BindPipeline(handle, point, given);
        return;
    }
    struct pipeline *pipeline = map_get(cmd->pipelines, KEY(given));
    if (LIKELY(pipeline && !cmd->dirty &&
               atomic_load_explicit(&pipeline->signature, memory_order_relaxed) == cmd->drawing.signature &&
               !wants_pipeline_sample(cmd, pipeline))) {
        VkPipeline usual = atomic_load_explicit(&pipeline->usual[cmd->pass.shape.kind], memory_order_acquire);
        if (LIKELY(usual)) {
            cmd->graphics = pipeline;
            cmd->drawing.bound = usual;
            cmd->vk->CmdBindPipeline(handle, point, usual);
            return;
        }
    }
    bind_later(cmd, point, given, pipeline);
}

const struct entry_point draw_entry_points[] = {ENTRY_POINT(CmdBindPipeline), {0}};
