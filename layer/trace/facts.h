/* What a game's commands do, as plain data in the order of their submits. The inference reads nothing else, so a
 * capture of the facts can be replayed with no game or driver. Every struct is zeroed before it is filled, and may be
 * compared and saved as bytes. fields.c lists every field. */
#pragma once

#include "spirv/spirv.h"
#include "trace/verdict.h"

#define NO_ROLE (-1)

enum image_trait {
    TRAIT_EYES = 1,      /* it has a layer for each eye */
    TRAIT_SCALED = 2,    /* and the eye's size */
    TRAIT_SWAPCHAIN = 4, /* or it shares the memory of such an image */
    TRAIT_DEPTH = 8,     /* or stencil */
    TRAIT_WINDOW_SIZED = 16,
    TRAIT_PAIRED = 32, /* it is attached together with both colour and depth */
};

struct image_facts {
    uint32_t id; /* never reused; 0: no image, or not a known one */
    uint16_t width, height;
    uint16_t traits;    /* enum image_trait */
    uint16_t size_slot; /* scaled images with the same have the same scale */
};

struct begin_facts {
    bool secondary; /* it has passes of its own; the facts of one that continues a pass are its primary's */
};

#define OTHER_ATTACHMENTS 7

/* What came before a command in its pass: see struct classifier. */
enum pass_context {
    CONTEXT_CONTENT = 1,
    CONTEXT_OLD_DEPTH = 2,
    CONTEXT_CLEARED_DEPTH = 4,
    CONTEXT_HUD = 8,
    CONTEXT_LIMIT = 16,
};

/* A pass or a subpass begins. */
struct pass_facts {
    struct image_facts colour, depth;
    uint32_t others[OTHER_ATTACHMENTS]; /* the ids of the colour attachments after the first */
    uint32_t model_generation;          /* of the model that its draws were classified with */
    uint16_t width, height;
    uint8_t kind;          /* enum spirv_pass */
    uint8_t loaded_others; /* a bit for each of `others` */
    bool has_colour, has_depth;
    bool loads_colour, loads_depth;
    bool is_next_subpass;
    bool is_partial;   /* its area, level or layer leaves a part of the images as it was */
    bool can_hold_hud; /* its size and formats are a finished picture's */
    bool resumes;      /* one that was suspended, perhaps in another command buffer */
    bool is_reduced;   /* to about half of its render size, or less */
    uint8_t padding[1];
};

/* How much of its target a viewport or a rectangle covers. */
enum cover {
    COVER_WHOLE, /* or a corner with the target's shape, which the game scales up later */
    COVER_BOXED, /* most of the target, with bars beside it */
    COVER_SMALL,
    COVER_COUNT,
};

/* What a quad over the scene can do of a draw's blending. */
enum hud_blend {
    HUD_BLEND_FITS,
    HUD_BLEND_SHADES,      /* it multiplies: a quad can darken the scene, but not colour it */
    HUD_BLEND_NEEDS_SCENE, /* it needs the scene's colour */
    HUD_BLEND_COUNT,
};

struct draw_facts {
    uint64_t pipeline, vertex, fragment; /* hashes */
    float viewport[2];                   /* width and height; the height is negative where the game's is */
    float depth_range[2];
    int8_t role;       /* the enum spirv_role that the profile gives it, or NO_ROLE */
    uint8_t position;  /* enum spirv_position */
    uint8_t cover;     /* enum cover, of the viewport */
    uint8_t hud_blend; /* enum hud_blend */
    bool depth_test;   /* is enabled, even if everything passes */
    bool tested;       /* depth can reject a fragment */
    bool writes_depth, writes_colour, blends;
    bool tests_equal, tests_greater;
    bool has_sky_ray, reads_depth, computes_depth, reads_eye_arrays;
    /* For the profile's rules. They are 0 unless one names its shaders, or the frame is inspected. */
    uint8_t blend;       /* enum draw_blend */
    uint16_t texture[2]; /* as in struct draw_traits */
    bool in_corner;      /* its viewport may be the corner of a pooled target: see classify/framing.h */
    bool has_half_pixel; /* its viewport begins in the middle of the first pixel, as Direct3D 9's do */
    uint8_t padding[2];
};

struct dispatch_facts {
    uint64_t shader;
    int8_t role;
    uint8_t padding[3];
    uint32_t model_generation; /* as in struct pass_facts */
};

enum access_kind {
    ACCESS_READ,
    ACCESS_READ_DEPTH, /* the shader takes it for the scene's depth or distance */
    ACCESS_WRITE,
    ACCESS_ATTACHMENT, /* an input attachment; `image` is empty */
    ACCESS_ARRAY,      /* a run-time index may pick a scaled image: this one, or if `image` is empty, any */
    ACCESS_KIND_COUNT,
};

/* An image that is bound for the next draw or dispatch. Plain textures are left out. */
struct access_facts {
    struct image_facts image;
    uint8_t kind;  /* enum access_kind */
    uint8_t index; /* into spirv_facts.images */
    uint8_t guess; /* unless 0, what the recording took it for: see classify/guess.h */
    bool unseen;   /* only the submit found `image`, which is empty for a plain texture */
};

/* Of a draw or a dispatch: one for each image of a shader, and some for the elements of arrays. */
#define MAX_ACCESSES 48

/* A clear inside a pass. */
struct clear_facts {
    bool colour, depth, small;
};

enum transfer_source {
    SOURCE_IMAGE,
    SOURCE_UPLOAD,
    SOURCE_NOTHING, /* a clear, or a barrier that discards */
    SOURCE_COUNT,
};

