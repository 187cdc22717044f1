/* The one block of GPU memory that rewritten shaders read, at a fixed buffer device address. layer/camera fills it,
 * layer/spirv writes code that reads it, 16 bytes at a time, and layer/vulkan uploads it ahead of a frame's submits.
 *
 * Matrices are column-major, one for each eye. */
#pragma once

#include "base/hidden_area_mesh.h"

#define EYE_BLOCK_CAMERAS 4
#define EYE_BLOCK_SIZES 8
#define EYE_MARKS_SIDE 16
#define EYE_SIGNATURE_TOLERANCE 0.02f

struct eye_camera {
    /* Takes the game's clip (x, y, w, h) to the eye's (x, y, 0, w). h is 1 for a point and 0 for a direction. Clip z
     * has no say, so neither has the game's near plane. */
    float to_eye[2][4][4];
    float weapon_to_eye[2][4][4]; /* the same for what the player holds */
    float depth[3];               /* the eye's z = [0] * z + [1] * (the eye's w - w) + [2] * w */
    float magnification;          /* an object's fraction of the eye's height over that of the game's */
    float signature[4]; /* x scale, y scale, depth slope and obliqueness: tells a shader which camera it draws with */
};

/* The world's camera in image space: u and v run from 0 to 1, and depth is as stored. */
struct eye_screen_space {
    float to_game[2][4][4];     /* the eye's (u, v, depth, 1) to the game's, times the game's w over the eye's */
    float sky_to_game[2][4][4]; /* the same for a direction */
    float to_eye[2][4][4];      /* the game's (u * w, v * w, w, h) to the eye's (u * w, v * w, 0, w) */
    float to_last_eye[2][4][4]; /* the same, as it was in the frame before */
    float size[2];              /* of the scene, in the game's pixels */
    float depth_to_inverse[2];  /* 1 / w = [0] * depth + [1] */
};

/* What the lenses show, in an image that runs from -1 to 1, x right and y down. */
struct eye_hidden_area {
    float mask_scale[2]; /* from there to where the mask begins on the scene's target; 0: there is no mask */
    float padding[2];
    float corners[2][HIDDEN_AREA_SIDES][2];
};

/* Light lists that are kept in a buffer are for one view: the game's, or one that the eyes share. */
struct eye_light_lists {
    float from_eye[2][4][4];    /* as eye_screen_space.to_game, but to the lists' view */
    float shared_to_game[4][4]; /* the same, from the shared view to the game's */
    /* In the game's view space: to where the game's camera would see a point as that view does. */
    float lights_to_shared[4][4];
    float lights_to_eye[2][4][4];
};

/* Real pixels for each of the game's, at one of the sizes that it draws at. */
struct eye_scales {
    float drawn[2]; /* of a scaled image, with eye_block.dynamic_scale in it */
    float hud[2];
    float whole[2];
    float unscaled_size[2]; /* an unscaled image of this size counts as scaled, by 1; or 0 */
};

struct eye_block {
    uint32_t stereo;       /* 0: the frame is drawn as the game meant it, HUD included */
    uint32_t camera_count; /* camera 0 is the world's */
    uint32_t padding[2];
    float depth_slope; /* the world camera's clip z = depth_slope * w + depth_offset */
    float depth_offset;
    float unscaled_stay; /* 1 when the unscaled targets' camera is only like the world's, so that they do not move */
    float image_down;    /* +1 when clip y runs down the scene's image, -1 when up */
    struct eye_camera cameras[EYE_BLOCK_CAMERAS];
    struct eye_screen_space screen;
    struct eye_scales scales[EYE_BLOCK_SIZES]; /* the main render size's, and then each one's by its slot */
    float dynamic_scale; /* only this fraction of a scaled image's width and height is drawn to, rounded down */
    float more_padding[3];
    struct eye_hidden_area hidden_area_mesh;
    struct eye_light_lists light_lists;
    /* 1 / w of the scene across the game's clip space, by rising y and x: for anchored 2D with no depth of its own. */
    float marks[EYE_MARKS_SIDE][EYE_MARKS_SIDE];
};
