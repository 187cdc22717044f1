#include "vulkan/cmd/judge.h"

#include "vulkan/cmd/event.h"
#include "vulkan/cmd/viewport.h"
#include "vulkan/cmd/weapon.h"

#define COLOUR_CHANNELS (VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT)

struct evidence {
    enum spirv_position position;
    bool flat;   /* its w is constant */
    bool tested; /* against depth */
    bool writes_depth;
    bool sky_ray;
};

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

/* The screen is opaque, so the HUD's own alpha never stands in for the target's. */
static uint8_t without_target_alpha(VkBlendFactor factor)
{
    if (factor == VK_BLEND_FACTOR_DST_ALPHA)
        return VK_BLEND_FACTOR_ONE;
    return factor == VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA ? VK_BLEND_FACTOR_ZERO : (uint8_t)factor;
}

/* False for blending that needs the scene's colour, which a quad over it cannot have. */
static bool find_hud_blend(const VkPipelineColorBlendAttachmentState *blend, struct variant_key *key)
{
    VkColorComponentFlags channels = blend->colorWriteMask & COLOUR_CHANNELS;
    key->write_mask = (uint8_t)(channels ? channels | VK_COLOR_COMPONENT_A_BIT : 0);
    key->source_factor = VK_BLEND_FACTOR_ONE;
    key->target_factor = VK_BLEND_FACTOR_ZERO;
    if (!blend->blendEnable || !channels)
        return true;
    key->source_factor = without_target_alpha(blend->srcColorBlendFactor);
    key->target_factor = without_target_alpha(blend->dstColorBlendFactor);
    return blend->colorBlendOp == VK_BLEND_OP_ADD && key->source_factor != VK_BLEND_FACTOR_DST_COLOR &&
           key->target_factor != VK_BLEND_FACTOR_SRC_COLOR && key->target_factor != VK_BLEND_FACTOR_DST_COLOR;
}

/* A draw that multiplies can darken the scene from the HUD, though not colour it. Before the HUD's first draw it is
 * taken for an effect on the whole view instead. */
static bool find_hud_shade(const VkPipelineColorBlendAttachmentState *blend, struct variant_key *key)
{
    bool by_source = key->source_factor == VK_BLEND_FACTOR_DST_COLOR && key->target_factor == VK_BLEND_FACTOR_ZERO;
    bool by_target = key->source_factor == VK_BLEND_FACTOR_ZERO && key->target_factor == VK_BLEND_FACTOR_SRC_COLOR;
    key->source_factor = VK_BLEND_FACTOR_ZERO;
    key->target_factor = VK_BLEND_FACTOR_SRC_COLOR;
    key->flags |= VARIANT_MULTIPLIES;
    return blend->colorBlendOp == VK_BLEND_OP_ADD && (by_source || by_target);
}

static void decide(struct judgement *judgement, enum spirv_role role, const char *reason)
{
    judgement->key.role = (uint8_t)role;
    judgement->reason = reason;
}

static void send_to_hud(const struct command_buffer *cmd, struct judgement *judgement, enum spirv_role role,
                        const char *reason)
{
    struct variant_key key = judgement->key;
    key.pass = SPIRV_PASS_HUD;
    key.role = (uint8_t)role;
    key.flags = cmd->pass.linear ? VARIANT_LINEAR : 0;
    if (!cmd->pass.takes_hud) {
        decide(judgement, SPIRV_ROLE_WORLD, "its target is not a finished picture");
    } else if (!find_hud_blend(&judgement->state.blend, &key) &&
               !(cmd->deferred.has_draws && find_hud_shade(&judgement->state.blend, &key))) {
        decide(judgement, SPIRV_ROLE_WORLD, "it multiplies or subtracts from the scene");
    } else {
        decide(judgement, role, reason);
        judgement->deferred_key = key;
        judgement->also_deferred = true;
    }
}

static struct bound_images examine(struct command_buffer *cmd, struct judgement *judgement)
{
    return bindings_images(cmd, PACKET_GRAPHICS_BINDING, cmd->graphics->facts.reader, &judgement->key);
}

static bool reads_scene(const struct bound_images *images)
{
    return images->scene || images->reads_attachment || images->reads_eyes;
}

