/* Images and their views. */
#pragma once

#include "pacing/resolution.h"
#include "vulkan/object/objects.h"
#include "vulkan/object/screen.h"

/* The value is the real number of layers for each of the game's, by which shaders tell the kinds apart. */
enum image_kind {
    IMAGE_SINGLE = 1,
    IMAGE_SCALED = 2,   /* a layer for each eye, at the eye's size */
    IMAGE_UNSCALED = 3, /* a layer for each eye, at the game's size */
};

/* Targets of their own size that are larger are shadow atlases, and smaller ones are the same for both eyes. */
#define LARGEST_UNSCALED 2048u
#define SMALLEST_UNSCALED 32u

enum image_content {
    CONTENT_UNKNOWN,
    CONTENT_FLAT,  /* so far only uploads and 2D draws */
    CONTENT_SCENE, /* 3D has reached it */
};

/* How images that are asked for alike were used, as bits of a verdict. */
enum image_use {
    USE_SAME_IN_BOTH_EYES = 1,
    USE_PER_EYE = 2,
    USE_IN_LAYERS = 4, /* one pass draws to several of the game's, which must then be neighbours */
};

/* The layer's own images that a scaled one's copies pass through. */
enum image_proxy {
    PROXY_OF_GAME, /* at the game's size, for copies to and from buffers */
    PROXY_HALFWAY, /* for cmd/blit_emulation.h */
    PROXY_COUNT,
};

struct image {
    VkImage handle;
    enum image_kind kind;
    struct screen *screen; /* of IMAGE_SCALED */
    VkExtent2D game, real;
    VkExtent2D room; /* as allocated: more than `real` for depth that a pass-through window may draw with too */
    VkFormat format;
    VkImageAspectFlags aspects;
    VkImageCreateFlags flags; /* real, as is `usage` */
    VkImageUsageFlags usage;
    VkSampleCountFlagBits samples;
    uint32_t layer_count; /* the game's. With two eyes, each of them is `kind` real layers in a row */
    uint32_t level_count; /* real: the game may believe in more */
    uint64_t cache_key;
    bool is_swapchain;
    bool pass_through; /* it is not scaled because it serves a window beside the one in 3D */
    bool demoted;      /* it is single because of a verdict */

    /* Set as it is given memory. */
    VkImage presented_as;                /* the swapchain's image that it is, or whose memory it shares */
    VkDeviceMemory own_memory;           /* in place of the game's, which is too small */
    _Atomic VkDeviceMemory depth_memory; /* the game's, if the layer may read depth from it */
    bool has_dedicated_memory;

    /* Learned as commands are recorded, on any thread. */
    _Atomic enum image_content content;
    _Atomic bool holds_encoded; /* it is blitted as it is to an image of sRGB-encoded values */
    _Atomic uint8_t noted_uses; /* enum image_use: what the verdicts have been told */
    _Atomic bool paired;        /* it has been an attachment in a pass with both colour and depth */
    _Atomic bool derived;       /* it has been made from the scene's images */
    _Atomic bool other_view;    /* it holds what another camera than the player's sees: see queue/other_views.h */

    /* As submitted: under the frame's lock. */
    bool upside_down;     /* against the swapchain */
    uint64_t shown_frame; /* the last in which it reached the swapchain */
    VkImageLayout layout; /* of depth */
    float world_weight;   /* of the draws that it holds */
    uint64_t world_frame;
    uint64_t written_frame;  /* 0 if it has not been seen written */
    uint8_t resolution_step; /* that it was last written with, or 0 */

    /* Made on first use, under objects->lock. */
    struct gpu_image proxies[PROXY_COUNT];
    VkImageView own_view; /* of both eyes' depth or colour, for sampling */
};

/* Kept for images with two eyes, and for attachments. */
struct image_view {
    VkImage image;
    VkFormat format;
    VkImageUsageFlags usage;
    uint32_t level;
    /* The few ways in which it was last described for a descriptor buffer. Written under objects->lock. */
    struct view_description {
        _Atomic uint64_t hash, view, sampler;
    } descriptions[4];
    uint32_t description_count;
};

static inline bool image_has_eyes(const struct image *image)
{
    return image && image->kind != IMAGE_SINGLE;
}

static inline bool image_is_scaled(const struct image *image)
{
    return image && image->kind == IMAGE_SCALED;
}

/* A swapchain image's last frame says nothing of its next. */
static inline bool holds_only_2d(const struct image *image)
{
    return image && !image->is_swapchain && image->content == CONTENT_FLAT;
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

/* Makes a range of an image with two eyes cover both, and only levels that exist. False if none of them does.
 */
bool image_fit_range(const struct image *image, VkImageSubresourceRange *range);

/* Its image has two eyes, or the scene has reached it. It is quick to say no. */
bool view_may_hold_scene(const struct device *device, uint64_t view_handle);

void image_note_use(const struct device *device, struct image *image, enum image_use use);
void image_note_content(struct image *image, enum image_content content);
/* From here on it is a texture like any other, until the scene reaches it again. */
void image_note_other_view(struct image *image);
VkExtent2D image_proxy_extent(const struct image *image, enum image_proxy which);
/* NULL on failure. */
VkImage image_proxy(struct device *device, struct image *image, enum image_proxy which);
VkImageView image_own_view(struct device *device, struct image *image);
