/* What earlier frames have shown of how a game draws. solve.h makes it, and classify.h reads it.
 *
 * Its subject is the write: what one pass, dispatch or copy leaves in an image. A pooled target has a new meaning with
 * each write. Beliefs are bits under keys that both a recording and a submit can work out. Where two things in a frame
 * share a key their bits are joined, and the functions here read a contradiction in the safe way. */
#pragma once

#include "classify/key_table.h"
#include "trace/facts.h"

enum belief {
    BELIEF_SEEN = 1 << 0,
    /* 1 << enum content, for all but CONTENT_UNKNOWN. */
    BELIEF_CONTENT_BITS = 7 << 1,
    BELIEF_DERIVED = 1 << 4, /* it is made from the scene's images, and not by the world's shaders */

    /* Against the window; for an edge, against its source. */
    BELIEF_UPRIGHT = 1 << 5,
    BELIEF_UPSIDE_DOWN = 1 << 6,

    BELIEF_SHOWN = 1 << 7,        /* the window's picture is made from it */
    BELIEF_REACHES = 1 << 8,      /* it may contribute to the window's picture */
    BELIEF_DEAD_END = 1 << 9,     /* it is overwritten, or serves only as a texture of the world */
    BELIEF_CONTESTED = 1 << 10,   /* it has been both, so it is never taken for a dead end again */
    BELIEF_IN_PROGRESS = 1 << 11, /* the world's depth is used after it, and effects follow */

    BELIEF_ENCODED = 1 << 12,      /* of an image: its floats are shown as sRGB-encoded values */
    BELIEF_OTHER_CAMERA = 1 << 13, /* of a depth image */

    /* Of a pipeline. */
    BELIEF_DRAWS_2D = 1 << 14, /* though it is tested against depth and has a matrix */

    BELIEF_ANSWERED = 1 << 17, /* of an edge */
    BELIEF_UNANSWERED = 1 << 18,

    BELIEF_FIRST_CONTEXT = 1 << 24, /* and up, of a resumed pass: the bits of enum pass_context */
};

struct model {
    struct key_table beliefs;
    struct model_state {
        uint32_t frame;      /* how many have been solved */
        uint32_t generation; /* grows whenever a recording would see a difference */
        uint32_t doubt;      /* grows with each frame that was recorded on a wrong belief, and fades */
        /* What a recording sees of the last frame as a whole. */
        struct model_modes {
            uint8_t weapon_signs; /* a bit for each enum weapon_sign that marks the player's weapon */
            bool mirrors_weapon;
            bool showing_stereo, headset_absent;
            bool world_without_depth;           /* it has a camera, and only the order of its draws puts one in front */
            bool mixed_hud;                     /* its HUD is drawn on targets of both orientations */
            bool asks_again;                    /* every edge is asked which way up it reads, answered or not */
            bool view_in_corner, view_has_bars; /* as in struct framing */
            bool padding;
            uint16_t world_width; /* of its target */
        } modes;
    } state;
};

enum key_kind {
    KEY_WRITE = 1,
    KEY_LIKE_WRITES, /* all with the same target and viewport */
    KEY_IMAGE,       /* all writes of an image */
    KEY_LEFT,        /* what a frame left in an image */
    KEY_CARRIED,     /* what the next frame does with that */
    KEY_CAMERA,
    KEY_READ, /* what a shader finds in an image; with no shader, what a pass or a copy finds */
    KEY_PIPELINE,
    KEY_RESUMED,
    KEY_EDGE,
    KEY_LIKE_EDGES, /* all with the same shaders and sizes */
    KEY_ANSWER,     /* the latest for any of those */
    KEY_GUESS,      /* see guess.h */
    KEY_BAR,        /* see placement.h */
};

/* Never 0. */
static inline uint64_t model_key(enum key_kind kind, uint64_t first, uint64_t second)
{
    const uint64_t odd = 0x9e3779b97f4a7c15u;
    uint64_t key = (first * 16 + (first >> 60) + kind) * odd;
    return ((key ^ key >> 32) + second) * odd | 1;
}

/* The swapchain's images take turns at the same work. */
static inline uint64_t image_key(enum key_kind kind, const struct image_facts *image, uint64_t second)
{
    return model_key(
        kind, image->traits & TRAIT_SWAPCHAIN ? ~((uint64_t)image->width << 16 | image->height) : image->id, second);
}

static inline uint32_t model_get(const struct model *model, uint64_t key)
{
    return key_table_get(&model->beliefs, key);
}

