#include "vulkan/wsi/mirror.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/units.h"
#include "vulkan/object/render_size.h"
#include "vulkan/wsi/surface.h"
#include "vulkan/wsi/window.h"

#include <stdlib.h>

#define ACQUIRE_TIMEOUT_NS MILLISECONDS(50) /* a hidden window gives no images at all */
#define SHORTEST_GAP_NS MILLISECONDS(12)    /* a mirror needs no more than a desktop's 60 Hz */
#define RETRY_NS WHOLE_SECONDS(1)

/* Results that are about the window, and that the game would have had without the layer. */
static bool concerns_game(VkResult result)
{
    return result == VK_SUBOPTIMAL_KHR || result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_ERROR_SURFACE_LOST_KHR ||
           result == VK_ERROR_NATIVE_WINDOW_IN_USE_KHR || result == VK_ERROR_DEVICE_LOST;
}

void mirror_note(struct mirror *mirror, VkResult result)
{
    /* An acquire or a present may not say that the window is in use. The game hears that when it makes a swapchain. */
    if (mirror->status >= 0 && concerns_game(result))
        mirror->status = result == VK_ERROR_NATIVE_WINDOW_IN_USE_KHR ? VK_ERROR_OUT_OF_DATE_KHR : result;
}

/* Lets go of all that depends on the driver's swapchain, and returns that. */
static VkSwapchainKHR dismantle(struct mirror *mirror)
{
    struct device *device = mirror->output->device;
    if (mirror->queue) {
        /* Nothing else tells when a present is done with its semaphore. */
        pthread_mutex_lock(&mirror->queue->lock);
        device->vk.QueueWaitIdle(mirror->queue->handle);
        pthread_mutex_unlock(&mirror->queue->lock);
        mirror->queue = NULL;
    }
    for (uint32_t i = 0; i < mirror->image_count; i++) {
        compose_target_finish(&mirror->images[i].target, mirror->composer);
        device->vk.DestroySemaphore(device->handle, mirror->images[i].drawn, NULL);
    }
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        device->vk.DestroySemaphore(device->handle, mirror->acquired[i], NULL);
        mirror->acquired[i] = VK_NULL_HANDLE;
    }
    free(mirror->images);
    mirror->images = NULL;
    mirror->image_count = 0;
    VkSwapchainKHR handle = mirror->handle;
    mirror->handle = VK_NULL_HANDLE;
    return handle;
}

static void destroy_swapchain(struct mirror *mirror, VkSwapchainKHR handle)
{
    struct device *device = mirror->output->device;
    if (handle)
        device->vk.DestroySwapchainKHR(device->handle, handle, NULL);
}

static bool make_semaphore(struct device *device, VkSemaphore *semaphore)
{
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore made;
    if (device->vk.CreateSemaphore(device->handle, &info, NULL, &made) != VK_SUCCESS)
        return false;
    *semaphore = made;
    return true;
}

static bool furnish(struct mirror *mirror)
{
    struct output *output = mirror->output;
    struct device *device = output->device;
    pthread_mutex_lock(&output->record_lock);
    mirror->composer = output_composer(output, mirror->info.imageFormat, mirror->linear);
    pthread_mutex_unlock(&output->record_lock);
    uint32_t count;
    if (!mirror->composer || device->vk.GetSwapchainImagesKHR(device->handle, mirror->handle, &count, NULL))
        return false;
    VkImage handles[count];
    mirror->images = calloc(count, sizeof *mirror->images);
    if (!mirror->images || device->vk.GetSwapchainImagesKHR(device->handle, mirror->handle, &count, handles))
        return false;
    mirror->image_count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (!compose_target_init(&mirror->images[i].target, mirror->composer, handles[i], mirror->info.imageExtent) ||
            !make_semaphore(device, &mirror->images[i].drawn))
            return false;
    }
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        if (!make_semaphore(device, &mirror->acquired[i]) ||
            (!mirror->sources[i].pool && !compose_source_init(&mirror->sources[i], mirror->composer)))
            return false;
    }
    return true;
}

