#include "scripted_app.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PATIENCE_NS UINT64_C(100000000000)
#define PLACE_WIDTH 400 /* windows stand side by side, so that none hides another */

static xcb_connection_t *connection;

static void x_sync(void)
{
    free(xcb_get_input_focus_reply(connection, xcb_get_input_focus(connection), NULL));
}

static void open_x_window(struct window *window, int place)
{
    if (!connection)
        connection = xcb_connect(NULL, NULL);
    if (xcb_connection_has_error(connection))
        die("no X display");
    const xcb_screen_t *screen = xcb_setup_roots_iterator(xcb_get_setup(connection)).data;
    window->xcb = xcb_generate_id(connection);
    xcb_create_window(connection, XCB_COPY_FROM_PARENT, window->xcb, screen->root, (int16_t)(place * PLACE_WIDTH), 0,
                      window->size.width, window->size.height, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, screen->root_visual, 0,
                      NULL);
    xcb_map_window(connection, window->xcb);
    x_sync();
    VkXcbSurfaceCreateInfoKHR info = {VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR, .connection = connection,
                                      .window = window->xcb};
    CHECK(vkCreateXcbSurfaceKHR(instance, &info, NULL, &window->surface));
}

void window_open(struct window *window, int place, bool headless)
{
    VkHeadlessSurfaceCreateInfoEXT info = {VK_STRUCTURE_TYPE_HEADLESS_SURFACE_CREATE_INFO_EXT};
    if (headless)
        CHECK(vkCreateHeadlessSurfaceEXT(instance, &info, NULL, &window->surface));
    else
        open_x_window(window, place);
    device_open(window->device);
    VkBool32 supported;
    CHECK(vkGetPhysicalDeviceSurfaceSupportKHR(physical, 0, window->surface, &supported));
    if (!supported)
        die("the queue cannot present");
    window_rebuild(window, false);
}

static void chain_finish(struct device *device, struct chain *chain)
{
    CHECK(vkDeviceWaitIdle(device->handle));
    scene_finish(device, chain);
    for (uint32_t i = 0; chain->has_aliases && i < chain->count; i++)
        vkDestroyImage(device->handle, chain->images[i], NULL);
    vkDestroySwapchainKHR(device->handle, chain->handle, NULL);
    for (uint32_t i = 0; i < chain->count; i++)
        vkDestroySemaphore(device->handle, chain->drawn[i], NULL);
    vkDestroySemaphore(device->handle, chain->acquired, NULL);
}

void window_close(struct window *window)
{
    chain_finish(window->device, &window->chain);
    device_close(window->device);
    vkDestroySurfaceKHR(instance, window->surface, NULL);
    if (window->xcb) {
        xcb_destroy_window(connection, window->xcb);
        x_sync();
    }
    *window = (struct window){0};
}

void window_resize(struct window *window, VkExtent2D size)
{
    window->size = size;
    if (!window->xcb)
        return;
    xcb_configure_window(connection, window->xcb, XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT,
                         (uint32_t[]){size.width, size.height});
    x_sync();
}

void window_cover(const struct window *window)
{
    xcb_window_t child = xcb_generate_id(connection);
    xcb_create_window(connection, XCB_COPY_FROM_PARENT, child, window->xcb, 0, 0, 8, 8, 0,
                      XCB_WINDOW_CLASS_INPUT_OUTPUT, XCB_COPY_FROM_PARENT, 0, NULL);
    xcb_map_window(connection, child);
    x_sync();
}

void await_fence(const struct device *device)
{
    CHECK(vkWaitForFences(device->handle, 1, &device->fence, VK_TRUE, PATIENCE_NS));
    CHECK(vkResetFences(device->handle, 1, &device->fence));
}

/* Engines name their objects and hang their own records on them. */
static void label(const struct window *window)
{
    VkDevice device = window->device->handle;
    uint64_t handle = (uint64_t)window->chain.handle, kept = 0;
    VkDebugUtilsObjectNameInfoEXT name = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                          VK_OBJECT_TYPE_SWAPCHAIN_KHR, handle, "the swapchain"};
    CHECK(((PFN_vkSetDebugUtilsObjectNameEXT)vkGetInstanceProcAddr(instance, "vkSetDebugUtilsObjectNameEXT"))(device,
                                                                                                              &name));
    VkPrivateDataSlot slot;
    CHECK(vkCreatePrivateDataSlot(
        device, &(VkPrivateDataSlotCreateInfo){VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO}, NULL, &slot));
    CHECK(vkSetPrivateData(device, VK_OBJECT_TYPE_SWAPCHAIN_KHR, handle, slot, 42));
    vkGetPrivateData(device, VK_OBJECT_TYPE_SWAPCHAIN_KHR, handle, slot, &kept);
    vkDestroyPrivateDataSlot(device, slot, NULL);
    if (kept != 42)
        die("the swapchain lost its private data");
}