static inline uint32_t model_image(const struct model *model, enum key_kind kind, const struct image_facts *image)
{
    return image->id ? model_get(model, image_key(kind, image, 0)) : 0;
}

/* A pass's first colour attachment, or else its depth. */
static inline const struct image_facts *pass_target(const struct pass_facts *pass)
{
    return pass->has_colour ? &pass->colour : &pass->depth;
}

/* A write is known by its target, its first draw, and which use of the target it is in its command buffer. Both keys
 * are 0 if the target is not known. */
struct write_key {
    uint64_t exact, like;
};
/* `first` is NULL if it begins with a clear of a part. */
struct write_key write_key_of(const struct pass_facts *pass, const struct draw_facts *first,
                              const struct verdict *verdict);
/* A write that has not been seen before is taken to be like its kin, or else like the other writes of its target. */
uint32_t model_write(const struct model *model, struct write_key key, const struct image_facts *target);

/* KEY_LIKE_EDGES for a draw that reads `source`. It names no image, as pools hand out another in each frame. */
uint64_t like_edges_key(const struct pass_facts *pass, const struct draw_facts *draw, const struct image_facts *source);

/* The same for a dispatch that scales the scene to the window's size. */
static inline uint64_t like_dispatches_key(uint64_t shader)
{
    return model_key(KEY_LIKE_EDGES, shader, 0);
}

/* A resumed pass is known by its target and its first draw, which is NULL if it begins with a clear. */
static inline uint64_t resumed_key(const struct pass_facts *pass, const struct draw_facts *first)
{
    return image_key(KEY_RESUMED, pass_target(pass), first ? first->pipeline : 0);
}

static inline uint8_t believed_context(uint32_t belief)
{
    return (uint8_t)(belief / BELIEF_FIRST_CONTEXT % CONTEXT_LIMIT);
}

static inline uint32_t belief_of_content(enum content content)
{
    return BELIEF_SEEN | 1u << content;
}

static inline enum content believed_content(uint32_t belief)
{
    return (enum content)(31 - __builtin_clz((belief & BELIEF_CONTENT_BITS) | 1));
}

static inline bool believed_upside_down(uint32_t belief)
{
    return (belief & (BELIEF_UPRIGHT | BELIEF_UPSIDE_DOWN)) == BELIEF_UPSIDE_DOWN;
}

static inline bool believed_dead_end(uint32_t belief)
{
    return (belief & (BELIEF_DEAD_END | BELIEF_REACHES | BELIEF_CONTESTED)) == BELIEF_DEAD_END;
}

/* A scaled image is taken for the scene until it is known to be something else. */
static inline bool may_hold_scene(const struct image_facts *image, enum content content)
{
    return content == CONTENT_SCENE || (content == CONTENT_UNKNOWN && image->traits & TRAIT_SCALED);
}

/* Colour that may be a depth or a distance which the world's shaders stored. */
static inline bool may_be_drawn_depth(const struct image_facts *image)
{
    return (image->traits & (TRAIT_SCALED | TRAIT_PAIRED | TRAIT_DEPTH)) == (TRAIT_SCALED | TRAIT_PAIRED);
}

/* Of two images that a shader reads the scene from, which is the picture that it passes on. */
static inline bool is_better_source(const struct image_facts *image, const struct image_facts *other)
{
    const uint32_t preferred[] = {TRAIT_EYES, TRAIT_SCALED};
    for (size_t i = 0; i < 2; i++)
        if ((image->traits ^ other->traits) & preferred[i])
            return image->traits & preferred[i];
    if (image->width != other->width)
        return image->width > other->width;
    return other->traits & TRAIT_DEPTH && !(image->traits & TRAIT_DEPTH);
}

/* Another camera's picture replaces the scene, but never in the window. */
static inline enum content content_after_draw(const struct image_facts *target, enum content before, enum content put)
{
    if (put == CONTENT_OTHER_VIEW)
        return target->traits & TRAIT_SWAPCHAIN ? before : put;
    return put > before ? put : before;
}

/* A shader may trace the whole scene into an image of the window's shape. Any other holds the scene only if the shader
 * reads it: a game may put its minimap through the same effects as its world. */
static inline bool store_puts_scene(const struct image_facts *image, bool reads_scene)
{
    return reads_scene || image->traits & TRAIT_SCALED;
}

/* What a transfer leaves in its target, which held `before`. */
enum content content_after_transfer(const struct transfer_facts *transfer, enum content source, enum content before);

/* False when memory is short. */
bool model_copy(struct model *copy, const struct model *model);
void model_finish(struct model *model);
