#include "compositor/presenter.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/options.h"
#include "base/units.h"
#include "base/util.h"
#include "compositor/bars.h"
#include "compositor/dumper.h"
#include "compositor/frames.h"
#include "compositor/synthesis/scheduler.h"
#include "compositor/ui_atlas.h"
#include "compositor/views.h"
#include "controls/aim.h"
#include "gpu/checker.h"
#include "gpu/one_view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GPU_PATIENCE_NS WHOLE_SECONDS(2)
#define SYNTHESISED_DUMPS 4
/* A copy of even a few texels stalls the GPU. */
#define BARS_INTERVAL_NS MILLISECONDS(100)

/* What the game's part of an image depends on, beside the frame. */
struct look {
    float darkness;
    float vignette;
    bool whole_view;
    float crosshair_size;
};

struct presenter {
    struct session *session;
    struct graphics *graphics;
    struct frames frames;
    struct atlas_format format;
    struct composer *composer;
    struct compose_source source;
    struct scheduler scheduler;
    struct ui_atlas ui_atlas;
    struct bars bars;
    int64_t bars_due_ns;
    struct checker *checker;
    struct dumper dumper;

    struct atlas atlas;
    struct atlas outgrown; /* shown until its successor has an image */
    struct contents shown;
    struct contents pending;
    struct look look;
    struct dump *dump; /* of the pending image */
    bool dump_is_owed; /* the game waits to hear of it */
    uint64_t last_dumped;
    unsigned dumps_since;
    double probe_left_s;
    int64_t probe_seen_ns;
};

struct presenter *presenter_create(struct session *session)
{
    struct presenter *presenter = calloc(1, sizeof *presenter);
    if (!presenter)
        return NULL;
    presenter->session = session;
    presenter->graphics = session->graphics;
    presenter->frames = (struct frames){session->link, session->graphics};
    presenter->checker = checker_create(&session->graphics->gpu);
    presenter->scheduler.gpu = session->graphics->can_synthesise ? &session->graphics->gpu : NULL;
    presenter->scheduler.composer = presenter->composer =
        atlas_choose(session->handle, session->graphics, &presenter->format);
    if (!presenter->composer || !compose_source_init(&presenter->source, presenter->composer)) {
        presenter_destroy(presenter);
        return NULL;
    }
    if (options()->stereo_method == STEREO_METHOD_DEPTH)
        scheduler_readiness(&presenter->scheduler);
    return presenter;
}

void presenter_destroy(struct presenter *presenter)
{
    if (!presenter)
        return;
    const struct gpu *gpu = &presenter->graphics->gpu;
    vkDeviceWaitIdle(gpu->device);
    if (presenter->dump)
        dump_abandon(presenter->dump, gpu);
    if (presenter->dump_is_owed)
        ipc_helper_dumped(presenter->session->link);
    dumper_finish(&presenter->dumper);
    frames_drop_all(&presenter->frames);
    if (presenter->session->link)
        ipc_helper_forget_gpu(presenter->session->link, &presenter->graphics->ipc_gpu);
    atlas_finish(&presenter->outgrown, presenter->composer);
    atlas_finish(&presenter->atlas, presenter->composer);
    scheduler_finish(&presenter->scheduler);
    checker_destroy(presenter->checker);
    bars_finish(&presenter->bars, gpu);
    ui_atlas_finish(&presenter->ui_atlas, gpu, presenter->composer);
    compose_source_finish(&presenter->source, presenter->composer);
    composer_destroy(presenter->composer);
    free(presenter);
}

void presenter_probe(struct presenter *presenter, double seconds)
{
    presenter->probe_left_s = seconds;
}

bool presenter_is_probing(const struct presenter *presenter)
{
    return presenter->probe_left_s > 0;
}

bool presenter_take(struct presenter *presenter, int64_t deadline_ns)
{
    frames_take(&presenter->frames, deadline_ns);
    struct ipc_slot *slot = presenter->frames.waiting;
    if (slot && slot->frame.method == IPC_METHOD_DEPTH) {
        /* While the shaders compile, the game is on the flat screen. Only a dump waits for them. */
        enum readiness readiness = scheduler_readiness(&presenter->scheduler);
        one_view_settle(&slot->frame, options(),
                        readiness == SYNTHESIS_READY || (readiness == SYNTHESIS_COMPILING && slot->dump));
    }
    return slot;
}

