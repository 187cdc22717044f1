/* A frame from its first submit to its present: the poses, the eye block, and what is handed to the output. */
#include "base/clock.h"
#include "base/log.h"
#include "base/options.h"
#include "vulkan/core/game_cache.h"
#include "vulkan/core/game_hooks.h"
#include "vulkan/core/give_up.h"
#include "vulkan/core/output.h"
#include "vulkan/object/image.h"
#include "vulkan/queue/frame_state.h"
#include "vulkan/queue/prologue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SAVE_INTERVAL_FRAMES 512
/* Commands that are still submitted this long after a change are not being recorded for each frame. */
#define STALE_COMMANDS_FRAMES 30

static bool has_anchored_marks(const struct options *chosen)
{
    return chosen->shaders_anchored.count || draw_rules_have_role(&chosen->draw_rules, DRAW_RULE_ANCHORED);
}

static void report_give_ups(const struct frame *frame, const struct stereo_frame *camera)
{
    if (camera->give_up)
        give_up(NO_SHADER, camera->give_up);
    if (!camera->has_camera && frame->now.lost_vote.why)
        give_up(frame->now.lost_vote.shader, frame->now.lost_vote.why);
}

bool frame_init(struct device *device)
{
    struct frame *frame = device->frame = calloc(1, sizeof *frame);
    if (!frame)
        return false;
    frame->number = 1;
    frame->block.dynamic_scale = 1;
    for (size_t i = 0; i < EYE_BLOCK_SIZES; i++)
        frame->block.scales[i] = (struct eye_scales){{1, 1}, {1, 1}, {1, 1}};
    dynamic_resolution_init(&frame->dynamic_resolution, device);
    frame->stereo = stereo_create();
    if (!frame->stereo || !own_buffer_init(&frame->block_buffer, device, sizeof frame->block, 0, false) ||
        !solver_init(&frame->solver, device, frame->stereo))
        return false;
    device->own.block_address = frame->block_buffer.address;
    log_debug("the eye block is at %#llx", (unsigned long long)device->own.block_address);
    return true;
}

void frame_finish(struct device *device)
{
    struct frame *frame = device->frame;
    if (!frame)
        return;
    for (uint32_t i = 0; i < device->queue_count; i++)
        prologues_finish(&device->queues[i]);
    gpu_timer_finish(&frame->dynamic_resolution.timer, device);
    own_buffer_finish(&frame->block_buffer, device);
    solver_finish(&frame->solver, device);
    if (frame->stereo)
        stereo_destroy(frame->stereo);
    free(frame);
    device->frame = NULL;
}

static void latch(struct device *device)
{
    struct frame_progress *now = &device->frame->now;
    if (now->latched)
        return;
    struct ipc_headset headset;
    output_latch(device, &headset);
    const enum rung rung = method_rung(device);
    now->poses = headset.poses;
    now->poses.live &= rung != RUNG_SCREEN;
    now->method = rung == RUNG_GEOMETRY ? IPC_METHOD_GEOMETRY : IPC_METHOD_DEPTH;
    now->is_found_wrong = headset.finding > IPC_FINDING_RIGHT && headset.finding_method == now->method;
    first_person_latch(&now->first_person, device, &now->poses);
    if (now->method == IPC_METHOD_GEOMETRY)
        hidden_area_latch(&device->frame->hidden, device, &now->poses);
    now->latch_ns = clock_now_ns();
    now->latched = true;
}

/* With the world's camera such a target moves with the eyes, as a reflection or a glow does, and so must whatever shows
 * it. Water may be drawn from a slightly wider view instead; then neither moves. */
static void compare_unscaled_views(struct frame *frame)
{
    struct frame_progress *now = &frame->now;
    const struct frame_facts *facts = &frame->solver.facts;
    for (uint32_t i = now->compared_facts; i < facts->count; i++) {
        const struct sample_reading *reading = &facts->facts[i].sample.reading;
        if (facts->facts[i].kind != FACT_SAMPLE || reading->view != VIEW_LIKE_WORLD)
            continue;
        if (fabsf(reading->y_scale - frame->block.cameras[0].signature[1]) < EYE_SIGNATURE_TOLERANCE)
            now->unscaled_moved = true;
        else
            now->unscaled_stayed = true;
    }
    now->compared_facts = facts->count;
    frame->block.unscaled_stay = now->unscaled_stayed && !now->unscaled_moved;
}

