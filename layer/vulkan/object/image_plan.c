#include "vulkan/object/image_plan.h"

#include "base/log.h"
#include "classify/image_kind.h"
#include "vulkan/core/game_cache.h"
#include "vulkan/core/give_up.h"
#include "vulkan/core/output.h"
#include "vulkan/object/format.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define ATTACHMENT_USAGE (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)

/* Over all of the process's devices, as they share the GPU's memory. */
static _Atomic uint64_t doubt_bytes;

static struct planned_image *plan_of(struct image *image)
{
    return (struct planned_image *)image;
}

static bool is_special(const VkImageCreateInfo *info)
{
    const VkImageCreateFlags special = VK_IMAGE_CREATE_SPARSE_BINDING_BIT | VK_IMAGE_CREATE_PROTECTED_BIT;
    const VkExternalMemoryImageCreateInfo *shared =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO);
    if (info->flags & special || (shared && shared->handleTypes))
        return true;
    return info->imageType != VK_IMAGE_TYPE_2D || info->tiling != VK_IMAGE_TILING_OPTIMAL ||
           !format_is_plain(info->format);
}

static struct image_request request_of(const VkImageCreateInfo *info)
{
    return (struct image_request){
        .size = {info->extent.width, info->extent.height},
        .layers = info->arrayLayers,
        .levels = info->mipLevels,
        .samples = info->samples,
        .format = info->format,
        .is_special = is_special(info),
        .is_cube = info->flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT,
        .is_depth = format_aspects(info->format) != VK_IMAGE_ASPECT_COLOR_BIT,
        .is_float = format_is_float_colour(info->format),
        .is_attachment = info->usage & ATTACHMENT_USAGE,
        .is_storage = info->usage & VK_IMAGE_USAGE_STORAGE_BIT,
        .is_copied_to = info->usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .is_sampled = info->usage & VK_IMAGE_USAGE_SAMPLED_BIT,
    };
}

static struct image_size size_of(VkExtent2D extent)
{
    return (struct image_size){extent.width, extent.height};
}

static bool is_depth(const struct image *image)
{
    return image->aspects != VK_IMAGE_ASPECT_COLOR_BIT;
}

struct image_census {
    const struct image *planned;
    struct image_context *context;
    uint64_t depth_keys;  /* a sum, so that the order does not matter */
    VkExtent2D twin_size; /* the render size of image_context.has_scaled_twin */
};

static bool is_partner(const struct image *other, const struct image *planned)
{
    if (is_depth(other) == is_depth(planned) || !extent_equal(other->game, planned->game))
        return false;
    bool is_texture = !is_depth(other) && other->noted_uses == USE_SAME_IN_BOTH_EYES;
    return image_has_eyes(other) && other->usage & ATTACHMENT_USAGE && !other->is_swapchain && !is_texture;
}

static void count_image(void *value, void *argument)
{
    const struct image *other = value;
    struct image_census *census = argument;
    if (is_depth(other)) {
        census->depth_keys += other->cache_key;
        census->context->has_scaled_depth |= image_is_scaled(other);
    }
    if (other->kind == IMAGE_SCALED && other->usage & ATTACHMENT_USAGE &&
        extent_equal(other->game, census->planned->game))
        census->twin_size = other->render_size->game;
    if (is_partner(other, census->planned) && census->context->partner != IMAGE_SCALED)
        census->context->partner = other->kind;
}

/* A depth image's use is remembered by its place: a shadow map at one resolution is the scene's depth at another.
 * Returns image_census.twin_size. */
static VkExtent2D take_census(struct device *device, struct image *image, struct image_context *context)
{
    struct image_census census = {image, context};
    frame_lock(device);
    map_each(&device->objects->maps[OBJECT_IMAGE], count_image, &census);
    frame_unlock(device);
    if (!is_depth(image))
        return census.twin_size;
    const uint64_t place[] = {image->cache_key, context->render_size.width, context->render_size.height,
                              census.depth_keys};
    uint64_t key = plan_of(image)->place_key = XXH3_64bits(place, sizeof place);
    context->was_shadow_map = game_cache_get(device->objects->game_cache, key) == USE_SAME_IN_BOTH_EYES;
    return census.twin_size;
}

