#include "vulkan/record/draw.h"

#include "vulkan/hooks.h"
#include "vulkan/inspect.h"
#include "vulkan/record/event.h"
#include "vulkan/record/judge.h"
#include "vulkan/record/mask.h"
#include "vulkan/record/viewport.h"
#include "vulkan/record/weapon.h"

/* Beside draws at growing intervals, the first draw of each pipeline is sampled, up to this many in a pass. */
#define PIPELINE_SAMPLES 12
/* Unlike any viewport's, so that the next draw with a vote is sampled. */
#define NO_DEPTH_RANGE (-1.0f)

static void take_sample(struct command *command, struct first_instance instance, bool exact)
{
    struct pipeline *pipeline = command->graphics;
    const struct draw_state *state = &command->drawing.state;
    struct sample sample = {
        .pipeline = pipeline,
        .unscaled = command->pass.shape.kind == SPIRV_PASS_SQUARE ? command->pass.colour : NULL,
        .bindings = bindings_freeze(command),
        .instance = instance,
        .taken_for_3d = exact && command->drawing.unclipped,
        .weight = (float)(command->draws - command->sampled_draws),
        .viewport = *viewport_current(command),
        .weapon_sign = command->drawing.weapon_sign,
        .depth_from_minus_one = state->depth_from_minus_one,
        .writes_depth = command->pass.has_depth && state->depth_test && state->depth_write,
    };
    event_add(command, (struct event){.kind = EVENT_SAMPLE, .sample = sample});
    command->sampled_draws = command->draws;
    command->sampled_depth_range[0] = sample.viewport.minDepth;
    command->sampled_depth_range[1] = sample.viewport.maxDepth;
    atomic_store_explicit(&pipeline->sampled_in, command->stamp, memory_order_relaxed);
}

static bool wants_pipeline_sample(const struct command *command, const struct pipeline *pipeline)
{
    return command->pipeline_samples &&
           atomic_load_explicit(&pipeline->sampled_in, memory_order_relaxed) != command->stamp;
}

static void sample_if_due(struct command *command, struct first_instance instance)
{
    bool due = command->draws >= command->next_sample;
    if (due)
        command->next_sample = 2 * command->draws;
    if (!command->drawing.votes)
        return;
    /* A gun is often told apart only by its slice of the depth range. */
    const VkViewport *viewport = viewport_current(command);
    bool new_kind = wants_pipeline_sample(command, command->graphics) ||
                    viewport->minDepth != command->sampled_depth_range[0] ||
                    viewport->maxDepth != command->sampled_depth_range[1];
    if (due || (new_kind && command->range_samples)) {
        command->pipeline_samples -= !due && command->pipeline_samples;
        command->range_samples -= !due;
        take_sample(command, instance, true);
    }
}

/* What is drawn last often has its own camera. If its bindings have changed since, it is not recognised. */
static void sample_last_draw(struct command *command)
{
    if (command->drawing.votes && command->drawing.signature && command->draws > command->sampled_draws &&
        command->range_samples && !(command->dirty & (DIRTY_PIPELINE | DIRTY_VIEWPORT))) {
        command->range_samples--;
        take_sample(command, command->judged_instance, command->drawn_sequence == command->sequence);
    }
}

static bool is_sampled(const struct pass *pass)
{
    return pass->shape.kind == SPIRV_PASS_SCREEN || (pass->shape.kind == SPIRV_PASS_SQUARE && pass->has_colour);
}

void draw_begin_pass(struct command *command)
{
    command->draws = command->sampled_draws = 0;
    command->next_sample = is_sampled(&command->pass) ? 1 : UINT32_MAX;
    command->pipeline_samples = command->pass.shape.kind == SPIRV_PASS_SCREEN ? PIPELINE_SAMPLES : 0;
    command->range_samples = 2 * command->pipeline_samples;
    command->pass.over_cleared_depth = command->pass.has_content && !command->pass.has_old_depth;
    command->drawing = (struct drawing){.bound = command->drawing.bound};
    command->dirty = DIRTY_ALL;
}

void draw_end_pass(struct command *command)
{
    weapon_wind(command, false);
    sample_last_draw(command);
    command->drawing = (struct drawing){.bound = command->drawing.bound};
    command->dirty = DIRTY_ALL;
}

void draw_sample_next(struct command *command)
{
    sample_last_draw(command);
    command->next_sample = MIN(command->next_sample, command->draws + 1);
}

static void bind_graphics(struct command *command, VkPipeline variant)
{
    command->drawing.bound = variant;
    command->vk->CmdBindPipeline(command->handle, VK_PIPELINE_BIND_POINT_GRAPHICS, variant);
}

VkPipeline draw_variant(struct command *command, struct pipeline *pipeline, const struct variant_key *key)
{
    const struct variant *variant = pipeline_variant(command->device, pipeline, key);
    if (!variant || !variant->handle)
        event_fault(command, "a pipeline could not be built for stereo");
    else if (!variant->rewritten && key->pass != SPIRV_PASS_SINGLE)
        event_fault(command, "a shader could not be rewritten");
    return variant ? variant->handle : VK_NULL_HANDLE;
}

