/* The game's surfaces. They are the driver's own, but the layer answers for headless ones, which some drivers lack. */
#pragma once

#include "vulkan/wsi/role.h"

struct surface {
    struct surface *next; /* older */
    VkSurfaceKHR handle;
    bool headless;
    /* gamescope's layer, from above, makes a Wayland surface and then an X11 one for each window. Only the second has a
     * size, and a swapchain may be on either. */
    bool may_get_twin;
    pthread_t maker;
    VkSurfaceKHR twin;
    struct role role;
};

bool surfaces_init(struct instance *instance);
void surfaces_finish(struct instance *instance);
/* As output_window_extent. */
VkExtent2D surfaces_extent(struct instance *instance, VkPhysicalDevice physical);

/* Returns the newest, or NULL. The next two need this lock. */
struct surface *surfaces_lock(struct instance *instance);
/* By either handle. NULL for one that the layer has no record of. */
struct surface *surface_find(struct surface *newest, VkSurfaceKHR handle);
/* Its present size, or 0 x 0. Asks the window system. */
VkExtent2D surface_extent(struct instance *instance, VkPhysicalDevice physical, const struct surface *surface);
void surfaces_unlock(struct instance *instance);

bool surface_is_headless(struct instance *instance, VkSurfaceKHR surface);
/* The one handle by which the window is known. */
VkSurfaceKHR surface_window(struct instance *instance, VkSurfaceKHR handle);
/* Whether the game will put linear light into that swapchain. */
bool surface_gets_linear(struct instance *instance, const VkSwapchainCreateInfoKHR *info);
bool surface_space_is_linear(VkColorSpaceKHR space);
/* That format if the surface has it, else one that it does have. */
VkSurfaceFormatKHR surface_nearest_format(struct device *device, VkSurfaceKHR surface, VkFormat format,
                                          VkColorSpaceKHR space);
