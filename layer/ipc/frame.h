/* What crosses between the game and the headset side, beside the images. The layout is the same in 32 and 64 bits. */
#pragma once

#include "base/view.h"
#include "ladder/status.h"

#include <stdalign.h>
#include <stdbool.h>

enum ipc_scope {
    IPC_SCOPE_NONE,
    IPC_SCOPE_ENLARGED, /* from the left eye's image */
    /* Layer 1 of the frame's images is the scope's view. The eyes' views differ in position only, and the right one's
     * image is made from the left one's. */
    IPC_SCOPE_SHARP,
};

/* Headset to game: where to draw the next frame from. */
struct ipc_poses {
    alignas(8) int64_t display_time_ns;
    struct view views[2]; /* in the runtime's reference space; with `stereo = false` both are the same */
    struct pose origin;   /* where the game's camera stands, in that space */
    uint32_t live;        /* 0: nobody is watching in stereo, so the frame is drawn flat */
    uint32_t cinema;      /* the views are cameras for a 3D screen, not the eyes */
    uint32_t scope;       /* enum ipc_scope */
    uint32_t padding;
};

enum ipc_mode {
    IPC_MODE_SCREEN, /* layer 0 of the colour image is the whole flat image */
    IPC_MODE_STEREO,
    IPC_MODE_CINEMA,
};

enum ipc_method {
    IPC_METHOD_GEOMETRY, /* each layer was drawn from one of the poses' views */
    /* Layer 0 is the game's own picture, as seen from `origin` with `game_tangents`. The eyes are made from its depth.
     */
    IPC_METHOD_DEPTH,
};

/* Game to headset: how a frame was drawn. */
struct ipc_frame {
    struct ipc_poses poses;
    alignas(8) uint64_t number;  /* the game's presents, from 1 */
    alignas(8) int64_t start_ns; /* when the game was let go after its previous present; 0 for the first */
    alignas(8) int64_t latch_ns;
    alignas(8) int64_t present_ns;
    alignas(8) int64_t ready_ns; /* when the GPU had finished it */
    uint32_t mode;               /* enum ipc_mode */
    uint32_t method;             /* enum ipc_method */
    uint32_t
        guesses_projection;   /* none could be read, so the depth only tells what is nearer, and the mode is cinema */
    uint32_t view_count;      /* 1: layer 0 serves both eyes */
    uint32_t game_size[2];    /* the window's pixels: the aspect of the HUD and of the screen */
    uint32_t largest_warp[2]; /* the eye's size that memory has room for, where it is made from one view; 0: any */
    uint32_t has_hud;
    uint32_t hud_blended_linear; /* the game blended its HUD in linear light, not on encoded values */
    uint32_t has_depth;
    uint32_t has_motion;
    uint32_t keeps_last_camera; /* it has none of its own, as at the start of a menu or a loading screen */
    float game_fov[2];          /* horizontal and vertical, radians */
    float game_tangents[4];     /* the edges of the game's own view from `origin`: left, right, up, down */
    float world_scale;          /* game units per metre */
    /* Column-major. Takes a still point from the previous frame's camera space to this frame's: metres, OpenXR's axes.
     */
    float camera_motion[16];
    struct camera_path camera_path;
    float camera_yaw_rad; /* with head or hand aim: how far `origin` was turned left to follow the camera */
    float shot_start[3];  /* the position of `origin`, or of the hand */
    float aim_distance_m; /* how far the world is from `shot_start`, the way that `origin` points; 0: not known */
    float hand[3];
    uint32_t watches_hand; /* the depth is to tell whether a wall is before `hand` */
    char states[128];      /* those of the game that choose options, as in base/rules.h */
    struct ladder_status ladder;
};

static inline bool ipc_frame_has_scope(const struct ipc_frame *frame)
{
    return frame->poses.scope == IPC_SCOPE_SHARP && frame->mode == IPC_MODE_STEREO && frame->view_count > 1;
}
