/* The player's side of the helper: controllers, pointer, settings panel, controller models, and where the origin and
 * the quads are. It makes no Vulkan call: what it shows are sprites in a UI atlas in host memory. All calls belong to
 * the thread that runs the frame loop. */
#pragma once

#include "ipc/ipc.h"

#include <openxr/openxr.h>

struct runtime;

/* Once for each session, before it begins. `space` is the one that all poses are in. Without memory it returns NULL;
 * if only the controllers cannot be had, the log says so and the rest works. */
struct overlay *overlay_create(struct link *link, const struct runtime *runtime, XrSession session, XrSpace space);
/* Before the session is destroyed. Leaves nothing pressed in the game. */
void overlay_destroy(struct overlay *overlay);

/* Every event that xrPollEvent returns. */
void overlay_event(struct overlay *overlay, const XrEventDataBuffer *event);

/* The panel's live figures. */
struct overlay_timing {
    float refresh_hz;
    float game_fps;
    float game_ms;    /* from a frame's latch until it is finished */
    float compose_ms; /* the helper's own work for a refresh */
    float late_percent;
};

struct overlay_moment {
    XrTime display_time;
    int64_t now_ns;
    struct view views[2];          /* as located for `display_time`, or the last good ones */
    const struct ipc_frame *frame; /* the one being shown; NULL before the first */
    struct overlay_timing timing;
    bool has_bars;   /* the frame has a letterbox */
    bool is_watched; /* the headset is worn, and shows the session */
};

/* 8-bit RGBA, sRGB-encoded, with straight alpha; row 0 is the top. */
#define OVERLAY_UI_ATLAS_WIDTH 1280
#define OVERLAY_UI_ATLAS_HEIGHT 1280
#define OVERLAY_SPRITES_MAX 8

/* A quad layer, blended over the eyes, the HUD and the screen. */
struct overlay_sprite {
    XrRect2Di rect; /* of the UI atlas */
    struct pose pose;
    float size_m[2];
    XrEyeVisibility eyes;
    /* Where `tangent` is not 0 the UI atlas is not read: the sprite shows what the left eye sees around `target`. */
    struct {
        float target[3];
        float tangent; /* of half its height */
        bool round;
    } scope;
};

struct overlay_scene {
    /* Where the game is to draw from: the moment's views and the origin, or the cinema's cameras. */
    struct view views[2];
    struct pose origin;
    bool cinema;
    bool flat; /* the player wants the screen, so the game is to draw as it does without a headset */
    enum ipc_scope scope;

    /* The screen, the cinema's screen or the HUD, whichever the frame has. Its height follows the game's window. */
    struct pose quad_pose;
    float quad_width_m;

    /* For compose_draw, on everything of the game's. A frame that is dumped is shown without darkness. */
    float darkness;
    float vignette;
    float crosshair_size;

    const uint8_t *ui_atlas; /* the sprites' rectangles are valid until the next update; the rest is undefined */
    struct overlay_sprite sprites[OVERLAY_SPRITES_MAX]; /* back to front */
    uint32_t sprite_count;
};

/* Once a refresh, between xrWaitFrame and xrEndFrame, whether or not anything is rendered. */
void overlay_update(struct overlay *overlay, const struct overlay_moment *moment, struct overlay_scene *scene);
/* Instead, every few milliseconds while the session is stopped. Leaves nothing pressed in the game. */
void overlay_rest(struct overlay *overlay);
