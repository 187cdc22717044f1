/* The way of an image whose memory the other process cannot import: the GPU copies it to a buffer, the processor takes
 * it through a file in memory, and the other GPU copies it from a buffer of its own. It asks nothing of either driver.
 */
#pragma once

#include "ipc/image.h"

enum host_copy_end {
    HOST_COPY_FROM, /* the game's */
    HOST_COPY_TO,   /* the helper's */
};

/* For an image that has its info. With an `fd` of -1 it makes the file, else it takes `fd`, also on failure. */
VkResult host_copy_init(struct ipc_image *image, const struct ipc_gpu *gpu, int fd);
/* Also after a failed init. */
void host_copy_finish(struct ipc_image *image, const struct ipc_gpu *gpu);

/* Records the copy between the image and its buffer, after all earlier work and before all later. */
void host_copy_record(const struct ipc_image *image, const struct ipc_gpu *gpu, VkCommandBuffer commands,
                      enum host_copy_end end);
/* Copies between the buffer and the file: at the game's end after the recorded copy has run, at the helper's before. */
bool host_copy_carry(const struct ipc_image *image, const struct ipc_gpu *gpu, enum host_copy_end end);