static enum image_window window_of(struct device *device, const struct image_request *request,
                                   const struct image *image)
{
    static const enum image_window windows[] = {
        [CLAIM_NONE] = WINDOW_CONVERTED, [CLAIM_PASS_THROUGH] = WINDOW_PASS_THROUGH, [CLAIM_SHARED] = WINDOW_EITHER};
    if (!request->is_attachment && !request->is_storage)
        return WINDOW_CONVERTED;
    return windows[output_target_claim(device, image->game, image->aspects & VK_IMAGE_ASPECT_DEPTH_BIT)];
}

static struct render_size *take_render_size(struct device *device, enum image_render_size choice, VkExtent2D game,
                                            struct render_size *own, struct render_size *nearest)
{
    switch (choice) {
    case RENDER_SIZE_NEW:
        return render_size_get(device, game);
    case RENDER_SIZE_LARGER:
        return render_size_get_larger(device, game, nearest);
    case RENDER_SIZE_OWN:
        return render_size_share(device, own);
    case RENDER_SIZE_NEAREST:
        return render_size_share(device, nearest);
    case RENDER_SIZE_NONE:
        break;
    }
    return NULL;
}

/* Fills in the image's render size, and the rest of `context`. */
static struct image_choice choose(struct device *device, const struct image_request *request, struct image *image,
                                  struct image_context *context)
{
    if (!image_can_have_eyes(request))
        return image_choose(request, context);
    struct render_size *nearest = render_size_nearest(device, image->game),
                       *own = render_size_find(device, image->game);
    context->render_size = size_of(nearest ? nearest->game : (VkExtent2D){0});
    context->has_own_render_size = own != NULL;
    context->window = window_of(device, request, image);
    context->is_bindless = device->is_bindless;
    context->textures_are_attachments = device->instance->translates_opengl;
    context->doubt_bytes = doubt_bytes;
    context->heap_bytes = memory_budget_heap_bytes(device);
    context->is_short_of_memory = !memory_budget_has_spare(device);
    uint64_t uses = game_cache_get_latest(device->objects->game_cache, image->cache_key);
    context->like_needed_eyes = uses & USE_PER_EYE;
    context->like_was_scene = uses & USE_AS_SCENE;
    context->like_drawn_in_layers = uses & USE_IN_LAYERS;
    if (image_needs_surface(request) && !own)
        context->surface = size_of(output_window_extent(device));
    VkExtent2D twin_size = image_needs_census(request) ? take_census(device, image, context) : (VkExtent2D){0};
    /* Attachments of one size may share a pass, which needs them at one scale. */
    struct render_size *twin = own ? NULL : render_size_find(device, twin_size);
    if (twin) {
        context->render_size = size_of(twin->game);
        context->has_scaled_twin = true;
    }

    struct image_choice choice = image_choose(request, context);
    image->render_size = take_render_size(device, choice.render_size, image->game, own, twin ? twin : nearest);
    if (image->render_size)
        render_size_count(device, image->render_size, is_depth(image), 1);
    render_size_release(device, twin);
    render_size_release(device, own);
    render_size_release(device, nearest);
    if (choice.render_size != RENDER_SIZE_NONE && !image->render_size)
        return (struct image_choice){IMAGE_SINGLE, "there is no memory for its screen", .is_refused = true};
    return choice;
}

