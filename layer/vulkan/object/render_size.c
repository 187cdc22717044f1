#include "vulkan/object/render_size.h"

#include "base/log.h"
#include "classify/image_kind.h"
#include "vulkan/core/give_up.h"
#include "vulkan/core/output.h"
#include "vulkan/object/format.h"
#include "vulkan/object/image.h"
#include "vulkan/object/memory_budget.h"

#include <math.h>

/* Of the newest, those that an image may be derived from. */
#define NEAREST_CANDIDATES 8

static void hud_finish(struct device *device, struct render_size *render_size)
{
    for (size_t i = 0; i < COUNT_OF(render_size->hud_views); i++)
        device->vk.DestroyImageView(device->handle, render_size->hud_views[i], NULL);
    device->vk.DestroyImageView(device->handle, render_size->hud_depth_view, NULL);
    gpu_image_finish(&render_size->hud, &device->gpu);
    gpu_image_finish(&render_size->spare_hud, &device->gpu);
    gpu_image_finish(&render_size->hud_depth, &device->gpu);
    gpu_image_finish(&render_size->under_hud, &device->gpu);
    render_size->hud_views[0] = render_size->hud_views[1] = render_size->hud_depth_view = VK_NULL_HANDLE;
}

VkExtent2D render_size_hud_extent(VkExtent2D game, VkExtent2D real)
{
    uint32_t factor = MAX(1, real.width / MAX(game.width, game.height));
    return (VkExtent2D){game.width * factor, game.height * factor};
}