static VkPipeline variant_for(struct command *command, const struct variant_key *key)
{
    struct pipeline *pipeline = command->graphics;
    if (!pipeline_can_draw(command->device, pipeline, key)) {
        layered_widen(command->device, command->pass.has_depth ? LAYERED_WITH_DEPTH : LAYERED_ALL);
        event_fault(command, "a pipeline has a stage that this driver cannot draw with multiview");
        return VK_NULL_HANDLE;
    }
    return draw_variant(command, pipeline, key);
}

static void apply_verdict(struct command *command)
{
    struct pipeline *pipeline = command->graphics;
    struct drawing *drawing = &command->drawing;
    struct judgement judgement = judge_draw(command);
    if (UNLIKELY(command->inspected))
        inspect_draw(command, &judgement);
    if (drawing->fills_view != judgement.fills_view || drawing->unclipped != judgement.unclipped ||
        command->viewport_source != pipeline->signature)
        command->dirty |= DIRTY_VIEWPORT | DIRTY_SCISSOR;
    command->viewport_source = pipeline->signature;
    drawing->right = VK_NULL_HANDLE;
    if (command->pass.shape.layered) {
        struct variant_key right = judgement.key;
        right.flags |= VARIANT_RIGHT;
        judgement.key.flags |= VARIANT_LEFT;
        judgement.steady = false;
        drawing->right = eye_count(command->device) > 1 ? variant_for(command, &right) : VK_NULL_HANDLE;
    }
    /* What looks like 3D in the midst of the HUD may be 2D from the world's own pipeline. */
    if (drawing->hud && !judgement.also_deferred)
        command->sampled_depth_range[0] = NO_DEPTH_RANGE;
    VkPipeline variant = variant_for(command, &judgement.key);
    if (command->pass.awaits_mask && variant)
        mask_before_draw(command, &judgement);
    drawing->state = judgement.state;
    drawing->fills_view = judgement.fills_view;
    drawing->unclipped = judgement.unclipped;
    drawing->votes = judgement.votes;
    drawing->weapon_sign = (uint8_t)judgement.weapon_sign;
    drawing->skipped = !variant;
    drawing->hud = judgement.also_deferred ? variant_for(command, &judgement.deferred_key) : VK_NULL_HANDLE;
    drawing->signature = 0;
    weapon_wind(command, judgement.key.role == SPIRV_ROLE_MIRRORED_WEAPON);
    /* The game has bound a pipeline, which sets its fixed state again even if it is the same one. */
    if (variant && (variant != drawing->bound || command->dirty & DIRTY_PIPELINE))
        bind_graphics(command, variant);
    command->dirty &= ~(uint32_t)DIRTY_PIPELINE;
    if (!judgement.steady || !variant || drawing->hud)
        return;
    if (!command->inspected)
        command->dirty &= ~(uint32_t)DIRTY_VERDICT;
    if (judgement.key.role != SPIRV_ROLE_WORLD)
        return;
    drawing->signature = pipeline->signature;
    if (!pipeline->usual[judgement.key.pass] && pipeline_variant(command->device, pipeline, &judgement.key)->rewritten)
        pipeline->usual[judgement.key.pass] = variant;
}

void draw_prepare_right(struct command *command)
{
    bind_graphics(command, command->drawing.right);
}

void draw_prepare(struct command *command, struct first_instance instance)
{
    command->judged_instance = instance;
    if (!command->graphics) {
        command->drawing = (struct drawing){.skipped = true};
        return;
    }
    if (command->dirty & DIRTY_VERDICT)
        apply_verdict(command);
    if (command->dirty & (DIRTY_VIEWPORT | DIRTY_SCISSOR))
        viewport_flush(command);
    if (is_sampled(&command->pass))
        sample_if_due(command, instance);
}

static __attribute__((noinline)) void bind_later(struct command *command, VkPipelineBindPoint point,
                                                 struct pipeline *pipeline)
{
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
        command->compute = pipeline;
        return;
    }
    if (pipeline && pipeline->signature != command->drawing.signature)
        sample_last_draw(command);
    command->graphics = pipeline;
    command->deferred.bound = VK_NULL_HANDLE;
    command->dirty |= DIRTY_VERDICT | DIRTY_PIPELINE;
}

static VKAPI_ATTR void VKAPI_CALL hook_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point,
                                                       VkPipeline given)
{
    struct command *command = command_of(handle);
    struct pipeline *pipeline = map_get(command->pipelines, KEY(given));
    if (LIKELY(pipeline && !command->dirty &&
               atomic_load_explicit(&pipeline->signature, memory_order_relaxed) == command->drawing.signature &&
               !wants_pipeline_sample(command, pipeline))) {
        VkPipeline usual = atomic_load_explicit(&pipeline->usual[command->pass.shape.kind], memory_order_acquire);
        if (LIKELY(usual)) {
            command->graphics = pipeline;
            command->drawing.bound = usual;
            command->vk->CmdBindPipeline(handle, point, usual);
            return;
        }
    }
    bind_later(command, point, pipeline);
}

const struct hook draw_hooks[] = {HOOK(CmdBindPipeline), {0}};
