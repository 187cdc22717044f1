/* What was decided about a draw, a clear or a dispatch as it was recorded. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What an image holds. Where two things may be in it, the later one counts. */
enum content {
    CONTENT_UNKNOWN,    /* or nothing yet */
    CONTENT_FLAT,       /* uploads and 2D draws */
    CONTENT_OTHER_VIEW, /* what another camera than the player's sees, as in a rear-view mirror */
    CONTENT_SCENE,
    CONTENT_COUNT,
};

/* How a game keeps its weapon in front of the world. */
enum weapon_sign {
    WEAPON_NO_SIGN,
    WEAPON_IN_DEPTH_SLICE,
    WEAPON_AFTER_CLEAR,
    WEAPON_SIGN_COUNT,
};

#define VERDICT_REASONS(REASON)                                                                                        \
    REASON(NONE, "")                                                                                                   \
    REASON(PROFILE, "the profile says so")                                                                             \
    REASON(TESTED, "it is tested against depth")                                                                       \
    REASON(FIRST, "it comes first, and leaves depth alone")                                                            \
    REASON(BEHIND, "it is behind the scene")                                                                           \
    REASON(SKY_RAY, "it turns the screen into directions, behind everything")                                          \
    REASON(READS_SCENE, "it reads the scene")                                                                          \
    REASON(SCENE_IN_ARRAY, "it may be 2D, and may pick the scene from an array")                                       \
    REASON(OVER, "it is 2D, over the scene")                                                                           \
    REASON(MAYBE_OVER, "it may be 2D, over the scene")                                                                 \
    REASON(INSET, "it is 3D in a small viewport")                                                                      \
    REASON(SMALL_VIEWPORT, "its viewport is small")                                                                    \
    REASON(NOT_A_PICTURE, "its target is not a finished picture")                                                      \
    REASON(NEVER_SHOWN, "its picture does not reach the window")                                                       \
    REASON(IN_PROGRESS, "it is tested against the world's depth, and the scene is not finished")                       \
    REASON(NEEDS_SCENE, "it multiplies or subtracts from the scene")                                                   \
    REASON(SHADOW_MAP, "it draws a shadow map")                                                                        \
    REASON(OTHER_CAMERA, "its camera is not the player's")                                                             \
    REASON(OTHER_PICTURE, "it finishes another camera's picture")                                                      \
    REASON(OFF_SCREEN, "it moves if it has the world's camera")                                                        \
    REASON(ONE_LAYER, "its target has one layer")                                                                      \
    REASON(WEAPON_SLICE, "it has the nearest slice of depth")                                                          \
    REASON(WEAPON_CLEAR, "it is near, after a clear of depth")

enum reason {
#define ENUMERATE(name, text) REASON_##name,
    VERDICT_REASONS(ENUMERATE)
#undef ENUMERATE
    REASON_COUNT,
};

struct verdict {
    uint32_t drawn_depths; /* for struct spirv_bound */
    uint8_t role;          /* enum spirv_role */
    uint8_t reason;        /* enum reason */
    uint8_t puts;          /* enum content: what it adds to its target */
    uint8_t weapon_sign;   /* enum weapon_sign */
    bool to_hud;           /* it is made again on the HUD */
    bool hud_only;         /* a clear that is left out of the eyes */
    bool steady;           /* it holds for the next draws, whatever descriptors they bind */
    bool fills_view;       /* it may be part of the world, which takes the whole of the eye's view */
    bool unclipped;        /* it is, so the game's scissor means nothing */
    bool votes;            /* its matrices are worth a look */
    bool reads_scene;
    bool asks;             /* which way up it reads the scene */
    bool opens_write;      /* it is the first since its pass began or its target was cleared */
    bool per_eye;          /* a dispatch that runs for each eye */
    uint8_t asked_image;   /* with `asks`: an index into spirv_facts.images */
    uint8_t target_clears; /* with `opens_write`: how often this command buffer has cleared its target, up to 255 */
};
