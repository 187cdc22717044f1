/* The game's swapchain, which the driver never sees. Its handle is a pointer to this. */
#pragma once

#include "vulkan/queue/frame.h"
#include "vulkan/wsi/in_flight_frame.h"
#include "vulkan/wsi/mirror.h"

/* All but `backbuffer` is under the output's lock. */
struct swapchain_image {
    struct backbuffer backbuffer;
    bool acquired;
    uint64_t presented;  /* the swapchain's count of presents when it was last presented */
    struct queue *queue; /* that read it then */
};

struct swapchain {
    struct output *output;
    VkSurfaceKHR surface;
    VkFormat format;
    VkExtent2D extent; /* as the game asked */
    bool linear;
    bool pass_through;
    /* Guards the mirror and the in-flight frames, and is taken before any other lock. Vulkan leaves this to the game,
     * but one with a thread for presenting (Zink) replaces a swapchain while that thread presents to it, and drivers
     * cope. */
    pthread_mutex_t lock;
    struct mirror mirror;
    struct in_flight_frame in_flight_frames[FRAMES_IN_FLIGHT];
    uint64_t presents;
    uint64_t presented_id; /* under the output's lock, as are the next two */
    struct swapchain *next;
    _Atomic bool retired;
    uint32_t image_count;
    struct swapchain_image images[];
};

static inline struct swapchain *swapchain_of(VkSwapchainKHR handle)
{
    return (struct swapchain *)(uintptr_t)handle; // NOLINT(performance-no-int-to-ptr): an integer in 32 bits
}

/* As output_swapchain_image. */
const struct backbuffer *swapchain_backbuffer(VkSwapchainKHR swapchain, uint32_t index);

/* Whether the game is drawing for another window than this one, going by the images that it has acquired. */
bool swapchains_draw_elsewhere(struct output *output, VkSurfaceKHR surface);
/* Whether another window holds an image for the scene that it has yet to present. */
bool swapchains_hold_scene(struct output *output, VkSurfaceKHR surface);

VKAPI_ATTR VkResult VKAPI_CALL layer_QueuePresentKHR(VkQueue handle, const VkPresentInfoKHR *info);
