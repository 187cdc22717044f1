/* The verdict on a draw. */
#include "classify/pass_context.h"
#include "classify/recorded.h"

#include <math.h>

/* Quake III keeps its gun in the nearest 0.3 of the depth range. */
#define WIDEST_WEAPON_SLICE 0.5f

/* One draw, while it is decided. */
struct draw_case {
    struct classifier *classifier;
    const struct draw_facts *draw;
    struct sources sources;
    bool sky_ray;
    bool flat; /* its w is constant */
    struct verdict verdict;
};

static bool has_constant_w(const struct draw_facts *draw)
{
    return draw->position == SPIRV_POSITION_FLAT || draw->position == SPIRV_POSITION_FAR;
}

/* A lit surface's shader normalises its varyings too. */
static bool has_sky_ray(const struct draw_facts *draw)
{
    return draw->has_sky_ray && (has_constant_w(draw) || draw->position == SPIRV_POSITION_GIVEN);
}

static bool is_flat(const struct draw_facts *draw)
{
    return has_constant_w(draw) || has_sky_ray(draw);
}

static uint32_t pipeline_belief(const struct classifier *classifier, const struct draw_facts *draw)
{
    return model_get(classifier->model, model_key(KEY_PIPELINE, draw->pipeline, 0));
}

/* Depth alone is the scene's if it has the window's size, or is also drawn to with colour. */
static bool is_shadow_pass(const struct pass_facts *pass)
{
    return !pass->has_colour &&
           (pass->depth.traits & (TRAIT_SCALED | TRAIT_PAIRED | TRAIT_WINDOW_SIZED)) == TRAIT_SCALED;
}

static bool is_steady_off_screen(const struct pass_facts *pass, const struct draw_facts *draw)
{
    bool is_3d = draw->tested && !is_flat(draw);
    return (!pass->has_colour || is_3d) && !draw->reads_eye_arrays;
}

bool classify_needs_images(const struct classifier *classifier, const struct draw_facts *draw)
{
    if (classifier->pass.kind != SPIRV_PASS_SCALED)
        return !is_steady_off_screen(&classifier->pass, draw);
    if (draw->role != NO_ROLE)
        return true;
    if (is_shadow_pass(&classifier->pass))
        return false;
    bool may_be_2d = is_flat(draw) || !draw->tested || pipeline_belief(classifier, draw) & BELIEF_DRAWS_2D;
    return may_be_2d || draw->position == SPIRV_POSITION_GIVEN || draw->reads_depth || draw->reads_eye_arrays;
}

static void decide(struct draw_case *now, enum spirv_role role, enum reason reason)
{
    now->verdict.role = (uint8_t)role;
    now->verdict.reason = (uint8_t)reason;
}

static void put_scene(struct draw_case *now)
{
    now->classifier->has_content = true;
    now->verdict.puts = CONTENT_SCENE;
}

static void keep_in_place(struct draw_case *now, enum reason reason)
{
    decide(now, SPIRV_ROLE_STILL, reason);
    now->verdict.votes = now->verdict.fills_view = false;
}

/* Before the HUD's first draw, one that multiplies is taken for an effect on the whole view. */
static bool blends_on_hud(const struct draw_case *now)
{
    const struct draw_facts *draw = now->draw;
    return draw->hud_blend == HUD_BLEND_FITS || (draw->hud_blend == HUD_BLEND_SHADES && now->classifier->has_hud);
}

static void send_to_hud(struct draw_case *now, enum spirv_role role, enum reason reason)
{
    bool by_profile = reason == REASON_PROFILE;
    if (!now->classifier->pass.can_hold_hud) {
        decide(now, SPIRV_ROLE_WORLD, REASON_NOT_A_PICTURE);
    } else if (!by_profile && believed_dead_end(now->classifier->write)) {
        decide(now, SPIRV_ROLE_WORLD, REASON_NEVER_SHOWN);
    } else if (!blends_on_hud(now)) {
        decide(now, SPIRV_ROLE_WORLD, REASON_NEEDS_SCENE);
    } else {
        decide(now, role, reason);
        now->verdict.to_hud = true;
    }
}

