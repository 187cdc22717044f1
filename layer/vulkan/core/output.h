/* Where a device's frames go: the headset, or the window. What the stereo conversion needs from it. */
#pragma once

#include "base/hidden_area_mesh.h"
#include "camera/stereo.h"
#include "ipc/frame.h"
#include "vulkan/core/device.h"

struct screen_image;

/* Whether frames could be shown in stereo at all; if not, the log says why and the game is left alone. It is quick and
 * starts nothing. */
bool output_possible(void);

/* Instance entry points, and those of a converted device. */
extern const struct hook surface_hooks[];
extern const struct hook swapchain_hooks[];
bool surfaces_init(struct instance *instance);
void surfaces_finish(struct instance *instance);
/* The present size of the instance's newest surface that does not stand aside, or 0 x 0. May ask the window system. */
VkExtent2D surfaces_extent(struct instance *instance, VkPhysicalDevice physical);

/* Called in vkCreateDevice and vkDestroyDevice, under the loader's lock. Starts nothing. */
bool output_init(struct device *device);
void output_finish(struct device *device);

/* One of a swapchain's images, for the game to bind its own to. */
const struct screen_image *swapchain_screen_image(VkSwapchainKHR swapchain, uint32_t index);
/* Waits until the GPU has finished the output's reads of the images that frame_end has handed over. Any thread. */
void output_drain(struct device *device);

/* Whose a new target of this size is, going by the sizes of the device's windows. May ask the window system. */
enum target_claim {
    CLAIM_NONE,         /* no window that stands aside has that size */
    CLAIM_PASS_THROUGH, /* only such a window has */
    CLAIM_SHARED,       /* it could also serve one that is converted */
};
enum target_claim output_target_claim(struct device *device, VkExtent2D extent, bool is_depth);

/* Whether compute shaders copy the frames, so that the HUD must be a storage image. */
bool output_stores(const struct device *device);

/* The size to draw each eye at, `resolution_scale` included. The first call starts the headset side and waits a bounded
 * time for its answer. Any thread. */
VkExtent2D output_eye_extent(struct device *device, VkExtent2D window);

/* The newest poses, at a frame's first submit. Never waits. */
void output_latch(struct device *device, struct ipc_poses *poses);

/* What the headset's lenses show, if that is known and a mask could be filled. Never waits. */
void output_hidden_area_mesh(struct device *device, struct hidden_area_mesh *hidden_area_mesh);

/* The time that the game has for a frame. */
int64_t output_frame_interval_ns(struct device *device);

/* The depths of the left eye of a recent stereo frame. False if none have come since the last call, which asks for
 * more. */
#define OUTPUT_DEPTH_SAMPLES 256
bool output_depth_samples(struct device *device, struct stereo_depths *depths);
