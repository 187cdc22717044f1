/* Images and their views. */
#pragma once

#include "classify/image_kind.h"
#include "pacing/resolution.h"
#include "vulkan/object/objects.h"
#include "vulkan/object/render_size.h"

/* How images that are asked for alike were used, as bits of a verdict. */
enum image_use {
    USE_SAME_IN_BOTH_EYES = 1,
    USE_PER_EYE = 2,
    USE_IN_LAYERS = 4, /* one pass draws to several of the game's, which must then be neighbours */
    USE_AS_SCENE = 8,  /* it was unscaled, and the world was drawn at its size */
};

/* The layer's own images that a scaled one's copies pass through. */
enum image_proxy {
    PROXY_OF_GAME, /* at the game's size, for copies to and from buffers */
    PROXY_HALFWAY, /* for cmd/blit_emulation.h */
    PROXY_COUNT,
};

#define KEPT_DEPTHS 3
#define KEPT_DEPTH_LAYOUT VK_IMAGE_LAYOUT_GENERAL

/* See cmd/kept_depth.h. */
struct kept_depth {
    struct gpu_image copy; /* of the first layer; made on first use, under objects->lock */
    /* As last submitted, under the frame's lock: the frame, and how many of its facts came before. */
    uint64_t frame;
    uint32_t fact_count;
};

struct image {
    VkImage handle;
    _Atomic uint32_t id; /* for struct image_facts */
    enum image_kind kind;
    _Atomic(struct render_size *) render_size; /* of IMAGE_SCALED; others may gain one, see image_adopt_scene */
    VkExtent2D game, real;
    VkExtent2D room; /* as allocated: more than `real` for depth that a pass-through window may draw with too */
    VkFormat format;
    VkImageAspectFlags aspects;
    VkImageCreateFlags flags; /* real, as is `usage` */
    VkImageUsageFlags usage;
    VkSampleCountFlagBits samples;
    uint32_t layer_count; /* the game's. With two eyes, each of them is `kind` real layers in a row */
    uint32_t level_count; /* real: the game may believe in more */
    bool untouched;       /* as its device is: then its kind says what it may hold, and adds no layers */
    uint64_t cache_key;
    bool is_swapchain;
    bool pass_through;       /* it is not scaled because it serves a window beside the one in 3D */
    bool may_be_world_depth; /* the layer may read it at the present */
    bool demoted;            /* it is single because of a verdict */

    /* Set as it is given memory. */
    VkImage presented_as;                /* the swapchain's image that it is, or whose memory it shares */
    VkDeviceMemory own_memory;           /* in place of the game's, which is too small or may be shared */
    _Atomic VkDeviceMemory depth_memory; /* the game's, if the layer may read depth from it */
    VkDeviceMemory dedicated_memory;     /* the game's, which it need not go on to use */
    /* Where it really is. Kept only where the game has descriptor buffers, under the frame's lock. */
    VkDeviceMemory bound_memory;
    VkDeviceSize bound_offset;

    /* How it is attached, noted on any thread. What it holds is for the frame model to say. */
    _Atomic uint8_t noted_uses; /* enum image_use: what the verdicts have been told */
    _Atomic bool paired;        /* it has been an attachment in a pass with both colour and depth */
    /* For cmd/image_move.h, which may also change `id`. */
    _Atomic uint32_t ids_at_first_write; /* the newest id then; 0 before */
    struct image *_Atomic moved_to;

    /* As submitted: under the frame's lock. */
    bool has_had_scene;      /* of a swapchain's image: 3D has been drawn or copied to it */
    VkImageLayout layout;    /* of depth */
    uint64_t written_frame;  /* 0 if it has not been seen written */
    uint8_t resolution_step; /* that it was last written with, or 0 */

    /* Made on first use, under objects->lock. */
    struct gpu_image proxies[PROXY_COUNT];
    VkImageView own_view; /* of both eyes' depth or colour, for sampling */
    struct under_hud_set *_Atomic under_hud_sets;
    struct kept_depth kept_depths[KEPT_DEPTHS];
    _Atomic bool is_lost_later; /* it is the world's depth, and another command buffer clears it before the present */
};

/* Kept for images with two eyes, and for attachments. */
struct image_view {
    VkImage image;
    VkFormat format;
    VkImageUsageFlags usage;
    uint32_t level;
    /* The few ways in which it was last described for a descriptor buffer. Written under objects->lock. */
    struct view_description {
        _Atomic uint64_t hash, view;
        struct view_description *older; /* of another view, with the same bytes */
    } descriptions[4];
    uint32_t description_count;
    VkExtent2D size; /* of its image, as the game made it */
};