static void note_scene(struct pass *pass)
{
    pass->has_content = true;
    image_note_content(pass->colour, CONTENT_SCENE);
}

static void judge_scene_reader(struct command_buffer *cmd, const struct bound_images *images,
                               struct judgement *judgement)
{
    decide(judgement, SPIRV_ROLE_SCREEN, "it reads the scene");
    note_scene(&cmd->pass);
    struct image *target = cmd->pass.colour;
    if (target && images->scene != target)
        target->derived = true;
    if (!images->scene || images->scene == target)
        return;
    struct variant_key reporting = judgement->key;
    reporting.flags |= VARIANT_REPORTS | (target && target->is_swapchain ? VARIANT_TO_SWAPCHAIN : 0);
    struct flow flow = {images->scene->handle, target ? target->handle : VK_NULL_HANDLE,
                        .report = &cmd->device->objects->reports[pipeline_report_slot(cmd->graphics, &reporting)]};
    /* A shader that stores is slower, so it only reports until it has been heard. */
    if (cmd->device->has_fragment_stores && !*flow.report)
        judgement->key = reporting;
    event_add(cmd, (struct event){.kind = EVENT_FLOW, .flow = flow});
}

static bool may_read_eye_arrays(const struct command_buffer *cmd)
{
    const struct shader *reader = cmd->graphics->facts.reader;
    return reader && reader->facts.reads_layers && cmd->device->objects->has_eye_arrays;
}

/* Few of the world's shaders need their images looked at, which costs time at each draw. */
static bool depends_on_images(const struct command_buffer *cmd)
{
    const struct shader *reader = cmd->graphics->facts.reader;
    return (reader && reader->facts.reads_depth) || may_read_eye_arrays(cmd);
}

static void judge_world(struct command_buffer *cmd, const struct evidence *evidence, struct judgement *judgement)
{
    struct pass *pass = &cmd->pass;
    if (cmd->secondary && !pass->has_content)
        cmd->device->objects->has_world_in_secondary = true;
    judgement->fills_view = judgement->unclipped = judgement->votes = true;
    bool examined = depends_on_images(cmd);
    if (examined)
        examine(cmd, judgement);
    bool after_depth_pass = pass->has_old_depth || judgement->state.depth_compare == VK_COMPARE_OP_EQUAL;
    if (!evidence->writes_depth && !pass->has_content && !after_depth_pass) {
        decide(judgement, SPIRV_ROLE_BACKDROP, "it comes first, and leaves depth alone");
        return;
    }
    decide(judgement, SPIRV_ROLE_WORLD, "it is tested against depth");
    judgement->steady = !cmd->graphics->seen_2d && !examined;
    note_scene(pass);
}

/* A secondary command buffer does not know what comes before it. Until one has been executed, a draw that blends or is
 * recorded after the world is taken for the HUD's. */
static bool is_over_content(struct command_buffer *cmd, const struct judgement *judgement)
{
    if (cmd->pass.has_content || !cmd->secondary || cmd->deferred.has_draws)
        return cmd->pass.has_content || cmd->deferred.has_draws;
    cmd->opener = cmd->graphics;
    if (cmd->opener->placement != PLACEMENT_UNKNOWN)
        return cmd->opener->placement == PLACEMENT_OVER;
    return judgement->state.blend.blendEnable || cmd->device->objects->has_world_in_secondary;
}

/* Of a draw that is tested against depth, from a pipeline that has drawn 2D. Toolkits order their rectangles by depth,
 * and the first of them may be the scene. */
static bool may_be_2d(struct command_buffer *cmd, struct judgement *judgement)
{
    if (is_over_content(cmd, judgement))
        return true;
    struct bound_images images = examine(cmd, judgement);
    return reads_scene(&images);
}

