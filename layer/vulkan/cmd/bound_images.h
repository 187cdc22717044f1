/* The submit's second look at a shader's images, for descriptors that may have been written since the recording. */
#pragma once

#include "vulkan/cmd/bindings.h"

/* It comes before the FACT_ACCESS of one draw or dispatch. Those that have a `guess` are to be looked up again. */
struct unsettled_images {
    struct pipeline *pipeline;
    struct bindings bindings;
    uint8_t phases[2]; /* that a dispatch was given for a scaled image that it could not see */
    bool notes_uses;
};

/* These are called with objects->buffer_lock held. */

void bound_images_locate(struct device *device, const struct unsettled_images *unsettled, uint64_t frame,
                         uint32_t elements[SPIRV_MAX_IMAGES]);
/* Makes the access true. Returns its image if the recording did not see that one, and it is no plain texture. */
struct image *bound_images_settle(struct device *device, const struct unsettled_images *unsettled, uint32_t element,
                                  struct access_facts *access);

/* How many real pixels one of the game's may hold, along an axis. */
uint8_t bound_image_phases(const struct image *image, size_t axis);