const struct ipc_slot *presenter_newest(const struct presenter *presenter)
{
    return presenter->frames.waiting ? presenter->frames.waiting : presenter->frames.current;
}

static VkExtent2D plane_extent(const struct ipc_slot *slot, enum ipc_plane plane)
{
    return (VkExtent2D){slot->images[plane].info.width, slot->images[plane].info.height};
}

static VkExtent2D largest_atlas(const struct presenter *presenter)
{
    const XrSystemGraphicsProperties *most = &presenter->session->runtime->properties.graphicsProperties;
    uint32_t side = presenter->graphics->properties.limits.maxImageDimension2D;
    return (VkExtent2D){MIN(most->maxSwapchainImageWidth, side), MIN(most->maxSwapchainImageHeight, side)};
}

static uint32_t warped_side(uint32_t recommended, uint32_t largest)
{
    float scale = options()->resolution_scale;
    uint32_t side = scale > 0 ? (uint32_t)MAX(lroundf((float)recommended * scale), 1) : recommended;
    return largest ? MIN(side, largest) : side;
}

static VkExtent2D eye_extent(const struct presenter *presenter, const struct ipc_slot *slot)
{
    const struct ipc_frame *frame = &slot->frame;
    VkExtent2D drawn = plane_extent(slot, IPC_PLANE_COLOUR);
    VkExtent2D recommended = presenter->session->runtime->eye_extent;
    if (frame_needs_warp(frame) && frame->mode == IPC_MODE_CINEMA)
        return drawn;
    if (frame_needs_warp(frame))
        return (VkExtent2D){warped_side(recommended.width, frame->largest_warp[0]),
                            warped_side(recommended.height, frame->largest_warp[1])};
    bool upscales = options()->upscale || options()->resolution_scale == 0;
    bool is_smaller = drawn.width < recommended.width && drawn.height < recommended.height;
    return upscales && is_smaller ? recommended : drawn;
}

static struct atlas_layout lay_out(const struct presenter *presenter, const struct ipc_slot *slot, bool with_ui_atlas)
{
    VkExtent2D eye = {0};
    VkExtent2D flat = {0};
    if (slot) {
        const struct ipc_frame *frame = &slot->frame;
        bool is_screen = frame->mode == IPC_MODE_SCREEN;
        if (!is_screen)
            eye = eye_extent(presenter, slot);
        flat = compose_flat_extent(frame,
                                   plane_extent(slot, frame->has_hud && !is_screen ? IPC_PLANE_HUD : IPC_PLANE_COLOUR));
    }
    VkExtent2D ui_atlas =
        with_ui_atlas ? (VkExtent2D){OVERLAY_UI_ATLAS_WIDTH, OVERLAY_UI_ATLAS_HEIGHT} : (VkExtent2D){0};
    return atlas_lay_out(eye, flat, ui_atlas, largest_atlas(presenter));
}

/* The atlas only grows, so going back and forth between menu and play makes no new one. */
static bool make_room(struct presenter *presenter, VkExtent2D needed)
{
    struct atlas *atlas = &presenter->atlas;
    if (presenter->outgrown.swapchain.handle != presenter->shown.swapchain)
        atlas_finish(&presenter->outgrown, presenter->composer);
    bool readable = *options()->dump_dir;
    if (atlas->readable >= readable && needed.width <= atlas->swapchain.extent.width &&
        needed.height <= atlas->swapchain.extent.height)
        return true;
    VkExtent2D extent = {MAX(needed.width, atlas->swapchain.extent.width),
                         MAX(needed.height, atlas->swapchain.extent.height)};
    if (atlas->swapchain.handle && atlas->swapchain.handle == presenter->shown.swapchain)
        presenter->outgrown = *atlas;
    else
        atlas_finish(atlas, presenter->composer);
    log_debug("the atlas is %ux%u", extent.width, extent.height);
    return atlas_init(atlas, presenter->session->handle, presenter->composer, &presenter->format, extent, readable);
}

