/* The way of an image whose memory the other process cannot import: the GPU copies it to a buffer, the processor takes
 * it through a file in memory, and the other GPU copies it from a buffer of its own. It asks nothing of either driver.
 */
#pragma once

#include "link/image.h"

enum ferry_end {
    FERRY_FROM, /* the game's */
    FERRY_TO,   /* the helper's */
};

/* For an image that has its info. With an `fd` of -1 it makes the file, else it takes `fd`, also on failure. */
VkResult ferry_init(struct link_image *image, const struct link_gpu *gpu, int fd);
/* Also after a failed init. */
void ferry_finish(struct link_image *image, const struct link_gpu *gpu);

/* Records the copy between the image and its buffer, after all earlier work and before all later. */
void ferry_record(const struct link_image *image, const struct link_gpu *gpu, VkCommandBuffer commands,
                  enum ferry_end end);
/* Copies between the buffer and the file: at the game's end after the recorded copy has run, at the helper's before. */
bool ferry_carry(const struct link_image *image, const struct link_gpu *gpu, enum ferry_end end);