static void classify_scene_reader(struct draw_case *now)
{
    const struct classifier *classifier = now->classifier;
    const struct image_facts *scene = now->sources.scene;
    decide(now, SPIRV_ROLE_FULLSCREEN, REASON_READS_SCENE);
    put_scene(now);
    now->verdict.reads_scene = true;
    if (!scene || scene->id == classifier->pass.colour.id)
        return;
    uint32_t edges = model_get(classifier->model, like_edges_key(&classifier->pass, now->draw, scene));
    now->verdict.asked_image = now->sources.scene_index;
    /* A shader that stores is slower, so it is asked only until it has answered. */
    now->verdict.asks = !edges || edges & BELIEF_UNANSWERED || classifier->model->state.modes.asks_again;
}

static void classify_world(struct draw_case *now)
{
    struct classifier *classifier = now->classifier;
    const struct draw_facts *draw = now->draw;
    now->verdict.fills_view = now->verdict.unclipped = now->verdict.votes = true;
    bool after_depth_pass = classifier->has_old_depth || draw->tests_equal;
    if (!draw->writes_depth && !classifier->has_content && !after_depth_pass) {
        decide(now, SPIRV_ROLE_BACKDROP, REASON_FIRST);
        return;
    }
    decide(now, SPIRV_ROLE_WORLD, REASON_TESTED);
    now->verdict.steady = !classify_needs_images(classifier, draw);
    put_scene(now);
}

static bool is_over_content(const struct draw_case *now)
{
    return now->classifier->has_content || now->classifier->has_hud;
}

static void classify_backdrop(struct draw_case *now)
{
    struct classifier *classifier = now->classifier;
    const struct image_facts *target = &classifier->pass.colour;
    decide(now, SPIRV_ROLE_BACKDROP, REASON_BEHIND);
    /* It shades what a compute shader or rays have found. */
    if (now->draw->computes_depth && now->draw->writes_depth && now->draw->tested) {
        put_scene(now);
        return;
    }
    if (!now->flat && classifier->model->state.modes.world_without_depth)
        return;
    if (now->flat || now->draw->blends) {
        now->verdict.puts = CONTENT_FLAT;
        return;
    }
    bool holds_only_2d = !(target->traits & TRAIT_SWAPCHAIN) && recorded_content(classifier, target, 0) == CONTENT_FLAT;
    if (!holds_only_2d && (!classifier->pass.has_depth || now->draw->writes_depth))
        classifier->has_content = true;
}

static bool finishes_other_view(const struct draw_case *now)
{
    const struct image_facts *source = now->sources.other_view, *target = &now->classifier->pass.colour;
    return source && target->id && source->width == target->width && source->height == target->height;
}

/* It fits the finished picture into a target of another shape. The eyes have their own, so they fill the target. */
static bool adds_bars(const struct draw_case *now)
{
    const struct classifier *classifier = now->classifier;
    const struct image_facts *scene = now->sources.scene;
    if (!scene || now->draw->cover != COVER_BOXED || classifier->model->state.modes.view_has_bars)
        return false;
    return scene->width != classifier->pass.width || scene->height != classifier->pass.height;
}

/* A draw that may be 2D. */
static void classify_doubtful(struct draw_case *now)
{
    const struct classifier *classifier = now->classifier;
    const struct draw_facts *draw = now->draw;
    struct verdict *verdict = &now->verdict;
    bool over = is_over_content(now);
    bool is_far = draw->position == SPIRV_POSITION_FAR || now->sky_ray;
    bool behind = !over || (draw->tested && is_far);
    verdict->votes = verdict->fills_view = !now->flat;
    if (now->sources.reads_scene) {
        classify_scene_reader(now);
        verdict->unclipped = adds_bars(now);
        verdict->fills_view = verdict->unclipped && classifier->model->state.modes.showing_stereo;
    } else if (finishes_other_view(now)) {
        keep_in_place(now, REASON_OTHER_PICTURE);
        verdict->puts = CONTENT_OTHER_VIEW;
    } else if (behind && now->sky_ray) {
        decide(now, SPIRV_ROLE_FULLSCREEN, REASON_SKY_RAY);
        verdict->fills_view = verdict->unclipped = true;
    } else if (now->sources.scene_in_array && (over || now->flat || !classifier->pass.has_depth)) {
        send_to_hud(now, SPIRV_ROLE_MIXED, REASON_SCENE_IN_ARRAY);
        if (!verdict->to_hud)
            verdict->role = SPIRV_ROLE_FULLSCREEN;
        put_scene(now);
    } else if (behind) {
        classify_backdrop(now);
    } else if (draw->tested && classifier->write & BELIEF_IN_PROGRESS) {
        decide(now, SPIRV_ROLE_FULLSCREEN, REASON_IN_PROGRESS);
    } else {
        send_to_hud(now, SPIRV_ROLE_OVERLAY, now->flat ? REASON_OVER : REASON_MAYBE_OVER);
    }
}

