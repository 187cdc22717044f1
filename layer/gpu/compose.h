/* Draws a game's finished frame into rectangles of a target: the headset's atlas, or a window. It only records
 * commands. One thread at a time may use a composer; the GPU must be done with an object before it is finished.
 * Each `init` logs and leaves a zeroed structure when it fails, and each `finish` accepts one. */
#pragma once

#include "gpu/gpu.h"
#include "ipc/image.h"
#include "ipc/ipc.h"

/* Serves targets of one format. `linear`: a target that is not sRGB holds linear light, not encoded values. */
struct composer *composer_create(const struct gpu *gpu, VkFormat format, bool linear);
/* For targets of this format, with storage usage. Its eyes, screen and HUD are stored by compute shaders. */
#define COMPOSE_STORED_FORMAT VK_FORMAT_R16G16B16A16_SFLOAT
struct composer *composer_create_storing(const struct gpu *gpu);
void composer_destroy(struct composer *composer);
/* Pipelines are compiled at first use. From now on `tell` gets a number for each, which is not 0, so that a later run
 * can hand it to composer_prepare. That ignores other numbers. */
void composer_watch(struct composer *composer, void (*tell)(void *context, uint64_t number), void *context);
void composer_prepare(struct composer *composer, uint64_t number);

/* It is in COLOR_ATTACHMENT_OPTIMAL for every draw. What lies outside a draw's area is kept. */
struct compose_target {
    VkImage image; /* not owned */
    VkExtent2D extent;
    VkImageView view;
    VkFramebuffer framebuffer;
    VkDescriptorPool pool; /* these two for stores only */
    VkDescriptorSet set;
};
bool compose_target_init(struct compose_target *target, struct composer *composer, VkImage image, VkExtent2D extent);
void compose_target_finish(struct compose_target *target, struct composer *composer);

/* A frame's images, ready to be drawn from. They are in the GENERAL layout, and visible to vertex and fragment shaders,
 * for every draw. */
struct compose_source {
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkExtent2D colour_extent;
};
bool compose_source_init(struct compose_source *source, struct composer *composer);
void compose_source_finish(struct compose_source *source, struct composer *composer);
/* Points the source at images, of which it reads `view` and the size; depth and HUD may be zeroed. It is quick, but no
 * earlier draw from this source may be pending. */
void compose_source_set(struct compose_source *source, struct composer *composer,
                        const struct ipc_image images[IPC_PLANE_COUNT]);

/* A shader that makes an eye's image in the composer's place, as shaders/paint.glsl describes. One pipeline serves
 * every variant, so nothing is compiled later. Another thread than the composer's may call `init`. */
struct compose_painter {
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorSet set; /* its set 2, which is the caller's to fill in */
};
struct compose_shader {
    const uint32_t *words;
    size_t size_bytes;
};
#define COMPOSE_SHADER(name)                                                                                           \
    {                                                                                                                  \
        name##_spirv, sizeof name##_spirv                                                                              \
    }
/* `shaders` are the one that draws and the one that stores. */
bool compose_painter_init(struct compose_painter *painter, const struct composer *composer,
                          VkDescriptorSetLayout set_layout, const struct compose_shader shaders[2]);
void compose_painter_finish(struct compose_painter *painter, const struct composer *composer);

/* One draw, in a render pass of its own. Zero is the plain value of every field after `placement`. */
struct compose_draw {
    VkCommandBuffer commands;
    const struct compose_target *target;
    const struct compose_source *source;
    const struct ipc_frame *frame;
    VkRect2D area;      /* the pixels that are written, all inside the target */
    VkRect2D placement; /* where the whole image lies: beyond `area` it is cropped, short of it its edge is stretched */
    float darkness;     /* 1 is black, or for the HUD clear */
    float crosshair_size; /* a lone mark in the HUD's middle is left out, up to this fraction of its height */

    /* For eyes only. */
    bool feather;   /* darken what lies beyond the game's own field of view */
    float vignette; /* 0 to 1: how far darkness closes in from the rim */
    VkRect2D
        hud_placement; /* where the HUD is blended over the eye, for a window, which has no quads; not for stores */
    const struct compose_painter *painter;
};

/* A storing composer's eyes, screen and HUD come between these two, and its other draws outside them. For any composer,
 * the first orders earlier work before the draws. Their areas must not overlap. */
void compose_open(struct composer *composer, const struct compose_draw *draw);
void compose_close(struct composer *composer, const struct compose_draw *draw);

/* An eye (0 is the left), with any full-view fade of the HUD spread over it. Pixel for pixel where `placement` has the
 * source's size, and sharpened where it is larger. A frame that needs the warp must come with its painter. */
void compose_eye(struct composer *composer, const struct compose_draw *draw, unsigned eye);
/* The colour image's first layer, opaque, with its colours unchanged. `frame` may be NULL. If it is one of
 * IPC_METHOD_DEPTH, its HUD is laid over that, which gives the game's own picture. */
void compose_screen(struct composer *composer, const struct compose_draw *draw);
/* The HUD without its full-view fade or zoom mask, as a runtime blends it: in linear light, premultiplied. */
void compose_hud(struct composer *composer, const struct compose_draw *draw);
/* The colour image's first layer, which holds encoded colour and straight alpha, made ready for the same blending.
 * `frame` is not read. */
void compose_sprite(struct composer *composer, const struct compose_draw *draw);
/* The frame's own view for a scope, or else what the left eye sees in `view`, which stands at that eye. It goes through
 * a scope's mask, for the same blending. */
void compose_scope(struct composer *composer, const struct compose_draw *draw, const struct view *view, bool round);
/* One colour, as the target's shaders write it, over `area`. Reads neither `source` nor `frame`. */
void compose_fill(struct composer *composer, const struct compose_draw *draw, VkClearColorValue colour);

/* The size to give the HUD or the screen, drawn from an image of `extent`: it has the game's shape. */
VkExtent2D compose_flat_extent(const struct ipc_frame *frame, VkExtent2D extent);
