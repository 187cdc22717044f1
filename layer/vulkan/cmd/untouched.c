#include "vulkan/cmd/untouched.h"

#include "vulkan/cmd/condition.h"
#include "vulkan/cmd/draw.h"
#include "vulkan/cmd/event.h"
#include "vulkan/cmd/facts.h"
#include "vulkan/cmd/kept_depth.h"
#include "vulkan/cmd/rendering.h"
#include "vulkan/cmd/state.h"
#include "vulkan/cmd/viewport.h"
#include "vulkan/core/give_up.h"
#include "vulkan/object/under_hud.h"

#include <stdalign.h>
#include <string.h>

/* One pipeline may draw both 2D and 3D, and only the GPU knows which. The depth state is a hint. */
enum hud_likelihood {
    HUD_UNLIKELY, /* it is tested and writes depth, as solid things do */
    HUD_POSSIBLE, /* it is tested, as smoke is */
    HUD_LIKELY,
    HUD_CERTAIN,
};

/* In a pass. Each costs a tiled GPU a store and a load of the attachments, and the last are saved for the likeliest. */
static const uint8_t most_cuts[] = {[HUD_UNLIKELY] = 0, [HUD_POSSIBLE] = 1, [HUD_LIKELY] = 3, [HUD_CERTAIN] = 4};

/* Stands for shader objects, whose state is all dynamic and whose code is not read. */
static struct pipeline shader_objects = {.signature = 1, .facts = {.dynamic = UINT32_MAX, .role = NO_ROLE}};

static bool keep_under_hud(struct command_buffer *cmd)
{
    struct pass *pass = &cmd->pass;
    const struct under_hud_job job = {
        .picture = pass->colour,
        .layout = pass->colour_layout,
        .shown = cmd->graphics ? viewport_shown_extent(cmd) : pass->shape.game,
        .to = pass->render_size,
        .is_linear = pass->linear,
        .turned = classify_turns_hud(&cmd->classifier),
    };
    if (!job.picture || !job.to || !job.layout || !rendering_can_cut(cmd) || !under_hud_prepare(cmd->device, &job))
        return false;
    rendering_pause(cmd);
    condition_suspend(cmd);
    under_hud_record(cmd->device, cmd->handle, &job);
    condition_resume(cmd);
    if (cmd->compute)
        cmd->vk->CmdBindPipeline(cmd->handle, VK_PIPELINE_BIND_POINT_COMPUTE, cmd->compute->own);
    rendering_resume(cmd, VK_SUBPASS_CONTENTS_INLINE);
    return true;
}

/* The picture is kept again whenever a likelier draw comes, as those before it may have been the world's. */
static void before_hud(struct command_buffer *cmd, enum hud_likelihood likelihood)
{
    struct pass *pass = &cmd->pass;
    const bool is_kept = cmd->kept_under_hud == pass->colour && likelihood <= cmd->hud_likelihood;
    cmd->hud_likelihood = likelihood;
    cmd->needs_cut |= cmd->continues_pass && likelihood != HUD_UNLIKELY;
    if (cmd->continues_pass || is_kept || pass->hud_cuts >= most_cuts[likelihood])
        return;
    cmd->kept_under_hud = pass->colour;
    pass->hud_cuts++;
    cmd->has_kept_under_hud |= keep_under_hud(cmd);
}

static enum hud_likelihood likelihood_of(const struct draw_plan *plan)
{
    const struct draw_state *state = &plan->state;
    if (plan->verdict.reason != REASON_MAYBE_OVER)
        return HUD_CERTAIN;
    if (!state->depth_test || state->depth_compare == VK_COMPARE_OP_ALWAYS)
        return HUD_LIKELY;
    return state->depth_write ? HUD_UNLIKELY : HUD_POSSIBLE;
}

void untouched_before_hud_clear(struct command_buffer *cmd, VkImageAspectFlags aspects)
{
    if (aspects & VK_IMAGE_ASPECT_COLOR_BIT)
        before_hud(cmd, HUD_CERTAIN);
    if (aspects & VK_IMAGE_ASPECT_DEPTH_BIT)
        kept_depth_before_hud_clear(cmd);
}

