#include "vulkan/queue/depth_frame.h"

#include "base/log.h"
#include "base/options.h"
#include "camera/assumed.h"
#include "vulkan/queue/frame_state.h"

#include <math.h>
#include <string.h>

/* As long as a game takes to record commands that copy its depth, or to come back from a frame without its world. */
#define BRIDGED_FRAMES 5
/* Of the viewport. A status bar takes less than half of it. */
#define LEAST_SCISSORED_AREA 0.5f

static const struct picture_part whole = {0, 0, 1, 1};

static struct picture_part overlap(struct picture_part a, struct picture_part b)
{
    const float left = fmaxf(a.left, b.left), top = fmaxf(a.top, b.top);
    return (struct picture_part){left, top, fmaxf(0, fminf(a.left + a.width, b.left + b.width) - left),
                                 fmaxf(0, fminf(a.top + a.height, b.top + b.height) - top)};
}

static bool is_same_part(struct picture_part a, struct picture_part b)
{
    return a.left == b.left && a.top == b.top && a.width == b.width && a.height == b.height;
}

static void note_view(struct depth_progress *now, const struct sample *sample, VkExtent2D target, float weight)
{
    const VkRect2D *rect = &sample->scissor;
    const struct picture_part scissor =
        viewport_part(&(VkViewport){(float)rect->offset.x, (float)rect->offset.y, (float)rect->extent.width,
                                    (float)rect->extent.height},
                      target);
    /* Some engines scissor each surface to the portal that it is seen through. */
    now->scissor = now->view_weight == 0 || is_same_part(scissor, now->scissor) ? scissor : whole;
    if (weight > now->view_weight) {
        now->view = viewport_part(&sample->viewport, target);
        now->view_weight = weight;
    }
}

void depth_frame_note_sample(struct frame *frame, const struct sample *sample, const struct pass_facts *pass,
                             const struct sample_reading *reading)
{
    struct depth_progress *now = &frame->depth.now;
    const VkViewport *viewport = &sample->viewport;
    const uint32_t world_width = frame->solver.model.state.modes.world_width;
    if (reading->view != VIEW_PERSPECTIVE || !sample->writes_depth)
        return;
    if (sample->weapon_sign == WEAPON_IN_DEPTH_SLICE) {
        now->weapon_slice[0] = fminf(viewport->minDepth, viewport->maxDepth);
        now->weapon_slice[1] = fmaxf(viewport->minDepth, viewport->maxDepth);
    } else if (reading->weight > 0 && (!world_width || pass->width == world_width)) {
        note_view(now, sample, (VkExtent2D){pass->width, pass->height}, reading->weight);
    }
}

void depth_frame_note_copy(struct frame *frame, const struct image *depth, struct kept_depth *copy)
{
    struct depth_progress *now = &frame->depth.now;
    if (copy || now->copied == depth) {
        now->copied = depth;
        now->copy = copy;
    }
    if (!copy)
        return;
    copy->frame = frame->number;
    copy->fact_count = frame->solver.facts.count;
}

static void log_once(struct depth_frame *state, uint64_t frame, const char *what)
{
    if (what && what != state->logged)
        log_info("frame %llu %s", (unsigned long long)frame, what);
    state->logged = what;
}

static const struct kept_depth *find_copy(const struct image *depth, const struct solution *solution, uint64_t frame)
{
    const struct kept_depth *latest = NULL;
    for (const struct kept_depth *kept = depth->kept_depths; kept < depth->kept_depths + KEPT_DEPTHS; kept++) {
        bool holds_world = kept->frame == frame && kept->fact_count > solution->depth_facts[0] &&
                           kept->fact_count <= solution->depth_facts[1];
        if (holds_world && (!latest || kept->fact_count > latest->fact_count))
            latest = kept;
    }
    return latest;
}

static void describe_depth(const struct device *device, const struct image *depth, const struct solution *solution,
                           struct finished_frame *finished)
{
    finished->link.has_depth = true;
    finished->depth.image = depth->handle;
    finished->depth.view = depth->own_view;
    finished->depth.aspects = depth_layout_aspects(depth->layout, depth->aspects);
    finished->depth.layout = depth->layout;
    finished->depth.samples = depth->samples;
    VkExtent2D drawn = drawn_extent(depth->real, device->frame->dynamic_resolution.resolution_step);
    finished->depth.extent =
        (VkExtent2D){(uint32_t)fmaxf(1, roundf((float)drawn.width * solution->depth_fraction[0])),
                     (uint32_t)fmaxf(1, roundf((float)drawn.height * solution->depth_fraction[1]))};
    finished->depth.upside_down = solution->depth_upside_down;
}

