#include "vulkan/object/image_plan.h"

#include "base/log.h"
#include "vulkan/core/game_cache.h"
#include "vulkan/core/output.h"
#include "vulkan/object/format.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define ATTACHMENT_USAGE (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)
#define MAX_LAYERS_WITH_EYES 16

static bool is_power_of_two(VkExtent2D extent)
{
    return !(extent.width & (extent.width - 1)) && !(extent.height & (extent.height - 1));
}

/* Ambient occlusion deals the screen's pixels out to the layers of an array. Two layers are a game's own eyes. */
static bool may_have_eyes_in_layers(const VkImageCreateInfo *info)
{
    return info->arrayLayers >= 3 && info->arrayLayers <= MAX_LAYERS_WITH_EYES &&
           info->usage & VK_IMAGE_USAGE_STORAGE_BIT && !(info->flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) &&
           !is_power_of_two((VkExtent2D){info->extent.width, info->extent.height});
}

static bool can_have_eyes(const VkImageCreateInfo *info)
{
    const VkImageCreateFlags special = VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_PROTECTED_BIT;
    const VkExternalMemoryImageCreateInfo *shared =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO);
    return info->imageType == VK_IMAGE_TYPE_2D && (info->arrayLayers == 1 || may_have_eyes_in_layers(info)) &&
           info->tiling == VK_IMAGE_TILING_OPTIMAL && format_is_plain(info->format) && !(info->flags & special) &&
           !(shared && shared->handleTypes);
}

/* Translation layers give every texture the usage of a render target. */
static bool may_be_texture(const VkImageCreateInfo *info)
{
    return info->usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT && info->samples == VK_SAMPLE_COUNT_1_BIT &&
           format_aspects(info->format) == VK_IMAGE_ASPECT_COLOR_BIT;
}

static bool has_window_shape(VkExtent2D extent)
{
    return extent.height >= 120 && 5 * extent.width >= 6 * extent.height && extent.width <= 4 * extent.height &&
           !is_power_of_two(extent);
}

/* Games make their targets before their swapchain, and some before their surface. */
static struct screen *screen_ahead_of_swapchain(struct device *device, VkExtent2D extent)
{
    VkExtent2D window = output_window_extent(device);
    struct screen *newest = screen_find(device, extent, true);
    bool first = !newest;
    screen_release(device, newest);
    if (extent_equal(window, extent) || (first && has_window_shape(extent)))
        return screen_get(device, extent);
    return NULL;
}

/* An icon can have the screen's shape by chance. A game's small targets are halves of halves, rounded either way. */
static bool is_level_or_large(const struct screen *screen, VkExtent2D extent)
{
    for (uint32_t level = 1; level < 12; level++)
        if (extent.width - level_extent(screen->game, level).width <= 1)
            return true;
    return 4 * extent.width >= screen->game.width;
}

static struct screen *screen_for_target(struct device *device, const VkImageCreateInfo *info, VkExtent2D extent,
                                        enum target_claim claim)
{
    struct screen *screen = screen_find(device, extent, false);
    if (screen && (claim == CLAIM_SHARED || extent_equal(screen->game, extent)))
        return screen;
    if (screen && may_be_texture(info) && !is_level_or_large(screen, extent)) {
        screen_release(device, screen);
        screen = NULL;
    }
    /* After a resize, a target for the new window has the shape of the old one as often as not. */
    if (info->usage & ATTACHMENT_USAGE && info->mipLevels == 1 && extent.height >= 120) {
        struct screen *ahead = screen_ahead_of_swapchain(device, extent);
        if (ahead) {
            screen_release(device, screen);
            return ahead;
        }
    }
    if (!screen && info->usage & ATTACHMENT_USAGE && !may_be_texture(info) && has_window_shape(extent))
        screen = screen_find(device, extent, true);
    return screen;
}

/* An image that is only copied to: the scene for refraction, or last frame's picture. */
static struct screen *screen_for_copy(struct device *device, VkExtent2D extent)
{
    struct screen *screen = screen_find(device, extent, false);
    for (uint32_t level = 0; screen && level <= 2; level++)
        if (extent_equal(level_extent(screen->game, level), extent) && (!level || extent.width != extent.height))
            return screen;
    screen_release(device, screen);
    return NULL;
}

static bool may_be_per_eye(const VkImageCreateInfo *info, VkExtent2D extent)
{
    if (!(info->usage & ATTACHMENT_USAGE) || MAX(extent.width, extent.height) > LARGEST_UNSCALED ||
        MIN(extent.width, extent.height) < SMALLEST_UNSCALED)
        return false;
    return !may_be_texture(info) || (info->mipLevels == 1 && is_power_of_two(extent));
}

static enum target_claim claim_of(struct device *device, const VkImageCreateInfo *info, const struct image *image)
{
    if (!can_have_eyes(info) || !(info->usage & (ATTACHMENT_USAGE | VK_IMAGE_USAGE_STORAGE_BIT)))
        return CLAIM_NONE;
    return output_target_claim(device, image->game, image->aspects & VK_IMAGE_ASPECT_DEPTH_BIT);
}