static VkResult fit_window(struct mirror *mirror)
{
    struct device *device = mirror->output->device;
    VkSurfaceCapabilitiesKHR limits;
    VkResult result =
        device->instance->vk.GetPhysicalDeviceSurfaceCapabilitiesKHR(device->physical, mirror->info.surface, &limits);
    if (result != VK_SUCCESS)
        return result;
    VkExtent2D size = limits.currentExtent;
    if (!mirror->window.width)
        mirror->window = size;
    if (size.width != mirror->window.width || size.height != mirror->window.height || !size.width || !size.height)
        return VK_ERROR_OUT_OF_DATE_KHR;
    if (size.width != UINT32_MAX)
        mirror->info.imageExtent = size;
    mirror->info.imageUsage &= limits.supportedUsageFlags;
    mirror->info.minImageCount =
        CLAMP(mirror->info.minImageCount, limits.minImageCount, limits.maxImageCount ? limits.maxImageCount : 16);
    return VK_SUCCESS;
}

/* Takes `old`. */
static VkResult build(struct mirror *mirror, VkPresentModeKHR mode, VkSwapchainKHR old)
{
    struct device *device = mirror->output->device;
    mirror->info.presentMode = mode;
    mirror->info.oldSwapchain = old;
    VkSwapchainKHR handle;
    VkResult result = fit_window(mirror);
    if (result == VK_SUCCESS)
        result = device->vk.CreateSwapchainKHR(device->handle, &mirror->info, NULL, &handle);
    destroy_swapchain(mirror, old);
    if (result == VK_SUCCESS) {
        mirror->handle = handle;
        if (furnish(mirror))
            return VK_SUCCESS;
        destroy_swapchain(mirror, dismantle(mirror));
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    mirror_note(mirror, result);
    mirror->retry_ns = clock_now_ns() + RETRY_NS;
    if (!concerns_game(result))
        log_warn_once("the driver makes no swapchain for the game's window (VkResult %d), so it stays empty", result);
    return result;
}

static VkPresentModeKHR freest_mode(struct device *device, VkSurfaceKHR surface)
{
    VkPresentModeKHR modes[16], best = VK_PRESENT_MODE_FIFO_KHR;
    uint32_t count = COUNT_OF(modes);
    if (device->instance->vk.GetPhysicalDeviceSurfacePresentModesKHR(device->physical, surface, &count, modes) < 0)
        return best;
    for (uint32_t i = 0; i < count && best != VK_PRESENT_MODE_MAILBOX_KHR; i++) {
        if (modes[i] == VK_PRESENT_MODE_MAILBOX_KHR || modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR)
            best = modes[i];
    }
    return best;
}

VkResult mirror_init(struct mirror *mirror, struct output *output, const VkSwapchainCreateInfoKHR *game, bool linear,
                     bool pass_through, struct mirror *old)
{
    struct device *device = output->device;
    *mirror = (struct mirror){.output = output, .game_mode = game->presentMode};
    if (surface_is_headless(device->instance, game->surface))
        return VK_SUCCESS;
    VkSurfaceFormatKHR format = surface_nearest_format(device, game->surface, game->imageFormat, game->imageColorSpace);
    bool is_games = format.format == game->imageFormat && format.colorSpace == game->imageColorSpace;
    mirror->linear = is_games ? linear : surface_space_is_linear(format.colorSpace);
    mirror->free_mode = freest_mode(device, game->surface);
    mirror->info = (VkSwapchainCreateInfoKHR){
        VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = game->surface,
        .minImageCount = MAX(game->minImageCount, 3),
        .imageFormat = format.format,
        .imageColorSpace = format.colorSpace,
        .imageExtent = game->imageExtent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                      (pass_through || device->untouched ? VK_IMAGE_USAGE_TRANSFER_DST_BIT : 0),
        .preTransform = game->preTransform,
        .compositeAlpha = game->compositeAlpha,
        .clipped = game->clipped,
    };
    bool was_free = old && old->info.presentMode != old->game_mode;
    if (old)
        old->info.surface = VK_NULL_HANDLE;
    VkResult result =
        build(mirror, was_free ? mirror->free_mode : mirror->game_mode, old ? dismantle(old) : VK_NULL_HANDLE);
    /* A window that changed size just now is reported at the first acquire, as drivers do. */
    return result != VK_ERROR_OUT_OF_DATE_KHR && concerns_game(result) ? result : VK_SUCCESS;
}

void mirror_finish(struct mirror *mirror)
{
    destroy_swapchain(mirror, dismantle(mirror));
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        if (mirror->sources[i].pool)
            compose_source_finish(&mirror->sources[i], mirror->composer);
    }
}

