/* Render passes and framebuffers. The game's handles are the plain ones; each has a multiview twin. */
#pragma once

#include "vulkan/object/target.h"

struct render_pass {
    _Atomic uint32_t references;    /* pipelines keep it, to make their variants */
    VkRenderPass handle, multiview; /* `multiview` is NULL with `has_own_views`, or on an untouched device */
    VkRenderPass resuming;          /* made on first use, under objects->lock */
    struct arena arena;
    const VkRenderPassCreateInfo2 *info; /* of `handle` */
    bool has_depth;
    bool has_own_views;   /* the game uses multiview itself */
    uint64_t layered_bit; /* one bit, not the lowest, which compatible render passes share: see layered_expect */
    /* What it last drew to, or was given a framebuffer for, as a guess for pipelines and secondary command buffers.
     * Under objects->lock; `game.width` is 0 before that. */
    struct target_shape guess;
};

struct framebuffer {
    VkFramebuffer handle;
    struct arena arena;
    const VkFramebufferCreateInfo *info;
    struct framebuffer_twin *twins; /* under objects->lock */
    struct target_shape shape;      /* `game.width` is 0 for an imageless one */
};

void render_pass_release(struct device *device, struct render_pass *pass);

/* One that is compatible with `handle`, and loads each attachment as that leaves it. NULL on failure. */
VkRenderPass render_pass_resuming(struct device *device, struct render_pass *pass);
/* Whether it leaves undefined an attachment that it has drawn to. */
bool render_pass_discards(const struct render_pass *pass);

/* The real framebuffer for drawing to `views` in that shape. NULL on failure. */
VkFramebuffer framebuffer_for(struct device *device, struct framebuffer *framebuffer, const struct render_pass *pass,
                              const VkImageView *views, const struct target_shape *shape);

static inline VkRenderPass render_pass_for(const struct render_pass *pass, bool multiview)
{
    return multiview ? pass->multiview : pass->handle;
}
