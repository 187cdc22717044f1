#include "compositor/picture.h"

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

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GPU_PATIENCE_NS WHOLE_SECONDS(2)
#define SYNTHESISED_DUMPS 4

/* What the game's part of an image depends on, beside the frame. */
struct look {
    float darkness;
    float vignette;
    bool whole_view;
    float crosshair_size;
};

struct picture {
    struct session *session;
    struct graphics *graphics;
    struct frames frames;
    struct atlas_format format;
    struct composer *composer;
    struct compose_source source;
    struct scheduler scheduler;
    struct ui_atlas ui_atlas;
    struct bars bars;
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

struct picture *picture_create(struct session *session)
{
    struct picture *picture = calloc(1, sizeof *picture);
    if (!picture)
        return NULL;
    picture->session = session;
    picture->graphics = session->graphics;
    picture->frames = (struct frames){session->link, session->graphics};
    picture->scheduler.gpu = session->graphics->can_synthesise ? &session->graphics->gpu : NULL;
    picture->scheduler.composer = picture->composer =
        atlas_choose(session->handle, session->graphics, &picture->format);
    if (picture->composer && compose_source_init(&picture->source, picture->composer))
        return picture;
    picture_destroy(picture);
    return NULL;
}

void picture_destroy(struct picture *picture)
{
    if (!picture)
        return;
    const struct gpu *gpu = &picture->graphics->gpu;
    vkDeviceWaitIdle(gpu->device);
    if (picture->dump)
        dump_abandon(picture->dump, gpu);
    if (picture->dump_is_owed)
        ipc_helper_dumped(picture->session->link);
    dumper_finish(&picture->dumper);
    frames_drop_all(&picture->frames);
    if (picture->session->link)
        ipc_helper_forget_gpu(picture->session->link, &picture->graphics->ipc_gpu);
    atlas_finish(&picture->outgrown, picture->composer);
    atlas_finish(&picture->atlas, picture->composer);
    scheduler_finish(&picture->scheduler);
    bars_finish(&picture->bars, gpu);
    ui_atlas_finish(&picture->ui_atlas, gpu, picture->composer);
    compose_source_finish(&picture->source, picture->composer);
    composer_destroy(picture->composer);
    free(picture);
}

void picture_probe(struct picture *picture, double seconds)
{
    picture->probe_left_s = seconds;
}

bool picture_is_probing(const struct picture *picture)
{
    return picture->probe_left_s > 0;
}

bool picture_take(struct picture *picture, int64_t deadline_ns)
{
    frames_take(&picture->frames, deadline_ns);
    return picture->frames.waiting;
}

const struct ipc_slot *picture_newest(const struct picture *picture)
{
    return picture->frames.waiting ? picture->frames.waiting : picture->frames.current;
}

static VkExtent2D plane_extent(const struct ipc_slot *slot, enum ipc_plane plane)
{
    return (VkExtent2D){slot->images[plane].info.width, slot->images[plane].info.height};
}

static VkExtent2D largest_atlas(const struct picture *picture)
{
    const XrSystemGraphicsProperties *most = &picture->session->runtime->properties.graphicsProperties;
    uint32_t side = picture->graphics->properties.limits.maxImageDimension2D;
    return (VkExtent2D){MIN(most->maxSwapchainImageWidth, side), MIN(most->maxSwapchainImageHeight, side)};
}

static struct atlas_layout lay_out(const struct picture *picture, const struct ipc_slot *slot, bool with_ui_atlas)
{
    VkExtent2D eye = {0};
    VkExtent2D flat = {0};
    if (slot) {
        const struct ipc_frame *frame = &slot->frame;
        bool is_screen = frame->mode == IPC_MODE_SCREEN;
        if (!is_screen)
            eye = plane_extent(slot, IPC_PLANE_COLOUR);
        VkExtent2D recommended = picture->session->runtime->eye_extent;
        if (!is_screen && (options()->upscale || options()->resolution_scale == 0) && eye.width < recommended.width &&
            eye.height < recommended.height)
            eye = recommended;
        flat = compose_flat_extent(frame,
                                   plane_extent(slot, frame->has_hud && !is_screen ? IPC_PLANE_HUD : IPC_PLANE_COLOUR));
    }
    VkExtent2D ui_atlas =
        with_ui_atlas ? (VkExtent2D){OVERLAY_UI_ATLAS_WIDTH, OVERLAY_UI_ATLAS_HEIGHT} : (VkExtent2D){0};
    return atlas_lay_out(eye, flat, ui_atlas, largest_atlas(picture));
}

/* The atlas only grows, so going back and forth between menu and play makes no new one. */
static bool make_room(struct picture *picture, VkExtent2D needed)
{
    struct atlas *atlas = &picture->atlas;
    if (picture->outgrown.swapchain.handle != picture->shown.swapchain)
        atlas_finish(&picture->outgrown, picture->composer);
    bool readable = *options()->dump_dir;
    if (atlas->readable >= readable && needed.width <= atlas->swapchain.extent.width &&
        needed.height <= atlas->swapchain.extent.height)
        return true;
    VkExtent2D extent = {MAX(needed.width, atlas->swapchain.extent.width),
                         MAX(needed.height, atlas->swapchain.extent.height)};
    if (atlas->swapchain.handle && atlas->swapchain.handle == picture->shown.swapchain)
        picture->outgrown = *atlas;
    else
        atlas_finish(atlas, picture->composer);
    log_debug("the atlas is %ux%u", extent.width, extent.height);
    return atlas_init(atlas, picture->session->handle, picture->composer, &picture->format, extent, readable);
}

/* Leaves the composer open. */
static struct compose_draw draw_eyes(struct picture *picture, const struct compose_target *target,
                                     const struct ipc_frame *frame, const struct compose_painter *painter,
                                     const VkRect2D places[2])
{
    struct compose_draw draw = {picture->graphics->commands,
                                target,
                                &picture->source,
                                frame,
                                .darkness = picture->look.darkness,
                                .crosshair_size = picture->look.crosshair_size,
                                .feather = frame->mode == IPC_MODE_STEREO && !picture->look.whole_view,
                                .vignette = picture->look.vignette,
                                .painter = painter};
    compose_open(picture->composer, &draw);
    for (unsigned eye = 0; eye < 2 && frame->mode != IPC_MODE_SCREEN; eye++) {
        draw.place = places[eye];
        draw.area = atlas_with_bleed(draw.place);
        compose_eye(picture->composer, &draw, eye);
    }
    return draw;
}

static void draw_game(struct picture *picture, const struct compose_target *target,
                      const struct compose_painter *painter, bool dumping)
{
    const struct contents *contents = &picture->pending;
    const struct ipc_frame *frame = &contents->frame;
    struct compose_draw draw = draw_eyes(picture, target, frame, painter, contents->layout.eyes);
    draw.place = contents->layout.flat;
    draw.area = atlas_with_bleed(draw.place);
    if (frame->mode == IPC_MODE_SCREEN)
        compose_screen(picture->composer, &draw);
    else if (frame->has_hud || dumping)
        compose_hud(picture->composer, &draw);
    compose_close(picture->composer, &draw);
}

static void record_dump(struct picture *picture, const struct compose_target *target, float phase)
{
    const struct contents *contents = &picture->pending;
    char name[48];
    picture->dumps_since = contents->synthesised ? picture->dumps_since + 1 : 0;
    picture->last_dumped = contents->synthesised ? picture->last_dumped : contents->frame.number;
    (void)snprintf(name, sizeof name, contents->synthesised ? "%llu.%u" : "%llu",
                   (unsigned long long)picture->last_dumped, picture->dumps_since);
    struct dump_request request = {options()->dump_dir,
                                   name,
                                   contents->frame,
                                   phase,
                                   contents->synthesised,
                                   .image = target->image,
                                   .format = picture->format.format,
                                   .linear = picture->format.linear,
                                   .eyes = {contents->layout.eyes[0], contents->layout.eyes[1]},
                                   .flat = contents->layout.flat};
    for (const struct overlay_sprite *each = contents->sprites; each < contents->sprites + contents->sprite_count;
         each++)
        if (each->scope.tangent > 0)
            request.scope = ui_atlas_area(contents->layout.ui_atlas, each);
    if (options()->dump_depth && contents->frame.has_depth && !contents->synthesised)
        request.depth = &picture->frames.current->images[IPC_PLANE_DEPTH];
    /* The options can change at any moment. */
    if (!picture->atlas.readable)
        request.directory = "";
    picture->dump = dump_record(&picture->graphics->gpu, picture->graphics->commands, &request);
}

static bool draw_sprites(struct picture *picture, const struct compose_target *target,
                         const struct overlay_scene *scene)
{
    struct contents *contents = &picture->pending;
    if (!contents->layout.ui_atlas.extent.width)
        return true;
    for (; contents->sprite_count < scene->sprite_count; contents->sprite_count++)
        contents->sprites[contents->sprite_count] = scene->sprites[contents->sprite_count];
    const struct ipc_frame *drawn = contents->has_frame ? &picture->frames.current->frame : &contents->frame;
    return ui_atlas_draw(&picture->ui_atlas, &picture->graphics->gpu, picture->composer, picture->graphics->commands,
                         target, contents->layout.ui_atlas, scene, &(struct ui_atlas_game){&picture->source, drawn});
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
    if (!origin_follows_camera(options()))
        poses.origin = scene->origin;
    memcpy(poses.views, views, sizeof poses.views);
    if (frame->view_count == 1)
        views_merge(poses.views);
    return poses;
}

static struct shot plan(struct picture *picture, const struct refresh *refresh, bool plain)
{
    const struct frames *frames = &picture->frames;
    struct shot_request request = {refresh->now_ns, refresh->period_ns, picture_newest(picture),
                                   frames->waiting ? frames->current : frames->previous, .plain = plain};
    if (!request.current)
        return (struct shot){0};
    /* Synthesis takes each layer for an eye. */
    request.plain |= ipc_frame_has_scope(&request.current->frame) ||
                     (request.previous && ipc_frame_has_scope(&request.previous->frame));
    request.poses = poses_for(&request.current->frame, refresh->scene, refresh->views);
    return scheduler_plan(&picture->scheduler, &request);
}

/* After the eyes of `shot`, which it shares the HUD with. */
static void record_spare(struct picture *picture, const struct compose_target *target, const struct refresh *refresh,
                         const struct shot *shot)
{
    struct view views[2] = {refresh->views[0], refresh->views[1]};
    session_locate(picture->session, (XrTime)((uint64_t)refresh->display_time + (uint64_t)refresh->period_ns), views);
    struct ipc_frame frame = shot->job.current->frame;
    frame.poses = poses_for(&frame, refresh->scene, views);
    const struct compose_painter *painter;
    if (!scheduler_record_spare(&picture->scheduler, picture->graphics->commands, shot, &frame.poses, &painter))
        return;
    struct compose_draw draw = draw_eyes(picture, target, &frame, painter, picture->pending.layout.spare_eyes);
    compose_close(picture->composer, &draw);
}

static bool show_spare(struct picture *picture, const struct shot *shot)
{
    struct contents *shown = &picture->shown;
    if (!scheduler_take_spare(&picture->scheduler, shot, &shown->frame.poses))
        return false;
    memcpy(shown->layout.eyes, shown->layout.spare_eyes, sizeof shown->layout.eyes);
    return true;
}

/* Returns whether the image is to be dumped. */
static bool record_shot(struct picture *picture, const struct compose_target *target, struct shot *shot)
{
    VkCommandBuffer commands = picture->graphics->commands;
    bool is_new = picture->frames.waiting;
    if (is_new)
        frames_advance(&picture->frames, commands);
    const struct ipc_slot *slot = picture->frames.current;
    const struct compose_painter *painter = scheduler_record(&picture->scheduler, commands, shot);
    struct ipc_image images[IPC_PLANE_COUNT] = {[IPC_PLANE_COLOUR] = slot->images[IPC_PLANE_COLOUR]};
    if (slot->frame.has_depth)
        images[IPC_PLANE_DEPTH] = slot->images[IPC_PLANE_DEPTH];
    if (slot->frame.has_hud)
        images[IPC_PLANE_HUD] = slot->images[IPC_PLANE_HUD];
    compose_source_set(&picture->source, picture->composer, images);
    if (!shot->job.previous)
        frames_drop_previous(&picture->frames);

    struct contents *contents = &picture->pending;
    contents->has_frame = true;
    contents->frame = slot->frame;
    contents->frame.poses = shot->job.poses;
    contents->synthesised = shot->effort != EFFORT_OFF;
    bool dumping = picture->dump_is_owed || (contents->synthesised && options()->dump_synthesised &&
                                             picture->last_dumped && picture->dumps_since < SYNTHESISED_DUMPS);
    draw_game(picture, target, painter, dumping);
    if (is_new)
        bars_record(&picture->bars, &picture->graphics->gpu, commands,
                    slot->frame.has_hud ? &slot->images[IPC_PLANE_HUD] : NULL);
    return dumping;
}

/* Sets `target` to NULL if the runtime has no image free yet. */
static bool begin_image(struct picture *picture, const struct refresh *refresh, const struct atlas_layout *layout,
                        const struct compose_target **target)
{
    if (!make_room(picture, layout->extent) || !swapchain_acquire(&picture->atlas.swapchain, refresh->period_ns / 2))
        return false;
    *target = picture->atlas.swapchain.waited ? &picture->atlas.targets[picture->atlas.swapchain.index] : NULL;
    if (!*target)
        return true;
    picture->pending = (struct contents){picture->atlas.swapchain.handle, *layout};
    return graphics_begin(picture->graphics);
}

static enum picture_kind record_probe(struct picture *picture, const struct refresh *refresh)
{
    static const VkClearColorValue colours[2] = {{{0.06F, 0.006F, 0.006F, 1}}, {{0.006F, 0.012F, 0.09F, 1}}};
    if (picture->probe_seen_ns)
        picture->probe_left_s -= (double)(refresh->now_ns - picture->probe_seen_ns) / 1e9;
    picture->probe_seen_ns = refresh->now_ns;

