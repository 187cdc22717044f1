/* What the headset shows: the game's newest frames, drawn into the atlas. At most one image is on its way at a time:
 *
 *   presenter_take      as often as wanted
 *   presenter_record    if it drew: more commands of the caller's, graphics_submit, graphics_wait, presenter_release
 *   presenter_layers    always; it shows the image that was released last
 *
 * If the GPU is late, end the frame without the release, and go on waiting in the next refresh. */
#pragma once

#include "compositor/layers.h"
#include "compositor/session.h"

struct ipc_slot;
struct synthesiser;

struct presenter *presenter_create(struct session *session);
void presenter_destroy(struct presenter *presenter);

/* Shows a dim colour in each eye instead of the game, for that long from the first refresh that is visible. */
void presenter_probe(struct presenter *presenter, double seconds);
bool presenter_is_probing(const struct presenter *presenter);

/* Takes what the game has finished, and if that is nothing waits for a frame until the deadline (0: not at all).
 * Returns whether there is a frame that no image has been drawn from. */
bool presenter_take(struct presenter *presenter, int64_t deadline_ns);
/* The newest frame taken, or NULL. */
const struct ipc_slot *presenter_newest(const struct presenter *presenter);

struct refresh {
    int64_t now_ns;
    int64_t period_ns;
    XrTime display_time;
    bool visible;         /* the runtime's shouldRender */
    struct view views[2]; /* located for that time */
    const struct overlay_scene *scene;
};

enum refresh_kind {
    REFRESH_FAILED,       /* the session cannot go on */
    REFRESH_KEPT,         /* nothing was recorded: the last image serves again, or the next is still on its way */
    REFRESH_REDRAWN,      /* the game's image is the same, but a fade or a sprite is not */
    REFRESH_RENDERED,     /* the first image from a frame of the game's, synthesised or not */
    REFRESH_INTERPOLATED, /* a further one, for a later moment or another head pose */
    REFRESH_SPARE,        /* the same, but it was made in the refresh before: nothing was recorded */
};

/* For a redrawn, rendered or interpolated image, it has called graphics_begin and recorded it. */
enum refresh_kind presenter_record(struct presenter *presenter, const struct refresh *refresh);
/* Whether an image is recorded and not yet released, and what it holds. NULL if none is. */
const struct contents *presenter_pending(const struct presenter *presenter);
/* What has warped the pending image, if its frame needs the warp. */
const struct synthesiser *presenter_synthesiser(const struct presenter *presenter);
/* Once the GPU is no longer busy. False if the session cannot go on. */
bool presenter_release(struct presenter *presenter);
/* Before the session ends: finishes the pending image and gives the game's frames back. */
bool presenter_stop(struct presenter *presenter);

/* Whether the HUD has a cutscene's black bars, as of the image that was released last. */
bool presenter_has_bars(const struct presenter *presenter);
/* Sets `finding` and `finding_method`. */
void presenter_tell_finding(const struct presenter *presenter, struct ipc_headset *headset);
const struct contents *presenter_shown(const struct presenter *presenter);
void presenter_layers(const struct presenter *presenter, const struct overlay_scene *scene, struct layers *layers);