static void extend(struct device *device, struct image *image, VkImageCreateInfo *real)
{
    image->untouched = device->untouched;
    real->arrayLayers *= image_real_layers(image);
    if (image->kind == IMAGE_SCALED) {
        VkExtent2D extent = render_size_scale(image->render_size, image->game);
        /* A smaller image has a shorter chain of levels. */
        real->mipLevels = MIN(real->mipLevels, 32u - (uint32_t)__builtin_clz(MAX(extent.width, extent.height)));
        real->extent = (VkExtent3D){extent.width, extent.height, 1};
    } else if (!image->may_be_world_depth) {
        return;
    }
    /* The headset side reprojects with the scene's depth, and what lies under an untouched game's HUD is kept. */
    VkImageUsageFlags reading = 0;
    if (real->usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)
        reading = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    else if (device->untouched && real->usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT && format_picture(real->format))
        reading = VK_IMAGE_USAGE_SAMPLED_BIT;
    if (reading && format_features(device, real->format) & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT)
        real->usage = (real->usage | reading) & ~VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
}

static bool fits(const struct device *device, const VkImageCreateInfo *real)
{
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    return real->extent.width <= MIN(limits->maxImageDimension2D, limits->maxFramebufferWidth) &&
           real->extent.height <= MIN(limits->maxImageDimension2D, limits->maxFramebufferHeight);
}

