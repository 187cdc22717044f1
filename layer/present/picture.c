#include "present/picture.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/options.h"
#include "base/util.h"
#include "present/dumper.h"
#include "present/frames.h"
#include "present/sheet.h"

#include <stdio.h>
#include <stdlib.h>

#define GPU_PATIENCE_NS INT64_C(2000000000)

/* What the game's part of an image depends on, beside the frame. */
struct look {
    float darkness;
    float vignette;
    bool whole_view;
};

struct picture {
    struct session *session;
    struct graphics *graphics;
    struct frames frames;
    struct atlas_format format;
    struct composer *composer;
    struct compose_source source;
    struct sheet sheet;
    struct dumper dumper;

    struct atlas atlas;
    struct atlas outgrown; /* shown until its successor has an image */
    struct contents shown;
    struct contents pending;
    struct look look;
    struct dump *dump; /* of the pending image */
    bool dump_is_owed; /* the game waits to hear of it */
};

struct picture *picture_create(struct session *session)
{
    struct picture *picture = calloc(1, sizeof *picture);
    if (!picture)
        return NULL;
    picture->session = session;
    picture->graphics = session->graphics;
    picture->frames = (struct frames){session->link, session->graphics};
    if (atlas_choose_format(session->handle, &picture->format))
        picture->composer = composer_create(&session->graphics->gpu, picture->format.format, picture->format.linear);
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
        link_helper_dumped(picture->session->link);
    dumper_finish(&picture->dumper);
    frames_drop_all(&picture->frames);
    link_helper_forget_gpu(picture->session->link, &picture->graphics->link_gpu);
    atlas_finish(&picture->outgrown, picture->composer);
    atlas_finish(&picture->atlas, picture->composer);
    sheet_finish(&picture->sheet, gpu, picture->composer);
    compose_source_finish(&picture->source, picture->composer);
    composer_destroy(picture->composer);
    free(picture);
}

bool picture_take(struct picture *picture, int64_t deadline_ns)
{
    frames_take(&picture->frames, deadline_ns);
    return picture->frames.waiting;
}

const struct link_slot *picture_newest(const struct picture *picture)
{
    return picture->frames.waiting ? picture->frames.waiting : picture->frames.current;
}

static VkExtent2D plane_extent(const struct link_slot *slot, enum link_plane plane)
{
    return (VkExtent2D){slot->images[plane].info.width, slot->images[plane].info.height};
}

static struct atlas_layout lay_out(const struct picture *picture, const struct link_slot *slot, bool with_sheet)
{
    const struct runtime *runtime = picture->session->runtime;
    VkExtent2D eye = {0};
    VkExtent2D flat = {0};
    if (slot) {
        const struct link_frame *frame = &slot->frame;
        bool is_screen = frame->mode == LINK_MODE_SCREEN;
        if (!is_screen)
            eye = plane_extent(slot, LINK_PLANE_COLOUR);
        flat = compose_flat_extent(
            frame, plane_extent(slot, frame->has_hud && !is_screen ? LINK_PLANE_HUD : LINK_PLANE_COLOUR));
    }
    VkExtent2D sheet = with_sheet ? (VkExtent2D){PLAY_SHEET_WIDTH, PLAY_SHEET_HEIGHT} : (VkExtent2D){0};
    const XrSystemGraphicsProperties *most = &runtime->properties.graphicsProperties;
    uint32_t side = picture->graphics->properties.limits.maxImageDimension2D;
    return atlas_lay_out(
        eye, flat, sheet,
        (VkExtent2D){MIN(most->maxSwapchainImageWidth, side), MIN(most->maxSwapchainImageHeight, side)});
}

/* The atlas only grows, so going back and forth between menu and play makes no new one. */
static bool make_room(struct picture *picture, VkExtent2D needed)
{
    struct atlas *atlas = &picture->atlas;
    if (picture->outgrown.swapchain != picture->shown.swapchain)
        atlas_finish(&picture->outgrown, picture->composer);
    if (needed.width <= atlas->extent.width && needed.height <= atlas->extent.height)
        return true;
    VkExtent2D extent = {MAX(needed.width, atlas->extent.width), MAX(needed.height, atlas->extent.height)};
    if (atlas->swapchain && atlas->swapchain == picture->shown.swapchain)
        picture->outgrown = *atlas;
    else
        atlas_finish(atlas, picture->composer);
    log_debug("the atlas is %ux%u", extent.width, extent.height);
    return atlas_init(atlas, picture->session->handle, picture->composer, picture->format.format, extent);
}

