/* A game that does with its windows, swapchains and process what a test tells it to. main.c lists the commands. */
#pragma once

#define VK_USE_PLATFORM_XCB_KHR
#include <stdbool.h>
#include <vulkan/vulkan.h>

#define MOST_IMAGES 8

/* A call that finds no memory is tried again, as one injected fault must not end the game. */
#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        for (int tries = 0; !succeeded(call, #call, tries); tries++)                                                   \
            ;                                                                                                          \
    } while (0)
bool succeeded(VkResult result, const char *call, int tries);
_Noreturn void die(const char *what);

extern VkInstance instance;
extern VkPhysicalDevice physical;
void instance_create(void);

struct device {
    VkDevice handle;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence fence;
    VkPipelineLayout layout;
    bool has_present_wait;
    bool has_maintenance;
    int users;
};
void device_open(struct device *device);
void device_close(struct device *device);

struct chain {
    VkSwapchainKHR handle;
    VkExtent2D extent;
    uint32_t count;
    VkImage images[MOST_IMAGES];
    VkImageView views[MOST_IMAGES];
    VkSemaphore drawn[MOST_IMAGES];
    VkSemaphore acquired;
    VkImage depth;
    VkDeviceMemory depth_memory;
    VkImageView depth_view;
    VkPipeline pipelines[2]; /* flat, and in 3D */
    uint64_t presents;
};

struct window {
    struct device *device; /* NULL: closed */
    xcb_window_t xcb;      /* 0: headless */
    VkSurfaceKHR surface;
    VkExtent2D size;
    VkSurfaceFormatKHR format;
    VkFormat view_format;
    VkPresentModeKHR mode;
    uint32_t image_count;
    bool in_3d;
    bool paced; /* waits for each present by its id and its fence */
    struct chain chain;
};

void window_open(struct window *window, int place, bool headless);
void window_close(struct window *window);
void window_resize(struct window *window, VkExtent2D size);
/* Makes a new swapchain from the old one, which with `hold` has an image acquired. */
void window_rebuild(struct window *window, bool hold);
void window_draw(struct window *window);
/* Replaces the swapchain while another thread presents to it, as Zink does. */
void window_race(struct window *window, unsigned head_start_us);
/* Saves what the X server shows, as a PPM. */
void window_save(const struct window *window, const char *path);

void scene_init(struct window *window);
void scene_finish(struct device *device, struct chain *chain);
void scene_record(const struct window *window, uint32_t index);