static VkResult create_swapchain(struct window *window, VkSwapchainKHR *old)
{
    VkSurfaceCapabilitiesKHR limits;
    CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(physical, window->surface, &limits));
    window->chain.extent = limits.currentExtent.width == UINT32_MAX ? window->size : limits.currentExtent;
    if (limits.maxImageArrayLayers > 1)
        puts("a stereo monitor");
    bool mutable_format = window->view_format != window->format.format;
    VkImageFormatListCreateInfo formats = {VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, NULL, 2,
                                           (VkFormat[]){window->format.format, window->view_format}};
    VkSwapchainCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        mutable_format ? &formats : NULL,
        mutable_format ? VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR : 0,
        .surface = window->surface,
        .minImageCount = window->image_count ? window->image_count : limits.minImageCount,
        .imageFormat = window->format.format,
        .imageColorSpace = window->format.colorSpace,
        .imageExtent = window->chain.extent,
        .imageArrayLayers = 1,
        .imageUsage = window->record == record_offscreen
                          ? VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                          : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = window->mode,
        .oldSwapchain = *old,
    };
    /* It is retired whether or not the call succeeds. */
    *old = VK_NULL_HANDLE;
    return vkCreateSwapchainKHR(window->device->handle, &info, NULL, &window->chain.handle);
}

static void make_aliases(struct window *window)
{
    VkDevice device = window->device->handle;
    struct chain *chain = &window->chain;
    VkImageCreateInfo info = gpu_image_info(window->format.format, chain->extent, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    info.pNext =
        &(VkImageSwapchainCreateInfoKHR){VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR, NULL, chain->handle};
    for (uint32_t i = 0; i < chain->count; i++) {
        CHECK(vkCreateImage(device, &info, NULL, &chain->images[i]));
        VkBindImageMemorySwapchainInfoKHR place = {VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR, NULL,
                                                   chain->handle, i};
        VkBindImageMemoryInfo bind = {VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, &place, chain->images[i]};
        CHECK(vkBindImageMemory2(device, 1, &bind));
    }
    chain->has_aliases = true;
}

void window_rebuild(struct window *window, bool hold)
{
    struct device *device = window->device;
    struct chain old = window->chain, *chain = &window->chain;
    uint32_t held;
    if (hold &&
        vkAcquireNextImageKHR(device->handle, old.handle, PATIENCE_NS, VK_NULL_HANDLE, device->fence, &held) >= 0)
        await_fence(device);
    *chain = (struct chain){.count = MOST_IMAGES, .extent = window->size};
    if (window->keeps && old.extent.width == window->size.width && old.extent.height == window->size.height) {
        chain->depth = old.depth;
        chain->colour = old.colour;
        old.depth = old.colour = (struct image){0};
    }
    if (window->early)
        scene_init_targets(window);
    VkSwapchainKHR predecessor = old.handle;
    CHECK(create_swapchain(window, &predecessor));
    if (old.handle)
        chain_finish(device, &old);
    label(window);
    CHECK(vkGetSwapchainImagesKHR(device->handle, chain->handle, &chain->count, chain->images));
    if (window->aliased)
        make_aliases(window);
    VkSemaphoreCreateInfo semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    CHECK(vkCreateSemaphore(device->handle, &semaphore, NULL, &chain->acquired));
    for (uint32_t i = 0; i < chain->count; i++)
        CHECK(vkCreateSemaphore(device->handle, &semaphore, NULL, &chain->drawn[i]));
    scene_init(window);
    printf("swapchain %ux%u with %u images\n", chain->extent.width, chain->extent.height, chain->count);
}

static VkResult record(const struct window *window, uint32_t index)
{
    VkCommandBuffer commands = commands_begin(window->device);
    scene_record(window, index);
    return vkEndCommandBuffer(commands);
}

/* Hands back every image that can be had, which a swapchain that lost count of them would not survive. */
void window_take_and_release(struct window *window)
{
    struct device *device = window->device;
    uint32_t index;
    for (uint32_t i = 0; i <= window->chain.count; i++) {
        if (vkAcquireNextImageKHR(device->handle, window->chain.handle, PATIENCE_NS, VK_NULL_HANDLE, device->fence,
                                  &index) != VK_SUCCESS)
            die("a released image is not free");
        await_fence(device);
        VkReleaseSwapchainImagesInfoEXT info = {VK_STRUCTURE_TYPE_RELEASE_SWAPCHAIN_IMAGES_INFO_EXT, NULL,
                                                window->chain.handle, 1, &index};
        CHECK(DEVICE_CALL(window, vkReleaseSwapchainImagesEXT)(device->handle, &info));
    }
}

VkResult window_present(struct window *window, uint32_t index)
{
    struct device *device = window->device;
    struct chain *chain = &window->chain;
    uint64_t id = ++chain->presents;
    bool by_id = window->paced && device->has_present_wait, by_fence = window->paced && device->has_maintenance;
    VkPresentIdKHR ids = {VK_STRUCTURE_TYPE_PRESENT_ID_KHR, NULL, 1, &id};
    VkSwapchainPresentFenceInfoEXT fences = {VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_FENCE_INFO_EXT, by_id ? &ids : NULL, 1,
                                             &device->fence};
    VkPresentInfoKHR info = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                             by_fence ? &fences : fences.pNext,
                             1,
                             &chain->drawn[index],
                             1,
                             &chain->handle,
                             &index};
    pthread_mutex_lock(&queue_lock);
    VkResult result = vkQueuePresentKHR(device->queue, &info);
    pthread_mutex_unlock(&queue_lock);
    if (by_fence) {
        await_fence(device);
        window_take_and_release(window);
        puts("waited for the present's fence");
    }
    if (by_id) {
        PFN_vkWaitForPresentKHR wait = DEVICE_CALL(window, vkWaitForPresentKHR);
        if (wait(device->handle, chain->handle, id, PATIENCE_NS) != VK_SUCCESS ||
            wait(device->handle, chain->handle, id + 1, 1000) != VK_TIMEOUT)
            die("vkWaitForPresentKHR");
        puts("waited for the present's id");
    }
    return result;
}

