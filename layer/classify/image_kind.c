/* The names in brackets are rows of tests/unit/classify/test_image_kind.c. */
#include "classify/image_kind.h"

#include "base/image_pattern.h"
#include "base/util.h"

#include <stdlib.h>

/* Engines round a target's size up to a multiple of their tile [padded]. */
#define MAX_PADDING_PIXELS 32u
/* They round a target at a screen percentage up to 4 or 8 [two thirds, padded]. */
#define MAX_SCALED_PADDING_PIXELS 8
/* Depth of another shape is a shadow atlas up to this many times the window's width [wide shadow atlas]. */
#define SHADOW_ATLAS_MULTIPLE 2u
/* Supersampling [supersampled]. */
#define MAX_SCREEN_MULTIPLE 4u
/* Nobody plays in a lower window, and icons are often as wide as one [icon before any screen]. */
#define LOWEST_WINDOW 120u
/* Bloom halves the screen down to a few pixels [bloom's last level]; 4K has twelve levels. */
#define SCREEN_LEVELS 12u
/* Under a square window, textures have the window's shape too [icon under a square window]. */
#define SQUARE_SCREEN_LEVELS 5u
/* Copies of the scene for refraction go down to a quarter [quarter copy]. */
#define COPY_LEVELS 3u
/* Ambient occlusion deals the window's pixels out to 4 x 4 layers [occlusion's array]. Two are a game's own eyes. */
#define FEWEST_LAYERS_WITH_EYES 3u
#define MOST_LAYERS_WITH_EYES 16u
/* Larger powers of two are atlases of shadows or sprites [shadow atlas]. Reflections reach this [reflection]. */
#define LARGEST_POWER_OF_TWO 2048u
/* Other sizes hold the scene up to 5K, as an emulator's does in a small window [emulator's target]. */
#define LARGEST_AREA (UINT64_C(4096) * 4096)
/* Either may be exceeded by the screen rounded up to a power of two, as in old OpenGL games [rounded-up screen]. */
#define ROUNDED_SCREEN_MULTIPLE 2u
/* Smaller images that can only be copied to are icons and glyphs [icon]. */
#define SMALLEST_COPY 128u
/* Images that may be only textures get eyes until those cost this share of the device's memory. The likelier ones may
 * go on for longer, so that the others cannot crowd them out [the budget's rows]. */
#define HEAP_DIVISOR_FOR_COPIES 64u
#define HEAP_DIVISOR_FOR_BLOOMS 16u
#define HEAP_DIVISOR_FOR_TARGETS 8u
#define HEAP_DIVISOR_FOR_REMEMBERED 4u

static bool same_size(struct image_size a, struct image_size b)
{
    return a.width == b.width && a.height == b.height;
}

static struct image_size size_at_level(struct image_size size, uint32_t level)
{
    return (struct image_size){MAX(1, size.width >> level), MAX(1, size.height >> level)};
}

static bool is_square(struct image_size size)
{
    return size.width == size.height;
}

static bool is_power_of_two(struct image_size size)
{
    return !(size.width & (size.width - 1)) && !(size.height & (size.height - 1));
}

static uint32_t longer_side(struct image_size size)
{
    return MAX(size.width, size.height);
}

static uint32_t shorter_side(struct image_size size)
{
    return MIN(size.width, size.height);
}

static uint64_t area_of(struct image_size size)
{
    return (uint64_t)size.width * size.height;
}

/* From 9:8, which takes in consoles' pictures [console's target], to 4:1. */
static bool has_window_shape(struct image_size size)
{
    bool is_wide = 8 * size.width >= 9 * size.height && size.width <= 4 * size.height;
    return is_wide && size.height >= LOWEST_WINDOW && !is_power_of_two(size);
}

/* Halves of halves, rounded either way. */
static bool is_smaller_level(struct image_size size, struct image_size render_size, uint32_t levels)
{
    for (uint32_t level = 1; level < levels; level++) {
        uint32_t width = size_at_level(render_size, level).width;
        if (size.width == width || size.width == width + 1)
            return true;
    }
    return false;
}