/* NULL if the command cannot be made twice. */
static VkPipeline extra_variant(const struct command_buffer *cmd, struct pipeline *pipeline,
                                const struct variant_key *key)
{
    if (pipeline->is_opaque || !pipeline->own || cmd->pass.capturing)
        return VK_NULL_HANDLE;
    const struct variant *variant = pipeline_variant(cmd->device, pipeline, key);
    return variant && variant->rewritten ? variant->handle : VK_NULL_HANDLE;
}

static VkPipeline hud_variant(const struct command_buffer *cmd, const struct draw_plan *plan)
{
    struct variant_key key = plan->deferred_key;
    if (!plan->verdict.to_hud)
        return VK_NULL_HANDLE;
    /* Only a layer count could tell the shader that it has picked the scene from its array. A copy of that is opaque.
     */
    if (key.role == SPIRV_ROLE_MIXED && !plan->state.blend.blendEnable)
        return VK_NULL_HANDLE;
    if (key.role == SPIRV_ROLE_MIXED)
        key.role = SPIRV_ROLE_OVERLAY;
    /* An occlusion query that is open around the pass would count the HUD twice. */
    VkPipeline variant = cmd->queries.occlusions_around_pass ? VK_NULL_HANDLE : extra_variant(cmd, cmd->graphics, &key);
    if (!variant && plan->verdict.reason == REASON_OVER)
        give_up(cmd->graphics->facts.reader ? cmd->graphics->facts.reader->hash : NO_SHADER,
                "it draws the HUD but cannot be run twice, so it stays in the picture");
    return variant;
}

VkPipeline untouched_asking_variant(const struct command_buffer *cmd, struct pipeline *pipeline,
                                    const struct variant_key *key)
{
    if (!(key->flags & VARIANT_REPORTS))
        return VK_NULL_HANDLE;
    const struct variant_key asking = {SPIRV_PASS_SINGLE, SPIRV_ROLE_FULLSCREEN, VARIANT_REPORTS,
                                       .reported_images = key->reported_images};
    return extra_variant(cmd, pipeline, &asking);
}

void untouched_apply_verdict(struct command_buffer *cmd)
{
    if (!cmd->graphics)
        cmd->graphics = &shader_objects;
    struct pipeline *pipeline = cmd->graphics;
    const struct draw_plan plan = facts_draw(cmd);
    const struct verdict *verdict = &plan.verdict;
    kept_depth_before_draw(cmd, verdict, plan.state.depth_test && plan.state.depth_write);
    VkPipeline hud = hud_variant(cmd, &plan);
    if (hud)
        before_hud(cmd, likelihood_of(&plan));
    else if (verdict->puts == CONTENT_SCENE)
        cmd->kept_under_hud = NULL;
    if (verdict->reads_scene && verdict->unclipped)
        event_add(cmd,
                  (struct event){.kind = EVENT_BOX, .box = viewport_part(viewport_current(cmd), cmd->pass.shape.game)});
    draw_adopt_plan(cmd, &plan, hud);
    cmd->drawing.again = untouched_asking_variant(cmd, pipeline, &plan.key);
    /* The layer's own draws have come between. */
    if (pipeline->own && cmd->drawing.bound != pipeline->own)
        cmd->vk->CmdBindPipeline(cmd->handle, VK_PIPELINE_BIND_POINT_GRAPHICS, cmd->drawing.bound = pipeline->own);
    bool is_usual = verdict->steady && !hud && !cmd->drawing.again;
    cmd->dirty = is_usual && !cmd->inspected ? 0 : DIRTY_VERDICT;
    if (!is_usual || verdict->role != SPIRV_ROLE_WORLD)
        return;
    cmd->drawing.signature = pipeline->signature;
    if (!pipeline->usual[plan.key.pass] && !pipeline->is_never_usual && pipeline->own)
        pipeline->usual[plan.key.pass] = pipeline->own;
}