static void judge_doubtful(struct command_buffer *cmd, const struct evidence *evidence, struct judgement *judgement)
{
    struct pass *pass = &cmd->pass;
    struct bound_images images = examine(cmd, judgement);
    bool over = is_over_content(cmd, judgement);
    bool behind = !over || (evidence->tested && (evidence->position == SPIRV_POSITION_FAR || evidence->sky_ray));
    judgement->votes = judgement->fills_view = !evidence->flat;
    if (reads_scene(&images)) {
        judge_scene_reader(cmd, &images, judgement);
        judgement->fills_view = false;
    } else if (images.other_view && pass->colour && extent_equal(images.other_view->game, pass->colour->game)) {
        decide(judgement, SPIRV_ROLE_STILL, "it finishes another camera's picture");
        judgement->votes = judgement->fills_view = false;
        image_note_other_view(pass->colour);
    } else if (behind && evidence->sky_ray) {
        decide(judgement, SPIRV_ROLE_SCREEN, "it turns the screen into directions, behind everything");
        judgement->fills_view = judgement->unclipped = true;
    } else if (images.scene_in_array && (over || evidence->flat || !pass->has_depth)) {
        send_to_hud(cmd, judgement, SPIRV_ROLE_MIXED, "it may be 2D, and may pick the scene from an array");
        if (!judgement->also_deferred)
            judgement->key.role = SPIRV_ROLE_SCREEN;
        note_scene(pass);
    } else if (behind) {
        decide(judgement, SPIRV_ROLE_BACKDROP, "it is behind the scene");
        /* Without depth, the order of draws is all that puts 2D over 3D. */
        if (!evidence->flat && cmd->device->objects->world_without_depth)
            pass->has_content = true;
        else if (evidence->flat || judgement->state.blend.blendEnable)
            image_note_content(pass->colour, CONTENT_FLAT);
        else if (!holds_only_2d(pass->colour))
            pass->has_content |= !pass->has_depth || evidence->writes_depth;
    } else {
        send_to_hud(cmd, judgement, SPIRV_ROLE_OVERLAY,
                    evidence->flat ? "it is 2D, over the scene" : "it may be 2D, over the scene");
    }
}

static void judge_by_profile(struct command_buffer *cmd, enum spirv_role role, struct judgement *judgement)
{
    examine(cmd, judgement);
    if (role == SPIRV_ROLE_HUD) {
        send_to_hud(cmd, judgement, role, "the profile says so");
        return;
    }
    decide(judgement, role, "the profile says so");
    judgement->fills_view = judgement->unclipped = role != SPIRV_ROLE_STILL;
    judgement->votes = role == SPIRV_ROLE_WORLD || role == SPIRV_ROLE_WEAPON;
    if (judgement->votes)
        note_scene(&cmd->pass);
}

/* Depth alone is the scene's if it has the screen's own size, or is also drawn to with colour. */
static bool is_shadow_pass(const struct pass *pass)
{
    return !pass->has_colour && pass->depth && !pass->depth->paired && pass->depth->screen &&
           !extent_equal(pass->depth->game, pass->depth->screen->game);
}

static void judge_on_screen(struct command_buffer *cmd, const struct evidence *evidence, struct judgement *judgement)
{
    const struct pipeline *pipeline = cmd->graphics;
    bool small = viewport_cover(cmd) == COVER_SMALL;
    if (pipeline->facts.role != NO_ROLE) {
        judge_by_profile(cmd, (enum spirv_role)pipeline->facts.role, judgement);
    } else if (is_shadow_pass(&cmd->pass)) {
        decide(judgement, SPIRV_ROLE_STILL, "it draws a shadow map");
        judgement->steady = true;
        image_note_use(cmd->device, cmd->pass.depth, USE_SAME_IN_BOTH_EYES);
    } else if (cmd->pass.depth && cmd->pass.depth->other_view) {
        decide(judgement, SPIRV_ROLE_STILL, "its camera is not the player's");
        judgement->votes = evidence->writes_depth;
        image_note_other_view(cmd->pass.colour);
    } else if (small && !evidence->flat && evidence->tested && (cmd->pass.has_content || cmd->secondary)) {
        send_to_hud(cmd, judgement, SPIRV_ROLE_HUD, "it is 3D in a small viewport");
    } else if (evidence->flat || !evidence->tested || (pipeline->seen_2d && may_be_2d(cmd, judgement))) {
        judge_doubtful(cmd, evidence, judgement);
    } else {
        judge_world(cmd, evidence, judgement);
    }
    if (small && judgement->key.role == SPIRV_ROLE_OVERLAY)
        judgement->key.role = judgement->deferred_key.role = SPIRV_ROLE_HUD;
    if (small && !judgement->also_deferred && judgement->key.role == SPIRV_ROLE_WORLD)
        decide(judgement, SPIRV_ROLE_STILL, "its viewport is small");
    if (small)
        judgement->votes = judgement->fills_view = judgement->unclipped = false;
    judgement->votes &= evidence->position == SPIRV_POSITION_MATRIX;
    weapon_judge(cmd, judgement);
}

