#define VK_USE_PLATFORM_XCB_KHR
#include "engine/display.h"

#define PRESENT_WAIT_NS 20000000000u

static struct {
    xcb_connection_t *connection;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    struct image images[MAX_SLOTS];
    VkSemaphore acquired[MAX_SLOTS + 1], drawn[MAX_SLOTS];
    uint64_t presents;
    uint32_t own_count; /* of images, without a swapchain */
    bool waits;
} display;

static void create_window(VkExtent2D extent)
{
    display.connection = xcb_connect(NULL, NULL);
    if (xcb_connection_has_error(display.connection))
        die("cannot open the X display");
    xcb_screen_t *root = xcb_setup_roots_iterator(xcb_get_setup(display.connection)).data;
    xcb_window_t window = xcb_generate_id(display.connection);
    xcb_create_window(display.connection, XCB_COPY_FROM_PARENT, window, root->root, 0, 0, extent.width, extent.height,
                      0, XCB_WINDOW_CLASS_INPUT_OUTPUT, root->root_visual, 0, NULL);
    xcb_map_window(display.connection, window);
    xcb_flush(display.connection);
    VkXcbSurfaceCreateInfoKHR info = {TYPE(XCB_SURFACE_CREATE_INFO_KHR), .connection = display.connection,
                                      .window = window};
    CHECK(vkCreateXcbSurfaceKHR(gpu.instance, &info, NULL, &display.surface));
}

static VkFormat choose_format(void)
{
    if (chosen("surface", "none"))
        return chosen("format", "srgb") || chosen("format", "16f") ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_R8G8B8A8_UNORM;
    if (chosen("format", "10bit"))
        return VK_FORMAT_A2B10G10R10_UNORM_PACK32;
    if (chosen("format", "16f"))
        return VK_FORMAT_R16G16B16A16_SFLOAT;
    return chosen("format", "srgb") ? VK_FORMAT_B8G8R8A8_SRGB : VK_FORMAT_B8G8R8A8_UNORM;
}

void display_describe(struct image *screen)
{
    float size[2];
    if (!numbers("size", size, 2) || size[0] < 1 || size[1] < 1)
        die("size must be positive");
    screen->extent = (VkExtent2D){(uint32_t)size[0], (uint32_t)size[1]};
    screen->format = choose_format();
}

static VkColorSpaceKHR color_space_of(VkFormat format)
{
    VkSurfaceFormatKHR formats[64];
    uint32_t count = COUNT_OF(formats);
    CHECK(vkGetPhysicalDeviceSurfaceFormatsKHR(gpu.physical, display.surface, &count, formats));
    for (uint32_t i = 0; i < count; i++)
        if (formats[i].format == format)
            return formats[i].colorSpace;
    unsupported("such surface format");
}

static void create_swapchain(const struct image *screen)
{
    VkBool32 supported;
    VkSurfaceCapabilitiesKHR limits;
    CHECK(vkGetPhysicalDeviceSurfaceSupportKHR(gpu.physical, 0, display.surface, &supported));
    CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu.physical, display.surface, &limits));
    if (!supported)
        die("the first queue family cannot present");
    VkSwapchainCreateInfoKHR info = {TYPE(SWAPCHAIN_CREATE_INFO_KHR),
                                     .surface = display.surface,
                                     .minImageCount = MAX((uint32_t)number("images"), limits.minImageCount),
                                     .imageFormat = screen->format,
                                     .imageColorSpace = color_space_of(screen->format),
                                     .imageExtent = screen->extent,
                                     .imageArrayLayers = 1,
                                     .imageUsage = screen->usage,
                                     .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                     .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                     .presentMode = chosen("present", "immediate") ? VK_PRESENT_MODE_IMMEDIATE_KHR
                                                                                   : VK_PRESENT_MODE_FIFO_KHR,
                                     .clipped = true};
    CREATE(SwapchainKHR, &info, &display.swapchain);
}