    struct atlas_layout layout =
        atlas_lay_out((VkExtent2D){64, 64}, (VkExtent2D){0}, (VkExtent2D){0}, largest_atlas(picture));
    const struct compose_target *target;
    if (!begin_image(picture, refresh, &layout, &target))
        return PICTURE_FAILED;
    if (!target)
        return PICTURE_KEPT;
    picture->pending.is_probe = true;
    for (int eye = 0; eye < 2; eye++) {
        struct compose_draw draw = {picture->graphics->commands, target, .area = atlas_with_bleed(layout.eyes[eye])};
        compose_fill(picture->composer, &draw, colours[eye]);
        picture->pending.frame.poses.views[eye] = refresh->views[eye];
    }
    return PICTURE_REDRAWN;
}

enum picture_kind picture_record(struct picture *picture, const struct refresh *refresh)
{
    const struct overlay_scene *scene = refresh->scene;
    const struct ipc_slot *waiting = picture->frames.waiting;
    /* A frame that is dumped is shown as the game drew it, so that it can be compared with the truth. */
    bool dumping = waiting && waiting->dump;
    if (picture->pending.swapchain || !(refresh->visible || dumping))
        return PICTURE_KEPT;
    if (picture_is_probing(picture) && !dumping)
        return record_probe(picture, refresh);