/* For the rest of this run it has the left eye's contents for both. Tiny targets measure brightness, and stay single.
 */
static void note_single_reader(struct command_buffer *cmd)
{
    struct image *target = cmd->pass.colour;
    image_note_content(target, CONTENT_SCENE);
    if (target && MIN(target->game.width, target->game.height) >= SMALLEST_UNSCALED)
        image_note_use(cmd->device, target, USE_PER_EYE);
}

static void judge_off_screen(struct command_buffer *cmd, const struct evidence *evidence, struct judgement *judgement)
{
    const struct pass *pass = &cmd->pass;
    bool doubled = pass->shape.kind == SPIRV_PASS_OFFSCREEN;
    int role = cmd->graphics->facts.role;
    decide(judgement, SPIRV_ROLE_WORLD, doubled ? "it moves if it has the world's camera" : "its target has one layer");
    judgement->steady = (!pass->has_colour || (evidence->tested && !evidence->flat)) && !may_read_eye_arrays(cmd);
    judgement->votes = doubled && pass->colour && evidence->position == SPIRV_POSITION_MATRIX;
    /* A reflection is often cut to where the game's camera sees water. */
    judgement->unclipped = judgement->votes && evidence->tested && pass->colour->content == CONTENT_SCENE;
    struct bound_images images = judgement->steady ? (struct bound_images){0} : examine(cmd, judgement);
    if (role == SPIRV_ROLE_HIDDEN || (doubled && role != NO_ROLE && role != SPIRV_ROLE_HUD))
        decide(judgement, (enum spirv_role)role, "the profile says so");
    else if (doubled && !pass->has_colour)
        decide(judgement, SPIRV_ROLE_STILL, "it draws a shadow map");
    else if (doubled && reads_scene(&images))
        judge_scene_reader(cmd, &images, judgement);
    else if (images.scene || images.reads_eyes)
        note_single_reader(cmd);
}

struct judgement judge_draw(struct command_buffer *cmd)
{
    const struct pipeline_facts *facts = &cmd->graphics->facts;
    const struct pass *pass = &cmd->pass;
    struct judgement judgement = {.key = {(uint8_t)pass->shape.kind}, .state = effective_state(cmd, facts)};
    const struct draw_state *state = &judgement.state;
    enum spirv_position position = facts->position ? facts->position->facts.position : SPIRV_POSITION_NONE;
    struct evidence evidence = {
        .position = position,
        .flat = position == SPIRV_POSITION_FLAT || position == SPIRV_POSITION_FAR,
        .tested = pass->has_depth && state->depth_test && state->depth_compare != VK_COMPARE_OP_ALWAYS,
        .writes_depth = pass->has_depth && state->depth_test && state->depth_write,
        .sky_ray = facts->reader && facts->reader->facts.has_sky_ray,
    };
    /* A lit surface's shader normalises its varyings too. */
    evidence.sky_ray &= evidence.flat || position == SPIRV_POSITION_GIVEN;
    evidence.flat |= evidence.sky_ray;
    if (pass->shape.kind == SPIRV_PASS_SCREEN)
        judge_on_screen(cmd, &evidence, &judgement);
    else
        judge_off_screen(cmd, &evidence, &judgement);
    /* Transform feedback is forbidden in a multiview pass, so the draw is made again after it, with nothing rasterised.
     */
    if (pass->capturing) {
        judgement.deferred_key =
            (struct variant_key){SPIRV_PASS_HUD, SPIRV_ROLE_STILL, pass->linear ? VARIANT_LINEAR : 0};
        judgement.also_deferred = true;
    }
    return judgement;
}