/* A copy, blit, resolve or clear outside a pass. */
struct transfer_facts {
    struct image_facts from, to;
    uint8_t source;  /* enum transfer_source */
    bool whole;      /* nothing is left of what `to` held */
    bool turned;     /* it exchanges top and bottom */
    bool encoded;    /* `from` has floats, which the window takes for sRGB-encoded values */
    bool keeps_bars; /* it puts the scene between bars, and was not widened over them */
    uint8_t padding[3];
    uint32_t model_generation; /* as in struct pass_facts */
};

enum sample_view {
    VIEW_UNKNOWN,
    VIEW_2D,
    VIEW_PERSPECTIVE,  /* it has voted for the camera */
    VIEW_OTHER_CAMERA, /* its depth buffer is another camera's, so it has no vote */
    VIEW_LIKE_WORLD,   /* off screen, with the shape of the world's camera */
    VIEW_OFF_SCREEN,   /* off screen, solid and in perspective, with any other shape or while there is no camera */
    VIEW_COUNT,
};

/* The matrices of a draw in the current pass, as they were at its submit. */
struct sample_facts {
    uint64_t pipeline;
    uint32_t matrices; /* an index into frame_facts.matrices */
    float draw_count;  /* that it stands for */
    float viewport[2];
    uint8_t weapon_sign; /* enum weapon_sign */
    bool depth_from_minus_one, writes_depth;
    bool taken_for_3d; /* because it is tested against depth; and its bindings are certain */
    bool guessed;      /* the GPU chooses its instance */
    bool named;        /* the profile says that its shader has the player's camera */
    bool abstains;     /* it says so of other shaders */
    uint8_t padding[1];

    /* What classify/vote.h makes of them. */
    struct sample_reading {
        float weight; /* of its vote */
        union {
            float y_scale; /* with VIEW_LIKE_WORLD */
            float aspect;  /* with VIEW_OFF_SCREEN: its camera's width over its height */
        };
        uint8_t view; /* enum sample_view */
        bool upside_down;
        bool out_of_reach;      /* its model stands too far away for the player to hold */
        bool may_be_other_view; /* the first solid draw of a pass that is not of the window's size */
        bool is_other_view;     /* and its camera is unlike the one that the frame elected */
        uint8_t padding[3];
    } reading;
};

/* The present that ends a frame. */
struct present_facts {
    float signature[4]; /* of the world's camera: see struct eye_camera */
    float world_scale;
    bool shown; /* false: the facts were cut short, as the game presents too rarely */
    bool has_camera, stereo, live;
    bool aims, mirrors_weapon;
    uint8_t padding[2];
};

/* Along one axis, the pixels that a draw or a dispatch filled from a picture. Zeroed, there were none. */
struct answer_span {
    float first, last; /* their centres, as fractions of the target; but 0 and 1 for the pixels at its rim */
    float least_uv;    /* that any of them read */
};

enum fact_kind {
    FACT_BEGIN, /* of a command buffer */
    FACT_PASS,
    FACT_ACCESS,
    FACT_DRAW,
    FACT_CLEAR,
    FACT_SAMPLE,
    FACT_HUD,           /* the pass's draws for the HUD are made */
    FACT_SECONDARY_END, /* back in the primary command buffer */
    FACT_DISPATCH,
    FACT_TRANSFER,
    FACT_ANSWER,
    FACT_SUSPEND, /* the pass goes on in the next */
    FACT_KIND_COUNT,
};

struct fact {
    uint32_t kind;  /* enum fact_kind: the union's tag */
    uint32_t count; /* of like draws in a row */
    union {
        struct begin_facts begin;
        struct pass_facts pass;
        struct access_facts access;
        struct {
            struct draw_facts facts;
            struct verdict verdict;
            uint32_t ticket; /* unless 0, the GPU will answer which way up it read the scene */
        } draw;
        struct {
            struct clear_facts facts;
            struct verdict verdict;
        } clear;
        struct sample_facts sample;
        struct {
            bool turned; /* it is turned over for these draws, and back after them */
        } hud;
        struct {
            uint8_t context; /* enum pass_context */
        } suspend;
        struct {
            struct dispatch_facts facts;
            struct verdict verdict;
            uint32_t ticket; /* as a draw's */
        } dispatch;
        struct transfer_facts transfer;
        struct {
            uint64_t edge;       /* the key of a struct edge that had a ticket */
            uint8_t orientation; /* enum spirv_orientation, or 0 if the draw could not tell */
            uint8_t padding[3];
            struct answer_span spans[2];
        } answer;
    };
};

/* Bounds a frame's memory, at about 30 MB. The largest games have some 20,000 facts in a frame. */
#define MAX_FACTS (1u << 18)
#define MAX_SAMPLES (1u << 14)

/* One frame. Zeroed, it is empty. Its memory is kept from frame to frame. */
struct frame_facts {
    struct fact *facts;
    uint32_t count, capacity;
    struct spirv_matrices *matrices;
    uint32_t matrices_count, matrices_capacity;
    struct present_facts present;
    bool incomplete; /* a fact was lost to the limits, or for want of memory */
};

/* Returns the copy, which is valid until the next call; or NULL. */
struct fact *facts_add(struct frame_facts *frame, const struct fact *fact);
struct fact *facts_add_sample(struct frame_facts *frame, const struct sample_facts *sample,
                              const struct spirv_matrices *matrices);
void facts_reset(struct frame_facts *frame);
void facts_finish(struct frame_facts *frame);
