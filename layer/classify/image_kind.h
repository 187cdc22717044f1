/* Which images get a layer for each eye. Vulkan fixes an image's layers at creation, before its use is known. One with
 * too few gives a wrong picture, and one with too many only costs memory, so doubt is resolved towards two eyes. */
#pragma once

#include "base/options.h"

/* The value is the real number of layers for each of the game's, by which shaders tell the kinds apart. */
enum image_kind {
    IMAGE_SINGLE = 1,
    IMAGE_SCALED = 2,   /* a layer for each eye, at the eye's size */
    IMAGE_UNSCALED = 3, /* a layer for each eye, at the game's size */
};

/* A smaller target measures the scene's brightness, which must be the same for both eyes. */
#define SMALLEST_UNSCALED 32u

struct image_size {
    uint32_t width, height;
};

/* What the game asks for. */
struct image_request {
    struct image_size size;
    uint32_t layers, levels, samples;
    uint32_t format; /* a VkFormat, only for a profile to name */
    bool is_special; /* not 2D, or compressed, linear, sparse, protected or shared: it cannot be given layers */
    bool is_cube;
    bool is_depth;      /* or stencil */
    bool is_float;      /* of colour */
    bool is_attachment; /* its usage allows this and the next three */
    bool is_storage;
    bool is_copied_to;
    bool is_sampled;
};

/* Whose a new target is, going by the sizes of the device's windows. */
enum image_window {
    WINDOW_CONVERTED,    /* no pass-through window has its size */
    WINDOW_PASS_THROUGH, /* only such a window has */
    WINDOW_EITHER,
};

/* What is known as it does so. A render size is a size that the game draws its picture at; a size of 0 x 0 is unknown.
 */
struct image_context {
    const struct options *options;
    struct image_size render_size; /* the nearest: see image_nearest_size() */
    struct image_size surface;     /* the window's size now, if image_needs_surface() */
    bool has_own_render_size;      /* there is a render size of exactly the image's size */
    enum image_window window;
    bool is_bindless;
    bool textures_are_attachments; /* as OpenGL's translators make them */

    /* Of the images that exist; the first two if image_needs_census(). A partner could share a pass with this image: it
     * is a depth attachment of the same size if this is colour, and the reverse. It has eyes, and is neither a
     * swapchain's nor filled by an upload. */
    enum image_kind partner; /* 0 if there is none */
    bool has_scaled_depth;
    bool has_scaled_twin;    /* a scaled attachment has its size, and so `render_size` is that one's */
    uint64_t doubt_bytes;    /* the sum of their choices' */
    bool is_short_of_memory; /* the memory plan has none to spare */
    uint64_t heap_bytes;     /* of the device's own memory */

    /* From the per-game cache. Its like are the images that were asked for alike, in this run too. */
    bool like_needed_eyes;
    bool like_was_scene;       /* though its shape did not say so */
    bool like_drawn_in_layers; /* by one pass, for which they must be neighbours */
    bool
        was_shadow_map; /* in earlier runs, where it was made under the same render size, after the same depth images */
};

/* The render size whose scale an IMAGE_SCALED takes. */
enum image_render_size {
    RENDER_SIZE_NONE,
    RENDER_SIZE_NEAREST,
    RENDER_SIZE_OWN,    /* the one of exactly its size */
    RENDER_SIZE_NEW,    /* the same, which is made if need be and becomes the newest */
    RENDER_SIZE_LARGER, /* the same, for a scene that is larger than its window, and is shrunk to the eye's size */
};

struct image_choice {
    enum image_kind kind;
    const char *reason; /* a constant that follows "as" */
    enum image_render_size render_size;
    uint64_t doubt_bytes; /* about what its eyes cost, if it may be only a texture */
    bool is_remembered;   /* it is single only because of an earlier run */
    bool is_refused;      /* it is single only for want of memory */
};

/* A render size that exists. */
struct image_known_size {
    struct image_size size;
    bool has_targets; /* of the game's own, and not only a swapchain's images */
};

/* The index of the one that a new image is most likely derived from. The newest comes first, and there is one. */
uint32_t image_nearest_size(struct image_size size, const struct image_known_size *known, uint32_t count);

struct image_choice image_choose(const struct image_request *image, const struct image_context *context);

/* Whether the layer must be able to read it at the present. `kind` is the one that it gets. */
bool image_may_be_world_depth(const struct image_request *image, const struct image_context *context,
                              enum image_kind kind);

/* False if it is single in any context, which then need not be found. */
bool image_can_have_eyes(const struct image_request *image);
/* Whether the choice may depend on the window's size, which takes a call to the window system. */
bool image_needs_surface(const struct image_request *image);
/* Whether it may depend on the images that exist, which takes a walk over them. */
bool image_needs_census(const struct image_request *image);
/* Whether a target has the shape of that render size, but another size. */
bool image_has_shape_of(struct image_size size, struct image_size render_size);