/* Returns how much of the block is in use. */
static size_t fill_eyes(struct device *device)
{
    struct frame *frame = device->frame;
    const struct options *chosen = options();
    const struct ipc_poses *poses = &frame->now.poses;
    latch(device);
    if (frame->now.method == IPC_METHOD_DEPTH && frame->depth.had_unread_world)
        stereo_sustain(frame->stereo);
    struct stereo_eyes eyes = {
        .views = {poses->views[0], poses->views[1]},
        .origin = poses->origin,
        .world_scale = chosen->world_scale,
        .live = poses->live && frame->number >= frame->fault_until,
        .check = chosen->check_flat || frame->now.method == IPC_METHOD_DEPTH,
        .has_marks = has_anchored_marks(chosen),
        .has_light_lists = device->modes.has_light_lists,
        .light_lists = frame->now.light_lists,
        .horizon_lock = chosen->horizon_lock && !poses->cinema,
        .hold_world = chosen->aim != AIM_GAME && poses->live && !poses->cinema,
    };
    first_person_fill_eyes(&frame->now.first_person, poses, &eyes);
    stereo_fill_block(frame->stereo, &eyes, &frame->block);
    compare_unscaled_views(frame);
    return eyes.has_marks         ? sizeof frame->block
           : eyes.has_light_lists ? offsetof(struct eye_block, marks)
                                  : offsetof(struct eye_block, light_lists);
}

static void fill_scales(struct device *device, const struct preparation *preparation)
{
    struct frame *frame = device->frame;
    unsigned step = frame->dynamic_resolution.resolution_step;
    render_size_fill_scales(device, preparation->main_size, step, &frame->block);
    frame->block.dynamic_scale = (float)step / RESOLUTION_STEPS;
    if (preparation->render_size)
        hidden_area_fill_block(&frame->hidden, drawn_extent(preparation->render_size->real, step), &frame->block);
}

size_t frame_update_block(struct device *device, const struct preparation *preparation)
{
    struct frame *frame = device->frame;
    size_t kept_bytes = frame->uploaded_bytes;
    char kept[sizeof frame->block];
    memcpy(kept, &frame->block, kept_bytes);
    size_t bytes = kept_bytes ? kept_bytes : sizeof frame->block;
    if (preparation->render_size || preparation->needs_eyes)
        bytes = fill_eyes(device);
    /* A pass on any target may use a scaled image. */
    fill_scales(device, preparation);
    frame->uploaded_bytes = bytes;
    return bytes <= kept_bytes && !memcmp(kept, &frame->block, bytes) ? 0 : bytes;
}

/* The flat screen keeps the game's bars. In the eyes they would squeeze the view. */
static void describe_placement(const struct image *presented, const struct placement *placement, bool stereo,
                               struct finished_frame *finished)
{
    VkExtent2D *extent = &finished->extent;
    if (stereo) {
        finished->offset = (VkOffset2D){placement_bar_pixels(placement->bar[0], extent->width),
                                        placement_bar_pixels(placement->bar[1], extent->height)};
        extent->width -= 2 * (uint32_t)finished->offset.x;
        extent->height -= 2 * (uint32_t)finished->offset.y;
    }
    if (presented->real.width != presented->game.width || presented->real.height != presented->game.height)
        finished->undrawn = (VkOffset2D){placement_undrawn_pixels(placement->undrawn[0], extent->width),
                                         placement_undrawn_pixels(placement->undrawn[1], extent->height)};
}

/* It need not have been drawn at the window's size. */
static void describe_hud(struct device *device, const struct image *presented, bool stereo,
                         struct finished_frame *finished)
{
    struct frame *frame = device->frame;
    enum hud_split split;
    struct render_size *drawn = render_size_drawn_hud(device, frame->number, &split);
    struct render_size *owner = drawn ? drawn : render_size_hud(presented->render_size);
    finished->link.has_hud = stereo && drawn && frame->now.has_hud;
    finished->hud = owner->hud.handle;
    finished->hud_view = owner->hud_views[0];
    finished->hud_wiped_frame = &owner->hud_wiped_frame;
    finished->hud_extent = owner->hud_extent;
    finished->hud_is_in_picture = device->untouched;
    finished->hud_multisampled = frame->now.hud_multisampled;
    finished->under_hud = owner->under_hud.view;
    /* The HUD keeps its shape where the game shows its back buffer between bars. */
    if (finished->link.has_hud && !render_size_is_copy(presented->game, owner->game)) {
        finished->link.game_size[0] = owner->game.width;
        finished->link.game_size[1] = owner->game.height;
    }
    finished->withheld |= stereo && split != HUD_WHOLE;
    frame->split_hud_frames = split == HUD_SPLIT ? frame->split_hud_frames + 1 : 0;
    if (frame->split_hud_frames > RECORDED_AHEAD_FRAMES)
        frame_fault(frame, "the HUD is drawn at two sizes, by commands that were recorded once");
}