static struct image describe(const VkImageCreateInfo *asked)
{
    const struct image_request request = request_of(asked);
    /* DXVK makes a target again when it needs another usage. But only that tells a shadow map from the scene's depth.
     */
    const VkImageUsageFlags usage =
        request.is_attachment && !request.is_depth ? asked->usage & ATTACHMENT_USAGE : asked->usage;
    const uint32_t likeness[] = {asked->format,     asked->extent.width, asked->extent.height,
                                 asked->mipLevels,  asked->samples,      usage,
                                 asked->arrayLayers};
    return (struct image){
        .game = {asked->extent.width, asked->extent.height},
        .format = asked->format,
        .aspects = format_aspects(asked->format),
        .samples = asked->samples,
        .layer_count = asked->arrayLayers,
        .cache_key = image_can_have_eyes(&request) ? XXH3_64bits(likeness, sizeof likeness) : 0,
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

static void log_plan(const struct image_request *request, const struct image *image, const char *reason)
{
    static const char *const kinds[] = {
        [IMAGE_SINGLE] = "single", [IMAGE_SCALED] = "scaled", [IMAGE_UNSCALED] = "unscaled"};
    if (image_can_have_eyes(request))
        log_debug("image %ux%u:%d, with %u levels and usage %#x, is %s, as %s", image->game.width, image->game.height,
                  image->format, request->levels, image->usage, kinds[image->kind], reason);
}

void image_plan(struct device *device, const VkImageCreateInfo *asked, struct planned_image *planned,
                VkImageCreateInfo *real)
{
    const struct image_request request = request_of(asked);
    struct image_context context = {options()};
    struct image *image = &planned->image;
    *planned = (struct planned_image){describe(asked)};
    struct image_choice choice = choose(device, &request, image, &context);
    if (choice.is_refused)
        give_up_format(NO_SHADER, "eyes for an image, as %s", choice.reason);
    image->kind = choice.kind;
    image->may_be_world_depth =
        image->aspects & VK_IMAGE_ASPECT_DEPTH_BIT && image_may_be_world_depth(&request, &context, choice.kind);
    if (image_has_eyes(image) && image->layer_count > 1)
        device->modes.has_eye_arrays = true;
    image->demoted = choice.is_remembered;
    image->pass_through = context.window == WINDOW_PASS_THROUGH && choice.kind != IMAGE_SCALED;
    planned->doubt_bytes = device->untouched ? 0 : choice.doubt_bytes;
    doubt_bytes += planned->doubt_bytes;
    *real = *asked;
    extend(device, image, real);
    if (image->kind == IMAGE_SCALED && !fits(device, real)) {
        give_up_format(NO_SHADER, "scaling a target of %u x %u, which would be too large", image->game.width,
                       image->game.height);
        image_plan_finish(device, image);
        image->kind = IMAGE_UNSCALED;
        choice.reason = "it is too large to scale";
        *real = *asked;
        extend(device, image, real);
    }
    adopt(image, real);
    if (context.window == WINDOW_EITHER && is_only_depth(asked)) {
        image->room.width = real->extent.width = MAX(image->real.width, image->game.width);
        image->room.height = real->extent.height = MAX(image->real.height, image->game.height);
    }
    log_plan(&request, image, choice.reason);
}

void image_plan_finish(struct device *device, struct image *image)
{
    struct planned_image *planned = plan_of(image);
    if (image->render_size && !image->is_swapchain)
        render_size_count(device, image->render_size, is_depth(image), -1);
    render_size_release(device, image->render_size);
    image->render_size = NULL;
    doubt_bytes -= planned->doubt_bytes;
    planned->doubt_bytes = 0;
    memory_budget_remove_image(device, planned->share);
    planned->share.bytes = 0;
}

void image_plan_count(struct device *device, struct image *image)
{
    struct planned_image *planned = plan_of(image);
    if (!image_has_eyes(image) || image->untouched)
        return;
    VkMemoryRequirements needs;
    device->vk.GetImageMemoryRequirements(device->handle, image->handle, &needs);
    if (image->kind == IMAGE_SCALED)
        planned->share = (struct memory_share){MEMORY_FOR_SCALED, needs.size};
    else
        planned->share = (struct memory_share){planned->doubt_bytes ? MEMORY_FOR_DOUBT : MEMORY_FOR_UNSCALED,
                                               needs.size - needs.size / IMAGE_UNSCALED};
    memory_budget_add_image(device, planned->share);
}

void image_note_use(const struct device *device, struct image *image, enum image_use use)
{
    if (!image || image->is_swapchain || image->noted_uses & use)
        return;
    image->noted_uses |= use;
    struct game_cache *cache = device->objects->game_cache;
    bool is_news = !(game_cache_get_latest(cache, image->cache_key) & use);
    if (use == USE_PER_EYE && image->kind == IMAGE_SINGLE && image->cache_key && is_news)
        log_info("image %ux%u:%d needs two eyes and has one; those made like it from now on get two", image->game.width,
                 image->game.height, image->format);
    /* That one image needs no eyes says nothing of its like. */
    game_cache_add(cache, use == USE_SAME_IN_BOTH_EYES ? plan_of(image)->place_key : image->cache_key, use);
}

struct adoption {
    struct device *device;
    struct render_size *render_size;
    bool has_any;
};

static void adopt_if_of_scene(void *value, void *argument)
{
    struct image *image = value;
    struct adoption *adoption = argument;
    bool is_texture = !is_depth(image) && image->noted_uses == USE_SAME_IN_BOTH_EYES;
    if (image->kind != IMAGE_UNSCALED || image->layer_count > 1 || image->render_size || is_texture ||
        !extent_equal(image->game, adoption->render_size->game))
        return;
    render_size_count(adoption->device, adoption->render_size, is_depth(image), 1);
    image->render_size = render_size_share(adoption->device, adoption->render_size);
    adoption->has_any = true;
    if (image->noted_uses & USE_PER_EYE)
        image_note_use(adoption->device, image, USE_AS_SCENE);
}

bool image_adopt_scene(struct device *device, VkExtent2D size)
{
    struct adoption adoption = {device, render_size_get_unscaled(device, size)};
    if (!adoption.render_size)
        return false;
    frame_lock(device);
    map_each(&device->objects->maps[OBJECT_IMAGE], adopt_if_of_scene, &adoption);
    frame_unlock(device);
    render_size_release(device, adoption.render_size);
    return adoption.has_any;
}

void image_plan_for_swapchain(struct device *device, const VkImageCreateInfo *asked, struct render_size *render_size,
                              struct planned_image *planned, VkImageCreateInfo *real)
{
    struct image *image = &planned->image;
    *planned = (struct planned_image){describe(asked)};
    image->is_swapchain = true;
    image->render_size = render_size;
    image->pass_through = !render_size;
    image->kind = render_size ? IMAGE_SCALED : IMAGE_SINGLE;
    *real = *asked;
    /* Any of them may share its memory with one of the game's, which must then be made alike. */
    real->flags |= VK_IMAGE_CREATE_ALIAS_BIT;
    real->usage |= VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    extend(device, image, real);
    adopt(image, real);
}
