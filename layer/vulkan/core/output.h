/* What the stereo conversion asks of the place where a device's frames go: the headset, or the window. That lies in a
 * higher folder, `wsi`, so the device is given a table of its functions. */
#pragma once

#include "base/hidden_area_mesh.h"
#include "camera/stereo.h"
#include "ipc/ipc.h"
#include "vulkan/core/device.h"

#define OUTPUT_DEPTH_SAMPLES 256

struct backbuffer;

enum target_claim {
    CLAIM_NONE,         /* no pass-through window has that size */
    CLAIM_PASS_THROUGH, /* only such a window has */
    CLAIM_SHARED,       /* it could also serve one that is converted */
};

/* Each is described at the function below that calls it. */
struct output_calls {
    VkExtent2D (*window_extent)(struct instance *instance, VkPhysicalDevice physical);
    const struct backbuffer *(*swapchain_image)(VkSwapchainKHR swapchain, uint32_t index);
    void (*drain)(struct device *device);
    void (*leave_headset)(struct device *device);
    enum target_claim (*target_claim)(struct device *device, VkExtent2D extent, bool is_depth);
    bool (*stores)(const struct device *device);
    VkExtent2D (*eye_extent)(struct device *device, VkExtent2D game, bool is_window);
    void (*latch)(struct device *device, struct ipc_headset *headset);
    void (*hidden_area_mesh)(struct device *device, struct hidden_area_mesh *mesh);
    int64_t (*frame_interval_ns)(struct device *device);
    bool (*depth_samples)(struct device *device, struct stereo_depths *depths);
};

/* The present size of the newest window that is not passed through, or 0 x 0. May ask the window system. */
static inline VkExtent2D output_window_extent(struct device *device)
{
    return device->output_calls->window_extent(device->instance, device->physical);
}

/* One of a swapchain's images, for the game to bind its own to. */
static inline const struct backbuffer *output_swapchain_image(struct device *device, VkSwapchainKHR swapchain,
                                                              uint32_t index)
{
    return device->output_calls->swapchain_image(swapchain, index);
}

/* Waits until the GPU has finished the output's reads of the images that frame_end has handed over. Any thread. */
static inline void output_drain(struct device *device)
{
    device->output_calls->drain(device);
}

/* Ends the helper and frees the frames' images, for the rest of the run. Any thread, with no lock held. */
static inline void output_leave_headset(struct device *device)
{
    device->output_calls->leave_headset(device);
}

/* Whose a new target of this size is, going by the sizes of the device's windows. May ask the window system. */
static inline enum target_claim output_target_claim(struct device *device, VkExtent2D extent, bool is_depth)
{
    return device->output_calls->target_claim(device, extent, is_depth);
}

/* Whether compute shaders copy the frames, so that the HUD must be a storage image. */
static inline bool output_stores(const struct device *device)
{
    return device->output_calls->stores(device);
}

/* The size to draw each eye at, `resolution_scale` included. The first call starts the headset side and waits a bounded
 * time for its answer. Any thread. */
static inline VkExtent2D output_eye_extent(struct device *device, VkExtent2D game, bool is_window)
{
    return device->output_calls->eye_extent(device, game, is_window);
}

/* The newest poses and finding, at a frame's first submit. Never waits. */
static inline void output_latch(struct device *device, struct ipc_headset *headset)
{
    device->output_calls->latch(device, headset);
}

/* The headset's hidden-area mesh, if it is known and the hidden area could be filled afterwards. Never waits. */
static inline void output_hidden_area_mesh(struct device *device, struct hidden_area_mesh *mesh)
{
    device->output_calls->hidden_area_mesh(device, mesh);
}

/* The time that the game has for a frame. */
static inline int64_t output_frame_interval_ns(struct device *device)
{
    return device->output_calls->frame_interval_ns(device);
}

/* The depths of the left eye of a recent stereo frame. False if none have come since the last call, which asks for
 * more. */
static inline bool output_depth_samples(struct device *device, struct stereo_depths *depths)
{
    return device->output_calls->depth_samples(device, depths);
}
