/* The depth that goes to the runtime beside an image of the game's own. A synthesised image has none. Depth is an
 * extra: after any failure the log says so, and the session goes on without it. Zeroed is new. */
#pragma once

#include "compositor/depth_pass.h"
#include "compositor/presenter.h"

struct depth {
    bool given_up;
    struct depth_pass pass;
    struct swapchain swapchain; /* both eyes, side by side */
    struct depth_target targets[SWAPCHAIN_IMAGES_MAX];

    bool image_is_pending;
    /* Of the left eye; the type is 0 for an image without depth. */
    XrCompositionLayerDepthInfoKHR pending;
    XrCompositionLayerDepthInfoKHR shown[2];
};

/* After presenter_record has drawn, and before the batch is submitted. */
void depth_record(struct depth *depth, const struct session *session);
/* With presenter_release. */
void depth_release(struct depth *depth);
/* Chains the shown image's depth to the projection layer's views, until the next release. */
void depth_attach(const struct depth *depth, struct layers *layers);
void depth_finish(struct depth *depth, const struct session *session);
