/* The one copy of a frame: from the game's images into the layer's own. */
#pragma once

#include "vulkan/wsi/state.h"

/* A colour image in the GENERAL layout, to be copied. */
struct colour_source {
    VkImage image;
    VkFormat format;
    bool linear; /* a format that is not sRGB holds linear light */
    VkExtent2D extent;
    VkImageView view;           /* a 2D array for the copier, or NULL */
    VkOffset2D offset, undrawn; /* as in struct finished_frame; what is undrawn is copied from beside it */
    const struct finished_frame *without_hud; /* as in struct copier_job */
};

/* Makes or remakes the planes that the frame needs, and returns false if the colour or the HUD cannot be had. Without
 * room for depth, it takes that out of the frame. Sets a bit in `remade` for each plane that is new. */
bool frame_images_fit(struct frame_images *images, struct output *output, const struct colour_source *colour,
                      struct finished_frame *frame, bool shared, unsigned *remade);
void frame_images_finish(struct frame_images *images, struct output *output);

/* With the record lock held. Records the copy, after all earlier work and before all later. With `gather`, the reader
 * also gets its grid of depths. Takes depth out of the frame if it cannot be read. Returns whether it leaves the
 * game's HUD clear. */
bool frame_images_fill(struct frame_images *images, struct output *output, VkCommandBuffer commands,
                       const struct colour_source *colour, struct finished_frame *frame, struct depth_reader *reader,
                       bool gather);
/* Records the release to the helper's process. */
void frame_images_hand_over(const struct frame_images *images, struct output *output, VkCommandBuffer commands,
                            const struct ipc_frame *frame, uint32_t family);
/* Completes the hand-over, once the GPU has run it. False if the frame is lost. */
bool frame_images_send(const struct frame_images *images, const struct output *output, const struct ipc_frame *frame);
/* Points a source for composing at the planes that the frame has. */
void frame_images_show(const struct frame_images *images, const struct ipc_frame *frame, struct compose_source *source,
                       struct composer *composer);