/* Leaves the composer open. */
static struct compose_draw draw_eyes(struct presenter *presenter, const struct compose_target *target,
                                     const struct ipc_frame *frame, const struct compose_painter *painter,
                                     const VkRect2D placements[2])
{
    struct compose_draw draw = {presenter->graphics->commands,
                                target,
                                &presenter->source,
                                frame,
                                .darkness = presenter->look.darkness,
                                .crosshair_size = presenter->look.crosshair_size,
                                .feather = frame->mode == IPC_MODE_STEREO && !presenter->look.whole_view,
                                .vignette = presenter->look.vignette,
                                .painter = painter};
    compose_open(presenter->composer, &draw);
    for (unsigned eye = 0; eye < 2 && frame->mode != IPC_MODE_SCREEN; eye++) {
        draw.placement = placements[eye];
        draw.area = atlas_with_bleed(draw.placement);
        compose_eye(presenter->composer, &draw, eye);
    }
    return draw;
}

static void draw_game(struct presenter *presenter, const struct compose_target *target,
                      const struct compose_painter *painter, bool dumping)
{
    const struct contents *contents = &presenter->pending;
    const struct ipc_frame *frame = &contents->frame;
    struct compose_draw draw = draw_eyes(presenter, target, frame, painter, contents->layout.eyes);
    draw.placement = contents->layout.flat;
    draw.area = atlas_with_bleed(draw.placement);
    if (frame->mode == IPC_MODE_SCREEN)
        compose_screen(presenter->composer, &draw);
    else if (frame->has_hud || dumping)
        compose_hud(presenter->composer, &draw);
    compose_close(presenter->composer, &draw);
}

static void record_dump(struct presenter *presenter, const struct compose_target *target, float phase)
{
    const struct contents *contents = &presenter->pending;
    char name[48];
    presenter->dumps_since = contents->synthesised ? presenter->dumps_since + 1 : 0;
    presenter->last_dumped = contents->synthesised ? presenter->last_dumped : contents->frame.number;
    (void)snprintf(name, sizeof name, contents->synthesised ? "%llu.%u" : "%llu",
                   (unsigned long long)presenter->last_dumped, presenter->dumps_since);
    struct dump_request request = {options()->dump_dir,
                                   name,
                                   contents->frame,
                                   phase,
                                   contents->synthesised,
                                   .image = target->image,
                                   .format = presenter->format.format,
                                   .linear = presenter->format.linear,
                                   .eyes = {contents->layout.eyes[0], contents->layout.eyes[1]},
                                   .flat = contents->layout.flat};
    for (const struct overlay_sprite *each = contents->sprites; each < contents->sprites + contents->sprite_count;
         each++)
        if (each->scope.tangent > 0)
            request.scope = ui_atlas_area(contents->layout.ui_atlas, each);
    if (options()->dump_depth && contents->frame.has_depth && !contents->synthesised)
        request.depth = &presenter->frames.current->images[IPC_PLANE_DEPTH];
    /* The options can change at any moment. */
    if (!presenter->atlas.readable)
        request.directory = "";
    presenter->dump = dump_record(&presenter->graphics->gpu, presenter->graphics->commands, &request);
}

static bool draw_sprites(struct presenter *presenter, const struct compose_target *target,
                         const struct overlay_scene *scene)
{
    struct contents *contents = &presenter->pending;
    if (!contents->layout.ui_atlas.extent.width)
        return true;
    for (; contents->sprite_count < scene->sprite_count; contents->sprite_count++)
        contents->sprites[contents->sprite_count] = scene->sprites[contents->sprite_count];
    const struct ipc_frame *drawn = contents->has_frame ? &presenter->frames.current->frame : &contents->frame;
    return ui_atlas_draw(&presenter->ui_atlas, &presenter->graphics->gpu, presenter->composer,
                         presenter->graphics->commands, target, contents->layout.ui_atlas, scene,
                         &(struct ui_atlas_game){&presenter->source, drawn});
}

