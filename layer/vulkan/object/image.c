#include "vulkan/object/image.h"

#include "base/options.h"
#include "vulkan/core/output.h"
#include "vulkan/object/descriptor_buffer.h"
#include "vulkan/object/format.h"
#include "vulkan/object/image_memory.h"
#include "vulkan/object/image_plan.h"
#include "vulkan/object/own_memory.h"
#include "vulkan/object/under_hud.h"

static int32_t scale_edge(int64_t edge, uint32_t game, uint32_t real)
{
    return (int32_t)((2 * CLAMP(edge, 0, game) * real + game) / (2 * (int64_t)game));
}

VkRect2D scale_rect(VkRect2D rect, VkExtent2D game, VkExtent2D real)
{
    int32_t left = scale_edge(rect.offset.x, game.width, real.width);
    int32_t top = scale_edge(rect.offset.y, game.height, real.height);
    int32_t right = scale_edge((int64_t)rect.offset.x + rect.extent.width, game.width, real.width);
    int32_t bottom = scale_edge((int64_t)rect.offset.y + rect.extent.height, game.height, real.height);
    return (VkRect2D){{left, top}, {(uint32_t)(right - left), (uint32_t)(bottom - top)}};
}

bool image_fit_range(const struct image *image, VkImageSubresourceRange *range)
{
    if (!image_has_eyes(image) || image->untouched)
        return true;
    bool exists = range->baseMipLevel < image->level_count;
    range->layerCount = MIN(range->layerCount, image->layer_count - range->baseArrayLayer) * image->kind;
    range->baseArrayLayer *= image->kind;
    range->baseMipLevel = MIN(range->baseMipLevel, image->level_count - 1);
    range->levelCount = MIN(range->levelCount, image->level_count - range->baseMipLevel);
    return exists;
}

static unsigned eye_view_bit(uint64_t view_handle)
{
    return (unsigned)((view_handle * 0x9e3779b97f4a7c15u) >> 40) % (64 * EYE_VIEW_WORDS);
}

bool views_of_textures_are_kept(void)
{
    const struct options *chosen = options();
    return chosen->draw_rules.count || chosen->inspect;
}

bool view_may_hold_scene(const struct device *device, uint64_t view_handle)
{
    unsigned bit = eye_view_bit(view_handle);
    if (!(device->objects->eye_views[bit / 64] >> bit % 64 & 1) && !device->inference.has_single_scene)
        return false;
    const struct image *image = image_of_view(device, view_handle);
    return image && (image_has_eyes(image) || inference_may_be_single_scene(&device->inference, image->id));
}

VkExtent2D image_proxy_extent(const struct image *image, enum image_proxy which)
{
    VkExtent2D larger = {MAX(image->game.width, image->real.width), MAX(image->game.height, image->real.height)};
    return which == PROXY_OF_GAME ? image->game : larger;
}