static void classify_by_profile(struct draw_case *now, enum spirv_role role)
{
    if (role == SPIRV_ROLE_HUD) {
        send_to_hud(now, role, REASON_PROFILE);
        return;
    }
    decide(now, role, REASON_PROFILE);
    now->verdict.fills_view = now->verdict.unclipped = role != SPIRV_ROLE_STILL;
    now->verdict.votes = role == SPIRV_ROLE_WORLD || role == SPIRV_ROLE_WEAPON;
    if (now->verdict.votes)
        put_scene(now);
}

/* A model on the HUD, such as a face or an item. */
static bool is_inset(const struct draw_case *now)
{
    bool is_3d = !now->flat && now->draw->tested;
    return is_3d && now->draw->cover == COVER_SMALL && now->classifier->has_content;
}

static bool may_be_2d(struct draw_case *now)
{
    if (now->flat || !now->draw->tested)
        return true;
    /* An effect's quad may leave the depth test on, and take its w of 1 from its vertices. */
    if (now->draw->position == SPIRV_POSITION_GIVEN && now->sources.reads_scene)
        return true;
    /* Toolkits order their rectangles by depth, and the first of them may be the scene. */
    return pipeline_belief(now->classifier, now->draw) & BELIEF_DRAWS_2D &&
           (is_over_content(now) || now->sources.reads_scene);
}

/* Old games draw shadow maps and other textures in a corner of the back buffer, and copy them out. */
static bool makes_texture(const struct classifier *classifier)
{
    return classifier->pass.has_colour && believed_dead_end(classifier->write) &&
           believed_content(classifier->write) == CONTENT_FLAT;
}

static void confine_to_small_viewport(struct draw_case *now)
{
    struct verdict *verdict = &now->verdict;
    if (verdict->role == SPIRV_ROLE_OVERLAY)
        verdict->role = SPIRV_ROLE_HUD;
    if (verdict->role == SPIRV_ROLE_WORLD && !verdict->to_hud)
        decide(now, SPIRV_ROLE_STILL, REASON_SMALL_VIEWPORT);
    verdict->votes = verdict->fills_view = verdict->unclipped = false;
}

static enum weapon_sign weapon_sign_of(const struct draw_case *now)
{
    const struct draw_facts *draw = now->draw;
    /* A pipeline that also draws the HUD leaves its draws in doubt. */
    bool may_be_world = now->verdict.role == SPIRV_ROLE_WORLD || now->verdict.role == SPIRV_ROLE_OVERLAY;
    if (!may_be_world || !now->verdict.votes || !draw->depth_test || draw->role != NO_ROLE)
        return WEAPON_NO_SIGN;
    float slice = fabsf(draw->depth_range[1] - draw->depth_range[0]);
    bool nearest = draw->tests_greater ? fmaxf(draw->depth_range[0], draw->depth_range[1]) == 1
                                       : fminf(draw->depth_range[0], draw->depth_range[1]) == 0;
    if (nearest && slice > 0 && slice <= WIDEST_WEAPON_SLICE)
        return WEAPON_IN_DEPTH_SLICE;
    return now->classifier->over_cleared_depth && now->verdict.unclipped ? WEAPON_AFTER_CLEAR : WEAPON_NO_SIGN;
}

/* Whether draws with a sign are a weapon's is known only from their matrices, so the model says which to believe. */
static void classify_weapon(struct draw_case *now)
{
    const struct model_modes *modes = &now->classifier->model->state.modes;
    struct verdict *verdict = &now->verdict;
    bool named = now->draw->role == SPIRV_ROLE_WEAPON;
    verdict->weapon_sign = (uint8_t)weapon_sign_of(now);
    if (!named && !(modes->weapon_signs & 1u << verdict->weapon_sign))
        return;
    verdict->role = modes->mirrors_weapon ? SPIRV_ROLE_MIRRORED_WEAPON : SPIRV_ROLE_WEAPON;
    verdict->to_hud = false;
    if (!named)
        verdict->reason = verdict->weapon_sign == WEAPON_AFTER_CLEAR ? REASON_WEAPON_CLEAR : REASON_WEAPON_SLICE;
}