static bool looks_differ(const struct look *a, const struct look *b)
{
    return a->darkness != b->darkness || a->vignette != b->vignette || a->whole_view != b->whole_view ||
           a->crosshair_size != b->crosshair_size;
}

static struct ipc_poses poses_for(const struct ipc_frame *frame, const struct overlay_scene *scene,
                                  const struct view views[2])
{
    struct ipc_poses poses = frame->poses;
    if (frame->mode != IPC_MODE_STEREO)
        return poses;
    if (!origin_follows_camera(options()))
        poses.origin = scene->origin;
    memcpy(poses.views, views, sizeof poses.views);
    if (frame_needs_warp(frame) ? !options()->stereo : frame_is_monoscopic(frame))
        views_merge(poses.views);
    return poses;
}

static struct shot plan(struct presenter *presenter, const struct refresh *refresh, bool plain)
{
    const struct frames *frames = &presenter->frames;
    struct shot_request request = {refresh->now_ns, refresh->period_ns, presenter_newest(presenter),
                                   frames->waiting ? frames->current : frames->previous, .plain = plain};
    if (!request.current)
        return (struct shot){0};
    /* Synthesis takes each layer for an eye. */
    request.plain |= ipc_frame_has_scope(&request.current->frame) ||
                     (request.previous && ipc_frame_has_scope(&request.previous->frame));
    request.poses = poses_for(&request.current->frame, refresh->scene, refresh->views);
    request.eye_extent = eye_extent(presenter, request.current);
    return scheduler_plan(&presenter->scheduler, &request);
}

/* After the eyes of `shot`, which it shares the HUD with. */
static void record_spare(struct presenter *presenter, const struct compose_target *target,
                         const struct refresh *refresh, const struct shot *shot)
{
    struct view views[2] = {refresh->views[0], refresh->views[1]};
    session_locate(presenter->session, (XrTime)((uint64_t)refresh->display_time + (uint64_t)refresh->period_ns), views);
    struct ipc_frame frame = shot->job.current->frame;
    frame.poses = poses_for(&frame, refresh->scene, views);
    const struct compose_painter *painter;
    if (!scheduler_record_spare(&presenter->scheduler, presenter->graphics->commands, shot, &frame.poses, &painter))
        return;
    struct compose_draw draw = draw_eyes(presenter, target, &frame, painter, presenter->pending.layout.spare_eyes);
    compose_close(presenter->composer, &draw);
}

static bool show_spare(struct presenter *presenter, const struct shot *shot)
{
    struct contents *shown = &presenter->shown;
    if (!scheduler_take_spare(&presenter->scheduler, shot, &shown->frame.poses))
        return false;
    memcpy(shown->layout.eyes, shown->layout.spare_eyes, sizeof shown->layout.eyes);
    return true;
}

/* Returns whether the image is to be dumped. */
static bool record_shot(struct presenter *presenter, const struct compose_target *target, struct shot *shot)
{
    VkCommandBuffer commands = presenter->graphics->commands;
    bool is_new = presenter->frames.waiting;
    if (is_new)
        frames_advance(&presenter->frames, commands);
    struct ipc_slot *slot = presenter->frames.current;
    const struct compose_painter *painter = scheduler_record(&presenter->scheduler, commands, shot);
    if (frame_needs_warp(&slot->frame) && !painter) {
        /* This image has no room for the screen, so it shows nothing of the game. */
        one_view_settle(&slot->frame, options(), false);
        return false;
    }
    struct ipc_image images[IPC_PLANE_COUNT] = {[IPC_PLANE_COLOUR] = slot->images[IPC_PLANE_COLOUR]};
    if (slot->frame.has_depth)
        images[IPC_PLANE_DEPTH] = slot->images[IPC_PLANE_DEPTH];
    if (slot->frame.has_hud)
        images[IPC_PLANE_HUD] = slot->images[IPC_PLANE_HUD];
    compose_source_set(&presenter->source, presenter->composer, images);
    if (!shot->job.previous)
        frames_drop_previous(&presenter->frames);

    struct contents *contents = &presenter->pending;
    contents->has_frame = true;
    contents->frame = slot->frame;
    contents->frame.poses = shot->job.poses;
    contents->synthesised = shot->effort != EFFORT_OFF;
    bool dumping = presenter->dump_is_owed || (contents->synthesised && options()->dump_synthesised &&
                                               presenter->last_dumped && presenter->dumps_since < SYNTHESISED_DUMPS);
    draw_game(presenter, target, painter, dumping);
    if (is_new)
        checker_record(presenter->checker, commands, &slot->frame, slot->images, dumping);
    if (is_new && (dumping || clock_now_ns() >= presenter->bars_due_ns)) {
        presenter->bars_due_ns = clock_now_ns() + BARS_INTERVAL_NS;
        bars_record(&presenter->bars, &presenter->graphics->gpu, commands,
                    slot->frame.has_hud ? &slot->images[IPC_PLANE_HUD] : NULL);
    }
    return dumping;
}

