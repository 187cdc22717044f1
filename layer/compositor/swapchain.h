/* An OpenXR swapchain, of which one image is held at a time. Each function logs a failure. */
#pragma once

#include "compositor/runtime/runtime.h"

#define SWAPCHAIN_IMAGES_MAX 16

struct swapchain {
    XrSwapchain handle;
    VkExtent2D extent;
    VkImage images[SWAPCHAIN_IMAGES_MAX];
    uint32_t count;
    uint32_t index; /* of the image that is acquired */
    bool acquired;
    bool waited; /* it may be drawn into */
};

/* The first of `usable` that the runtime offers, or VK_FORMAT_UNDEFINED, which also ends that list. */
VkFormat swapchain_choose_format(XrSession session, const VkFormat *usable);

/* Leaves a zeroed swapchain on failure. One may be finished. */
bool swapchain_init(struct swapchain *swapchain, XrSession session, VkFormat format, VkExtent2D extent,
                    XrSwapchainUsageFlags usage);
void swapchain_finish(struct swapchain *swapchain);

/* Gets the next image. If the runtime has not let go of it in time, `waited` stays false, and a later call goes on
 * waiting for the same one. */
bool swapchain_acquire(struct swapchain *swapchain, int64_t timeout_ns);
/* Only when the GPU has finished: SteamVR shows an image as soon as it is released. */
bool swapchain_release(struct swapchain *swapchain);