uint32_t display_init(struct image *screen)
{
    if (chosen("surface", "none")) {
        screen->usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
        /* Taking turns among several costs cache misses, which a benchmark's baseline must have too. */
        display.own_count = enabled("timings") ? (uint32_t)CLAMP(number("images"), 1, MAX_SLOTS) : 1;
        for (uint32_t i = 0; i < display.own_count; i++) {
            display.images[i] = *screen;
            image_init(&display.images[i]);
        }
        *screen = display.images[0];
        return display.own_count;
    }
    if (chosen("surface", "xcb")) {
        create_window(screen->extent);
    } else {
        PFN_vkCreateHeadlessSurfaceEXT create =
            (PFN_vkCreateHeadlessSurfaceEXT)vkGetInstanceProcAddr(gpu.instance, "vkCreateHeadlessSurfaceEXT");
        VkHeadlessSurfaceCreateInfoEXT info = {TYPE(HEADLESS_SURFACE_CREATE_INFO_EXT)};
        CHECK(create(gpu.instance, &info, NULL, &display.surface));
    }
    create_swapchain(screen);
    display.waits = chosen("present", "wait");

    VkImage handles[MAX_SLOTS];
    uint32_t count;
    CHECK(vkGetSwapchainImagesKHR(gpu.device, display.swapchain, &count, NULL));
    if (count > MAX_SLOTS)
        die("the swapchain has %u images", count);
    CHECK(vkGetSwapchainImagesKHR(gpu.device, display.swapchain, &count, handles));
    VkSemaphoreCreateInfo semaphore = {TYPE(SEMAPHORE_CREATE_INFO)};
    screen->rest = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR;
    for (uint32_t i = 0; i < count; i++) {
        display.images[i] = *screen;
        display.images[i].handle = handles[i];
        image_make_views(&display.images[i]);
        CREATE(Semaphore, &semaphore, &display.drawn[i]);
        CREATE(Semaphore, &semaphore, &display.acquired[i]);
    }
    CREATE(Semaphore, &semaphore, &display.acquired[MAX_SLOTS]);
    return count;
}

void display_finish(void)
{
    if (display.surface)
        vkDestroySurfaceKHR(gpu.instance, display.surface, NULL);
    vkDestroyInstance(gpu.instance, NULL);
    if (display.connection)
        xcb_disconnect(display.connection);
}

void display_select(struct image *screen, uint32_t slot)
{
    *screen = display.images[slot];
}

uint32_t display_acquire(VkSemaphore *acquired, VkSemaphore *drawn)
{
    uint32_t slot = display.own_count ? display.presents++ % display.own_count : 0;
    *acquired = display.acquired[MAX_SLOTS];
    if (display.swapchain)
        CHECK(vkAcquireNextImageKHR(gpu.device, display.swapchain, UINT64_MAX, *acquired, VK_NULL_HANDLE, &slot));
    /* The slot's old semaphore is the next spare: it is free once the caller has waited for the slot's fence. */
    display.acquired[MAX_SLOTS] = display.acquired[slot];
    display.acquired[slot] = *acquired;
    *drawn = display.drawn[slot];
    return slot;
}

void display_present(uint32_t slot)
{
    if (!display.swapchain)
        return;
    display.presents++;
    VkPresentIdKHR id = {TYPE(PRESENT_ID_KHR), .swapchainCount = 1, .pPresentIds = &display.presents};
    VkPresentInfoKHR info = {TYPE(PRESENT_INFO_KHR),  .pNext = display.waits ? &id : NULL,
                             .waitSemaphoreCount = 1, .pWaitSemaphores = &display.drawn[slot],
                             .swapchainCount = 1,     .pSwapchains = &display.swapchain,
                             .pImageIndices = &slot};
    CHECK(vkQueuePresentKHR(gpu.queues[0], &info));
    if (display.waits &&
        PROC(vkWaitForPresentKHR)(gpu.device, display.swapchain, display.presents, PRESENT_WAIT_NS) != VK_SUCCESS)
        die("present %llu was never shown", (unsigned long long)display.presents);
}