static void classify_on_screen(struct draw_case *now)
{
    struct classifier *classifier = now->classifier;
    const struct draw_facts *draw = now->draw;
    struct verdict *verdict = &now->verdict;
    if (draw->role != NO_ROLE) {
        classify_by_profile(now, (enum spirv_role)draw->role);
    } else if (is_shadow_pass(&classifier->pass)) {
        keep_in_place(now, REASON_SHADOW_MAP);
        verdict->steady = true;
    } else if (classifier->has_other_camera) {
        keep_in_place(now, REASON_OTHER_CAMERA);
        verdict->votes = draw->writes_depth;
        verdict->puts = CONTENT_OTHER_VIEW;
    } else if (makes_texture(classifier) && !now->sources.reads_scene) {
        keep_in_place(now, REASON_NEVER_SHOWN);
        verdict->votes = true;
        verdict->puts = CONTENT_FLAT;
    } else if (is_inset(now)) {
        send_to_hud(now, SPIRV_ROLE_HUD, REASON_INSET);
    } else if (may_be_2d(now)) {
        classify_doubtful(now);
    } else {
        classify_world(now);
    }
    /* Without depth, the order of draws is all that puts 2D over 3D. */
    if (verdict->role == SPIRV_ROLE_BACKDROP && !now->flat && classifier->model->state.modes.world_without_depth)
        classifier->has_content = true;
    if (draw->cover == COVER_SMALL)
        confine_to_small_viewport(now);
    verdict->votes &= draw->position == SPIRV_POSITION_MATRIX;
    classify_weapon(now);
}

static void classify_off_screen(struct draw_case *now)
{
    const struct pass_facts *pass = &now->classifier->pass;
    const struct draw_facts *draw = now->draw;
    struct verdict *verdict = &now->verdict;
    bool has_eyes = pass->kind == SPIRV_PASS_OFFSCREEN;
    decide(now, SPIRV_ROLE_WORLD, has_eyes ? REASON_OFF_SCREEN : REASON_ONE_LAYER);
    verdict->steady = is_steady_off_screen(pass, draw);
    verdict->votes = has_eyes && pass->colour.id && draw->position == SPIRV_POSITION_MATRIX;
    /* A reflection is often cut to where the game's camera sees water. */
    verdict->unclipped = verdict->votes && draw->tested && believed_content(now->classifier->write) == CONTENT_SCENE;
    bool has_role = draw->role != NO_ROLE && draw->role != SPIRV_ROLE_HUD;
    if (draw->role == SPIRV_ROLE_HIDDEN || (has_eyes && has_role))
        decide(now, (enum spirv_role)draw->role, REASON_PROFILE);
    else if (has_eyes && !pass->has_colour)
        decide(now, SPIRV_ROLE_STILL, REASON_SHADOW_MAP);
    else if (has_eyes && now->sources.reads_scene)
        classify_scene_reader(now);
    else if (now->sources.reads_scene)
        verdict->puts = CONTENT_SCENE;
}

struct verdict classify_draw(struct classifier *classifier, const struct draw_facts *draw,
                             const struct accesses *accesses)
{
    struct draw_case now = {classifier, draw, .sky_ray = has_sky_ray(draw), .flat = is_flat(draw)};
    pass_context_resume(classifier, draw);
    recorded_open_write(classifier, draw, &now.verdict);
    now.sources = recorded_sources(classifier, draw->fragment, accesses);
    now.verdict.drawn_depths = now.sources.drawn_depths;
    if (classifier->pass.kind == SPIRV_PASS_SCALED)
        classify_on_screen(&now);
    else
        classify_off_screen(&now);
    classifier->has_hud |= now.verdict.to_hud;
    bool reads_itself = now.sources.scene && now.sources.scene->id == classifier->pass.colour.id;
    if (now.verdict.puts)
        recorded_put(classifier, now.verdict.puts, now.verdict.reads_scene && !reads_itself);
    return now.verdict;
}