static void describe_camera(const struct stereo_frame *camera, struct ipc_frame *link)
{
    link->has_motion = camera->has_motion;
    link->keeps_last_camera = !camera->has_camera;
    link->world_scale = camera->world_scale;
    link->camera_yaw_rad = camera->camera_yaw_rad;
    link->camera_path = camera->camera_path;
    memcpy(link->game_fov, camera->game_fov, sizeof link->game_fov);
    memcpy(link->game_tangents, camera->game_tangents, sizeof link->game_tangents);
    memcpy(link->camera_motion, camera->camera_motion, sizeof link->camera_motion);
}

static void log_mode(struct frame *frame, const struct stereo_frame *camera)
{
    if (camera->stereo && !frame->logged_stereo && camera->game_fov[0] > 0)
        log_info("frame %llu is in stereo: the game's view is %.1f x %.1f degrees", (unsigned long long)frame->number,
                 (double)camera->game_fov[0] * 57.29578, (double)camera->game_fov[1] * 57.29578);
    else if (!camera->stereo && (frame->logged_stereo || frame->number == 1) && !camera->has_camera)
        log_info("frame %llu is on the flat screen: no camera was found in it", (unsigned long long)frame->number);
    if (camera->stereo)
        frame->logged_fault = NULL;
    frame->logged_stereo = camera->stereo;
}

static void draw_both_eyes_soon(struct device *device, struct finished_frame *finished)
{
    uint32_t frames = ++device->frame->one_eyed_frames;
    bool is_possible = layered_for_both_eyes(device);
    if (is_possible && frames == 1)
        log_info("both eyes are drawn from now on; the game is faster if it starts with `stereo = true`");
    finished->has_stale_commands = is_possible && frames == STALE_COMMANDS_FRAMES;
    if (!is_possible || frames == 2 * STALE_COMMANDS_FRAMES)
        give_up(NO_SHADER, "this game draws one view until it is started again, as it began with `stereo = false`");
}

/* Whatever the option says by now, an image must be shown from the pose that it was drawn for. */
static void end_one_view(struct device *device, struct finished_frame *finished)
{
    struct frame *frame = device->frame;
    if (frame->now.method == IPC_METHOD_DEPTH) {
        finished->link.view_count = 1;
        return;
    }
    if (frame->now.lacks_right_eye) {
        finished->link.view_count = 1;
        finished->link.poses.views[1] = finished->link.poses.views[0];
    }
    if (frame->now.lacks_right_eye && options()->stereo)
        draw_both_eyes_soon(device, finished);
    else
        frame->one_eyed_frames = 0;
}

static struct solution solve_frame(struct device *device, const struct stereo_frame *camera,
                                   struct finished_frame *finished, struct image **depth)
{
    struct frame *frame = device->frame;
    struct present_facts present = {.world_scale = camera->world_scale,
                                    .shown = true,
                                    .has_camera = camera->has_camera,
                                    .stereo = camera->stereo,
                                    .live = frame->now.poses.live};
    memcpy(present.signature, frame->block.cameras[0].signature, sizeof present.signature);
    first_person_fill_present(&finished->link, &present);
    struct solution solution = solver_end_frame(&frame->solver, device, &present, frame->number, depth);
    finished->hud_upside_down = solution.hud_upside_down;
    finished->withheld = camera->stereo && (solution.mistake || solution.fault);
    if (solution.fault)
        frame_fault(frame, solution.fault);
    VkExtent2D unscaled = {solution.unscaled_scene.width, solution.unscaled_scene.height};
    if (unscaled.width && !render_size_unscaled_slot(device, unscaled) &&
        !extent_equal(unscaled, frame->unadoptable_scene)) {
        finished->unscaled_scene = unscaled;
        finished->withheld |= camera->stereo;
    }
    return solution;
}

static void check_widening(struct device *device, bool is_stereo, struct finished_frame *finished)
{
    struct frame *frame = device->frame;
    enum widening_verdict verdict = WIDENING_RIGHT;
    /* Eyes can be made from either, but only the game's own framing also fits what no vertex shader draws. */
    if (is_stereo && frame->now.method == IPC_METHOD_DEPTH)
        frame->widening = (struct widening){.is_off = true};
    else
        verdict = widening_step(&frame->widening, is_stereo, frame->now.widening_uses);
    device->modes.keeps_framing = frame->widening.is_off;
    finished->withheld |= verdict != WIDENING_RIGHT && (is_stereo || verdict != WIDENING_STUCK);
    finished->has_stale_commands |= verdict == WIDENING_STALE;
    if (verdict == WIDENING_STUCK && is_stereo)
        frame_fault(frame, "the world is drawn between bars, by commands that were recorded once for the flat screen");
    else if (verdict == WIDENING_STUCK)
        give_up(NO_SHADER, "the flat picture is stretched over its bars, by commands that were recorded once for the "
                           "eyes; `stereo_method = depth` leaves them as they are");
}

