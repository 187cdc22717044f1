/* Where a device's frames go: the headset, or the window. */
#pragma once

#include "vulkan/core/output.h"

/* Whether frames could be shown in stereo at all; if not, the log says why and the game is left alone. It is quick and
 * starts nothing. */
bool output_possible(void);

/* For the device's record, before anything else is set up. */
extern const struct output_calls wsi_output_calls;

/* Called in vkCreateDevice and vkDestroyDevice, under the loader's lock. Starts nothing. */
bool output_init(struct device *device);
void output_finish(struct device *device);