static bool hud_init(struct device *device, struct render_size *render_size)
{
    static const VkFormat formats[] = {HUD_FORMAT, VK_FORMAT_R8G8B8A8_SRGB};
    render_size->hud_extent = render_size_hud_extent(render_size->game, render_size->real);

    VkImageFormatListCreateInfo list = {VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, NULL, 2, formats};
    VkImageCreateInfo colour = gpu_image_info(HUD_FORMAT, render_size->hud_extent,
                                              VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                                  VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    VkImageViewUsageCreateInfo no_storage = {VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, .usage = colour.usage};
    colour.usage |= output_stores(device) ? VK_IMAGE_USAGE_STORAGE_BIT : 0;
    colour.pNext = &list;
    colour.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
    VkImageCreateInfo depth = gpu_image_info(device->own.hud_depth_format, render_size->hud_extent,
                                             VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    if (gpu_image_make(&render_size->hud, &device->gpu, &colour) != VK_SUCCESS ||
        gpu_image_make(&render_size->hud_depth, &device->gpu, &depth) != VK_SUCCESS)
        return false;
    if (device->untouched && !gpu_image_init(&render_size->under_hud, &device->gpu, HUD_FORMAT, render_size->hud_extent,
                                             1, VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT))
        return false;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                      gpu_format_is_srgb(formats[i]) ? &no_storage : NULL,
                                      .image = render_size->hud.handle,
                                      .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                      .format = formats[i],
                                      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        (void)GPU_MAKE(&device->gpu, ImageView, &view, &render_size->hud_views[i]);
    }
    render_size->hud_depth_view =
        gpu_view_aspects(&device->gpu, render_size->hud_depth.handle, depth.format, DEPTH_STENCIL_ASPECTS);
    return render_size->hud_views[0] && render_size->hud_views[1] && render_size->hud_depth_view;
}

VkImage render_size_spare_hud(struct device *device, struct render_size *render_size)
{
    pthread_mutex_lock(&device->objects->lock);
    if (!render_size->spare_hud.handle) {
        VkImageCreateInfo info = gpu_image_info(HUD_FORMAT, render_size->hud_extent,
                                                VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
        gpu_image_make(&render_size->spare_hud, &device->gpu, &info);
    }
    VkImage handle = render_size->spare_hud.handle;
    pthread_mutex_unlock(&device->objects->lock);
    return handle;
}

static uint8_t free_slot(const struct objects *objects)
{
    unsigned taken = 0;
    for (const struct render_size *each = objects->render_sizes; each; each = each->next)
        taken |= 1u << each->slot;
    for (uint8_t slot = 1; slot < EYE_BLOCK_SIZES; slot++)
        if (!(taken & 1u << slot))
            return slot;
    return 0;
}

static unsigned claim_to_be_main(const struct render_size *render_size)
{
    if (!render_size->depth_targets)
        return 0;
    return render_size->has_world ? 2 : 1;
}

static struct render_size *find_main(const struct objects *objects)
{
    struct render_size *main_size = objects->render_sizes;
    for (struct render_size *each = main_size; each; each = each->next)
        if (claim_to_be_main(each) > claim_to_be_main(main_size))
            main_size = each;
    return main_size;
}

static void elect_main(struct device *device)
{
    const struct render_size *main_size = find_main(device->objects);
    device->modes.main_size_slot = main_size ? main_size->slot : 0;
}

struct render_size *render_size_hud(struct render_size *render_size)
{
    while (render_size->hud_owner)
        render_size = render_size->hud_owner;
    return render_size;
}

static void borrow_hud(struct render_size *render_size, struct render_size *owner)
{
    owner->references++;
    render_size->hud_owner = owner;
}

static struct render_size *render_size_create(struct device *device, VkExtent2D game, VkExtent2D real,
                                              struct render_size *window)
{
    if (device->untouched)
        real = game;
    struct render_size *render_size =
        spare_take_locked(device, &device->objects->spare_render_sizes, sizeof *render_size);
    if (!render_size)
        return NULL;
    *render_size = (struct render_size){.game = game, .real = real};
    render_size->scale[0] = (float)real.width / (float)game.width;
    render_size->scale[1] = (float)real.height / (float)game.height;
    render_size->slot = free_slot(device->objects);
    if (!render_size->slot)
        give_up(NO_SHADER,
                "the game keeps targets of more than 7 sizes, so shaders may misplace the pixels of the rest");
    if (window) {
        borrow_hud(render_size, render_size_hud(window));
    } else if (!hud_init(device, render_size)) {
        log_warn("no memory for a HUD image of %u x %u", game.width, game.height);
        hud_finish(device, render_size);
    }
    /* A window that is being dragged makes a render size for each of its sizes. */
    static _Atomic unsigned made;
    (made++ < 8 ? log_info : log_debug)("the game draws at %u x %u; each eye has %u x %u", game.width, game.height,
                                        real.width, real.height);
    return render_size;
}

static void unlink_render_size(struct objects *objects, const struct render_size *render_size)
{
    for (struct render_size **link = &objects->render_sizes; *link; link = &(*link)->next) {
        if (*link == render_size) {
            *link = render_size->next;
            return;
        }
    }
}

static uint32_t packed(VkExtent2D extent)
{
    return extent.width << 16 | extent.height;
}

uint8_t render_size_unscaled_slot(const struct device *device, VkExtent2D extent)
{
    for (uint8_t slot = 1; extent.width && slot < EYE_BLOCK_SIZES; slot++)
        if (device->objects->unscaled_sizes[slot] == packed(extent))
            return slot;
    return 0;
}

bool render_size_any_unscaled(const struct device *device)
{
    for (size_t slot = 1; slot < EYE_BLOCK_SIZES; slot++)
        if (device->objects->unscaled_sizes[slot])
            return true;
    return false;
}

static struct render_size *find(const struct objects *objects, VkExtent2D game, bool is_unscaled)
{
    struct render_size *found = objects->render_sizes;
    while (found && !(extent_equal(found->game, game) && found->is_unscaled == is_unscaled))
        found = found->next;
    return found;
}

static struct render_size *get(struct device *device, VkExtent2D game, struct render_size *window, bool is_unscaled)
{
    struct objects *objects = device->objects;
    /* Outside the lock, as the first call waits for the runtime. */
    VkExtent2D real =
        is_unscaled ? game : memory_budget_fit_eye(device, game, output_eye_extent(device, game, !window), !window);
    pthread_mutex_lock(&objects->lock);
    struct render_size *render_size = find(objects, game, is_unscaled);
    if (!render_size)
        render_size = render_size_create(device, game, real, window);
    if (render_size) {
        unlink_render_size(objects, render_size);
        render_size->next = objects->render_sizes;
        objects->render_sizes = render_size;
        render_size->references++;
        render_size->is_window |= !window && !is_unscaled;
        render_size->is_unscaled = is_unscaled;
        objects->unscaled_sizes[render_size->slot] = is_unscaled ? packed(game) : 0;
        elect_main(device);
    }
    pthread_mutex_unlock(&objects->lock);
    return render_size;
}

struct render_size *render_size_get(struct device *device, VkExtent2D game)
{
    return get(device, game, NULL, false);
}

struct render_size *render_size_get_larger(struct device *device, VkExtent2D game, struct render_size *window)
{
    return get(device, game, window, false);
}

struct render_size *render_size_get_unscaled(struct device *device, VkExtent2D game)
{
    struct render_size *window = render_size_nearest(device, game), *unscaled = get(device, game, window, true);
    render_size_release(device, window);
    return unscaled;
}

struct render_size *render_size_nearest(struct device *device, VkExtent2D extent)
{
    struct objects *objects = device->objects;
    struct render_size *sizes[NEAREST_CANDIDATES], *nearest = NULL;
    struct image_known_size known[NEAREST_CANDIDATES];
    uint32_t count = 0;
    pthread_mutex_lock(&objects->lock);
    for (struct render_size *each = objects->render_sizes; each && count < NEAREST_CANDIDATES; each = each->next) {
        if (each->is_unscaled)
            continue;
        known[count] = (struct image_known_size){{each->game.width, each->game.height}, each->targets > 0};
        sizes[count++] = each;
    }
    if (count) {
        nearest = sizes[image_nearest_size((struct image_size){extent.width, extent.height}, known, count)];
        nearest->references++;
    }
    pthread_mutex_unlock(&objects->lock);
    return nearest;
}

void render_size_count(struct device *device, struct render_size *render_size, bool is_depth, int change)
{
    pthread_mutex_lock(&device->objects->lock);
    render_size->targets += (uint32_t)change;
    if (is_depth)
        render_size->depth_targets += (uint32_t)change;
    elect_main(device);
    pthread_mutex_unlock(&device->objects->lock);
}

void render_size_note_world(struct device *device, const struct render_size *render_size)
{
    pthread_mutex_lock(&device->objects->lock);
    for (struct render_size *each = device->objects->render_sizes; each; each = each->next)
        each->has_world = each == render_size;
    elect_main(device);
    pthread_mutex_unlock(&device->objects->lock);
}

static struct eye_scales scales_of(struct render_size *render_size, unsigned resolution_step)
{
    VkExtent2D drawn = drawn_extent(render_size->real, resolution_step), hud = render_size_hud(render_size)->hud_extent;
    float width = (float)render_size->game.width, height = (float)render_size->game.height;
    return (struct eye_scales){{(float)drawn.width / width, (float)drawn.height / height},
                               {(float)hud.width / width, (float)hud.height / height},
                               {render_size->scale[0], render_size->scale[1]},
                               {render_size->is_unscaled ? width : 0, render_size->is_unscaled ? height : 0}};
}

void render_size_fill_scales(struct device *device, const struct render_size *main_size, unsigned resolution_step,
                             struct eye_block *block)
{
    pthread_mutex_lock(&device->objects->lock);
    if (!main_size)
        main_size = find_main(device->objects);
    for (struct render_size *each = device->objects->render_sizes; each; each = each->next) {
        if (each->slot)
            block->scales[each->slot] = scales_of(each, resolution_step);
        if (each == main_size)
            block->scales[0] = scales_of(each, resolution_step);
    }
    pthread_mutex_unlock(&device->objects->lock);
}

/* The oldest is kept, as a back buffer outlives the sizes of a window that is being dragged. */
struct render_size *render_size_drawn_hud(struct device *device, uint64_t frame, enum hud_split *split)
{
    struct render_size *kept = NULL;
    *split = HUD_WHOLE;
    pthread_mutex_lock(&device->objects->lock);
    for (struct render_size *each = device->objects->render_sizes; each; each = each->next)
        if (each->hud_cleared_frame == frame)
            kept = each;
    for (struct render_size *each = device->objects->render_sizes; each != kept && kept; each = each->next) {
        if (each->hud_cleared_frame != frame)
            continue;
        bool are_joined = render_size_hud(each) == render_size_hud(kept);
        if (!are_joined)
            borrow_hud(render_size_hud(each), render_size_hud(kept));
        *split = MAX(*split, are_joined ? HUD_SPLIT : HUD_JOINED);
    }
    pthread_mutex_unlock(&device->objects->lock);
    return kept;
}

bool render_size_is_copy(VkExtent2D game, VkExtent2D extent)
{
    return image_has_shape_of((struct image_size){extent.width, extent.height},
                              (struct image_size){game.width, game.height});
}

struct render_size *render_size_share(struct device *device, struct render_size *render_size)
{
    pthread_mutex_lock(&device->objects->lock);
    render_size->references++;
    pthread_mutex_unlock(&device->objects->lock);
    return render_size;
}

struct render_size *render_size_find(struct device *device, VkExtent2D extent)
{
    struct objects *objects = device->objects;
    pthread_mutex_lock(&objects->lock);
    struct render_size *found = find(objects, extent, false);
    if (found)
        found->references++;
    pthread_mutex_unlock(&objects->lock);
    return found;
}

void render_size_release(struct device *device, struct render_size *render_size)
{
    if (!render_size)
        return;
    pthread_mutex_lock(&device->objects->lock);
    bool last = --render_size->references == 0;
    if (last) {
        unlink_render_size(device->objects, render_size);
        device->objects->unscaled_sizes[render_size->slot] = 0;
        elect_main(device);
    }
    pthread_mutex_unlock(&device->objects->lock);
    if (last) {
        output_drain(device);
        hud_finish(device, render_size);
        render_size_release(device, render_size->hud_owner);
        spare_give(device, &device->objects->spare_render_sizes, render_size);
    }
}

VkExtent2D render_size_scale(const struct render_size *render_size, VkExtent2D game)
{
    return (VkExtent2D){(uint32_t)MAX(1, lroundf((float)game.width * render_size->scale[0])),
                        (uint32_t)MAX(1, lroundf((float)game.height * render_size->scale[1]))};
}