static inline bool image_has_eyes(const struct image *image)
{
    return image && image->kind != IMAGE_SINGLE;
}

/* Perhaps by 1. */
static inline bool image_is_scaled(const struct image *image)
{
    return image && image->render_size;
}

/* Whether one could hold the other's picture. */
static inline bool image_is_like(const struct image *a, const struct image *b)
{
    bool has_same_texels = a->format == b->format && a->samples == b->samples && extent_equal(a->game, b->game);
    return has_same_texels && a->kind == b->kind && a->render_size == b->render_size;
}

/* Accepts NULL. */
static inline struct image_facts image_facts_of(const struct image *image)
{
    if (!image)
        return (struct image_facts){0};
    /* Read once: a stale descriptor may name an image that another thread is destroying. */
    const struct render_size *render_size = image->render_size;
    uint32_t traits = image_has_eyes(image) ? TRAIT_EYES : 0;
    if (render_size)
        traits |= TRAIT_SCALED;
    if (image->is_swapchain || image->presented_as)
        traits |= TRAIT_SWAPCHAIN;
    if (image->aspects != VK_IMAGE_ASPECT_COLOR_BIT)
        traits |= TRAIT_DEPTH;
    if (render_size && render_size->is_window && extent_equal(image->game, render_size->game))
        traits |= TRAIT_WINDOW_SIZED;
    if (image->paired)
        traits |= TRAIT_PAIRED;
    return (struct image_facts){image->id, (uint16_t)MIN(image->game.width, UINT16_MAX),
                                (uint16_t)MIN(image->game.height, UINT16_MAX), (uint16_t)traits,
                                render_size ? render_size->slot : 0};
}

/* How many real layers each of the game's has. */
static inline uint32_t image_real_layers(const struct image *image)
{
    return image->untouched ? 1 : image->kind;
}

/* Those that a barrier may name. Where the game keeps its stencil in a layout of its own, that one is not known. */
static inline VkImageAspectFlags depth_layout_aspects(VkImageLayout layout, VkImageAspectFlags aspects)
{
    bool apart =
        layout == VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL || layout == VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL;
    return apart ? VK_IMAGE_ASPECT_DEPTH_BIT : aspects;
}

static inline struct image *image_of_view(const struct device *device, uint64_t view_handle)
{
    const struct image_view *view = OBJECT_GET(device, OBJECT_VIEW, view_handle);
    return view ? OBJECT_GET(device, OBJECT_IMAGE, view->image) : NULL;
}

static inline VkExtent2D level_extent(VkExtent2D extent, uint32_t level)
{
    return (VkExtent2D){MAX(1, extent.width >> level), MAX(1, extent.height >> level)};
}

/* The corner of a scaled image that is drawn to. Shaders round in the same way. */
static inline VkExtent2D drawn_extent(VkExtent2D real, unsigned resolution_step)
{
    return (VkExtent2D){MAX(1, real.width * resolution_step / RESOLUTION_STEPS),
                        MAX(1, real.height * resolution_step / RESOLUTION_STEPS)};
}

/* The game's rectangle in real pixels, inside the real extent. Neighbours stay neighbours. */
VkRect2D scale_rect(VkRect2D rect, VkExtent2D game, VkExtent2D real);

/* Makes a range of an image with two eyes cover both, and only levels that exist. False if none does. */
bool image_fit_range(const struct image *image, VkImageSubresourceRange *range);

/* A rule may ask for the size of any texture. The record of such a view has that, and no image. */
bool views_of_textures_are_kept(void);
/* Its image has two eyes, or the scene has reached it. It is quick to say no. */
bool view_may_hold_scene(const struct device *device, uint64_t view_handle);

void image_note_use(const struct device *device, struct image *image, enum image_use use);
/* The world is drawn into unscaled images of this size. They count as scaled by 1 from now on, and so do those that are
 * made later; their like are really scaled. False if there is none that could. As with any call that may release a
 * render size, the caller holds neither the frame's lock nor a present's. */
bool image_adopt_scene(struct device *device, VkExtent2D size);
VkExtent2D image_proxy_extent(const struct image *image, enum image_proxy which);
/* NULL on failure. */
VkImage image_proxy(struct device *device, struct image *image, enum image_proxy which);
VkImageView image_own_view(struct device *device, struct image *image);
/* The one whose turn that is. */
struct kept_depth *image_kept_depth(struct device *device, struct image *image, uint32_t turn);
