/* A rear-view mirror or a monitor may have a target of the screen's shape, and so two eyes. Its camera is not the
 * player's, and must not move with the head. Under the frame's lock. */
#pragma once

#include "camera/stereo.h"
#include "vulkan/object/image.h"

/* One frame's passes that may be such. */
struct other_views {
    struct other_view {
        VkImage depth;
        struct spirv_matrices matrices; /* of a solid object */
    } views[4];
    uint32_t count;
};

void other_views_add(struct other_views *views, const struct image *depth, const struct spirv_matrices *matrices);
/* Sets or clears each depth image's `other_view`, once the frame's camera is known. `stereo` is NULL if it has none. */
void other_views_end(const struct other_views *views, const struct device *device, const struct stereo *stereo,
                     VkImage world_depth);
