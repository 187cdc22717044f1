/* What a capture holds beside its frames. Both are slow, so not for a game's thread. What does not fit is left out,
 * and the log says so. */
#pragma once

#include "trace/capture.h"
#include "vulkan/core/device.h"

/* The game's name and driver, and the shaders that the capture's frames name. */
void capture_add_device(struct capture *capture, struct device *device);
/* The version, options, give-ups and log. */
void capture_add_process(struct capture *capture);