static bool is_padded(uint32_t side, uint32_t screen_side)
{
    return side >= screen_side && side - screen_side < MAX_PADDING_PIXELS;
}

/* At any size, but for rounding. Small images have none to spare, or too many would have any shape. */
static bool has_aspect_of(struct image_size size, struct image_size other)
{
    int64_t skew = (int64_t)size.width * other.height - (int64_t)size.height * other.width;
    int64_t padding = size.height >= LOWEST_WINDOW && !is_power_of_two(size) ? MAX_SCALED_PADDING_PIXELS : 1;
    return llabs(skew) < padding * longer_side(other);
}

static bool is_padded_size(struct image_size size, struct image_size render_size)
{
    return is_padded(size.width, render_size.width) && is_padded(size.height, render_size.height);
}

bool image_has_shape_of(struct image_size size, struct image_size render_size)
{
    if (!render_size.width || is_square(size) != is_square(render_size))
        return false;
    if (is_square(render_size))
        return is_smaller_level(size, render_size, SQUARE_SCREEN_LEVELS);
    return is_padded_size(size, render_size) ||
           (has_aspect_of(size, render_size) && size.width <= MAX_SCREEN_MULTIPLE * render_size.width);
}

/* The picture in a corner, with room beside or below it [pooled target, storage atlas]. */
static bool extends(struct image_size size, struct image_size render_size)
{
    if (size.width < render_size.width || size.height < render_size.height || is_power_of_two(size))
        return false;
    return is_padded(size.width, render_size.width) || is_padded(size.height, render_size.height);
}

static unsigned nearness(struct image_size size, const struct image_known_size *known)
{
    if (same_size(size, known->size))
        return 5;
    bool fits = size.width <= known->size.width || is_padded_size(size, known->size);
    if (!fits || !image_has_shape_of(size, known->size))
        return known->has_targets && extends(size, known->size) ? 1 : 0;
    bool is_exact = is_padded_size(size, known->size) || is_smaller_level(size, known->size, SCREEN_LEVELS);
    /* A back buffer need not have the window's size, and a game's other targets follow the back buffer. */
    return 1 + (known->has_targets ? 2 : 0) + (is_exact ? 1 : 0);
}

uint32_t image_nearest_size(struct image_size size, const struct image_known_size *known, uint32_t count)
{
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < count; i++)
        if (nearness(size, &known[i]) > nearness(size, &known[nearest]))
            nearest = i;
    return nearest;
}

static bool is_target(const struct image_request *image)
{
    return image->is_attachment || image->is_storage;
}

/* Zink gives every texture a target's usage, and Direct3D's translators give every target a texture's. */
static bool may_be_texture(const struct image_request *image)
{
    return image->is_copied_to && image->samples == 1 && !image->is_depth;
}

static bool may_have_eyes_in_layers(const struct image_request *image)
{
    if (image->layers < FEWEST_LAYERS_WITH_EYES || image->layers > MOST_LAYERS_WITH_EYES)
        return false;
    return image->is_storage && !image->is_cube && !is_power_of_two(image->size);
}

bool image_can_have_eyes(const struct image_request *image)
{
    return !image->is_special && (image->layers == 1 || may_have_eyes_in_layers(image));
}

bool image_needs_surface(const struct image_request *image)
{
    return image->is_attachment && image->levels == 1 && image->size.height >= LOWEST_WINDOW;
}

bool image_needs_census(const struct image_request *image)
{
    return image->is_depth ||
           (is_target(image) && image->size.height >= LOWEST_WINDOW && !is_power_of_two(image->size));
}

static enum image_render_size render_size_by_shape(struct image_size size, const struct image_context *context)
{

    if (!same_size(size, context->render_size) && image_has_shape_of(size, context->render_size))
        return RENDER_SIZE_NEAREST;
    return context->has_own_render_size ? RENDER_SIZE_OWN : RENDER_SIZE_NONE;
}