static enum image_kind choose_kind(struct device *device, const VkImageCreateInfo *info, struct image *image,
                                   enum target_claim claim)
{
    uint64_t use = game_cache_get(device->objects->game_cache, image->cache_key);
    image->demoted = use == USE_SAME_IN_BOTH_EYES || use & USE_IN_LAYERS;
    if (!can_have_eyes(info) || image->demoted)
        return IMAGE_SINGLE;
    image->pass_through = claim == CLAIM_PASS_THROUGH;
    /* Powers of two may as well be the size of a reflection in the scene. */
    if (image->pass_through)
        return is_power_of_two(image->game) && may_be_per_eye(info, image->game) ? IMAGE_UNSCALED : IMAGE_SINGLE;
    /* A shader must be told which of its arrays have eyes. */
    if (info->arrayLayers > 1 && device->is_bindless)
        return IMAGE_SINGLE;
    if (info->arrayLayers > 1) {
        /* Scaled, its layers would no longer interleave. */
        struct screen *screen = screen_find(device, image->game, false);
        bool has_screens_shape = screen != NULL;
        screen_release(device, screen);
        if (has_screens_shape)
            device->objects->has_eye_arrays = true;
        return has_screens_shape ? IMAGE_UNSCALED : IMAGE_SINGLE;
    }
    if (info->usage & (ATTACHMENT_USAGE | VK_IMAGE_USAGE_STORAGE_BIT))
        image->screen = screen_for_target(device, info, image->game, claim);
    else if (info->usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT)
        image->screen = screen_for_copy(device, image->game);
    if (image->screen)
        return IMAGE_SCALED;
    return use & USE_PER_EYE || may_be_per_eye(info, image->game) ? IMAGE_UNSCALED : IMAGE_SINGLE;
}

static void extend(struct device *device, const struct image *image, VkImageCreateInfo *real)
{
    real->arrayLayers *= image->kind;
    if (image->kind != IMAGE_SCALED)
        return;
    VkExtent2D extent = screen_scale(image->screen, image->game);
    /* A smaller image has a shorter chain of levels. */
    real->mipLevels = MIN(real->mipLevels, 32u - (uint32_t)__builtin_clz(MAX(extent.width, extent.height)));
    real->extent = (VkExtent3D){extent.width, extent.height, 1};
    /* The headset side reprojects with the scene's depth. */
    if (real->usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT &&
        format_features(device, real->format) & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT)
        real->usage = (real->usage | VK_IMAGE_USAGE_SAMPLED_BIT) & ~VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
}

static bool fits(const struct device *device, const VkImageCreateInfo *real)
{
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    return real->extent.width <= MIN(limits->maxImageDimension2D, limits->maxFramebufferWidth) &&
           real->extent.height <= MIN(limits->maxImageDimension2D, limits->maxFramebufferHeight);
}

static struct image describe(const VkImageCreateInfo *asked)
{
    const uint32_t likeness[] = {asked->format,  asked->extent.width, asked->extent.height, asked->mipLevels,
                                 asked->samples, asked->usage,        asked->arrayLayers};
    return (struct image){
        .game = {asked->extent.width, asked->extent.height},
        .format = asked->format,
        .aspects = format_aspects(asked->format),
        .samples = asked->samples,
        .layer_count = asked->arrayLayers,
        .cache_key = can_have_eyes(asked) ? XXH3_64bits(likeness, sizeof likeness) : 0,
    };
}

static void adopt(struct image *image, const VkImageCreateInfo *real)
{
    image->real = image->room = (VkExtent2D){real->extent.width, real->extent.height};
    image->level_count = real->mipLevels;
    image->flags = real->flags;
    image->usage = real->usage;
}

/* Nothing shows where in such an image a pass draws, so it can serve a window of either scale. */
static bool is_only_depth(const VkImageCreateInfo *info)
{
    const VkImageUsageFlags unread = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |
                                     VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    return info->usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT && !(info->usage & ~unread) &&
           info->mipLevels == 1;
}

void image_plan(struct device *device, const VkImageCreateInfo *asked, struct image *image, VkImageCreateInfo *real)
{
    *image = describe(asked);
    enum target_claim claim = claim_of(device, asked, image);
    image->kind = choose_kind(device, asked, image, claim);
    *real = *asked;
    if (image->kind != IMAGE_SINGLE)
        extend(device, image, real);
    if (image->kind == IMAGE_SCALED && !fits(device, real)) {
        log_warn("a %u x %u target is too large to scale", image->game.width, image->game.height);
        screen_release(device, image->screen);
        image->screen = NULL;
        image->kind = IMAGE_SINGLE;
        *real = *asked;
    }
    adopt(image, real);
    if (claim == CLAIM_SHARED && is_only_depth(asked)) {
        image->room.width = real->extent.width = MAX(image->real.width, image->game.width);
        image->room.height = real->extent.height = MAX(image->real.height, image->game.height);
    }
}

void image_plan_for_swapchain(struct device *device, const VkImageCreateInfo *asked, struct screen *screen,
                              struct image *image, VkImageCreateInfo *real)
{
    *image = describe(asked);
    image->is_swapchain = true;
    image->screen = screen;
    image->pass_through = !screen;
    image->kind = screen ? IMAGE_SCALED : IMAGE_SINGLE;
    *real = *asked;
    /* Any of them may share its memory with one of the game's, which must then be made alike. */
    real->flags |= VK_IMAGE_CREATE_ALIAS_BIT;
    real->usage |= VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    extend(device, image, real);
    adopt(image, real);
}
