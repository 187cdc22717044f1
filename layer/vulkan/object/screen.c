#include "vulkan/object/screen.h"

#include "base/log.h"
#include "classify/image_kind.h"
#include "vulkan/core/output.h"
#include "vulkan/object/format.h"
#include "vulkan/object/objects.h"

#include <math.h>
#include <stdlib.h>

static void hud_finish(struct device *device, struct screen *screen)
{
    for (size_t i = 0; i < COUNT_OF(screen->hud_views); i++)
        device->vk.DestroyImageView(device->handle, screen->hud_views[i], NULL);
    device->vk.DestroyImageView(device->handle, screen->hud_depth_view, NULL);
    gpu_image_finish(&screen->hud, &device->gpu);
    gpu_image_finish(&screen->spare_hud, &device->gpu);
    gpu_image_finish(&screen->hud_depth, &device->gpu);
    screen->hud_views[0] = screen->hud_views[1] = screen->hud_depth_view = VK_NULL_HANDLE;
}

VkExtent2D screen_hud_extent(VkExtent2D game, VkExtent2D real)
{
    uint32_t factor = MAX(1, real.width / MAX(game.width, game.height));
    return (VkExtent2D){game.width * factor, game.height * factor};
}

static bool hud_init(struct device *device, struct screen *screen)
{
    static const VkFormat formats[] = {HUD_FORMAT, VK_FORMAT_R8G8B8A8_SRGB};
    screen->hud_extent = screen_hud_extent(screen->game, screen->real);

    VkImageFormatListCreateInfo list = {VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, NULL, 2, formats};
    VkImageCreateInfo colour = gpu_image_info(HUD_FORMAT, screen->hud_extent,
                                              VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                                  VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    VkImageViewUsageCreateInfo no_storage = {VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, .usage = colour.usage};
    colour.usage |= output_stores(device) ? VK_IMAGE_USAGE_STORAGE_BIT : 0;
    colour.pNext = &list;
    colour.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
    VkImageCreateInfo depth = gpu_image_info(device->objects->hud_depth_format, screen->hud_extent,
                                             VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    if (gpu_image_make(&screen->hud, &device->gpu, &colour) != VK_SUCCESS ||
        gpu_image_make(&screen->hud_depth, &device->gpu, &depth) != VK_SUCCESS)
        return false;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                      gpu_format_is_srgb(formats[i]) ? &no_storage : NULL,
                                      .image = screen->hud.handle,
                                      .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                      .format = formats[i],
                                      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        (void)GPU_MAKE(&device->gpu, ImageView, &view, &screen->hud_views[i]);
    }
    screen->hud_depth_view =
        gpu_view_aspects(&device->gpu, screen->hud_depth.handle, depth.format, DEPTH_STENCIL_ASPECTS);
    return screen->hud_views[0] && screen->hud_views[1] && screen->hud_depth_view;
}

VkImage screen_spare_hud(struct device *device, struct screen *screen)
{
    pthread_mutex_lock(&device->objects->lock);
    if (!screen->spare_hud.handle) {
        VkImageCreateInfo info = gpu_image_info(HUD_FORMAT, screen->hud_extent,
                                                VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
        gpu_image_make(&screen->spare_hud, &device->gpu, &info);
    }
    VkImage handle = screen->spare_hud.handle;
    pthread_mutex_unlock(&device->objects->lock);
    return handle;
}

static struct screen *screen_create(struct device *device, VkExtent2D game, VkExtent2D real)
{
    struct screen *screen = calloc(1, sizeof *screen);
    if (!screen)
        return NULL;
    screen->game = game;
    screen->real = real;
    screen->scale[0] = (float)real.width / (float)game.width;
    screen->scale[1] = (float)real.height / (float)game.height;
    if (!hud_init(device, screen)) {
        log_warn("no memory for a HUD image of %u x %u", game.width, game.height);
        hud_finish(device, screen);
    }
    /* A window that is being dragged makes a screen for each of its sizes. */
    static _Atomic unsigned made;
    (made++ < 8 ? log_info : log_debug)("the game draws at %u x %u; each eye has %u x %u", game.width, game.height,
                                        real.width, real.height);
    return screen;
}

static void unlink_screen(struct objects *objects, const struct screen *screen)
{
    for (struct screen **link = &objects->screens; *link; link = &(*link)->next) {
        if (*link == screen) {
            *link = screen->next;
            return;
        }
    }
}

struct screen *screen_get(struct device *device, VkExtent2D game)
{
    struct objects *objects = device->objects;
    /* Outside the lock, as the first call waits for the runtime. */
    VkExtent2D real = output_eye_extent(device, game);
    pthread_mutex_lock(&objects->lock);
    struct screen *screen = objects->screens;
    while (screen && !extent_equal(screen->game, game))
        screen = screen->next;
    if (!screen)
        screen = screen_create(device, game, real);
    if (screen) {
        unlink_screen(objects, screen);
        screen->next = objects->screens;
        objects->screens = screen;
        screen->references++;
    }
    pthread_mutex_unlock(&objects->lock);
    return screen;
}

bool screen_is_copy(VkExtent2D game, VkExtent2D extent)
{
    return image_has_shape_of((struct image_size){extent.width, extent.height},
                              (struct image_size){game.width, game.height});
}

struct screen *screen_share(struct device *device, struct screen *screen)
{
    pthread_mutex_lock(&device->objects->lock);
    screen->references++;
    pthread_mutex_unlock(&device->objects->lock);
    return screen;
}

struct screen *screen_find(struct device *device, VkExtent2D extent, bool any)
{
    struct objects *objects = device->objects;
    pthread_mutex_lock(&objects->lock);
    struct screen *found = objects->screens;
    while (found && !any && !extent_equal(found->game, extent))
        found = found->next;
    if (found)
        found->references++;
    pthread_mutex_unlock(&objects->lock);
    return found;
}

void screen_release(struct device *device, struct screen *screen)
{
    if (!screen)
        return;
    pthread_mutex_lock(&device->objects->lock);
    bool last = --screen->references == 0;
    if (last)
        unlink_screen(device->objects, screen);
    pthread_mutex_unlock(&device->objects->lock);
    if (last) {
        output_drain(device);
        hud_finish(device, screen);
        free(screen);
    }
}

VkExtent2D screen_scale(const struct screen *screen, VkExtent2D game)
{
    return (VkExtent2D){(uint32_t)MAX(1, lroundf((float)game.width * screen->scale[0])),
                        (uint32_t)MAX(1, lroundf((float)game.height * screen->scale[1]))};
}