/* Games make their targets before their swapchain, and some before their surface. */
static bool is_ahead_of_swapchain(const struct image_request *image, const struct image_context *context)
{
    if (!image_needs_surface(image))
        return false;
    /* A monitor may stand on its side [upright, before any screen]. */
    struct image_size lying = {longer_side(image->size), shorter_side(image->size)};
    return same_size(image->size, context->surface) || (!context->render_size.width && has_window_shape(lying));
}

/* An icon can have the window's shape by chance. */
static bool is_level_or_large(struct image_size size, struct image_size render_size)
{
    return is_smaller_level(size, render_size, SCREEN_LEVELS) || MAX_SCREEN_MULTIPLE * size.width >= render_size.width;
}

static bool is_atlas(struct image_size size, struct image_size render_size)
{
    if (longer_side(size) < ROUNDED_SCREEN_MULTIPLE * longer_side(render_size))
        return false;
    return is_power_of_two(size) ? longer_side(size) > LARGEST_POWER_OF_TWO : area_of(size) > LARGEST_AREA;
}

/* Squares and powers of two are mostly shadows and reflections. */
static bool may_be_scene_of_own_shape(struct image_size size, struct image_size render_size)
{
    bool is_large = 2 * size.width >= render_size.width && 2 * size.height >= render_size.height;
    return has_window_shape(size) || (is_large && !is_square(size) && !is_power_of_two(size));
}

/* Wider than 21:9. It is likelier to hold data that is read back, which scaling would spoil [strip of data]. */
static bool is_strip(struct image_size size)
{
    return 5 * size.width > 12 * size.height;
}

/* One that is much larger than the window would be huge at the window's scale [huge square scene]. With a render size
 * of its own, it would lead every square texture to be scaled. */
static bool is_remembered_scene(const struct image_request *image, const struct image_context *context)
{
    bool fits = longer_side(image->size) < ROUNDED_SCREEN_MULTIPLE * longer_side(context->render_size);
    return context->like_was_scene && fits && context->partner != IMAGE_UNSCALED;
}

/* An emulator's target, a back buffer that is shown between bars, or another window's target. */
static bool is_scaled_in_another_shape(const struct image_request *image, const struct image_context *context)
{
    if (!context->render_size.width)
        return false;
    if (is_remembered_scene(image, context))
        return true;
    if (!image->is_attachment)
        return context->has_scaled_twin || extends(image->size, context->render_size);
    /* Only colour can be taken for a texture, but a pass needs both at one scale. */
    if (context->partner)
        return context->partner == IMAGE_SCALED;
    if (may_be_texture(image) && (context->textures_are_attachments || is_strip(image->size)))
        return false;
    if (is_atlas(image->size, context->render_size) && !has_aspect_of(image->size, context->render_size))
        return false;
    return context->has_scaled_twin || may_be_scene_of_own_shape(image->size, context->render_size);
}

/* At its window's scale such a target would have many times the eye's pixels, and show none of them. */
static bool is_larger_scene(const struct image_request *image, const struct image_context *context)
{
    struct image_size size = image->size, nearest = context->render_size;
    if (context->has_scaled_twin || context->like_was_scene || is_padded_size(size, nearest) || extends(size, nearest))
        return false;
    if (image->is_depth && !has_aspect_of(size, nearest))
        return size.width > SHADOW_ATLAS_MULTIPLE * nearest.width && size.height > nearest.height;
    return area_of(size) > area_of(nearest);
}

static enum image_render_size render_size_for_target(const struct image_request *image,
                                                     const struct image_context *context)
{
    enum image_render_size render_size = render_size_by_shape(image->size, context);
    if (render_size == RENDER_SIZE_OWN || (render_size == RENDER_SIZE_NEAREST && context->window == WINDOW_EITHER))
        return render_size;
    /* After a resize, a target for the new window has the shape of the old one as often as not. */
    if (is_ahead_of_swapchain(image, context))
        return RENDER_SIZE_NEW;
    bool is_scaled = render_size ? !may_be_texture(image) || is_level_or_large(image->size, context->render_size)
                                 : is_scaled_in_another_shape(image, context);
    if (!is_scaled)
        return RENDER_SIZE_NONE;
    return is_larger_scene(image, context) ? RENDER_SIZE_LARGER : RENDER_SIZE_NEAREST;
}