/* Returns NULL, or why the frame has no depth. */
static const char *find_depth(struct device *device, struct image *depth, const struct solution *solution,
                              struct finished_frame *finished)
{
    if (!depth)
        return "is on the flat screen: its world is drawn without a depth buffer";
    if (!depth->layout || !image_own_view(device, depth))
        return "is on the flat screen: its depth buffer cannot be read";
    describe_depth(device, depth, solution, finished);
    /* The HUD may have written on the image since. */
    const struct depth_progress *now = &device->frame->depth.now;
    const struct kept_depth *current = now->copied == depth ? now->copy : NULL;
    if (solution->depth_facts[1] == NEVER) {
        finished->depth.kept = current ? current->copy.view : VK_NULL_HANDLE;
        return NULL;
    }
    const struct kept_depth *kept = find_copy(depth, solution, device->frame->number);
    if (!kept) {
        depth->is_lost_later = true;
        return "is on the flat screen: its depth was cleared where it could not be copied";
    }
    finished->depth.kept = kept->copy.view;
    finished->depth.has_weapon_over_kept = solution->depth_is_drawn_over;
    finished->depth.kept_weapon = current && current != kept ? current->copy.view : VK_NULL_HANDLE;
    return NULL;
}

static VkRect2D part_of(VkRect2D rect, struct picture_part part, bool upside_down)
{
    const float width = (float)rect.extent.width, height = (float)rect.extent.height;
    const float top = upside_down ? 1 - part.top - part.height : part.top;
    const int32_t x = CLAMP((int32_t)floorf(part.left * width + 0.25f), 0, (int32_t)rect.extent.width - 1);
    const int32_t y = CLAMP((int32_t)floorf(top * height + 0.25f), 0, (int32_t)rect.extent.height - 1);
    return (VkRect2D){{rect.offset.x + x, rect.offset.y + y},
                      {(uint32_t)CLAMP(lroundf(part.width * width), 1, (long)rect.extent.width - x),
                       (uint32_t)CLAMP(lroundf(part.height * height), 1, (long)rect.extent.height - y)}};
}

/* From those of the viewport to those of a part of the same target. */
static void move_tangents(float tangents[4], struct picture_part view, struct picture_part part, bool upside_down)
{
    const float across = (tangents[1] - tangents[0]) / view.width, down = (tangents[3] - tangents[2]) / view.height;
    const float above = upside_down ? view.top + view.height - part.top - part.height : part.top - view.top;
    tangents[0] += (part.left - view.left) * across;
    tangents[1] = tangents[0] + part.width * across;
    tangents[2] += above * down;
    tangents[3] = tangents[2] + part.height * down;
}

/* Beside the world's viewport and scissor lie bars, or a status bar with what earlier frames have left under it. */
static void cut_to_view(const struct frame *frame, struct finished_frame *finished)
{
    const struct depth_progress *now = &frame->depth.now;
    if (frame->solver.model.state.modes.view_in_corner || now->view_weight <= 0)
        return;
    const struct picture_part inside = overlap(now->view, whole), scissored = overlap(inside, now->scissor);
    const bool is_most = scissored.width * scissored.height >= LEAST_SCISSORED_AREA * inside.width * inside.height;
    const struct picture_part drawn = is_most ? scissored : inside;
    const VkExtent2D size = finished->depth.extent;
    const VkRect2D depth = part_of((VkRect2D){{0, 0}, size}, drawn, false);
    if (!(drawn.width > 0 && drawn.height > 0) || extent_equal(depth.extent, size))
        return;
    const VkRect2D picture =
        part_of((VkRect2D){finished->offset, finished->extent}, drawn, finished->depth.upside_down);
    move_tangents(finished->link.game_tangents, now->view, drawn, finished->depth.upside_down);
    finished->depth.offset = depth.offset;
    finished->depth.extent = depth.extent;
    finished->offset = picture.offset;
    finished->extent = picture.extent;
}