bool mirror_acquire(struct mirror *mirror, unsigned in_flight_index, bool paced)
{
    struct device *device = mirror->output->device;
    int64_t now_ns = clock_now_ns();
    bool is_too_soon = paced && now_ns - mirror->shown_ns < SHORTEST_GAP_NS;
    if (!mirror->info.surface || mirror->status < 0 || is_too_soon)
        return false;
    /* In FIFO mode some window systems block in the present itself, whatever the acquire's timeout was. */
    VkPresentModeKHR mode = paced ? mirror->free_mode : mirror->game_mode;
    if (mirror->handle ? mode != mirror->info.presentMode : now_ns >= mirror->retry_ns)
        build(mirror, mode, dismantle(mirror));
    if (!mirror->handle)
        return false;
    VkResult result = device->vk.AcquireNextImageKHR(device->handle, mirror->handle, paced ? 0 : ACQUIRE_TIMEOUT_NS,
                                                     mirror->acquired[in_flight_index], VK_NULL_HANDLE, &mirror->index);
    mirror_note(mirror, result);
    if (result != VK_SUCCESS && result != VK_SUBOPTIMAL_KHR)
        return false;
    mirror->shown_ns = now_ns;
    return true;
}

void mirror_record(struct mirror *mirror, unsigned in_flight_index, VkCommandBuffer commands,
                   const struct frame_images *images, const struct ipc_frame *frame, bool side_by_side)
{
    const struct gpu *gpu = &mirror->output->device->gpu;
    const struct compose_target *target = &mirror->images[mirror->index].target;
    struct compose_draw draw = {commands, target, &mirror->sources[in_flight_index], frame};
    frame_images_show(images, frame, &mirror->sources[in_flight_index], mirror->composer);
    gpu_transition(gpu, commands, target->image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    if (side_by_side)
        window_draw_side_by_side(mirror->composer, draw);
    else
        window_draw_mirror(mirror->composer, draw);
    gpu_transition(gpu, commands, target->image, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                   VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

bool mirror_is_like(const struct mirror *mirror, const struct colour_source *colour)
{
    const VkSwapchainCreateInfoKHR *info = &mirror->info;
    return mirror->handle && info->imageUsage & VK_IMAGE_USAGE_TRANSFER_DST_BIT &&
           info->imageFormat == colour->format && extent_equal(info->imageExtent, colour->extent);
}

void mirror_record_copy(struct mirror *mirror, VkCommandBuffer commands, VkImage image)
{
    const struct device *device = mirror->output->device;
    const struct compose_target *target = &mirror->images[mirror->index].target;
    const VkImageSubresourceLayers first = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    VkImageCopy region = {first, {0}, first, {0}, {target->extent.width, target->extent.height, 1}};
    gpu_transition(&device->gpu, commands, target->image, VK_IMAGE_LAYOUT_UNDEFINED,
                   VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    device->vk.CmdCopyImage(commands, image, BACKBUFFER_PRESENT_LAYOUT, target->image,
                            VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
    gpu_transition(&device->gpu, commands, target->image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                   VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

void mirror_present(struct mirror *mirror, struct queue *queue)
{
    VkPresentInfoKHR info = {
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &mirror->images[mirror->index].drawn,
        .swapchainCount = 1,
        .pSwapchains = &mirror->handle,
        .pImageIndices = &mirror->index,
    };
    mirror->queue = queue;
    pthread_mutex_lock(&queue->lock);
    VkResult result = queue->device->vk.QueuePresentKHR(queue->handle, &info);
    pthread_mutex_unlock(&queue->lock);
    mirror_note(mirror, result);
    if (result < 0 && !concerns_game(result))
        destroy_swapchain(mirror, dismantle(mirror));
}

void mirror_reset(struct mirror *mirror, unsigned in_flight_index, struct queue *queue)
{
    /* A semaphore may not be destroyed while the window system has yet to signal it. */
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .waitSemaphoreCount = 1,
                          .pWaitSemaphores = &mirror->acquired[in_flight_index], .pWaitDstStageMask = &stage};
    queue_submit_one(queue, &batch, VK_NULL_HANDLE);
    mirror->queue = queue;
    destroy_swapchain(mirror, dismantle(mirror));
}