/* An image that is only copied to: the scene for refraction, or last frame's picture. */
static enum image_render_size render_size_for_copy(struct image_size size, const struct image_context *context)
{
    enum image_render_size render_size = render_size_by_shape(size, context);
    if (render_size != RENDER_SIZE_NEAREST)
        return render_size;
    for (uint32_t level = 1; level < COPY_LEVELS && !is_square(size); level++)
        if (same_size(size_at_level(context->render_size, level), size))
            return RENDER_SIZE_NEAREST;
    return RENDER_SIZE_NONE;
}

/* What is taken for the scene's own image, and so has the eye's size. */
static enum image_render_size render_size_for(const struct image_request *image, const struct image_context *context)
{
    if (is_target(image))
        return render_size_for_target(image, context);
    return image->is_copied_to ? render_size_for_copy(image->size, context) : RENDER_SIZE_NONE;
}

static struct image_choice single(const char *reason)
{
    return (struct image_choice){IMAGE_SINGLE, reason};
}

static struct image_choice unscaled(const char *reason)
{
    return (struct image_choice){IMAGE_UNSCALED, reason};
}

static struct image_choice refused(const char *reason)
{
    return (struct image_choice){IMAGE_SINGLE, reason, .is_refused = true};
}

static struct image_choice remembered(const char *reason)
{
    return (struct image_choice){IMAGE_SINGLE, reason, .is_remembered = true};
}

/* Most of a game's memory is in these, so they cannot all have eyes. */
static bool has_texture_form(const struct image_request *image)
{
    if (is_target(image))
        return image->levels > 1 && is_power_of_two(image->size) && !image->is_float;
    return image->levels > 1 || shorter_side(image->size) < SMALLEST_COPY;
}

/* Direct3D makes a texture a target only to have its levels generated [bloom in 8 bits]. Where every texture is one,
 * only a chain that stops early sets a bloom apart [bloom under Zink]. */
static bool may_be_bloom(const struct image_request *image, const struct image_context *context)
{
    bool has_last_level = longer_side(image->size) >> image->levels == 0;
    return is_target(image) && !(context->textures_are_attachments && has_last_level);
}

static struct image_choice within_budget(const struct image_request *image, const struct image_context *context,
                                         uint32_t heap_divisor, const char *reason)
{
    const uint32_t texel_bytes = image->is_float ? 8 : 4;
    uint64_t bytes = area_of(image->size) * texel_bytes * (IMAGE_UNSCALED - IMAGE_SINGLE);
    if (image->levels > 1)
        bytes += bytes / 3;
    if (context->doubt_bytes + bytes > context->heap_bytes / heap_divisor)
        return refused("images that may be only textures have used up their share of memory");
    return (struct image_choice){IMAGE_UNSCALED, reason, .doubt_bytes = bytes};
}

/* Colour and depth go by the same sizes, since a pass needs eyes in all of its attachments. */
static struct image_choice choose_off_screen(const struct image_request *image, const struct image_context *context)
{
    if (context->like_needed_eyes) {
        const char *reason = "one like it has held the scene";
        return may_be_texture(image) ? within_budget(image, context, HEAP_DIVISOR_FOR_REMEMBERED, reason)
                                     : unscaled(reason);
    }
    if (!is_target(image) && !image->is_copied_to)
        return single("nothing can write to it");
    if (shorter_side(image->size) < SMALLEST_UNSCALED)
        return single("it is tiny");
    if (is_atlas(image->size, context->render_size))
        return single("it has the size of an atlas");
    if (!may_be_texture(image))
        return unscaled("the scene may pass through it");
    if (has_texture_form(image) && may_be_bloom(image, context))
        return within_budget(image, context, HEAP_DIVISOR_FOR_BLOOMS, "it may be a texture, or a bloom");
    if (has_texture_form(image))
        return single("it has the form of a texture");
    if (context->is_short_of_memory)
        return refused("it may be only a texture, and the GPU's memory is short");
    return within_budget(image, context, is_target(image) ? HEAP_DIVISOR_FOR_TARGETS : HEAP_DIVISOR_FOR_COPIES,
                         "it may be a texture, or the scene may pass through it");
}

