/* The driver's swapchain on the game's window. It is under the lock of the game's swapchain that it belongs to. */
#pragma once

#include "vulkan/wsi/frame_images.h"

/* How many of a swapchain's frames the GPU may be working on. */
#define FRAMES_IN_FLIGHT 2

struct mirror_image {
    struct compose_target target;
    VkSemaphore drawn;
};

struct mirror {
    struct output *output;
    VkSwapchainCreateInfoKHR info; /* with no surface if nothing is to be shown */
    VkExtent2D window;             /* the surface's size when the game made its swapchain */
    bool linear;                   /* the window system takes its images for linear light */
    VkPresentModeKHR game_mode;
    VkPresentModeKHR free_mode; /* the one that holds the game back least */
    struct composer *composer;
    struct compose_source sources[FRAMES_IN_FLIGHT];

    VkSwapchainKHR handle;
    struct mirror_image *images;
    uint32_t image_count;
    VkSemaphore acquired[FRAMES_IN_FLIGHT];
    struct queue *queue; /* of the last present */
    uint32_t index;      /* of the acquired image */
    int64_t shown_ns;
    int64_t retry_ns;
    _Atomic VkResult status; /* what the game is to hear of its window */
};

/* Takes the window over from `old`, which may be NULL. Fails only for a reason that the game must know; after any other
 * failure the window stays empty for now. A mirror must be finished either way. */
VkResult mirror_init(struct mirror *mirror, struct output *output, const VkSwapchainCreateInfoKHR *game, bool linear,
                     bool pass_through, struct mirror *old);
void mirror_finish(struct mirror *mirror);
/* Keeps a result about the window for the game to hear, and ignores any other. */
void mirror_note(struct mirror *mirror, VkResult result);

/* Whether there is an image to draw into. Unless the game is `paced`, this waits as a window does, but not for long.
 * If true, the next submit must wait for acquired[in_flight_index] and signal the image's `drawn`, and be followed by
 * mirror_present; or else mirror_reset must be called. */
bool mirror_acquire(struct mirror *mirror, unsigned in_flight_index, bool paced);
/* With the record lock held. */
void mirror_record(struct mirror *mirror, unsigned in_flight_index, VkCommandBuffer commands,
                   const struct frame_images *images, const struct ipc_frame *frame, bool side_by_side);
/* Whether the game's image can be copied to the window as it is, and that copy in place of mirror_record. */
bool mirror_is_like(const struct mirror *mirror, const struct colour_source *colour);
void mirror_record_copy(struct mirror *mirror, VkCommandBuffer commands, VkImage image);
void mirror_present(struct mirror *mirror, struct queue *queue);
void mirror_reset(struct mirror *mirror, unsigned in_flight_index, struct queue *queue);
