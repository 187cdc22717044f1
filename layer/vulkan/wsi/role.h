/* Which windows are passed through. While one window draws 3D, the images of the others are made as the game asks for
 * them, with one layer and at their own size, so that their images are untouched. That is fixed when a swapchain is
 * made, so a window whose role has changed is asked for a new one. Any thread may call. */
#pragma once

#include "vulkan/core/output.h"

/* A surface's, under the lock of the instance's surfaces. It outlasts the window's swapchains. */
struct role {
    /* Of the newest swapchain. */
    const struct device *device;
    VkExtent2D size;
    bool pass_through;
    uint32_t clashes;       /* the device's count when it was made */
    uint32_t ignored_hints; /* that it should no longer be passed through */

    bool was_pass_through;
    bool drew_beside; /* another window has drawn 3D between two of its frames */
    bool has_depth;   /* a depth image was made for it while it was passed through */
    enum {
        ROLE_FREE,
        ROLE_KEPT_PASS_THROUGH,
        ROLE_KEPT_SCALED
    } kept; /* after a clash */
    int64_t present_ns;
};

/* For each new swapchain: whether its images are to be passed through. */
bool role_begin(struct device *device, VkSurfaceKHR handle, VkExtent2D size);
/* For each present to a window's newest swapchain. VK_SUBOPTIMAL_KHR if another would serve better, and
 * VK_ERROR_OUT_OF_DATE_KHR if this one cannot serve. */
VkResult role_review(struct device *device, VkSurfaceKHR handle);
/* As output_target_claim. */
enum target_claim role_target_claim(struct device *device, VkExtent2D extent, bool is_depth);
