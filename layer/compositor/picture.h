/* What the headset shows: the game's newest frames, drawn into the atlas. At most one image is on its way at a time:
 *
 *   picture_take      as often as wanted
 *   picture_record    if it drew: more commands of the caller's, graphics_submit, graphics_wait, picture_release
 *   picture_layers    always; it shows the image that was released last
 *
 * If the GPU is late, end the frame without the release, and go on waiting in the next refresh. */
#pragma once

#include "compositor/layers.h"
#include "compositor/session.h"

struct ipc_slot;

struct picture *picture_create(struct session *session);
void picture_destroy(struct picture *picture);

/* Shows a dim colour in each eye instead of the game, for that long from the first refresh that is visible. */
void picture_probe(struct picture *picture, double seconds);
bool picture_is_probing(const struct picture *picture);

/* Takes what the game has finished, and if that is nothing waits for a frame until the deadline (0: not at all).
 * Returns whether there is a frame that no image has been drawn from. */
bool picture_take(struct picture *picture, int64_t deadline_ns);
/* The newest frame taken, or NULL. */
const struct ipc_slot *picture_newest(const struct picture *picture);

struct refresh {
    int64_t now_ns;
    int64_t period_ns;
    XrTime display_time;
    bool visible;         /* the runtime's shouldRender */
    struct view views[2]; /* located for that time */
    const struct overlay_scene *scene;
};

enum picture_kind {
    PICTURE_FAILED,       /* the session cannot go on */
    PICTURE_KEPT,         /* nothing was recorded: the last image serves again, or the next is still on its way */
    PICTURE_REDRAWN,      /* the game's picture is the same, but a fade or a sprite is not */
    PICTURE_RENDERED,     /* the first image from a frame of the game's, synthesised or not */
    PICTURE_INTERPOLATED, /* a further one, for a later moment or another head pose */
    PICTURE_SPARE,        /* the same, but it was made in the refresh before: nothing was recorded */
};

/* For a redrawn, rendered or interpolated image, it has called graphics_begin and recorded it. */
enum picture_kind picture_record(struct picture *picture, const struct refresh *refresh);
/* Whether an image is recorded and not yet released, and what it holds. NULL if none is. */
const struct contents *picture_pending(const struct picture *picture);
/* Once the GPU is no longer busy. False if the session cannot go on. */
bool picture_release(struct picture *picture);
/* Before the session ends: finishes the pending image and gives the game's frames back. */
bool picture_stop(struct picture *picture);

/* Whether the HUD has a cutscene's black bars, as of the image that was released last. */
bool picture_has_bars(const struct picture *picture);
const struct contents *picture_shown(const struct picture *picture);
void picture_layers(const struct picture *picture, const struct overlay_scene *scene, struct layers *layers);
