/* Games make their pipelines while they load, so as not to stutter in play. In a first run nothing is known of how
 * each will be drawn, but its state often says. */
#pragma once

#include "vulkan/object/pipeline.h"

/* Builds the variants that a pipeline's state makes likely, beside the one for the world. */
void variants_forecast(struct device *device, struct pipeline *pipeline);