/* Scaled, its layers would no longer interleave. */
static struct image_choice choose_array(const struct image_request *image, const struct image_context *context)
{
    /* A shader must be told which of its arrays have eyes. */
    if (context->is_bindless)
        return single("it is an array in a bindless game");
    if (context->like_drawn_in_layers)
        return remembered("one pass has drawn to several layers of its like");
    if (!render_size_by_shape(image->size, context))
        return single("it is an array");
    return unscaled("it is an array of the screen's shape");
}

/* Powers of two may as well be the size of a reflection in the scene. */
static struct image_choice choose_pass_through(const struct image_request *image, const struct image_context *context)
{
    if (image->is_attachment && is_power_of_two(image->size))
        return choose_off_screen(image, context);
    return single("it has the size of a window that is left as it is");
}

/* A shadow map with eyes is drawn twice. This is the only verdict that takes eyes from an image which could use them,
 * so it holds only where nothing that exists could need this depth: no colour target of its size, and no scene without.
 */
static bool is_lone_shadow_map(const struct image_request *image, const struct image_context *context,
                               enum image_render_size render_size)
{
    if (!image->is_depth || !context->was_shadow_map || context->like_needed_eyes)
        return false;
    return !context->partner && (!render_size || context->has_scaled_depth);
}

/* Its kind is 0 if the profile does not name the image. */
static struct image_choice choose_by_profile(const struct image_request *image, const struct image_context *context)
{
    const char *reason = "the profile says so";
    const struct image_pattern_subject subject = {
        image->size.width,           image->size.height, context->render_size.width,
        context->render_size.height, image->format,      image->is_depth};
    if (image_patterns_match(&context->options->images_single, &subject))
        return single(reason);
    bool is_scaled = image_patterns_match(&context->options->images_scaled, &subject);
    if (!is_scaled && !image_patterns_match(&context->options->images_unscaled, &subject))
        return (struct image_choice){0};
    /* An array has eyes only where shaders can be told so. */
    if (image->layers > 1)
        return (struct image_choice){0};
    if (!is_scaled)
        return unscaled(reason);
    enum image_render_size render_size = render_size_for(image, context);
    if (!render_size)
        render_size = context->render_size.width ? RENDER_SIZE_NEAREST : RENDER_SIZE_NEW;
    return (struct image_choice){IMAGE_SCALED, reason, render_size};
}

struct image_choice image_choose(const struct image_request *image, const struct image_context *context)
{
    if (!image_can_have_eyes(image))
        return single("it cannot have more layers");
    struct image_choice forced = choose_by_profile(image, context);
    if (forced.kind)
        return forced;
    if (context->window == WINDOW_PASS_THROUGH)
        return choose_pass_through(image, context);
    if (image->layers > 1)
        return choose_array(image, context);
    enum image_render_size render_size = render_size_for(image, context);
    if (is_lone_shadow_map(image, context, render_size))
        return remembered("it was a shadow map in an earlier run");
    if (render_size)
        return (struct image_choice){IMAGE_SCALED, "it has the shape of a screen", render_size};
    return choose_off_screen(image, context);
}

/* An unscaled one may turn out to be the scene's. Keeping it costs memory, which a shadow map is spared: that is
 * sampled, and has no colour target of its size. */
bool image_may_be_world_depth(const struct image_request *image, const struct image_context *context,
                              enum image_kind kind)
{
    if (!image->is_depth || kind == IMAGE_SINGLE)
        return false;
    return kind == IMAGE_SCALED || (image->is_attachment && (context->partner || !image->is_sampled));
}