/* Sets `target` to NULL if the runtime has no image free yet. */
static bool begin_image(struct presenter *presenter, const struct refresh *refresh, const struct atlas_layout *layout,
                        const struct compose_target **target)
{
    if (!make_room(presenter, layout->extent) ||
        !swapchain_acquire(&presenter->atlas.swapchain, refresh->period_ns / 2))
        return false;
    *target = presenter->atlas.swapchain.waited ? &presenter->atlas.targets[presenter->atlas.swapchain.index] : NULL;
    if (!*target)
        return true;
    presenter->pending = (struct contents){presenter->atlas.swapchain.handle, *layout};
    return graphics_begin(presenter->graphics);
}

static enum refresh_kind record_probe(struct presenter *presenter, const struct refresh *refresh)
{
    static const VkClearColorValue colours[2] = {{{0.06F, 0.006F, 0.006F, 1}}, {{0.006F, 0.012F, 0.09F, 1}}};
    if (presenter->probe_seen_ns)
        presenter->probe_left_s -= (double)(refresh->now_ns - presenter->probe_seen_ns) / 1e9;
    presenter->probe_seen_ns = refresh->now_ns;

    struct atlas_layout layout =
        atlas_lay_out((VkExtent2D){64, 64}, (VkExtent2D){0}, (VkExtent2D){0}, largest_atlas(presenter));
    const struct compose_target *target;
    if (!begin_image(presenter, refresh, &layout, &target))
        return REFRESH_FAILED;
    if (!target)
        return REFRESH_KEPT;
    presenter->pending.is_probe = true;
    for (int eye = 0; eye < 2; eye++) {
        struct compose_draw draw = {presenter->graphics->commands, target, .area = atlas_with_bleed(layout.eyes[eye])};
        compose_fill(presenter->composer, &draw, colours[eye]);
        presenter->pending.frame.poses.views[eye] = refresh->views[eye];
    }
    return REFRESH_REDRAWN;
}

static enum refresh_kind record_image(struct presenter *presenter, const struct refresh *refresh, bool dumping)
{
    const struct overlay_scene *scene = refresh->scene;
    const struct ipc_slot *waiting = presenter->frames.waiting;
    struct shot shot = plan(presenter, refresh, dumping);
    struct look look = {dumping ? 0 : scene->darkness, scene->vignette, options()->whole_view, scene->crosshair_size};
    enum refresh_kind kind = waiting ? REFRESH_RENDERED : shot.fresh ? REFRESH_INTERPOLATED : REFRESH_REDRAWN;
    struct atlas_layout layout = lay_out(presenter, shot.job.current, scene->sprite_count);
    bool same_look = !scene->sprite_count && !presenter->shown.is_probe && !looks_differ(&look, &presenter->look);
    if (kind == REFRESH_INTERPOLATED && same_look && show_spare(presenter, &shot))
        return REFRESH_SPARE;
    if (!layout.extent.width || (kind == REFRESH_REDRAWN && same_look)) {
        presenter->shown.sprite_count = 0;
        presenter->shown.is_probe = false;
        return REFRESH_KEPT;
    }

