/* Recognises the game's camera from the matrices of sampled draws, and makes the eyes' matrices. No Vulkan calls, and
 * no allocation after stereo_create. The caller keeps two threads from using one `struct stereo` at once.
 *
 * A frame is: stereo_vote for some draws and stereo_fill_block, at each submit; then stereo_end_frame. */
#pragma once

#include "base/eye_block.h"
#include "base/view.h"
#include "spirv/spirv.h"

bool stereo_is_2d(const struct spirv_matrices *matrices);
/* A draw's y scale, if its view has the shape of a camera with this eye_camera.signature; or 0. */
float stereo_like_view(const struct spirv_matrices *matrices, const float signature[4]);
/* Its view's width over its height, or 0 if it has no perspective. */
float stereo_view_aspect(const struct spirv_matrices *matrices);

struct stereo;

struct stereo *stereo_create(void);
void stereo_destroy(struct stereo *stereo);

struct stereo_draw {
    float weight;      /* how many draws it stands for, or any other measure of how much it matters */
    float viewport[2]; /* width and height in the game's pixels; the height is negative where the game's is */
    float up;          /* +1 when clip y points up on the player's screen, -1 when down */
    bool depth_from_minus_one;
    bool writes_depth;
    bool abstains; /* it has no say in which camera is the world's, but may still get one of its own */
};

/* Offer only draws that fill a screen target. Returns whether a camera was recognised in this one. */
bool stereo_vote(struct stereo *stereo, const struct spirv_matrices *matrices, const struct stereo_draw *draw);

/* Whether a draw's camera is unlike the world's, and no mirror's. */
bool stereo_is_other_view(const struct stereo *stereo, const struct spirv_matrices *matrices);

/* For a world that gives no votes: this frame is in stereo all the same, with the last camera if there has been one. */
void stereo_sustain(struct stereo *stereo);

/* As last filled. */
float stereo_world_scale(const struct stereo *stereo);

#define STEREO_DEPTHS_SIDE 16

/* The nearest depth in each cell of a grid over one eye of a past frame, by row from the top. The other fields mean
 * what those of struct ipc_frame do. */
struct stereo_depths {
    float stored[STEREO_DEPTHS_SIDE * STEREO_DEPTHS_SIDE];
    struct view view;
    struct pose origin;
    float game_tangents[4];
    float depth_to_inverse[2];
};

/* They give anchored 2D its distance, and while stereo_wants_depth, the automatic world scale. */
bool stereo_wants_depth(const struct stereo *stereo);
void stereo_add_depth(struct stereo *stereo, const struct stereo_depths *depths);

struct stereo_eyes {
    struct view views[2];
    struct pose origin;
    float world_scale;              /* game units per metre; 0: automatic */
    bool live;                      /* false: the frame is drawn flat */
    bool horizon_lock;              /* `origin` is tilted with the camera, so that the world stays level */
    bool hold_world;                /* and turned with it too, so that the world stays still */
    bool check;                     /* the eyes see what the game's camera sees, and the HUD is still drawn apart */
    enum spirv_culling light_lists; /* how this frame's light lists are made, if a compute shader stores them */
    bool has_marks;                 /* the game may draw anchored 2D */
    bool has_light_lists;           /* a shader may read or make light lists */
    bool holds_weapon;              /* the weapon is drawn as if the game's camera stood at `weapon` */
    bool hides_weapon;
    struct pose weapon;
    bool scope; /* the second view is the scope's instead, from this far off `origin` */
    float scope_offset_m[3];
};

/* Fills `block` from the frame's votes so far, or else from the last frame's. It leaves out the scales, the lenses and
 * what `given` says that the game has no use for. */
void stereo_fill_block(struct stereo *stereo, const struct stereo_eyes *given, struct eye_block *block);

/* The fields mean what those of struct ipc_frame do. */
struct stereo_frame {
    bool stereo;     /* eye_block.stereo, as last filled */
    bool has_camera; /* one was recognised in this very frame */
    bool has_motion;
    struct pose origin; /* as last filled */
    float game_fov[2];
    float game_tangents[4];
    float world_scale;
    float depth_to_inverse[2];
    float camera_motion[16];
    struct camera_path camera_path;
    float camera_yaw_rad;
    const char *give_up; /* what was left out of this frame's election, as a static string; or NULL */
};

void stereo_end_frame(struct stereo *stereo, struct stereo_frame *frame);