/* Acquires an image and draws into it. */
VkResult window_render(const struct window *window, uint32_t *index)
{
    const struct device *device = window->device;
    const struct chain *chain = &window->chain;
    VkResult result =
        vkAcquireNextImageKHR(device->handle, chain->handle, PATIENCE_NS, chain->acquired, VK_NULL_HANDLE, index);
    if (result != VK_SUCCESS && result != VK_SUBOPTIMAL_KHR)
        return result;
    CHECK(record(window, *index));
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 1, &chain->acquired, &stage, 1, &device->commands, 1,
                          &chain->drawn[*index]};
    pthread_mutex_lock(&queue_lock);
    CHECK(vkQueueSubmit(device->queue, 1, &batch, device->fence));
    pthread_mutex_unlock(&queue_lock);
    await_fence(device);
    return VK_SUCCESS;
}

struct late_present {
    struct window window;
    uint32_t index;
};

static void *present_late(void *context)
{
    struct late_present *late = context;
    window_present(&late->window, late->index);
    return NULL;
}

void window_race(struct window *window, unsigned head_start_us)
{
    struct late_present late = {*window};
    pthread_t thread;
    if (window_render(window, &late.index) != VK_SUCCESS || pthread_create(&thread, NULL, present_late, &late))
        die("no frame to present from a thread");
    usleep(head_start_us);
    VkSwapchainKHR predecessor = window->chain.handle;
    window->chain = (struct chain){0};
    CHECK(create_swapchain(window, &predecessor));
    pthread_join(thread, NULL);
    chain_finish(window->device, &late.window.chain);
    window_rebuild(window, false);
}

void window_draw(struct window *window)
{
    uint32_t index;
    VkResult result = window_render(window, &index);
    if (result == VK_SUCCESS)
        result = window_present(window, index);
    if (result == VK_SUBOPTIMAL_KHR && window->deaf)
        return;
    if (result == VK_SUBOPTIMAL_KHR || result == VK_ERROR_OUT_OF_DATE_KHR)
        window_rebuild(window, false);
    else if (result > 0)
        die("no image to draw into");
    else
        succeeded(result, "acquire or present", 0);
}

void window_save(const struct window *window, const char *path)
{
    CHECK(vkDeviceWaitIdle(window->device->handle));
    VkExtent2D size = window->size;
    /* A runtime's own window may have covered it. */
    xcb_configure_window(connection, window->xcb, XCB_CONFIG_WINDOW_STACK_MODE, (uint32_t[]){XCB_STACK_MODE_ABOVE});
    xcb_get_image_reply_t *image = xcb_get_image_reply(
        connection,
        xcb_get_image(connection, XCB_IMAGE_FORMAT_Z_PIXMAP, window->xcb, 0, 0, size.width, size.height, ~0U), NULL);
    FILE *file = fopen(path, "wb");
    if (!image || !file)
        die("cannot save the window");
    const uint8_t *bgra = xcb_get_image_data(image);
    (void)fprintf(file, "P6 %u %u 255\n", size.width, size.height);
    for (uint32_t i = 0; i < size.width * size.height; i++, bgra += 4)
        (void)fwrite((uint8_t[]){bgra[2], bgra[1], bgra[0]}, 3, 1, file);
    if (fclose(file))
        die("cannot save the window");
    free(image);
}