/* An untouched game also keeps the bars that it copies its scene between. */
static void cut_to_box(const struct frame *frame, const struct image *presented, struct finished_frame *finished)
{
    const struct depth_progress *now = &frame->depth.now;
    const VkRect2D window = {{0, 0}, presented->game};
    VkRect2D picture =
        part_of((VkRect2D){finished->offset, finished->extent}, now->box.width > 0 ? now->box : whole, false);
    /* The HUD may be drawn on the window itself, after the scene has been put between bars. */
    bool is_on_window =
        finished->link.game_size[0] == window.extent.width && finished->link.game_size[1] == window.extent.height;
    finished->hud_place = is_on_window ? window : picture;
    finished->offset = picture.offset;
    finished->extent = picture.extent;
}

static void assume_projection(const struct solution *solution, struct finished_frame *finished)
{
    struct ipc_frame *link = &finished->link;
    const struct options *chosen = options();
    const struct assumed_view view =
        assumed_view(chosen->game_fov, (float)finished->extent.width / (float)finished->extent.height,
                     chosen->world_scale, solution->depth_is_reversed);
    memcpy(link->game_fov, view.fov, sizeof link->game_fov);
    memcpy(link->game_tangents, view.tangents, sizeof link->game_tangents);
    memcpy(finished->depth.inverse, view.depth_to_inverse, sizeof finished->depth.inverse);
    link->has_motion = false;
    link->guesses_projection = view.is_guess;
    if (view.is_guess)
        link->mode = IPC_MODE_CINEMA;
}

/* An untouched game's window has all of its picture. The helper puts the HUD back on any other's. */
static void go_without_depth(struct device *device, const struct image *presented, struct finished_frame *finished)
{
    struct depth_frame *state = &device->frame->depth;
    finished->link.has_depth = false;
    finished->withheld |= state->frames_to_bridge > 0;
    if (state->frames_to_bridge)
        state->frames_to_bridge--;
    if (!device->untouched)
        return;
    finished->link.mode = IPC_MODE_SCREEN;
    finished->link.has_hud = false;
    finished->link.game_size[0] = presented->game.width;
    finished->link.game_size[1] = presented->game.height;
    finished->offset = (VkOffset2D){0};
    finished->extent = presented->real;
}

static void describe(struct device *device, const struct stereo_frame *camera, const struct solution *solution,
                     struct image *depth, const struct image *presented, struct finished_frame *finished)
{
    struct frame *frame = device->frame;
    struct depth_frame *state = &frame->depth;
    const char *lack = find_depth(device, depth, solution, finished);
    if (lack) {
        if (!state->frames_to_bridge && (camera->has_camera || depth))
            log_once(state, frame->number, lack);
        go_without_depth(device, presented, finished);
        return;
    }
    state->frames_to_bridge = BRIDGED_FRAMES;
    if (device->untouched)
        cut_to_box(frame, presented, finished);
    if (!(frame->now.widening_uses & WIDENING_DONE))
        cut_to_view(frame, finished);
    /* A world that is all in one slice has no weapon. */
    if (state->now.view_weight > 0)
        memcpy(finished->depth.weapon_slice, state->now.weapon_slice, sizeof finished->depth.weapon_slice);
    /* What vertex shaders draw may leave the view for a while, and the projection stays what it was. */
    bool knows_projection = depth->id == state->camera_depth && isnormal(camera->depth_to_inverse[0]);
    if (!knows_projection)
        assume_projection(solution, finished);
    log_once(state, frame->number,
             finished->link.guesses_projection
                 ? "is on the cinema's 3D screen: its projection cannot be read. `game_fov` gives one, and full stereo"
                 : NULL);
}

void depth_frame_end(struct device *device, const struct stereo_frame *camera, const struct solution *solution,
                     struct image *depth, const struct image *presented, struct finished_frame *finished)
{
    struct depth_frame *state = &device->frame->depth;
    if (camera->has_camera && depth)
        state->camera_depth = depth->id;
    state->had_unread_world = solution->depth_is_unread && !camera->has_camera;
    finished->hud_place = (VkRect2D){{0, 0}, presented->real};
    if (finished->link.method == IPC_METHOD_DEPTH && camera->stereo)
        describe(device, camera, solution, depth, presented, finished);
    else
        state->frames_to_bridge = 0;
    bool is_whole = depth && depth->layout && solution->depth_intact && !solution->depth_is_unread;
    if (finished->link.method == IPC_METHOD_GEOMETRY && camera->stereo && is_whole && image_own_view(device, depth))
        describe_depth(device, depth, solution, finished);
    state->now = (struct depth_progress){0};
}
