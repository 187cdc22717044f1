/* The one copy of a frame: from the game's images into a picture. */
#pragma once

#include "vulkan/wsi/state.h"

/* A colour image in the GENERAL layout, to be copied. */
struct colour_source {
    VkImage image;
    VkFormat format;
    bool linear; /* a format that is not sRGB holds linear light */
    VkExtent2D extent;
    VkImageView view; /* a 2D array for the copier, or NULL */
};

/* Makes or remakes the planes that the frame needs, and returns false if the colour or the HUD cannot be had. Without
 * room for depth, it takes that out of the frame. Sets a bit in `remade` for each plane that is new. */
bool picture_fit(struct picture *picture, struct output *output, const struct colour_source *colour,
                 struct finished_frame *frame, bool shared, unsigned *remade);
void picture_finish(struct picture *picture, struct output *output);

/* With the record lock held. Records the copy, after all earlier work and before all later. With `gather`, the reader
 * also gets its grid of depths. Takes depth out of the frame if it cannot be read. Returns whether it leaves the
 * game's HUD clear. */
bool picture_fill(struct picture *picture, struct output *output, VkCommandBuffer commands,
                  const struct colour_source *colour, struct finished_frame *frame, struct depth_reader *reader,
                  bool gather);
/* Records the release to the helper's process. */
void picture_hand_over(const struct picture *picture, struct output *output, VkCommandBuffer commands,
                       const struct ipc_frame *frame, uint32_t family);
/* Completes the hand-over, once the GPU has run it. False if the frame is lost. */
bool picture_send(const struct picture *picture, const struct output *output, const struct ipc_frame *frame);
/* Points a source for composing at the planes that the frame has. */
void picture_show(const struct picture *picture, const struct ipc_frame *frame, struct compose_source *source,
                  struct composer *composer);