VkImage image_proxy(struct device *device, struct image *image, enum image_proxy which)
{
    struct gpu_image *proxy = &image->proxies[which];
    pthread_mutex_lock(&device->objects->lock);
    if (!proxy->handle) {
        VkImageCreateInfo info = gpu_image_info(image->format, image_proxy_extent(image, which),
                                                VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
        info.arrayLayers = which == PROXY_OF_GAME ? image->layer_count : 1;
        gpu_image_make(proxy, &device->gpu, &info);
    }
    VkImage handle = proxy->handle;
    pthread_mutex_unlock(&device->objects->lock);
    return handle;
}

VkImageView image_own_view(struct device *device, struct image *image)
{
    pthread_mutex_lock(&device->objects->lock);
    VkImageAspectFlags aspect = image->aspects & ~(VkImageAspectFlags)VK_IMAGE_ASPECT_STENCIL_BIT;
    if (!image->own_view && image->usage & VK_IMAGE_USAGE_SAMPLED_BIT && aspect)
        image->own_view = gpu_view_aspects(&device->gpu, image->handle, image->format, aspect);
    pthread_mutex_unlock(&device->objects->lock);
    return image->own_view;
}

struct kept_depth *image_kept_depth(struct device *device, struct image *image, uint32_t turn)
{
    struct kept_depth *kept = &image->kept_depths[turn % KEPT_DEPTHS];
    if (!(image->usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) || !image_own_view(device, image))
        return NULL;
    VkImageCreateInfo info = gpu_image_info(image->format, image->real,
                                            VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                                VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    info.samples = image->samples;
    pthread_mutex_lock(&device->objects->lock);
    if (!kept->copy.handle && gpu_image_make(&kept->copy, &device->gpu, &info) == VK_SUCCESS)
        kept->copy.view = gpu_view_aspects(&device->gpu, kept->copy.handle, image->format, VK_IMAGE_ASPECT_DEPTH_BIT);
    bool is_made = kept->copy.view;
    pthread_mutex_unlock(&device->objects->lock);
    return is_made ? kept : NULL;
}

static void image_destroy(struct device *device, struct image *image)
{
    if (!image)
        return;
    if (image->own_view)
        output_drain(device);
    device->vk.DestroyImageView(device->handle, image->own_view, NULL);
    for (size_t i = 0; i < PROXY_COUNT; i++)
        gpu_image_finish(&image->proxies[i], &device->gpu);
    for (size_t i = 0; i < KEPT_DEPTHS; i++)
        gpu_image_finish(&image->kept_depths[i].copy, &device->gpu);
    under_hud_forget(device, image);
    own_memory_release(device, image->own_memory);
    image_plan_finish(device, image);
    image->kind = IMAGE_SINGLE;
    spare_give(device, &device->objects->spare_images, image);
}

/* Takes an image out of its map, where a submit or a present may be looking for it. */
static void image_forget(struct device *device, VkImage handle)
{
    frame_lock(device);
    struct image *image = OBJECT_TAKE(device, OBJECT_IMAGE, handle);
    frame_unlock(device);
    image_destroy(device, image);
}

VkResult backbuffer_init(struct backbuffer *made, struct device *device, const VkImageCreateInfo *info,
                         bool pass_through)
{
    struct planned_image *planned = spare_take(device, &device->objects->spare_images, sizeof *planned);
    struct image *image = planned ? &planned->image : NULL;
    VkExtent2D size = {info->extent.width, info->extent.height};
    struct render_size *render_size = image && !pass_through ? render_size_get(device, size) : NULL;
    *made = (struct backbuffer){0};
    if (!image || (!render_size && !pass_through)) {
        spare_give(device, &device->objects->spare_images, image);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    VkImageCreateInfo real;
    image_plan_for_swapchain(device, info, render_size, planned, &real);
    struct gpu_image own;
    VkResult result = gpu_image_make(&own, &device->gpu, &real);
    image->handle = image->presented_as = own.handle;
    image->id = ++device->inference.image_ids;
    if (result == VK_SUCCESS)
        image_plan_count(device, image);
    if (result == VK_SUCCESS && !OBJECT_PUT(device, OBJECT_IMAGE, own.handle, image)) {
        gpu_image_finish(&own, &device->gpu);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (result == VK_SUCCESS)
        *made = (struct backbuffer){own.handle, own.memory};
    else
        image_destroy(device, image);
    return result;
}

void backbuffer_finish(struct backbuffer *image, struct device *device)
{
    image_forget(device, image->handle);
    gpu_image_finish(&(struct gpu_image){image->handle, image->memory}, &device->gpu);
    *image = (struct backbuffer){0};
}

/* The driver must not hear of the layer's swapchain. */
static VkResult create_real(struct device *device, const VkImageCreateInfo *asked, struct planned_image *planned,
                            const VkAllocationCallbacks *allocator, VkImage *made)
{
    const VkImageSwapchainCreateInfoKHR *shared =
        chain_find(asked->pNext, VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR);
    struct arena arena = {0};
    VkImageCreateInfo real;
    if (shared && shared->swapchain) {
        const struct image *original =
            OBJECT_GET(device, OBJECT_IMAGE, output_swapchain_image(device, shared->swapchain, 0)->handle);
        struct render_size *render_size = original->pass_through ? NULL : render_size_get(device, original->game);
        image_plan_for_swapchain(device, asked, render_size, planned, &real);
        real.pNext = chain_copy(&arena, real.pNext);
        chain_remove(&real, shared->sType);
    } else {
        image_plan(device, asked, planned, &real);
        image_memory_plan(device, asked, &planned->image);
    }
    VkResult result =
        arena.failed ? VK_ERROR_OUT_OF_HOST_MEMORY : device->vk.CreateImage(device->handle, &real, allocator, made);
    arena_finish(&arena);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateImage(VkDevice handle, const VkImageCreateInfo *asked,
                                                        const VkAllocationCallbacks *allocator, VkImage *made)
{
    struct device *device = device_of(handle);
    struct planned_image *planned = spare_take(device, &device->objects->spare_images, sizeof *planned);
    if (!planned)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    struct image *image = &planned->image;
    VkResult result = create_real(device, asked, planned, allocator, made);
    if (result == VK_SUCCESS) {
        image->handle = *made;
        image->id = ++device->inference.image_ids;
        image_plan_count(device, image);
        result = OR_UNDO(OBJECT_PUT(device, OBJECT_IMAGE, *made, image), device, Image, *made, allocator);
    }
    if (result != VK_SUCCESS) {
        image_destroy(device, image);
    } else if (image->kind == IMAGE_UNSCALED && render_size_unscaled_slot(device, image->game)) {
        frame_lock(device);
        image_adopt_scene(device, image->game);
        frame_unlock(device);
    }
    return result;
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyImage(VkDevice handle, VkImage image,
                                                     const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    image_forget(device, image);
    device->vk.DestroyImage(handle, image, allocator);
}

static bool is_for_shaders(const VkImageViewCreateInfo *view, const struct image *image)
{
    const VkImageViewUsageCreateInfo *usage = chain_find(view->pNext, VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO);
    return (usage ? usage->usage : image->usage) & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateImageView(VkDevice handle, const VkImageViewCreateInfo *asked,
                                                            const VkAllocationCallbacks *allocator, VkImageView *made)
{
    struct device *device = device_of(handle);
    const struct image *image = OBJECT_GET(device, OBJECT_IMAGE, asked->image);
    VkImageViewCreateInfo info = *asked;
    if (info.viewType == VK_IMAGE_VIEW_TYPE_2D && !device->untouched) {
        info.viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
        info.subresourceRange.layerCount = 1;
    }
    /* Some engines make each screen texture an array of one slice. */
    if (asked->viewType == VK_IMAGE_VIEW_TYPE_2D_ARRAY && image_has_eyes(image) && is_for_shaders(asked, image))
        device->modes.has_eye_arrays = true;
    image_fit_range(image, &info.subresourceRange);
    VkResult result = device->vk.CreateImageView(handle, &info, allocator, made);
    const VkImageUsageFlags attachment = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                         VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT |
                                         VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
    if (result != VK_SUCCESS || !image)
        return result;
    bool is_texture = !image_has_eyes(image) && !(image->usage & attachment);
    if (is_texture && !views_of_textures_are_kept())
        return result;

    unsigned bit = eye_view_bit(KEY(*made));
    device->objects->eye_views[bit / 64] |= (uint64_t)image_has_eyes(image) << bit % 64;
    const VkImageViewUsageCreateInfo *usage = chain_find(info.pNext, VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO);
    struct image_view *view = spare_take(device, &device->objects->spare_views, sizeof *view);
    if (view)
        *view = (struct image_view){is_texture ? VK_NULL_HANDLE : info.image, info.format,
                                    usage ? usage->usage : image->usage, info.subresourceRange.baseMipLevel,
                                    .size = image->game};
    result = OR_UNDO(view && OBJECT_PUT(device, OBJECT_VIEW, *made, view), device, ImageView, *made, allocator);
    if (result != VK_SUCCESS)
        spare_give(device, &device->objects->spare_views, view);
    return result;
}

static VKAPI_ATTR void VKAPI_CALL layer_DestroyImageView(VkDevice handle, VkImageView view,
                                                         const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    struct image_view *record = OBJECT_TAKE(device, OBJECT_VIEW, view);
    if (record)
        descriptor_buffer_forget_view(device, record);
    spare_give(device, &device->objects->spare_views, record);
    device->vk.DestroyImageView(handle, view, allocator);
}

const struct entry_point image_entry_points[] = {ENTRY_POINT(CreateImage),
                                                 ENTRY_POINT(DestroyImage),
                                                 ENTRY_POINT(CreateImageView),
                                                 ENTRY_POINT(DestroyImageView),
                                                 {0}};