struct kept_rects {
    uint32_t first, count;
    bool with_count;
    alignas(8) char rects[];
};

static void replay_viewports(const struct command_buffer *cmd, const void *data)
{
    const struct kept_rects *kept = data;
    if (kept->with_count)
        cmd->vk->CmdSetViewportWithCount(cmd->handle, kept->count, (const void *)kept->rects);
    else
        cmd->vk->CmdSetViewport(cmd->handle, kept->first, kept->count, (const void *)kept->rects);
}

static void replay_scissors(const struct command_buffer *cmd, const void *data)
{
    const struct kept_rects *kept = data;
    if (kept->with_count)
        cmd->vk->CmdSetScissorWithCount(cmd->handle, kept->count, (const void *)kept->rects);
    else
        cmd->vk->CmdSetScissor(cmd->handle, kept->first, kept->count, (const void *)kept->rects);
}

static void set_rects(struct command_buffer *cmd, enum state_kind kind, struct kept_rects head, const void *rects,
                      size_t size)
{
    const replay_function replay = kind == STATE_VIEWPORTS ? replay_viewports : replay_scissors;
    struct kept_rects *kept = state_keep(cmd, STATE_KEY(kind, head.first, head.count << 1 | head.with_count),
                                         PACKET_NOT_FOR_HUD, replay, sizeof head + size);
    /* Without it the recording fails when it ends. */
    if (!kept)
        return;
    *kept = head;
    memcpy(kept->rects, rects, size);
    replay(cmd, kept);
}

void untouched_set_viewports(struct command_buffer *cmd, uint32_t first, uint32_t count, const VkViewport *viewports,
                             bool with_count)
{
    set_rects(cmd, STATE_VIEWPORTS, (struct kept_rects){first, count, with_count}, viewports,
              count * sizeof *viewports);
}

void untouched_set_scissors(struct command_buffer *cmd, uint32_t first, uint32_t count, const VkRect2D *scissors,
                            bool with_count)
{
    set_rects(cmd, STATE_SCISSORS, (struct kept_rects){first, count, with_count}, scissors, count * sizeof *scissors);
}

void untouched_note_command(struct command_buffer *cmd)
{
    cmd->journal.is_incomplete = true;
}

void untouched_note_work(struct command_buffer *cmd)
{
    untouched_note_command(cmd);
    method_note_features(cmd->device);
    if (!cmd->pass.active || draw_is_usual(cmd))
        return;
    draw_prepare(cmd, (struct first_instance){0});
}

struct kept_shader {
    VkShaderStageFlagBits stage;
    VkShaderEXT handle;
};

static void replay_shader(const struct command_buffer *cmd, const void *data)
{
    const struct kept_shader *kept = data;
    cmd->vk->CmdBindShadersEXT(cmd->handle, 1, &kept->stage, &kept->handle);
}

static VKAPI_ATTR void VKAPI_CALL layer_CmdBindShadersEXT(VkCommandBuffer handle, uint32_t count,
                                                          const VkShaderStageFlagBits *stages,
                                                          const VkShaderEXT *shaders)
{
    struct command_buffer *cmd = command_buffer_of(handle);
    untouched_note_command(cmd);
    for (uint32_t i = 0; i < count; i++) {
        struct kept_shader *kept =
            state_keep(cmd, STATE_KEY(STATE_SHADERS, stages[i], 0), PACKET_NOT_FOR_HUD, replay_shader, sizeof *kept);
        if (kept)
            *kept = (struct kept_shader){stages[i], shaders ? shaders[i] : VK_NULL_HANDLE};
        if (stages[i] == VK_SHADER_STAGE_COMPUTE_BIT) {
            cmd->compute = NULL;
        } else {
            cmd->graphics = NULL;
            cmd->drawing = (struct drawing){0};
            cmd->dirty |= DIRTY_VERDICT | DIRTY_PIPELINE;
        }
    }
    cmd->vk->CmdBindShadersEXT(handle, count, stages, shaders);
}

const struct entry_point untouched_entry_points[] = {ENTRY_POINT(CmdBindShadersEXT), {0}};