    struct shot shot = plan(picture, refresh, dumping);
    struct look look = {dumping ? 0 : scene->darkness, scene->vignette, options()->whole_view, scene->crosshair_size};
    enum picture_kind kind = waiting ? PICTURE_RENDERED : shot.fresh ? PICTURE_INTERPOLATED : PICTURE_REDRAWN;
    struct atlas_layout layout = lay_out(picture, shot.job.current, scene->sprite_count);
    bool same_look = !scene->sprite_count && !picture->shown.is_probe && !looks_differ(&look, &picture->look);
    if (kind == PICTURE_INTERPOLATED && same_look && show_spare(picture, &shot))
        return PICTURE_SPARE;
    if (!layout.extent.width || (kind == PICTURE_REDRAWN && same_look)) {
        picture->shown.sprite_count = 0;
        picture->shown.is_probe = false;
        return PICTURE_KEPT;
    }

    bool with_spare = same_look && scheduler_wants_spare(&picture->scheduler, &shot) &&
                      atlas_add_spare(&layout, largest_atlas(picture));
    const struct compose_target *target;
    if (!begin_image(picture, refresh, &layout, &target))
        return PICTURE_FAILED;
    if (!target)
        return PICTURE_KEPT;
    picture->look = look;
    picture->dump_is_owed = dumping;
    bool is_dumped = shot.job.current && record_shot(picture, target, &shot);
    if (!draw_sprites(picture, target, scene))
        return PICTURE_FAILED;
    if (is_dumped)
        record_dump(picture, target, shot.job.phase);
    else if (with_spare)
        record_spare(picture, target, refresh, &shot);
    return kind;
}

const struct contents *picture_pending(const struct picture *picture)
{
    return picture->pending.swapchain ? &picture->pending : NULL;
}

bool picture_release(struct picture *picture)
{
    if (!picture->pending.swapchain)
        return true;
    bool ok = swapchain_release(&picture->atlas.swapchain);
    picture->shown = picture->pending;
    bool had_bars = picture->bars.seen;
    bars_collect(&picture->bars);
    if (picture->bars.seen && !had_bars)
        log_debug("frame %llu has a cutscene's black bars", (unsigned long long)picture->shown.frame.number);
    picture->pending.swapchain = XR_NULL_HANDLE;
    if (picture->shown.has_frame && picture->shown.frame.mode == IPC_MODE_STEREO && !picture->dump)
        scheduler_measured(&picture->scheduler, picture->graphics->gpu_ns);

    struct link *link = picture->dump_is_owed ? picture->session->link : NULL;
    if (picture->dump) {
        dump_collect(picture->dump, &picture->graphics->gpu);
        dumper_write(&picture->dumper, picture->dump, link);
    } else if (link) {
        ipc_helper_dumped(link);
    }
    picture->dump = NULL;
    picture->dump_is_owed = false;
    return ok;
}

bool picture_stop(struct picture *picture)
{
    if (!graphics_wait(picture->graphics, clock_now_ns() + GPU_PATIENCE_NS) || picture->graphics->busy ||
        !picture_release(picture))
        return false;
    frames_drop_all(&picture->frames);
    picture->shown = (struct contents){0};
    return true;
}

bool picture_has_bars(const struct picture *picture)
{
    return picture->bars.seen;
}

const struct contents *picture_shown(const struct picture *picture)
{
    return &picture->shown;
}

void picture_layers(const struct picture *picture, const struct overlay_scene *scene, struct layers *layers)
{
    layers_build(layers, &picture->shown, scene, picture->session->space);
}
