/* The game's surfaces. They are the driver's own, but the layer answers for headless ones, which some drivers lack. */
#pragma once

#include "vulkan/wsi/role.h"

struct surface {
    struct surface *next; /* older */
    VkSurfaceKHR handle;
    bool headless;
    struct role role;
};

bool surfaces_init(struct instance *instance);
void surfaces_finish(struct instance *instance);
/* As output_window_extent. */
VkExtent2D surfaces_extent(struct instance *instance, VkPhysicalDevice physical);

/* Returns the newest, or NULL. The next two need this lock. */
struct surface *surfaces_lock(struct instance *instance);
/* NULL for one that the layer has no record of. */
struct surface *surface_find(struct surface *newest, VkSurfaceKHR handle);
/* Its present size, or 0 x 0. Asks the window system. */
VkExtent2D surface_extent(struct instance *instance, VkPhysicalDevice physical, const struct surface *surface);
void surfaces_unlock(struct instance *instance);

bool surface_is_headless(struct instance *instance, VkSurfaceKHR surface);
bool surface_space_is_linear(VkColorSpaceKHR space);
/* That format if the surface has it, else one that it does have. */
VkSurfaceFormatKHR surface_nearest_format(struct device *device, VkSurfaceKHR surface, VkFormat format,
                                          VkColorSpaceKHR space);