static struct ladder_status choose_next_method(struct device *device, const struct stereo_frame *camera, bool has_depth)
{
    struct frame *frame = device->frame;
    const struct frame_progress *now = &frame->now;
    struct ladder_frame ended = {.is_watched = now->poses.live,
                                 .has_camera = camera->has_camera,
                                 .has_depth_alone = frame->depth.had_unread_world,
                                 .is_from_depth = camera->stereo && now->method == IPC_METHOD_DEPTH,
                                 .has_depth = has_depth,
                                 .has_eye_fault = now->has_eye_fault,
                                 .has_fault = now->has_fault,
                                 .is_found_wrong = now->is_found_wrong};
    struct ladder_status status = method_end_frame(device, frame->number, &ended);
    if (now->has_eye_fault && !now->has_fault && method_rung(device) == RUNG_DEPTH)
        frame->fault_until = 0;
    return status;
}

void frame_end(struct device *device, VkImage presented, struct finished_frame *finished)
{
    struct frame *frame = device->frame;
    frame_lock(device);
    /* A frame that is only copied to the swapchain, such as a video's, was not drawn from the eyes. */
    bool drawn = frame->now.latched;
    latch(device);
    /* A frame's depth is read for this or for the aim, not for both. */
    bool marks_due = has_anchored_marks(options()) && frame->number % 2;
    struct stereo_depths depths;
    if ((marks_due || stereo_wants_depth(frame->stereo)) && output_depth_samples(device, &depths))
        stereo_add_depth(frame->stereo, &depths);
    struct stereo_frame camera;
    stereo_end_frame(frame->stereo, &camera);
    camera.stereo &= drawn;
    report_give_ups(frame, &camera);
    log_mode(frame, &camera);

    struct image *image = OBJECT_GET(device, OBJECT_IMAGE, presented);

    *finished = (struct finished_frame){
        .link =
            {
                .poses = frame->now.poses,
                .latch_ns = frame->now.latch_ns,
                .mode = !camera.stereo            ? IPC_MODE_SCREEN
                        : frame->now.poses.cinema ? IPC_MODE_CINEMA
                                                  : IPC_MODE_STEREO,
                .method = frame->now.method,
                .view_count = EYE_COUNT,
                .game_size = {image->game.width, image->game.height},
                .hud_blended_linear = frame->now.hud_linear,
            },
        .has_camera = camera.has_camera,
        .extent = drawn_extent(image->real, frame->dynamic_resolution.resolution_step),
        .number = frame->number,
    };
    end_one_view(device, finished);
    describe_camera(&camera, &finished->link);
    struct image *depth;
    struct solution solution = solve_frame(device, &camera, finished, &depth);
    describe_placement(image, &solution.placement, camera.stereo, finished);
    describe_hud(device, image, camera.stereo, finished);
    check_widening(device, camera.stereo, finished);
    if (depth && depth->render_size)
        render_size_note_world(device, depth->render_size);
    if (camera.stereo) {
        finished->link.poses.origin = camera.origin;
        memcpy(finished->depth.inverse, camera.depth_to_inverse, sizeof finished->depth.inverse);
    }
    depth_frame_end(device, &camera, &solution, depth, image, finished);
    first_person_end(&frame->now.first_person, device, &finished->link);

    hidden_area_end(&frame->hidden, device, &solution, finished);
    if (finished->masked || output_stores(device))
        finished->colour_view = image_own_view(device, image);
    dynamic_resolution_end(&frame->dynamic_resolution, device, frame->number, finished);
    if (frame->number % SAVE_INTERVAL_FRAMES == 0 || (frame->number & (frame->number - 1)) == 0)
        game_cache_save_soon(device->objects->game_cache);
    finished->link.ladder = choose_next_method(device, &camera, finished->link.has_depth);
    frame->now = (struct frame_progress){0};
    frame->number++;
    frame_unlock(device);
    game_hooks_frame(&finished->link);
}

void frame_follow_up(struct device *device, const struct finished_frame *finished)
{
    if (!finished->unscaled_scene.width || image_adopt_scene(device, finished->unscaled_scene))
        return;
    frame_lock(device);
    device->frame->unadoptable_scene = finished->unscaled_scene;
    frame_unlock(device);
}