    bool with_spare = same_look && scheduler_wants_spare(&presenter->scheduler, &shot) &&
                      atlas_add_spare(&layout, largest_atlas(presenter));
    const struct compose_target *target;
    if (!begin_image(presenter, refresh, &layout, &target))
        return REFRESH_FAILED;
    if (!target)
        return REFRESH_KEPT;
    presenter->look = look;
    presenter->dump_is_owed = dumping;
    bool is_dumped = shot.job.current && record_shot(presenter, target, &shot);
    if (!draw_sprites(presenter, target, scene))
        return REFRESH_FAILED;
    if (is_dumped)
        record_dump(presenter, target, shot.job.phase);
    else if (with_spare && presenter->pending.has_frame)
        record_spare(presenter, target, refresh, &shot);
    return kind;
}

enum refresh_kind presenter_record(struct presenter *presenter, const struct refresh *refresh)
{
    const struct ipc_slot *waiting = presenter->frames.waiting;
    /* A frame that is dumped is shown as the game drew it, so that it can be compared with the truth. */
    bool dumping = waiting && waiting->dump;
    if (presenter->pending.swapchain || !(refresh->visible || dumping))
        return REFRESH_KEPT;
    if (presenter_is_probing(presenter) && !dumping)
        return record_probe(presenter, refresh);
    bool awaits_shaders = dumping && frame_needs_warp(&waiting->frame) &&
                          scheduler_readiness(&presenter->scheduler) == SYNTHESIS_COMPILING;
    return awaits_shaders ? REFRESH_KEPT : record_image(presenter, refresh, dumping);
}

const struct synthesiser *presenter_synthesiser(const struct presenter *presenter)
{
    return presenter->scheduler.synthesiser;
}

const struct contents *presenter_pending(const struct presenter *presenter)
{
    return presenter->pending.swapchain ? &presenter->pending : NULL;
}

bool presenter_release(struct presenter *presenter)
{
    if (!presenter->pending.swapchain)
        return true;
    bool ok = swapchain_release(&presenter->atlas.swapchain);
    presenter->shown = presenter->pending;
    bool had_bars = presenter->bars.seen;
    bars_collect(&presenter->bars);
    if (presenter->bars.seen && !had_bars)
        log_debug("frame %llu has a cutscene's black bars", (unsigned long long)presenter->shown.frame.number);
    presenter->pending.swapchain = XR_NULL_HANDLE;
    if (presenter->shown.has_frame && presenter->shown.frame.mode == IPC_MODE_STEREO && !presenter->dump)
        scheduler_measured(&presenter->scheduler, presenter->graphics->gpu_ns);

    struct link *link = presenter->dump_is_owed ? presenter->session->link : NULL;
    const struct check_report *report = checker_collect(presenter->checker, true);
    if (presenter->dump) {
        dump_add_check(presenter->dump, report);
        dump_collect(presenter->dump, &presenter->graphics->gpu);
        dumper_write(&presenter->dumper, presenter->dump, link);
    } else if (link) {
        ipc_helper_dumped(link);
    }
    presenter->dump = NULL;
    presenter->dump_is_owed = false;
    return ok;
}

bool presenter_stop(struct presenter *presenter)
{
    if (!graphics_wait(presenter->graphics, clock_now_ns() + GPU_PATIENCE_NS) || presenter->graphics->busy ||
        !presenter_release(presenter))
        return false;
    frames_drop_all(&presenter->frames);
    presenter->shown = (struct contents){0};
    return true;
}

bool presenter_has_bars(const struct presenter *presenter)
{
    return presenter->bars.seen;
}

void presenter_tell_finding(const struct presenter *presenter, struct ipc_headset *headset)
{
    checker_tell(presenter->checker, headset);
}

const struct contents *presenter_shown(const struct presenter *presenter)
{
    return &presenter->shown;
}

void presenter_layers(const struct presenter *presenter, const struct overlay_scene *scene, struct layers *layers)
{
    layers_build(layers, &presenter->shown, scene, presenter->session->space);
}