static void draw_game(struct picture *picture, const struct compose_target *target, bool dumping)
{
    const struct contents *contents = &picture->pending;
    const struct link_frame *frame = &contents->frame;
    struct compose_draw draw = {picture->graphics->commands,
                                target,
                                &picture->source,
                                frame,
                                .darkness = picture->look.darkness,
                                .feather = frame->mode == LINK_MODE_STEREO && !picture->look.whole_view,
                                .vignette = picture->look.vignette};
    for (unsigned eye = 0; eye < 2 && frame->mode != LINK_MODE_SCREEN; eye++) {
        draw.place = contents->layout.eyes[eye];
        draw.area = atlas_with_bleed(draw.place);
        compose_eye(picture->composer, &draw, eye);
    }
    draw.place = contents->layout.flat;
    draw.area = atlas_with_bleed(draw.place);
    if (frame->mode == LINK_MODE_SCREEN)
        compose_screen(picture->composer, &draw);
    else if (frame->has_hud || dumping)
        compose_hud(picture->composer, &draw);
}

static void record_dump(struct picture *picture, const struct compose_target *target)
{
    const struct contents *contents = &picture->pending;
    char name[48];
    (void)snprintf(name, sizeof name, "%llu", (unsigned long long)contents->frame.number);
    struct dump_request request = {options()->dump_dir,
                                   name,
                                   contents->frame,
                                   .image = target->image,
                                   .format = picture->format.format,
                                   .linear = picture->format.linear,
                                   .eyes = {contents->layout.eyes[0], contents->layout.eyes[1]},
                                   .flat = contents->layout.flat};
    picture->dump = dump_record(&picture->graphics->gpu, picture->graphics->commands, &request);
}

static bool draw_sprites(struct picture *picture, const struct compose_target *target, const struct play_scene *scene)
{
    struct contents *contents = &picture->pending;
    if (!contents->layout.sheet.extent.width)
        return true;
    for (; contents->sprite_count < scene->sprite_count; contents->sprite_count++)
        contents->sprites[contents->sprite_count] = scene->sprites[contents->sprite_count];
    return sheet_draw(&picture->sheet, &picture->graphics->gpu, picture->composer, picture->graphics->commands, target,
                      contents->layout.sheet, scene);
}

static bool looks_differ(const struct look *a, const struct look *b)
{
    return a->darkness != b->darkness || a->vignette != b->vignette || a->whole_view != b->whole_view;
}

enum picture_kind picture_record(struct picture *picture, const struct refresh *refresh)
{
    struct frames *frames = &picture->frames;
    const struct play_scene *scene = refresh->scene;
    const struct link_slot *slot = picture_newest(picture);
    bool dumping = frames->waiting && frames->waiting->dump;
    if (picture->pending.swapchain || !(refresh->visible || dumping))
        return PICTURE_KEPT;
    if (!slot && !scene->sprite_count) {
        picture->shown.sprite_count = 0;
        return PICTURE_KEPT;
    }

    struct look look = {dumping ? 0 : scene->darkness, scene->vignette, options()->whole_view};
    enum picture_kind kind = frames->waiting ? PICTURE_RENDERED : PICTURE_REDRAWN;
    if (kind == PICTURE_REDRAWN && !scene->sprite_count && !looks_differ(&look, &picture->look)) {
        picture->shown.sprite_count = 0;
        return PICTURE_KEPT;
    }

    struct atlas_layout layout = lay_out(picture, slot, scene->sprite_count);
    const struct compose_target *target;
    if (!layout.extent.width)
        return PICTURE_KEPT;
    if (!make_room(picture, layout.extent) || !atlas_acquire(&picture->atlas, refresh->period_ns / 2, &target))
        return PICTURE_FAILED;
    if (!target)
        return PICTURE_KEPT;
    if (!graphics_begin(picture->graphics))
        return PICTURE_FAILED;

    picture->look = look;
    picture->pending = (struct contents){picture->atlas.swapchain, layout, .has_frame = slot};
    if (frames->waiting) {
        frames_advance(frames, picture->graphics->commands);
        frames_drop_previous(frames);
    }
    if (slot) {
        picture->pending.frame = slot->frame;
        compose_source_set(&picture->source, picture->composer, slot->images);
        draw_game(picture, target, dumping);
    }
    picture->dump_is_owed = dumping;
    if (dumping)
        record_dump(picture, target);
    return draw_sprites(picture, target, scene) ? kind : PICTURE_FAILED;
}

const struct contents *picture_pending(const struct picture *picture)
{
    return picture->pending.swapchain ? &picture->pending : NULL;
}

bool picture_release(struct picture *picture)
{
    if (!picture->pending.swapchain)
        return true;
    bool ok = atlas_release(&picture->atlas);
    picture->shown = picture->pending;
    picture->pending.swapchain = XR_NULL_HANDLE;

    struct link *link = picture->dump_is_owed ? picture->session->link : NULL;
    if (picture->dump) {
        dump_collect(picture->dump, &picture->graphics->gpu);
        dumper_write(&picture->dumper, picture->dump, link);
    } else if (link) {
        link_helper_dumped(link);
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

const struct contents *picture_shown(const struct picture *picture)
{
    return &picture->shown;
}

void picture_layers(const struct picture *picture, const struct play_scene *scene, struct layers *layers)
{
    layers_build(layers, &picture->shown, scene, picture->session->space);
}
